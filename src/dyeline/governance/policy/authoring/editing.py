"""Stores and removes one policy."""

from functools import partial

from dyeline.governance.policy.authoring.history import get_policy, unknown_policy
from dyeline.governance.policy.authoring.validation import require_valid
from dyeline.governance.policy.authoring.vocabulary import known_tags
from dyeline.governance.policy.versions import save
from dyeline.model.answers.policies import PolicyDetail
from dyeline.model.errors import ConflictError
from dyeline.model.viewer import Viewer
from dyeline.store.database import Transaction
from dyeline.store.store import Store


def put_policy(store: Store, actor: Viewer, name: str, text: str, seen: int | None, note: str) -> PolicyDetail:
    """`seen` is the version that the change rests on, or 0 if the policy must be new."""
    require_valid({name: text}, partial(known_tags, store))
    with store.records.write() as tx:
        _exists_unchanged(tx, name, seen)
        version = save(tx, actor, {name: text}, "policy.set", note)
    return get_policy(store.records, name, version)


def remove_policy(store: Store, actor: Viewer, name: str, seen: int | None, note: str) -> None:
    with store.records.write() as tx:
        if not _exists_unchanged(tx, name, seen):
            raise unknown_policy(name)
        save(tx, actor, {name: None}, "policy.remove", note)


def _exists_unchanged(tx: Transaction, name: str, seen: int | None) -> bool:
    """Whether it exists. Raises if someone has changed it since `seen`."""
    sql = """SELECT version, actor, text IS NOT NULL FROM policy_texts JOIN policy_versions ON number = version
        WHERE name = :name ORDER BY version DESC LIMIT 1"""
    version, actor, exists = tx.row(sql, name=name) or (0, "", False)
    if seen is not None and version > seen and (exists or seen):
        what = f"{actor} {'changed' if exists else 'removed'} {name} in version {version}"
        message = what if seen else f"a policy named {name!r} exists already"
        raise ConflictError(message, hint="read it again, and make your change to that", version=version)
    return bool(exists)
