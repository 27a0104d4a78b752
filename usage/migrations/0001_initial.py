from decimal import Decimal

import django.core.validators
import django.db.models.deletion
from django.db import migrations, models

import catalog.models.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("runs", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="LedgerEntry",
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
                ("month", models.DateField(db_index=True)),
                (
                    "purpose",
                    models.CharField(
                        choices=[
                            ("run", "Run"),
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
                ("run_name", models.CharField(blank=True, max_length=200)),
                ("through_paid_call_id", models.PositiveBigIntegerField(db_index=True, null=True)),
                ("currency", models.CharField(max_length=3)),
                (
                    "counts",
                    models.JSONField(default=dict, encoder=catalog.models.fields.ReadableEncoder),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Ledger",
            fields=[],
            options={
                "verbose_name": "usage ledger",
                "verbose_name_plural": "usage ledger",
                "proxy": True,
                "default_permissions": (),
                "indexes": [],
                "constraints": [],
            },
            bases=("usage.ledgerentry",),
        ),
        migrations.CreateModel(
            name="Posting",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("posted_at", models.DateTimeField(auto_now=True)),
                ("final_for", models.DateTimeField(null=True)),
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="posting",
                        to="runs.run",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Recount",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("fetch_id", models.PositiveBigIntegerField(default=0)),
                ("after_row_id", models.PositiveBigIntegerField(default=0)),
                ("rows_done", models.PositiveBigIntegerField(default=0)),
                (
                    "version",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="runs.runversion",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Summary",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("stamp", models.CharField(max_length=64)),
                (
                    "versions",
                    models.JSONField(default=dict, encoder=catalog.models.fields.ReadableEncoder),
                ),
                (
                    "evaluation_models",
                    models.JSONField(default=dict, encoder=catalog.models.fields.ReadableEncoder),
                ),
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="runs.run"
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
    ]
