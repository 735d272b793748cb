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
            name='Worker',
            fields=[
                ('process', models.CharField(max_length=120, primary_key=True, serialize=False)),
                ('queue', models.CharField(choices=[('default', 'Default'), ('models', 'Models')], max_length=10)),
                ('seen_at', models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name='Job',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(max_length=60)),
                ('title', models.CharField(max_length=200)),
                ('params', models.JSONField(default=dict)),
                ('status', models.CharField(choices=[('queued', 'Queued'), ('running', 'Running'), ('paused', 'Paused'), ('cancelled', 'Cancelled'), ('failed', 'Failed'), ('done', 'Done')], db_index=True, default='queued', max_length=10)),
                ('step', models.PositiveSmallIntegerField(default=0, help_text='Counts from 1; 0 until planned.')),
                ('queue', models.CharField(choices=[('default', 'Default'), ('models', 'Models')], default='default', max_length=10)),
                ('result', models.JSONField(default=dict)),
                ('message', models.TextField(blank=True, help_text='Why the job is waiting, paused or failed.')),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('ended_at', models.DateTimeField(null=True)),
                ('sent_at', models.DateTimeField(null=True)),
                ('timed_from', models.DateTimeField(null=True)),
                ('timed_from_share', models.FloatField(default=0)),
                ('collection', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='jobs', to='accounts.collection')),
                ('created_by', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='Chunk',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('step', models.PositiveSmallIntegerField()),
                ('payload', models.JSONField(null=True)),
                ('state', models.JSONField(null=True)),
                ('share', models.FloatField(default=0)),
                ('is_done', models.BooleanField(default=False)),
                ('lease', models.UUIDField(null=True)),
                ('holder', models.CharField(blank=True, max_length=120)),
                ('free_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('retries', models.PositiveSmallIntegerField(default=0)),
                ('crashes', models.PositiveSmallIntegerField(default=0)),
                ('job', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='chunks', to='jobs.job')),
            ],
            options={
                'indexes': [models.Index(fields=['job', 'is_done', 'id'], name='next_chunk'), models.Index(condition=models.Q(('lease__isnull', False)), fields=['job'], name='leased_chunks')],
            },
        ),
    ]
