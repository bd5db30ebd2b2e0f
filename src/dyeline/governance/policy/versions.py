"""The stored policies. Every change of any of them makes a new version of them all, and none is ever lost."""

from collections.abc import Mapping

from dyeline.audit.trail import Act, record
from dyeline.model.times import now
from dyeline.model.viewer import Viewer
from dyeline.store.database import Transaction


def latest_version(tx: Transaction) -> int:
    return int(tx.value("SELECT max(number) FROM policy_versions") or 0)


def policies_at(tx: Transaction, version: int) -> dict[str, str]:
    """Their texts, by name."""
    sql = """SELECT name, text FROM policy_texts AS this WHERE text IS NOT NULL AND version =
        (SELECT max(version) FROM policy_texts WHERE name = this.name AND version <= :version)"""
    return dict(tx.rows(sql, version=version))


def save(tx: Transaction, actor: Viewer, changes: Mapping[str, str | None], action: str, note: str = "") -> int:
    """`changes` have been validated, and None removes a policy. What changes nothing makes no version."""
    version = latest_version(tx)
    before = policies_at(tx, version)
    if not (changes := {name: text for name, text in changes.items() if before.get(name) != text}):
        return version
    version += 1
    sql = "INSERT INTO policy_versions (number, at, actor, note) VALUES (:version, :at, :actor, :note)"
    tx.run(sql, version=version, at=now(), actor=actor.name, note=note)
    sql = "INSERT INTO policy_texts (name, version, text) VALUES (:name, :version, :text)"
    tx.run_many(sql, ({"name": name, "version": version, "text": text} for name, text in changes.items()))
    record(tx, actor, Act(action, ", ".join(sorted(changes)), {"version": version, "note": note}))
    return version
