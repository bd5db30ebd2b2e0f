"""Records of processing, and disclosures."""

import sqlalchemy as sa
from alembic import op

from dyeline.store.migrations.columns import required

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table("processing_activities", required("name", sa.Text, primary_key=True), required("body", sa.Text))
    op.create_table(
        "disclosures",
        required("id", sa.Text, primary_key=True),
        required("fingerprint", sa.Text, index=True),
        required("sealed", sa.LargeBinary),
    )
