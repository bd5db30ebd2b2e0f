"""Browsers' sessions, one-time sign-in links, and who users are at their identity provider."""

import sqlalchemy as sa
from alembic import op

from dyeline.store.migrations.columns import required

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "sessions",
        required("digest", sa.Text, primary_key=True),
        required("token_id", sa.Text),
        required("expires_at", sa.BigInteger, index=True),
    )
    op.create_table(
        "sign_in_links",
        required("digest", sa.Text, primary_key=True),
        required("token_id", sa.Text),
        *(required(name, sa.BigInteger) for name in ("expires_at", "session_ends_by")),
    )
    op.create_table(
        "identities",
        required("user_id", sa.Text, primary_key=True),
        *(required(name, sa.Text) for name in ("issuer", "subject", "token_id")),
    )
