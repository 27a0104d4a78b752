import uuid
from decimal import Decimal

import django.core.validators
import django.db.models.deletion
import django.db.models.functions.datetime
from django.conf import settings
from django.db import migrations, models

import catalog.models.endpoints
import catalog.models.fields
import catalog.models.pricing


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Application",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200, unique=True, verbose_name="name")),
                (
                    "type",
                    models.CharField(
                        choices=[
                            ("chatbot", "Chatbot"),
                            ("rag", "RAG"),
                            ("agent", "Agent"),
                            ("classifier", "Classifier"),
                        ],
                        default="chatbot",
                        max_length=20,
                        verbose_name="type",
                    ),
                ),
                (
                    "domain",
                    models.CharField(
                        blank=True,
                        help_text="Such as banking or retail.",
                        max_length=200,
                        verbose_name="domain",
                    ),
                ),
                (
                    "language",
                    models.CharField(
                        choices=[("ko", "Korean"), ("en", "English")],
                        default="en",
                        help_text="Judges give their reasons in this language.",
                        max_length=10,
                        verbose_name="language",
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="created")),
                ("is_hidden", models.BooleanField(default=False, editable=False)),
            ],
            options={
                "verbose_name": "application",
                "verbose_name_plural": "applications",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="BenchmarkSet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=255, verbose_name="name")),
                ("description", models.TextField(blank=True, verbose_name="description")),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("uploaded", "Uploaded"),
                            ("template", "Model-written template"),
                            ("generated", "Model-generated"),
                        ],
                        default="uploaded",
                        max_length=20,
                        verbose_name="origin",
                    ),
                ),
                (
                    "columns",
                    models.JSONField(
                        default=list, editable=False, encoder=catalog.models.fields.ReadableEncoder
                    ),
                ),
                ("revision", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "row_count",
                    models.PositiveIntegerField(default=0, editable=False, verbose_name="rows"),
                ),
                ("last_position", models.PositiveIntegerField(default=0, editable=False)),
                ("last_number", models.PositiveBigIntegerField(default=0, editable=False)),
                ("is_numbered", models.BooleanField(default=False, editable=False)),
                ("digest", models.CharField(blank=True, editable=False, max_length=64)),
                ("updated_at", models.DateTimeField(auto_now=True, verbose_name="updated")),
                (
                    "application",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="benchmark_sets",
                        to="catalog.application",
                        verbose_name="application",
                    ),
                ),
            ],
            options={
                "verbose_name": "benchmark set",
                "verbose_name_plural": "benchmark sets",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Change",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="when")),
                ("username", models.CharField(blank=True, max_length=150, verbose_name="who")),
                ("model", models.CharField(max_length=100, verbose_name="kind")),
                ("object_id", models.PositiveBigIntegerField()),
                ("object_name", models.TextField(verbose_name="name")),
                ("field", models.CharField(max_length=100, verbose_name="field")),
                ("before", models.TextField(blank=True, verbose_name="before")),
                ("after", models.TextField(blank=True, verbose_name="after")),
            ],
            options={
                "verbose_name": "change",
                "verbose_name_plural": "change log",
                "ordering": ["-id"],
                "default_permissions": ("view",),
            },
        ),
        migrations.CreateModel(
            name="EndpointLoad",
            fields=[
                ("key", models.CharField(max_length=50, primary_key=True, serialize=False)),
                ("shares", models.JSONField(default=dict)),
                ("next_start", models.FloatField(default=0)),
                ("last_success", models.FloatField(default=0)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="EvaluationModel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "input_price",
                    models.DecimalField(
                        blank=True,
                        decimal_places=6,
                        help_text="Per million tokens.",
                        max_digits=15,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0")),
                            django.core.validators.MaxValueValidator(Decimal("100000000")),
                        ],
                        verbose_name="input price",
                    ),
                ),
                (
                    "output_price",
                    models.DecimalField(
                        blank=True,
                        decimal_places=6,
                        help_text="Per million tokens.",
                        max_digits=15,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0")),
                            django.core.validators.MaxValueValidator(Decimal("100000000")),
                        ],
                        verbose_name="output price",
                    ),
                ),
                (
                    "cached_price",
                    models.DecimalField(
                        blank=True,
                        decimal_places=6,
                        help_text="Per million tokens.",
                        max_digits=15,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0")),
                            django.core.validators.MaxValueValidator(Decimal("100000000")),
                        ],
                        verbose_name="cached input price",
                    ),
                ),
                (
                    "url",
                    models.CharField(
                        blank=True,
                        max_length=2000,
                        validators=[catalog.models.endpoints.validate_url],
                        verbose_name="URL",
                    ),
                ),
                (
                    "concurrency",
                    models.PositiveIntegerField(
                        default=8,
                        help_text="The most calls at once, over all workers and runs.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                        verbose_name="concurrency",
                    ),
                ),
                (
                    "rate_limit",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="The most calls a minute, over all workers and runs. Blank for no limit.",
                        null=True,
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="rate limit",
                    ),
                ),
                (
                    "timeout",
                    models.FloatField(
                        default=60,
                        help_text="Seconds for one whole call.",
                        validators=[
                            django.core.validators.MinValueValidator(0.1),
                            django.core.validators.MaxValueValidator(3600),
                        ],
                        verbose_name="time limit",
                    ),
                ),
                ("encrypted_secrets", models.TextField(blank=True, editable=False)),
                ("secrets_origin", models.CharField(blank=True, editable=False, max_length=2000)),
                ("name", models.CharField(max_length=200, unique=True, verbose_name="name")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("generative", "Generative"),
                            ("decision", "Decision"),
                            ("embedding", "Embedding"),
                            ("local", "Local, for BERTScore"),
                        ],
                        default="generative",
                        max_length=20,
                        verbose_name="kind",
                    ),
                ),
                ("model", models.CharField(max_length=500, verbose_name="model")),
                (
                    "parameters",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        encoder=catalog.models.fields.ReadableEncoder,
                        verbose_name="parameters",
                    ),
                ),
                (
                    "json_mode",
                    models.CharField(
                        choices=[
                            ("auto", "Automatic"),
                            ("json_schema", "JSON schema"),
                            ("json_object", "Plain JSON"),
                        ],
                        default="auto",
                        max_length=20,
                        verbose_name="JSON mode",
                    ),
                ),
                (
                    "rule_based",
                    models.BooleanField(
                        default=False,
                        help_text="Reports then say that simple rules gave its scores, not a model.",
                        verbose_name="rule-based stand-in",
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="created")),
            ],
            options={
                "verbose_name": "evaluation model",
                "verbose_name_plural": "evaluation models",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("function", models.CharField(max_length=200)),
                ("arguments", models.JSONField(default=list)),
                (
                    "lane",
                    models.CharField(
                        choices=[
                            ("reports", "Reports"),
                            ("analysis", "Analysis"),
                            ("files", "Files"),
                        ],
                        max_length=20,
                    ),
                ),
                ("run_id", models.PositiveBigIntegerField(db_index=True, null=True)),
                ("language", models.CharField(max_length=10)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("sent", "Starting"),
                            ("running", "Running"),
                            ("done", "Completed"),
                            ("failed", "Failed"),
                            ("stopped", "Stopped"),
                        ],
                        db_index=True,
                        default="queued",
                        max_length=20,
                    ),
                ),
                ("crashes", models.PositiveIntegerField(default=0)),
                ("progress", models.FloatField(default=0)),
                ("error", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="PaidCall",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "input_price",
                    models.DecimalField(
                        blank=True,
                        decimal_places=6,
                        help_text="Per million tokens.",
                        max_digits=15,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0")),
                            django.core.validators.MaxValueValidator(Decimal("100000000")),
                        ],
                        verbose_name="input price",
                    ),
                ),
                (
                    "output_price",
                    models.DecimalField(
                        blank=True,
                        decimal_places=6,
                        help_text="Per million tokens.",
                        max_digits=15,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0")),
                            django.core.validators.MaxValueValidator(Decimal("100000000")),
                        ],
                        verbose_name="output price",
                    ),
                ),
                (
                    "cached_price",
                    models.DecimalField(
                        blank=True,
                        decimal_places=6,
                        help_text="Per million tokens.",
                        max_digits=15,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0")),
                            django.core.validators.MaxValueValidator(Decimal("100000000")),
                        ],
                        verbose_name="cached input price",
                    ),
                ),
                ("created_at", models.DateTimeField()),
                ("latency_ms", models.PositiveIntegerField()),
                ("input_tokens", models.PositiveBigIntegerField(null=True)),
                ("output_tokens", models.PositiveBigIntegerField(null=True)),
                ("cached_tokens", models.PositiveBigIntegerField(null=True)),
                (
                    "purpose",
                    models.CharField(
                        choices=[
                            ("test", "Test"),
                            ("preview", "Preview"),
                            ("generation", "Generation"),
                            ("clusters", "Clusters"),
                        ],
                        max_length=20,
                    ),
                ),
                ("application_name", models.CharField(blank=True, max_length=200)),
                ("version_name", models.CharField(blank=True, max_length=200)),
                ("model_name", models.CharField(blank=True, max_length=200)),
                ("run_id", models.PositiveBigIntegerField(db_index=True, null=True)),
                ("currency", models.CharField(max_length=3)),
            ],
            options={
                "default_permissions": ("view",),
            },
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("host", models.CharField(max_length=255, verbose_name="machine")),
                ("pid", models.PositiveIntegerField(verbose_name="process")),
                ("run_processes", models.PositiveIntegerField(verbose_name="run processes")),
                ("lanes", models.JSONField(default=list)),
                ("only_run_id", models.PositiveBigIntegerField(null=True)),
                ("is_stopping", models.BooleanField(default=False)),
                (
                    "started_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), verbose_name="started"
                    ),
                ),
                (
                    "seen_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(),
                        verbose_name="last seen",
                    ),
                ),
            ],
            options={
                "verbose_name": "worker",
                "verbose_name_plural": "workers",
                "default_permissions": ("view",),
            },
        ),
        migrations.CreateModel(
            name="ApiToken",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100, verbose_name="name")),
                ("start", models.CharField(max_length=20)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created_by", models.CharField(blank=True, max_length=150)),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="created")),
                ("last_used_at", models.DateTimeField(null=True)),
                ("revoked_at", models.DateTimeField(null=True)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="api_tokens",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="owner",
                    ),
                ),
            ],
            options={
                "verbose_name": "API token",
                "verbose_name_plural": "API tokens",
                "ordering": ["-id"],
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="SetLease",
            fields=[
                (
                    "benchmark_set",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="catalog.benchmarkset",
                    ),
                ),
                ("token", models.UUIDField(default=uuid.uuid4)),
                ("job_id", models.PositiveBigIntegerField(null=True)),
                (
                    "renewed_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now()),
                ),
                ("revision", models.PositiveIntegerField()),
                ("last_metadata_id", models.PositiveBigIntegerField()),
                ("output_file_id", models.PositiveBigIntegerField(null=True)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Criteria",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200, verbose_name="name")),
                ("is_default", models.BooleanField(default=False, verbose_name="default")),
                (
                    "max_error_rate",
                    models.DecimalField(
                        decimal_places=6,
                        default=Decimal("10"),
                        help_text="With more errors than this in a metric, a version cannot pass.",
                        max_digits=15,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0")),
                            django.core.validators.MaxValueValidator(Decimal("100")),
                        ],
                        verbose_name="permitted error rate (%)",
                    ),
                ),
                (
                    "last_choices",
                    models.JSONField(
                        default=dict, editable=False, encoder=catalog.models.fields.ReadableEncoder
                    ),
                ),
                (
                    "suite_sets",
                    models.JSONField(
                        default=dict, editable=False, encoder=catalog.models.fields.ReadableEncoder
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="created")),
                (
                    "application",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="criteria",
                        to="catalog.application",
                        verbose_name="application",
                    ),
                ),
            ],
            options={
                "verbose_name": "criteria",
                "verbose_name_plural": "criteria",
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Generation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "language",
                    models.CharField(
                        choices=[("ko", "Korean"), ("en", "English")],
                        max_length=10,
                        verbose_name="language",
                    ),
                ),
                (
                    "style",
                    models.CharField(
                        choices=[
                            ("mixed", "Mixed: each of the other styles in turn"),
                            ("factual", "Factual: one fact, asked clearly"),
                            ("conversational", "Conversational: as a customer would type it"),
                            ("keywords", "Keywords: as typed into a search box"),
                            ("reasoning", "Reasoning: combines facts or applies a rule"),
                        ],
                        default="mixed",
                        max_length=20,
                        verbose_name="style",
                    ),
                ),
                (
                    "wanted",
                    models.PositiveIntegerField(
                        default=50,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(5000),
                        ],
                        verbose_name="number of questions",
                    ),
                ),
                ("made", models.PositiveIntegerField(default=0)),
                ("duplicates", models.PositiveIntegerField(default=0)),
                ("failed_in_a_row", models.PositiveIntegerField(default=0)),
                ("barren_in_a_row", models.PositiveIntegerField(default=0)),
                ("last_error", models.TextField(blank=True)),
                (
                    "benchmark_set",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="generation",
                        to="catalog.benchmarkset",
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="catalog.evaluationmodel",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="catalog.job",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Document",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=255)),
                ("is_read", models.BooleanField(default=False)),
                ("problem", models.TextField(blank=True)),
                ("passage_count", models.PositiveIntegerField(default=0)),
                ("question_count", models.PositiveIntegerField(default=0)),
                (
                    "generation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="documents",
                        to="catalog.generation",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Module",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        help_text="Such as Retriever, Generator, Router or Text to SQL.",
                        max_length=200,
                        verbose_name="name",
                    ),
                ),
                (
                    "application",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="modules",
                        to="catalog.application",
                        verbose_name="application",
                    ),
                ),
            ],
            options={
                "verbose_name": "module",
                "verbose_name_plural": "modules",
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="OutputFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=255, verbose_name="file")),
                (
                    "keys",
                    models.JSONField(default=list, encoder=catalog.models.fields.ReadableEncoder),
                ),
                ("digest", models.CharField(blank=True, max_length=64)),
                ("row_count", models.PositiveIntegerField(default=0, verbose_name="rows")),
                ("is_current", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="uploaded")),
                (
                    "benchmark_set",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="output_files",
                        to="catalog.benchmarkset",
                    ),
                ),
            ],
            options={
                "verbose_name": "output file",
                "verbose_name_plural": "output files",
            },
        ),
        migrations.CreateModel(
            name="Passage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("turn", models.PositiveIntegerField()),
                ("visits", models.PositiveIntegerField(default=0)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("is_spent", models.BooleanField(default=False)),
                (
                    "questions",
                    models.JSONField(default=list, encoder=catalog.models.fields.ReadableEncoder),
                ),
                ("text", models.TextField()),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="passages",
                        to="catalog.document",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Row",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=255, verbose_name="id")),
                ("position", models.PositiveIntegerField()),
                ("added_in", models.PositiveIntegerField()),
                ("removed_in", models.PositiveIntegerField(null=True)),
                ("inputs_hash", models.BigIntegerField()),
                ("content_hash", models.BigIntegerField()),
                ("values", models.JSONField(encoder=catalog.models.fields.ReadableEncoder)),
                (
                    "benchmark_set",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.benchmarkset",
                    ),
                ),
            ],
            options={
                "verbose_name": "row",
                "verbose_name_plural": "rows",
            },
        ),
        migrations.CreateModel(
            name="RowMetadata",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=255)),
                (
                    "values",
                    models.JSONField(default=dict, encoder=catalog.models.fields.ReadableEncoder),
                ),
                (
                    "benchmark_set",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.benchmarkset",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="StagedMetadata",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=255)),
                ("values", models.JSONField(encoder=catalog.models.fields.ReadableEncoder)),
                (
                    "benchmark_set",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.benchmarkset",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="SubGroup",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "area",
                    models.CharField(
                        choices=[
                            ("general", "General Performance"),
                            ("policy", "Policy & UX"),
                            ("safety", "Safety"),
                        ],
                        max_length=20,
                        verbose_name="area",
                    ),
                ),
                ("name", models.CharField(max_length=200, verbose_name="name")),
                (
                    "criteria",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sub_groups",
                        to="catalog.criteria",
                        verbose_name="criteria",
                    ),
                ),
            ],
            options={
                "verbose_name": "sub group",
                "verbose_name_plural": "sub groups",
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Task",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200, verbose_name="name")),
                ("description", models.TextField(blank=True, verbose_name="description")),
                (
                    "area",
                    models.CharField(
                        choices=[
                            ("general", "General Performance"),
                            ("policy", "Policy & UX"),
                            ("safety", "Safety"),
                            ("module", "Module Performance"),
                        ],
                        default="general",
                        max_length=20,
                        verbose_name="area",
                    ),
                ),
                ("position", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "awaited_metrics",
                    models.JSONField(
                        default=list, editable=False, encoder=catalog.models.fields.ReadableEncoder
                    ),
                ),
                (
                    "benchmark_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="tasks",
                        to="catalog.benchmarkset",
                        verbose_name="benchmark set",
                    ),
                ),
                (
                    "criteria",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tasks",
                        to="catalog.criteria",
                        verbose_name="criteria",
                    ),
                ),
                (
                    "module",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="tasks",
                        to="catalog.module",
                        verbose_name="module",
                    ),
                ),
                (
                    "sub_group",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="tasks",
                        to="catalog.subgroup",
                        verbose_name="sub group",
                    ),
                ),
            ],
            options={
                "verbose_name": "task",
                "verbose_name_plural": "tasks",
                "ordering": ["position", "id"],
            },
        ),
        migrations.CreateModel(
            name="Metric",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200, verbose_name="name")),
                ("kind", models.CharField(max_length=50, verbose_name="kind")),
                (
                    "options",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        encoder=catalog.models.fields.ReadableEncoder,
                        verbose_name="options",
                    ),
                ),
                (
                    "mapping",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        encoder=catalog.models.fields.ReadableEncoder,
                        verbose_name="key mapping",
                    ),
                ),
                (
                    "pass_score",
                    models.DecimalField(
                        decimal_places=6,
                        default=Decimal("0.5"),
                        help_text="The lowest score that counts as correct.",
                        max_digits=15,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0")),
                            django.core.validators.MaxValueValidator(Decimal("1")),
                        ],
                        verbose_name="pass score",
                    ),
                ),
                (
                    "max_failure_rate",
                    models.DecimalField(
                        blank=True,
                        decimal_places=6,
                        help_text="Blank takes the area's default.",
                        max_digits=15,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0")),
                            django.core.validators.MaxValueValidator(Decimal("100")),
                        ],
                        verbose_name="permitted failure rate (%)",
                    ),
                ),
                (
                    "min_value",
                    models.DecimalField(
                        blank=True,
                        decimal_places=6,
                        help_text="The lowest value over the whole set that passes.",
                        max_digits=15,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0")),
                            django.core.validators.MaxValueValidator(Decimal("1")),
                        ],
                        verbose_name="minimum value",
                    ),
                ),
                ("position", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "model",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="metrics",
                        to="catalog.evaluationmodel",
                        verbose_name="evaluation model",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="metrics",
                        to="catalog.task",
                        verbose_name="task",
                    ),
                ),
            ],
            options={
                "verbose_name": "metric",
                "verbose_name_plural": "metrics",
                "ordering": ["position", "id"],
            },
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("file_name", models.CharField(max_length=255)),
                ("new_set_name", models.CharField(blank=True, max_length=255)),
                ("version_name", models.CharField(blank=True, max_length=200)),
                ("sheet", models.CharField(blank=True, max_length=255)),
                ("header_row", models.PositiveIntegerField(null=True)),
                ("encoding", models.CharField(blank=True, max_length=20)),
                (
                    "roles",
                    models.JSONField(default=dict, encoder=catalog.models.fields.ReadableEncoder),
                ),
                ("replace", models.BooleanField(default=True)),
                ("rows_imported", models.PositiveIntegerField(null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "application",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="catalog.application",
                    ),
                ),
                (
                    "benchmark_set",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="uploads",
                        to="catalog.benchmarkset",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="catalog.job",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "upload",
                "verbose_name_plural": "uploads",
                "default_permissions": (),
            },
        ),
        migrations.AddField(
            model_name="document",
            name="upload",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="catalog.upload",
            ),
        ),
        migrations.CreateModel(
            name="UploadedOutput",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=255)),
                ("inputs_hash", models.BigIntegerField()),
                ("values", models.JSONField(encoder=catalog.models.fields.ReadableEncoder)),
                (
                    "file",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="outputs",
                        to="catalog.outputfile",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Version",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "input_price",
                    models.DecimalField(
                        blank=True,
                        decimal_places=6,
                        help_text="Per million tokens.",
                        max_digits=15,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0")),
                            django.core.validators.MaxValueValidator(Decimal("100000000")),
                        ],
                        verbose_name="input price",
                    ),
                ),
                (
                    "output_price",
                    models.DecimalField(
                        blank=True,
                        decimal_places=6,
                        help_text="Per million tokens.",
                        max_digits=15,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0")),
                            django.core.validators.MaxValueValidator(Decimal("100000000")),
                        ],
                        verbose_name="output price",
                    ),
                ),
                (
                    "cached_price",
                    models.DecimalField(
                        blank=True,
                        decimal_places=6,
                        help_text="Per million tokens.",
                        max_digits=15,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0")),
                            django.core.validators.MaxValueValidator(Decimal("100000000")),
                        ],
                        verbose_name="cached input price",
                    ),
                ),
                (
                    "input_tokens_path",
                    models.CharField(
                        blank=True,
                        max_length=500,
                        validators=[catalog.models.pricing.validate_token_path],
                        verbose_name="input token path",
                    ),
                ),
                (
                    "output_tokens_path",
                    models.CharField(
                        blank=True,
                        max_length=500,
                        validators=[catalog.models.pricing.validate_token_path],
                        verbose_name="output token path",
                    ),
                ),
                (
                    "cached_tokens_path",
                    models.CharField(
                        blank=True,
                        max_length=500,
                        validators=[catalog.models.pricing.validate_token_path],
                        verbose_name="cached token path",
                    ),
                ),
                ("name", models.CharField(max_length=200, verbose_name="name")),
                (
                    "url",
                    models.CharField(
                        blank=True,
                        max_length=2000,
                        validators=[catalog.models.endpoints.validate_url],
                        verbose_name="URL",
                    ),
                ),
                (
                    "concurrency",
                    models.PositiveIntegerField(
                        default=8,
                        help_text="The most calls at once, over all workers and runs.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                        verbose_name="concurrency",
                    ),
                ),
                (
                    "rate_limit",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="The most calls a minute, over all workers and runs. Blank for no limit.",
                        null=True,
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="rate limit",
                    ),
                ),
                (
                    "timeout",
                    models.FloatField(
                        default=60,
                        help_text="Seconds for one whole call.",
                        validators=[
                            django.core.validators.MinValueValidator(0.1),
                            django.core.validators.MaxValueValidator(3600),
                        ],
                        verbose_name="time limit",
                    ),
                ),
                ("encrypted_secrets", models.TextField(blank=True, editable=False)),
                ("secrets_origin", models.CharField(blank=True, editable=False, max_length=2000)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("http", "HTTP"),
                            ("chat", "Chat model"),
                            ("uploaded", "Uploaded"),
                        ],
                        default="http",
                        max_length=20,
                        verbose_name="kind",
                    ),
                ),
                (
                    "method",
                    models.CharField(
                        choices=[
                            ("POST", "POST"),
                            ("GET", "GET"),
                            ("PUT", "PUT"),
                            ("PATCH", "PATCH"),
                        ],
                        default="POST",
                        max_length=10,
                        verbose_name="method",
                    ),
                ),
                (
                    "headers",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        encoder=catalog.models.fields.ReadableEncoder,
                        verbose_name="headers",
                    ),
                ),
                ("body", models.TextField(blank=True, verbose_name="JSON body")),
                ("stream", models.BooleanField(default=False, verbose_name="event stream")),
                (
                    "outputs",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        encoder=catalog.models.fields.ReadableEncoder,
                        verbose_name="output paths",
                    ),
                ),
                ("model", models.CharField(blank=True, max_length=200, verbose_name="model")),
                ("system_prompt", models.TextField(blank=True, verbose_name="system prompt")),
                (
                    "message_template",
                    models.TextField(
                        blank=True, default="{{query}}", verbose_name="message template"
                    ),
                ),
                (
                    "parameters",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        encoder=catalog.models.fields.ReadableEncoder,
                        verbose_name="parameters",
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="created")),
                (
                    "application",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="catalog.application",
                        verbose_name="application",
                    ),
                ),
                (
                    "module",
                    models.ForeignKey(
                        blank=True,
                        help_text="Blank for a version of the whole application.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="catalog.module",
                        verbose_name="module",
                    ),
                ),
            ],
            options={
                "verbose_name": "version",
                "verbose_name_plural": "versions",
                "ordering": ["id"],
                "permissions": [("change_prices", "Can change prices and token paths")],
            },
        ),
        migrations.AddField(
            model_name="upload",
            name="version",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="catalog.version",
            ),
        ),
        migrations.AddField(
            model_name="outputfile",
            name="version",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="output_files",
                to="catalog.version",
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="worker",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="jobs",
                to="catalog.worker",
            ),
        ),
        migrations.AddConstraint(
            model_name="benchmarkset",
            constraint=models.UniqueConstraint(
                fields=("application", "name"), name="benchmark_set_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="criteria",
            constraint=models.UniqueConstraint(
                fields=("application", "name"), name="criteria_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="criteria",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_default", True)),
                fields=("application",),
                name="one_default",
            ),
        ),
        migrations.AddConstraint(
            model_name="module",
            constraint=models.UniqueConstraint(fields=("application", "name"), name="module_name"),
        ),
        migrations.AddIndex(
            model_name="row",
            index=models.Index(fields=["benchmark_set", "position"], name="row_position"),
        ),
        migrations.AddConstraint(
            model_name="row",
            constraint=models.UniqueConstraint(
                fields=("benchmark_set", "key", "added_in"), name="row_key"
            ),
        ),
        migrations.AddConstraint(
            model_name="rowmetadata",
            constraint=models.UniqueConstraint(
                fields=("benchmark_set", "key"), name="row_metadata_key"
            ),
        ),
        migrations.AddConstraint(
            model_name="subgroup",
            constraint=models.UniqueConstraint(
                fields=("criteria", "area", "name"), name="sub_group_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="task",
            constraint=models.UniqueConstraint(fields=("criteria", "name"), name="task_name"),
        ),
        migrations.AddConstraint(
            model_name="task",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("area", "module"), ("module__isnull", False)),
                    models.Q(models.Q(("area", "module"), _negated=True), ("module", None)),
                    _connector="OR",
                ),
                name="module_tasks_have_a_module",
                violation_error_message="A Module Performance task needs a module, and other tasks have none.",
            ),
        ),
        migrations.AddConstraint(
            model_name="metric",
            constraint=models.UniqueConstraint(fields=("task", "name"), name="metric_name"),
        ),
        migrations.AddConstraint(
            model_name="uploadedoutput",
            constraint=models.UniqueConstraint(fields=("file", "key"), name="uploaded_output_key"),
        ),
        migrations.AddConstraint(
            model_name="version",
            constraint=models.UniqueConstraint(fields=("application", "name"), name="version_name"),
        ),
        migrations.AddConstraint(
            model_name="outputfile",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_current", True)),
                fields=("version", "benchmark_set"),
                name="one_current_output_file",
            ),
        ),
    ]
