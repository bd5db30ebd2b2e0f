"""Access requests, and the trail of accesses."""

import sqlalchemy as sa
from alembic import op

from dyeline.store.migrations.columns import number, required

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "access_requests",
        number("number"),
        required("user_id", sa.Text, index=True),
        *(required(name, sa.Text) for name in ("asset", "columns")),
        required("is_emergency", sa.BigInteger),
        sa.Column("until", sa.BigInteger, index=True),
        sa.Column("id", sa.Text, unique=True),
        sa.Column("body", sa.Text),
    )
    # On SQLite it has a file of its own.
    if op.get_bind().dialect.name == "postgresql":
        op.create_table(
            "accesses",
            number("number"),
            required("at", sa.BigInteger, index=True),
            *(required(name, sa.Text) for name in ("actor", "action", "subject", "detail", "mac", "hash")),
            *(sa.Column(name, sa.Text) for name in ("user_id", "token_id")),
        )
