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
        *(required(name, sa.Text) for name in ("user_id", "asset", "columns")),
        required("is_emergency", sa.BigInteger),
        sa.Column("until", sa.BigInteger, index=True),
    )
