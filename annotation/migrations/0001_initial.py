import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('accounts', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Release',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('version', models.PositiveIntegerField()),
                ('revision', models.PositiveIntegerField(default=1)),
                ('content_hash', models.CharField(max_length=64)),
                ('is_labelled_elsewhere', models.BooleanField(default=False)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('published_at', models.DateTimeField(null=True)),
                ('collection', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='releases', to='accounts.collection')),
            ],
            options={
                'ordering': ['-version'],
            },
        ),
        migrations.CreateModel(
            name='AccessRequest',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('granted_until', models.DateField(help_text='The last day of access. Revoking clears it.', null=True)),
                ('applicant', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='access_requests', to=settings.AUTH_USER_MODEL)),
                ('release', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='access_requests', to='annotation.release')),
            ],
        ),
        migrations.CreateModel(
            name='Sense',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveSmallIntegerField(help_text="From 1, among the term's senses of its kind.")),
                ('is_ordinary', models.BooleanField(default=False, help_text='A contrast, such as bear the animal.')),
                ('definition', models.TextField(blank=True)),
                ('is_gold', models.BooleanField(default=False, help_text='A merge never replaces it unasked.')),
                ('alternatives', models.JSONField(default=list, help_text='Paraphrases that a person has accepted.')),
                ('drafts', models.JSONField(default=list, help_text="A model's paraphrases, waiting for a person.")),
                ('merged_into', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='merged', to='annotation.sense')),
                ('synonyms', models.ManyToManyField(blank=True, to='annotation.sense')),
            ],
            options={
                'ordering': ['term_id', 'is_ordinary', 'number'],
            },
        ),
        migrations.CreateModel(
            name='ReleasedSense',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('term', models.CharField(max_length=100)),
                ('variants', models.JSONField(default=list)),
                ('number', models.PositiveSmallIntegerField()),
                ('is_ordinary', models.BooleanField(default=False)),
                ('definition', models.TextField(blank=True, help_text='Empty where the lexicon had none yet.')),
                ('alternatives', models.JSONField(default=list)),
                ('tags', models.JSONField(default=dict, help_text='Tag.Kind to names.')),
                ('synonyms', models.JSONField(default=list, help_text='[term, number] pairs.')),
                ('variety', models.CharField(max_length=100)),
                ('release', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='senses', to='annotation.release')),
                ('sense', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotation.sense')),
            ],
        ),
        migrations.CreateModel(
            name='Merge',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('similarity', models.FloatField(help_text='The cosine; empty where a curator chose the pair.', null=True)),
                ('gained', models.JSONField(help_text='The ids of the tags, sources and synonyms that `into` took over.')),
                ('is_undone', models.BooleanField(default=False)),
                ('into', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.sense')),
                ('sense', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.sense')),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='Sentence',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('text', models.TextField()),
                ('before', models.TextField(blank=True)),
                ('after', models.TextField(blank=True)),
                ('digest', models.BigIntegerField(help_text='rules.text.digest of the text.')),
                ('fingerprint', models.BigIntegerField(db_index=True, help_text='rules.text.fingerprint of the text.')),
                ('collection', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='sentences', to='accounts.collection')),
            ],
        ),
        migrations.CreateModel(
            name='ReleaseItem',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(help_text='The same for one term and text in every version.', max_length=16)),
                ('term', models.CharField(max_length=100)),
                ('spans', models.JSONField()),
                ('harm', models.CharField(blank=True, help_text='yes, no, unsure, or empty if undecided.', max_length=6)),
                ('in_group', models.CharField(blank=True, max_length=6)),
                ('tier', models.CharField(choices=[('public', 'Public'), ('restricted', 'Restricted'), ('internal', 'Internal')], max_length=10)),
                ('split', models.CharField(choices=[('train', 'Train'), ('test', 'Test')], max_length=5)),
                ('source', models.CharField(max_length=200)),
                ('is_synthetic', models.BooleanField(default=False)),
                ('release', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='items', to='annotation.release')),
                ('sense', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='items', to='annotation.releasedsense')),
                ('sentence', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='release_items', to='annotation.sentence')),
            ],
        ),
        migrations.CreateModel(
            name='Source',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('licence', models.CharField(blank=True, help_text='Needed before publishing.', max_length=200)),
                ('url', models.URLField(blank=True, verbose_name='address')),
                ('is_redistributable', models.BooleanField(default=True, help_text='If not, its text never becomes public.', verbose_name='may be redistributed')),
                ('is_synthetic', models.BooleanField(default=False, verbose_name='written by a model')),
                ('collection', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='sources', to='accounts.collection')),
            ],
            options={
                'ordering': ['name'],
            },
        ),
        migrations.AddField(
            model_name='sentence',
            name='source',
            field=models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='sentences', to='annotation.source'),
        ),
        migrations.AddField(
            model_name='sense',
            name='sources',
            field=models.ManyToManyField(blank=True, related_name='senses', to='annotation.source'),
        ),
        migrations.CreateModel(
            name='Reading',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.BigIntegerField(help_text='Tells files apart by their content and how they were read.')),
                ('documents', models.PositiveBigIntegerField()),
                ('left_out', models.PositiveBigIntegerField(help_text='Deleted, over 18, or from another subreddit.')),
                ('source', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='readings', to='annotation.source')),
            ],
        ),
        migrations.CreateModel(
            name='Example',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('text', models.TextField()),
                ('fingerprint', models.BigIntegerField(db_index=True, help_text='So that a takedown finds it.')),
                ('sense', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='examples', to='annotation.sense')),
                ('source', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='examples', to='annotation.source')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='Tag',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('category', 'Category'), ('subcategory', 'Subcategory'), ('subcommunity', 'Subcommunity'), ('origin', 'Origin')], max_length=12)),
                ('name', models.CharField(max_length=100)),
                ('collection', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='tags', to='accounts.collection')),
            ],
            options={
                'ordering': ['kind', 'name'],
            },
        ),
        migrations.AddField(
            model_name='sense',
            name='tags',
            field=models.ManyToManyField(blank=True, related_name='senses', to='annotation.tag'),
        ),
        migrations.CreateModel(
            name='Term',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('headword', models.CharField(max_length=100)),
                ('key', models.CharField(help_text='rules.text.term_key of the headword.', max_length=200)),
                ('variants', models.JSONField(default=list)),
                ('collection', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='terms', to='accounts.collection')),
            ],
            options={
                'ordering': ['key'],
            },
        ),
        migrations.CreateModel(
            name='Sighting',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('found', models.PositiveBigIntegerField()),
                ('wrong_length', models.PositiveBigIntegerField()),
                ('reading', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='sightings', to='annotation.reading')),
                ('term', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='sightings', to='annotation.term')),
            ],
        ),
        migrations.AddField(
            model_name='sense',
            name='term',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='senses', to='annotation.term'),
        ),
        migrations.CreateModel(
            name='Change',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('subject', models.CharField(max_length=200)),
                ('what', models.CharField(max_length=300)),
                ('before', models.TextField(blank=True)),
                ('after', models.TextField(blank=True)),
                ('at', models.DateTimeField(auto_now_add=True)),
                ('by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('collection', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='changes', to='accounts.collection')),
                ('term', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='changes', to='annotation.term')),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='Usage',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('spans', models.JSONField(help_text='[start, end] pairs, in code points.')),
                ('similarity', models.FloatField(help_text='To `duplicate_of`, for a near copy.', null=True)),
                ('rating', models.PositiveSmallIntegerField(help_text="The prefilter's best, from 1 to 5.", null=True)),
                ('is_rejected', models.BooleanField(default=False, help_text='By the prefilter.')),
                ('collection', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='usages', to='accounts.collection')),
                ('duplicate_of', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='duplicates', to='annotation.usage')),
                ('sentence', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='usages', to='annotation.sentence')),
                ('term', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='usages', to='annotation.term')),
            ],
        ),
        migrations.CreateModel(
            name='Withdrawal',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('fingerprint', models.BigIntegerField()),
                ('at', models.DateTimeField(auto_now_add=True)),
                ('collection', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='withdrawals', to='accounts.collection')),
            ],
        ),
        migrations.CreateModel(
            name='PromptVersion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=20)),
                ('version', models.PositiveIntegerField()),
                ('template', models.TextField()),
                ('at', models.DateTimeField(auto_now_add=True)),
                ('by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('collection', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='prompts', to='accounts.collection')),
            ],
            options={
                'ordering': ['-version'],
                'constraints': [models.UniqueConstraint(fields=('collection', 'name', 'version'), name='prompt_numbered_once')],
            },
        ),
        migrations.AddConstraint(
            model_name='release',
            constraint=models.UniqueConstraint(fields=('collection', 'version'), name='version_used_once'),
        ),
        migrations.AddIndex(
            model_name='releaseitem',
            index=models.Index(fields=['release', 'tier', 'key'], name='items_of_tier'),
        ),
        migrations.AddConstraint(
            model_name='source',
            constraint=models.UniqueConstraint(fields=('collection', 'name'), name='source_named_once'),
        ),
        migrations.AddConstraint(
            model_name='sentence',
            constraint=models.UniqueConstraint(fields=('collection', 'digest'), name='sentence_stored_once'),
        ),
        migrations.AddConstraint(
            model_name='reading',
            constraint=models.UniqueConstraint(fields=('source', 'key'), name='file_counted_once'),
        ),
        migrations.AddConstraint(
            model_name='tag',
            constraint=models.UniqueConstraint(fields=('collection', 'kind', 'name'), name='tag_named_once'),
        ),
        migrations.AddConstraint(
            model_name='term',
            constraint=models.UniqueConstraint(fields=('collection', 'key'), name='term_listed_once'),
        ),
        migrations.AddConstraint(
            model_name='sense',
            constraint=models.UniqueConstraint(fields=('term', 'is_ordinary', 'number'), name='sense_numbered_once'),
        ),
        migrations.AddIndex(
            model_name='usage',
            index=models.Index(fields=['term', 'is_rejected', 'duplicate_of', 'similarity'], name='usages_by_fate'),
        ),
        migrations.AddConstraint(
            model_name='usage',
            constraint=models.UniqueConstraint(fields=('sentence', 'term'), name='usage_stored_once'),
        ),
        migrations.AddConstraint(
            model_name='withdrawal',
            constraint=models.UniqueConstraint(fields=('collection', 'fingerprint'), name='withdrawn_once'),
        ),
    ]
