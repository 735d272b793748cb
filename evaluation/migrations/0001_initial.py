import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('accounts', '0001_initial'),
        ('annotation', '0001_initial'),
        ('inference', '0001_initial'),
        ('jobs', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Run',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('exhibits', models.TextField(default='[]')),
                ('task', models.CharField(max_length=40)),
                ('task_version', models.PositiveSmallIntegerField()),
                ('params', models.JSONField()),
                ('condition', models.CharField(blank=True, max_length=60)),
                ('model', models.CharField(blank=True, help_text='Also names the maker of imported replies.', max_length=200)),
                ('ability', models.CharField(blank=True, max_length=20)),
                ('helpers', models.JSONField(default=dict, help_text='Helper parameters to the ids of their profiles.')),
                ('source', models.CharField(choices=[('release', 'Release'), ('labels', 'Labels'), ('file', 'File'), ('example', 'Example')], max_length=10)),
                ('data', models.CharField(help_text='What to call the data.', max_length=200)),
                ('data_hash', models.CharField(blank=True, help_text='Empty until the samples are stored.', max_length=64)),
                ('tier', models.CharField(choices=[('public', 'Public'), ('restricted', 'Restricted'), ('internal', 'Internal')], help_text="Its samples' strictest.", max_length=10)),
                ('file_lexicon', models.JSONField(default=list, help_text='The senses that a file defines.')),
                ('provenance', models.JSONField(default=dict, help_text='Model revisions and library versions.')),
                ('left_out', models.JSONField(default=dict)),
                ('statuses', models.JSONField(default=dict)),
                ('metrics', models.JSONField(default=dict)),
                ('summarised_at', models.DateTimeField(null=True)),
                ('finished_at', models.DateTimeField(null=True)),
                ('failure', models.TextField(blank=True, help_text='Why the rest of its study went on without it.')),
                ('withdrawn', models.PositiveIntegerField(default=0, help_text='Samples removed with their sentences.')),
                ('is_on_public_page', models.BooleanField(default=False)),
                ('collection', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='runs', to='accounts.collection')),
                ('profile', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='runs', to='inference.profile')),
                ('release', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='runs', to='annotation.release')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='Checkpoint',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('rate', models.FloatField(help_text='Empty for the one that holds whichever rate is best.', null=True)),
                ('profile', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='checkpoint', to='inference.profile')),
                ('release', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotation.release')),
                ('run', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='checkpoints', to='evaluation.run')),
            ],
        ),
        migrations.CreateModel(
            name='Study',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('exhibits', models.TextField(default='[]')),
                ('title', models.CharField(max_length=200)),
                ('preset', models.CharField(blank=True, max_length=40)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('signature', models.CharField(help_text='Tells a repeated launch from a new one.', max_length=64)),
                ('files', models.JSONField(default=dict, help_text='Where its data and replies are, until they are read.')),
                ('cap', models.FloatField(help_text="The most to spend, in the currency of the models' prices.", null=True)),
                ('spent', models.FloatField(default=0)),
                ('is_checked', models.BooleanField(default=False, help_text='A person has approved its Check rounds.')),
                ('collection', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='studies', to='accounts.collection')),
                ('created_by', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('job', models.ForeignKey(help_text='The newest.', null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='jobs.job')),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.AddField(
            model_name='run',
            name='study',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='runs', to='evaluation.study'),
        ),
        migrations.CreateModel(
            name='StoredSample',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(max_length=200)),
                ('fingerprint', models.BigIntegerField(db_index=True)),
                ('tier', models.CharField(choices=[('public', 'Public'), ('restricted', 'Restricted'), ('internal', 'Internal')], help_text='When it was stored.', max_length=10)),
                ('term', models.TextField(blank=True)),
                ('text', models.TextField()),
                ('groups', models.TextField()),
                ('record', models.TextField(help_text='Spans, what the task gave it, prompts, replies and outputs.')),
                ('status', models.CharField(default='waiting', max_length=12)),
                ('answer', models.TextField(blank=True)),
                ('scores', models.JSONField(default=dict)),
                ('item', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.releaseitem')),
                ('run', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='samples', to='evaluation.run')),
                ('sentence', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.sentence')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('run', 'key'), name='sample_stored_once')],
            },
        ),
    ]
