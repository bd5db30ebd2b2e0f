"""The rules of planning, logins for erasing, and signatures."""

import sqlalchemy as sa
from alembic import op

from dyeline.store.migrations.columns import required

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "privacy_rules",
        required("version", sa.BigInteger, primary_key=True, autoincrement=False),
        *(required(name, sa.Text) for name in ("text", "body", "applied_by")),
        required("applied_at", sa.BigInteger),
    )
    op.create_table("erasure_logins", required("source", sa.Text, primary_key=True), required("sealed", sa.LargeBinary))
    op.create_table(
        "signed_sources", required("source", sa.Text, primary_key=True), required("listed_at", sa.BigInteger)
    )
    op.create_table(
        "signatures",
        *(required(name, sa.Text, primary_key=True) for name in ("source", "asset", "column_name")),
        required("bits", sa.LargeBinary),
    )
