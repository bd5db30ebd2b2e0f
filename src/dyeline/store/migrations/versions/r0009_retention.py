"""Legal holds, and retention rules with their runs."""

import sqlalchemy as sa
from alembic import op

from dyeline.store.migrations.columns import required

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "legal_holds",
        required("id", sa.Text, primary_key=True),
        required("placed_at", sa.BigInteger),
        sa.Column("until", sa.BigInteger),
        sa.Column("ended_at", sa.BigInteger, index=True),
        required("sealed", sa.LargeBinary),
    )
    op.create_table(
        "retention_rules",
        required("name", sa.Text, primary_key=True),
        sa.Column("due_at", sa.BigInteger),
        required("body", sa.Text),
    )
    op.create_table(
        "retention_runs",
        required("id", sa.Text, primary_key=True),
        required("rule", sa.Text, index=True),
        required("started_at", sa.BigInteger),
        required("body", sa.Text),
    )
    op.create_table(
        "retention_results",
        required("run", sa.Text, primary_key=True),
        required("asset", sa.Text, primary_key=True),
        required("place", sa.BigInteger),
        required("body", sa.Text),
    )
    op.create_table(
        "retention_unpurged",
        *(required(name, sa.Text, primary_key=True) for name in ("rule", "asset")),
        required("erased_at", sa.BigInteger),
    )
