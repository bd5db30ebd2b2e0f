"""What is enforced in sources."""

import sqlalchemy as sa
from alembic import op

from dyeline.store.migrations.columns import required

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "grant_sources",
        required("source", sa.Text, primary_key=True),
        *(required(name, sa.Text) for name in ("settings", "state")),
        sa.Column("sealed_login", sa.LargeBinary),
        sa.Column("due_at", sa.BigInteger),
    )
    op.create_table(
        "grant_reaches",
        *(required(name, sa.Text, primary_key=True) for name in ("asset", "source")),
        required("reaches", sa.Text),
    )
    op.create_table(
        "grant_drift",
        required("source", sa.Text, primary_key=True),
        required("number", sa.BigInteger, primary_key=True, autoincrement=False),
        *(required(name, sa.Text) for name in ("kind", "drift")),
    )
