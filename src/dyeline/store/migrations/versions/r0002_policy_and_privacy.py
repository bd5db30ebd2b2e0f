"""Sessions, access policy and privacy."""

import sqlalchemy as sa
from alembic import op

from dyeline.store.migrations.columns import number, required

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _sessions()
    _policies()
    _access_requests()
    _enforcement()
    _privacy_requests()
    _planning()
    _saga()
    _retention()
    _reports()
    _certificates()


def _sessions() -> None:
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


def _policies() -> None:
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


def _access_requests() -> None:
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


def _enforcement() -> None:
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


def _privacy_requests() -> None:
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


def _planning() -> None:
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


def _saga() -> None:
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


def _retention() -> None:
    op.create_table(
        "legal_holds",
        required("id", sa.Text, primary_key=True),
        required("placed_at", sa.BigInteger),
        sa.Column("until", sa.BigInteger),
        sa.Column("ended_at", sa.BigInteger, index=True),
        required("sealed", sa.LargeBinary),
    )
    op.create_table(
        "retention_rules",
        required("name", sa.Text, primary_key=True),
        sa.Column("due_at", sa.BigInteger),
        required("body", sa.Text),
    )
    op.create_table(
        "retention_runs",
        required("id", sa.Text, primary_key=True),
        required("rule", sa.Text, index=True),
        required("started_at", sa.BigInteger),
        required("body", sa.Text),
    )
    op.create_table(
        "retention_results",
        required("run", sa.Text, primary_key=True),
        required("asset", sa.Text, primary_key=True),
        required("place", sa.BigInteger),
        required("body", sa.Text),
    )
    op.create_table(
        "retention_unpurged",
        *(required(name, sa.Text, primary_key=True) for name in ("rule", "asset")),
        required("erased_at", sa.BigInteger),
    )


def _reports() -> None:
    op.create_table("processing_activities", required("name", sa.Text, primary_key=True), required("body", sa.Text))
    op.create_table(
        "disclosures",
        required("id", sa.Text, primary_key=True),
        required("fingerprint", sa.Text, index=True),
        required("sealed", sa.LargeBinary),
    )


def _certificates() -> None:
    op.create_table(
        "certificates",
        required("request", sa.Text, primary_key=True),
        required("revision", sa.BigInteger, primary_key=True, autoincrement=False),
        required("body", sa.Text),
    )
