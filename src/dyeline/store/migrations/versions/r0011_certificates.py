"""Certificates of erasure."""

import sqlalchemy as sa
from alembic import op

from dyeline.store.migrations.columns import required

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.create_table(
        "certificates",
        required("request", sa.Text, primary_key=True),
        required("revision", sa.BigInteger, primary_key=True, autoincrement=False),
        required("body", sa.Text),
    )
