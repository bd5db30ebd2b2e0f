"""Privacy requests."""

import sqlalchemy as sa
from alembic import op

from dyeline.store.migrations.columns import required

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "privacy_requests",
        required("id", sa.Text, primary_key=True),
        required("stage", sa.Text, index=True),
        required("due_at", sa.BigInteger),
        sa.Column("work_at", sa.BigInteger, index=True),
        required("body", sa.Text),
    )
    op.create_table(
        "privacy_secrets", required("request", sa.Text, primary_key=True), required("sealed", sa.LargeBinary)
    )
    op.create_table(
        "privacy_outcomes",
        *(required(name, sa.Text, primary_key=True) for name in ("request", "asset")),
        required("place", sa.BigInteger),
        required("body", sa.Text),
    )
    op.create_table(
        "privacy_subjects",
        required("fingerprint", sa.Text, primary_key=True),
        required("request", sa.Text, primary_key=True, index=True),
    )
    op.create_table(
        "privacy_history",
        required("request", sa.Text, primary_key=True),
        required("place", sa.BigInteger, primary_key=True),
        required("sealed", sa.LargeBinary),
    )
    op.create_table(
        "privacy_exports",
        required("request", sa.Text, primary_key=True),
        required("expires_at", sa.BigInteger),
        required("size", sa.BigInteger),
        required("sealed", sa.LargeBinary),
    )
