import annotation.models.access
import django.core.validators
import django.db.models.deletion
import django.utils.timezone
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
            name='Item',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('purpose', models.CharField(choices=[('work', 'Work'), ('practice', 'Practice'), ('gold', 'Gold')], default='work', max_length=8)),
                ('subject', models.BigIntegerField(help_text='The id of what the questionnaire asks about.')),
                ('open_places', models.PositiveSmallIntegerField(default=0)),
                ('is_flagged', models.BooleanField(default=False)),
                ('is_retired', models.BooleanField(default=False, help_text='Settled or unfit, and dealt no more.')),
                ('is_sensitive', models.BooleanField(default=False, help_text='Only for volunteers who opted in.')),
                ('expected', models.JSONField(help_text='The right answers, for practice and gold.', null=True)),
                ('feedback', models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name='Annotator',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=160)),
                ('nature', models.CharField(choices=[('person', 'Person'), ('model', 'Model'), ('simulated', 'Simulated')], default='person', max_length=10)),
                ('is_volunteer', models.BooleanField(default=False)),
                ('blurs', models.BooleanField(default=False, verbose_name='blur each sentence until I reveal it')),
                ('uses_keys', models.BooleanField(default=True, verbose_name='single-key shortcuts')),
                ('sees_sensitive', models.BooleanField(default=False, verbose_name='also show me sentences with reclaimed slurs')),
                ('break_minutes', models.PositiveSmallIntegerField(default=25, help_text='0 switches them off.', validators=[django.core.validators.MaxValueValidator(600)], verbose_name='minutes between break reminders')),
                ('daily_cap', models.PositiveIntegerField(blank=True, default=500, help_text='Leave it empty for no cap.', null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(100000)], verbose_name='most items a day')),
                ('return_token', models.CharField(blank=True, db_index=True, max_length=40)),
                ('consented_on', models.DateField(null=True)),
                ('self_description', models.JSONField(default=list)),
                ('collection', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='annotators', to='accounts.collection')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='annotators', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['name'],
            },
        ),
        migrations.CreateModel(
            name='Assignment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('state', models.CharField(choices=[('leased', 'Leased'), ('lapsed', 'Lapsed'), ('answered', 'Answered'), ('late', 'Late'), ('skipped', 'Skipped'), ('flagged', 'Flagged')], default='leased', max_length=8)),
                ('dealt_on', models.DateField(null=True)),
                ('leased_until', models.DateTimeField(help_text='Set exactly while the state is leased.', null=True)),
                ('newest', models.BigIntegerField(help_text='The id of the newest answer.', null=True)),
                ('values', models.JSONField(default=dict)),
                ('comment', models.TextField(blank=True)),
                ('seconds', models.FloatField(help_text='Spent on the first answer.', null=True)),
                ('annotator', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='assignments', to='annotation.annotator')),
                ('item', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='assignments', to='annotation.item')),
            ],
        ),
        migrations.CreateModel(
            name='Call',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('completion_code', models.CharField(blank=True, help_text='Shown at the end, for Prolific.', max_length=40)),
                ('return_url', models.URLField(blank=True, help_text='Where “Finish” leads.', verbose_name='return address')),
                ('descriptions', models.JSONField(default=list, help_text='What volunteers may say about themselves.')),
                ('invitation', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='call', to='accounts.invitation')),
            ],
        ),
        migrations.AddField(
            model_name='annotator',
            name='call',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='volunteers', to='annotation.call'),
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
            },
        ),
        migrations.CreateModel(
            name='Release',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('version', models.PositiveIntegerField()),
                ('revision', models.PositiveIntegerField(default=1)),
                ('content_hash', models.CharField(max_length=64)),
                ('policy', models.CharField(choices=[('cautious', 'Cautious: one “harmful” vote holds an item until it is adjudicated'), ('majority', 'Majority: the experts can outvote one of their own')], default='cautious', max_length=10)),
                ('is_labelled_elsewhere', models.BooleanField(default=False)),
                ('licence', models.CharField(blank=True, max_length=100)),
                ('creators', models.CharField(blank=True, help_text='As a citation should name them.', max_length=300)),
                ('notes', models.TextField(blank=True, help_text='What is new, for the page and the card.', max_length=2000)),
                ('sources', models.JSONField(default=list, help_text='Those that it passes on text from, with their licences.')),
                ('facts', models.JSONField(default=dict, help_text='The funnel, the agreement and who labelled.')),
                ('pseudonyms', models.JSONField(default=dict, help_text='By annotator id, so that votes can be erased.')),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('published_at', models.DateTimeField(null=True)),
                ('collection', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='releases', to='accounts.collection')),
            ],
            options={
                'ordering': ['-version'],
            },
        ),
        migrations.CreateModel(
            name='Download',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('tier', models.CharField(choices=[('public', 'Public'), ('restricted', 'Restricted'), ('internal', 'Internal')], max_length=10)),
                ('at', models.DateTimeField(auto_now_add=True)),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('release', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='downloads', to='annotation.release')),
            ],
        ),
        migrations.CreateModel(
            name='Removal',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('cause', models.CharField(choices=[('takedown', 'Takedown'), ('harmful', 'Judged harmful')], max_length=10)),
                ('items', models.JSONField(default=list, help_text='The version, key and former tier of each.')),
                ('downloaders', models.JSONField(default=list)),
                ('anonymous_downloads', models.PositiveIntegerField(default=0)),
                ('at', models.DateTimeField(auto_now_add=True)),
                ('collection', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='removals', to='accounts.collection')),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='Round',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
                ('questionnaire', models.CharField(default='usages', max_length=30)),
                ('kind', models.CharField(choices=[('pilot', 'Pilot'), ('main', 'Main'), ('check', 'Check'), ('crowd', 'Crowd'), ('imported', 'Imported')], default='main', max_length=10)),
                ('status', models.CharField(choices=[('open', 'Open'), ('paused', 'Paused'), ('closed', 'Closed')], default='open', max_length=10)),
                ('overlap', models.PositiveSmallIntegerField(default=1)),
                ('is_open_to_all', models.BooleanField(default=True, help_text='Otherwise only to those who have a seat.')),
                ('sample', models.JSONField(default=dict, help_text='How the items were drawn, seed included.')),
                ('size', models.PositiveIntegerField(default=0, help_text='Items drawn, without practice and gold.')),
                ('practice_size', models.PositiveSmallIntegerField(default=0)),
                ('gold_size', models.PositiveSmallIntegerField(default=0)),
                ('qualifying_percent', models.PositiveSmallIntegerField(default=0)),
                ('batch_size', models.PositiveIntegerField(help_text='The most items dealt to one person.', null=True)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('collection', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='rounds', to='accounts.collection')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.AddField(
            model_name='item',
            name='round',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='items', to='annotation.round'),
        ),
        migrations.AddField(
            model_name='call',
            name='round',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='calls', to='annotation.round'),
        ),
        migrations.CreateModel(
            name='Seat',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('cursor', models.BigIntegerField(default=0, help_text='The last item dealt; the next search starts here.')),
                ('dealt', models.PositiveIntegerField(default=0, help_text='Without practice items.')),
                ('practice_percent', models.PositiveSmallIntegerField(null=True)),
                ('annotator', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='seats', to='annotation.annotator')),
                ('round', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='seats', to='annotation.round')),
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
                ('scores', models.JSONField(default=dict, help_text="Each paraphrase's ROUGE-L and BERTScore, once checked.")),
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
                ('source_ids', models.JSONField(default=list)),
                ('withheld', models.JSONField(null=True)),
                ('release', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='senses', to='annotation.release')),
                ('sense', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotation.sense')),
            ],
        ),
        migrations.CreateModel(
            name='Merge',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('similarity', models.FloatField(help_text='The cosine; empty where a curator chose the pair.', null=True)),
                ('gained', models.JSONField(help_text='The ids of the tags and synonyms that `into` took over.')),
                ('is_undone', models.BooleanField(default=False)),
                ('into', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.sense')),
                ('sense', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.sense')),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='Answer',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('state', models.CharField(choices=[('leased', 'Leased'), ('lapsed', 'Lapsed'), ('answered', 'Answered'), ('late', 'Late'), ('skipped', 'Skipped'), ('flagged', 'Flagged')], max_length=8)),
                ('values', models.JSONField(default=dict)),
                ('comment', models.TextField(blank=True)),
                ('at', models.DateTimeField(auto_now_add=True)),
                ('assignment', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='answers', to='annotation.assignment')),
                ('sense', models.ForeignKey(null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='annotation.sense')),
            ],
            options={
                'ordering': ['pk'],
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
                ('votes', models.JSONField(default=list)),
                ('tier', models.CharField(choices=[('public', 'Public'), ('restricted', 'Restricted'), ('internal', 'Internal')], max_length=10)),
                ('reason', models.CharField(default='harmless', max_length=20)),
                ('hold', models.CharField(blank=True, max_length=20)),
                ('held_from', models.CharField(blank=True, choices=[('public', 'Public'), ('restricted', 'Restricted'), ('internal', 'Internal')], max_length=10)),
                ('split', models.CharField(choices=[('train', 'Train'), ('test', 'Test')], max_length=5)),
                ('source', models.CharField(max_length=200)),
                ('is_synthetic', models.BooleanField(default=False)),
                ('release', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='items', to='annotation.release')),
                ('sense', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='items', to='annotation.releasedsense')),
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
            name='Suggestion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('term', models.CharField(max_length=100)),
                ('definition', models.TextField(max_length=1000)),
                ('status', models.CharField(choices=[('pending', 'Pending'), ('accepted', 'Accepted'), ('declined', 'Declined')], default='pending', max_length=8)),
                ('by', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='suggestions', to='annotation.annotator')),
                ('collection', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='suggestions', to='accounts.collection')),
            ],
            options={
                'ordering': ['-pk'],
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
        migrations.AddField(
            model_name='annotator',
            name='avoided_tags',
            field=models.ManyToManyField(blank=True, related_name='+', to='annotation.tag'),
        ),
        migrations.CreateModel(
            name='TakedownRequest',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('quote', models.TextField(max_length=2000, verbose_name='the sentence, or its id')),
                ('reason', models.TextField(blank=True, max_length=2000, verbose_name='why it should go')),
                ('contact', models.CharField(blank=True, help_text='Only if you would like an answer.', max_length=200, verbose_name='how to reach you')),
                ('at', models.DateTimeField(auto_now_add=True)),
                ('release', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='takedown_requests', to='annotation.release')),
            ],
            options={
                'ordering': ['pk'],
            },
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
        migrations.AddField(
            model_name='annotator',
            name='avoided_terms',
            field=models.ManyToManyField(blank=True, related_name='+', to='annotation.term'),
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
                ('duplicate_of', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='duplicates', to='annotation.usage')),
                ('sentence', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='usages', to='annotation.sentence')),
                ('source', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='usages', to='annotation.source')),
                ('term', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='usages', to='annotation.term')),
            ],
        ),
        migrations.AddField(
            model_name='item',
            name='usage',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='items', to='annotation.usage'),
        ),
        migrations.CreateModel(
            name='Verdict',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('values', models.JSONField()),
                ('reason', models.TextField()),
                ('seen', models.JSONField(help_text='The ids of the answers that were on the page.')),
                ('knew_of_elsewhere', models.BooleanField(default=False)),
                ('is_example', models.BooleanField(default=False, help_text='For practice, with the reason as feedback.')),
                ('at', models.DateTimeField(auto_now_add=True)),
                ('by', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('sense', models.ForeignKey(null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='annotation.sense')),
                ('usage', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='verdicts', to='annotation.usage')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='Withdrawal',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('fingerprint', models.BigIntegerField()),
                ('was_harmful', models.BooleanField(default=False, help_text='Which still warns other collections.')),
                ('at', models.DateTimeField(auto_now_add=True)),
                ('collection', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='withdrawals', to='accounts.collection')),
            ],
        ),
        migrations.CreateModel(
            name='Wording',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('guidelines', 'Guidelines'), ('warning', 'Content warning'), ('consent', 'Volunteer consent'), ('agreement', 'Data use agreement')], max_length=10)),
                ('version', models.PositiveIntegerField()),
                ('text', models.TextField(max_length=50000)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('collection', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='wordings', to='accounts.collection')),
            ],
            options={
                'ordering': ['-version'],
            },
        ),
        migrations.AddField(
            model_name='round',
            name='guidelines',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='annotation.wording'),
        ),
        migrations.AddField(
            model_name='annotator',
            name='consent',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='annotation.wording'),
        ),
        migrations.AddField(
            model_name='annotator',
            name='warning_seen',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='annotation.wording'),
        ),
        migrations.CreateModel(
            name='AccessRequest',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('affiliation', models.CharField(max_length=200)),
                ('purpose', models.TextField(help_text='What you will do, and why the public part is not enough.', max_length=4000)),
                ('ethics_reference', models.CharField(help_text='The board and its reference number.', max_length=200, verbose_name='ethics approval')),
                ('ethics_document', models.FileField(blank=True, help_text='PDF, PNG or JPEG, up to 10 MB.', upload_to=annotation.models.access.document_path)),
                ('signature', models.CharField(help_text='Type your full name to sign the agreement.', max_length=200)),
                ('signed_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('status', models.CharField(choices=[('pending', 'Pending'), ('changes', 'Changes asked for'), ('approved', 'Approved'), ('declined', 'Declined'), ('revoked', 'Revoked')], default='pending', max_length=8)),
                ('note', models.TextField(blank=True, help_text='From the curator who decided last.')),
                ('granted_until', models.DateField(help_text='The last day of access. Revoking clears it.', null=True)),
                ('applicant', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='access_requests', to=settings.AUTH_USER_MODEL)),
                ('release', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='access_requests', to='annotation.release')),
                ('agreement', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='annotation.wording')),
            ],
            options={
                'ordering': ['-signed_at'],
            },
        ),
        migrations.AddIndex(
            model_name='assignment',
            index=models.Index(fields=['annotator', 'dealt_on'], name='dealt_by_day'),
        ),
        migrations.AddIndex(
            model_name='assignment',
            index=models.Index(condition=models.Q(('leased_until__isnull', False)), fields=['annotator', 'leased_until'], name='leases'),
        ),
        migrations.AddConstraint(
            model_name='assignment',
            constraint=models.UniqueConstraint(fields=('item', 'annotator'), name='one_label_a_person'),
        ),
        migrations.AddConstraint(
            model_name='promptversion',
            constraint=models.UniqueConstraint(fields=('collection', 'name', 'version'), name='prompt_numbered_once'),
        ),
        migrations.AddConstraint(
            model_name='release',
            constraint=models.UniqueConstraint(fields=('collection', 'version'), name='version_used_once'),
        ),
        migrations.AddConstraint(
            model_name='seat',
            constraint=models.UniqueConstraint(fields=('round', 'annotator'), name='seated_once'),
        ),
        migrations.AddIndex(
            model_name='releaseitem',
            index=models.Index(fields=['release', 'tier', 'key'], name='items_of_tier'),
        ),
        migrations.AddIndex(
            model_name='releaseitem',
            index=models.Index(fields=['sense', 'tier', 'split', 'source', 'is_synthetic'], name='items_of_sense'),
        ),
        migrations.AddIndex(
            model_name='releaseitem',
            index=models.Index(condition=models.Q(('hold', ''), _negated=True), fields=['release'], name='held_items'),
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
            index=models.Index(fields=['term', 'is_rejected', 'duplicate_of', 'similarity', 'rating'], name='fates_by_term'),
        ),
        migrations.AddIndex(
            model_name='usage',
            index=models.Index(fields=['source', 'is_rejected', 'duplicate_of', 'similarity'], name='fates_by_source'),
        ),
        migrations.AddIndex(
            model_name='usage',
            index=models.Index(condition=models.Q(('similarity__isnull', False)), fields=['collection', 'similarity'], name='near_copies'),
        ),
        migrations.AddIndex(
            model_name='usage',
            index=models.Index(condition=models.Q(('duplicate_of__isnull', False)), fields=['duplicate_of'], name='copies'),
        ),
        migrations.AddConstraint(
            model_name='usage',
            constraint=models.UniqueConstraint(fields=('sentence', 'term'), name='usage_stored_once'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(condition=models.Q(('open_places__gt', 0)), fields=['round', 'id', 'open_places', 'is_flagged', 'is_retired', 'is_sensitive'], name='open_items'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(condition=models.Q(('is_flagged', True)), fields=['round'], name='flagged_items'),
        ),
        migrations.AddConstraint(
            model_name='item',
            constraint=models.UniqueConstraint(fields=('round', 'purpose', 'subject'), name='drawn_once'),
        ),
        migrations.AddConstraint(
            model_name='withdrawal',
            constraint=models.UniqueConstraint(fields=('collection', 'fingerprint'), name='withdrawn_once'),
        ),
        migrations.AddConstraint(
            model_name='wording',
            constraint=models.UniqueConstraint(fields=('collection', 'kind', 'version'), name='worded_once'),
        ),
        migrations.AddConstraint(
            model_name='annotator',
            constraint=models.UniqueConstraint(fields=('collection', 'name'), name='annotator_named_once'),
        ),
        migrations.AddConstraint(
            model_name='annotator',
            constraint=models.UniqueConstraint(fields=('collection', 'user'), name='one_annotator_an_account'),
        ),
        migrations.AddConstraint(
            model_name='accessrequest',
            constraint=models.UniqueConstraint(fields=('release', 'applicant'), name='requested_once'),
        ),
    ]
