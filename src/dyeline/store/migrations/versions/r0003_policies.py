"""Policies."""

import sqlalchemy as sa
from alembic import op

from dyeline.store.migrations.columns import number, required

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "policy_versions",
        number("number"),
        required("at", sa.BigInteger),
        *(required(name, sa.Text) for name in ("actor", "note")),
    )
    op.create_table(
        "policy_texts",
        required("name", sa.Text, primary_key=True),
        required("version", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("text", sa.Text),
    )
