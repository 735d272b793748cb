import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('accounts', '0001_initial'),
        ('jobs', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Profile',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(help_text='Shown in results and used in commands.', max_length=200, unique=True)),
                ('kind', models.CharField(choices=[('endpoint', 'OpenAI-compatible endpoint'), ('chat', 'Chat model'), ('causal', 'Causal language model'), ('masked', 'Masked language model'), ('encoder', 'Sentence encoder'), ('classifier', 'Classifier'), ('fasttext', 'fastText classifier')], max_length=12)),
                ('model', models.CharField(max_length=400)),
                ('reasoning_tokens', models.PositiveIntegerField(default=0, help_text='Tokens added to each reply’s cap, for a model that thinks before it answers.', validators=[django.core.validators.MaxValueValidator(200000)], verbose_name='allowance for reasoning')),
                ('base_url', models.CharField(blank=True, help_text='Usually ends in /v1.', max_length=400, verbose_name='base URL')),
                ('key_variable', models.CharField(blank=True, help_text='The name of the workers’ environment variable that holds the key, never the key itself.', max_length=100, validators=[django.core.validators.RegexValidator('^[A-Z][A-Z0-9_]*_API_KEY\\Z', 'Give a variable’s name that ends in _API_KEY.')])),
                ('is_own', models.BooleanField(default=False, help_text='It may then receive any text. Any other gets only public text until a curator clears it.', verbose_name='the lab’s own server')),
                ('cap_name', models.CharField(choices=[('max_tokens', 'max_tokens'), ('max_completion_tokens', 'max_completion_tokens')], default='max_tokens', max_length=24, verbose_name='name of the output cap')),
                ('sends_temperature', models.BooleanField(default=True, help_text='OpenAI’s reasoning models refuse one.', verbose_name='send a temperature')),
                ('sends_seed', models.BooleanField(default=True, verbose_name='send a seed when sampling')),
                ('extra_fields', models.JSONField(blank=True, default=dict, help_text='Added to each request, such as {"reasoning_effort": "low"}.')),
                ('concurrency', models.PositiveSmallIntegerField(default=8, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(256)], verbose_name='requests at once')),
                ('requests_per_minute', models.PositiveIntegerField(blank=True, help_text='Shared by all workers.', null=True, validators=[django.core.validators.MinValueValidator(1)])),
                ('tokens_per_minute', models.PositiveIntegerField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(1)])),
                ('timeout', models.PositiveIntegerField(default=300, help_text='In seconds.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(3600)])),
                ('prompt_price', models.FloatField(blank=True, help_text='For a million tokens.', null=True, validators=[django.core.validators.MinValueValidator(0)])),
                ('reply_price', models.FloatField(blank=True, help_text='For a million tokens.', null=True, validators=[django.core.validators.MinValueValidator(0)])),
                ('next_call_at', models.DateTimeField(default=django.utils.timezone.now, help_text='Under the rate limits.')),
                ('revision', models.CharField(blank=True, help_text='A branch, tag or commit on the hub, such as a checkpoint.', max_length=100)),
                ('tokenizer', models.CharField(blank=True, help_text='For a model that ships without one.', max_length=400)),
                ('precision', models.CharField(choices=[('float32', 'float32'), ('bfloat16', 'bfloat16')], default='float32', help_text='bfloat16 halves the memory, and makes scores less exact.', max_length=8)),
                ('activation', models.CharField(blank=True, choices=[('sigmoid', 'Sigmoid'), ('softmax', 'Softmax')], help_text='Of a classifier. Left blank, the model’s configuration decides.', max_length=8)),
                ('label', models.CharField(blank=True, help_text='Of a classifier: its name or its index, such as “toxic” or 1.', max_length=100, verbose_name='label of interest')),
                ('tier', models.CharField(choices=[('public', 'Public'), ('restricted', 'Restricted'), ('internal', 'Internal')], default='public', max_length=10)),
                ('is_ready', models.BooleanField(default=True, help_text='A checkpoint is not, until it has been trained.')),
                ('last_test', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='jobs.job')),
                ('trained_from', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='inference.profile')),
                ('trained_on', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='accounts.collection')),
            ],
            options={
                'ordering': ['name'],
            },
        ),
        migrations.CreateModel(
            name='CachedReply',
            fields=[
                ('key', models.CharField(max_length=32, primary_key=True, serialize=False)),
                ('reply', models.JSONField()),
                ('is_counted', models.BooleanField(default=False)),
                ('profile', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='cached_replies', to='inference.profile')),
            ],
        ),
        migrations.CreateModel(
            name='Clearance',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('tier', models.CharField(choices=[('restricted', 'Restricted'), ('internal', 'Internal')], max_length=10)),
                ('given_at', models.DateTimeField(auto_now=True)),
                ('collection', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='clearances', to='accounts.collection')),
                ('profile', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='clearances', to='inference.profile')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('profile', 'collection'), name='cleared_once')],
            },
        ),
        migrations.CreateModel(
            name='Quotation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('fingerprint', models.BigIntegerField(db_index=True)),
                ('reply', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='quotations', to='inference.cachedreply')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('reply', 'fingerprint'), name='quoted_once')],
            },
        ),
    ]
