"""Backups, hand-offs, and what sagas remember."""

import sqlalchemy as sa
from alembic import op

from dyeline.store.migrations.columns import required

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "erasure_runs",
        required("request", sa.Text, primary_key=True),
        required("replans_asked", sa.BigInteger),
        sa.Column("watched_until", sa.BigInteger, index=True),
        required("course", sa.Text),
    )
    op.create_table(
        "erasure_steps",
        required("request", sa.Text, primary_key=True),
        required("asset", sa.Text, primary_key=True, index=True),
        sa.Column("source", sa.Text, index=True),
        *(required(name, sa.Text) for name in ("progress", "word")),
        sa.Column("memory", sa.LargeBinary),
    )
    op.create_table("erasure_watch", required("id", sa.Text, primary_key=True), required("body", sa.Text))
    op.create_table("erasure_backups", required("id", sa.Text, primary_key=True), required("body", sa.Text))
    op.create_table(
        "erasure_hand_offs",
        required("name", sa.Text, primary_key=True),
        required("kind", sa.Text),
        required("sealed", sa.LargeBinary),
    )
