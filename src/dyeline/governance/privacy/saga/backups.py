"""The backups of sources, which hold whoever was erased after they were taken; and erasing again after a restore."""

import uuid
from collections.abc import Iterable

import msgspec
from msgspec import Struct

from dyeline.audit.trail import Act, record
from dyeline.governance.catalog.scans.sources import source_named
from dyeline.governance.privacy.cases import Outcome, outcomes_of
from dyeline.governance.privacy.saga.progress import bring_forward, standings_of, tell
from dyeline.model.answers.privacy_sagas import BackupCard, Replay
from dyeline.model.errors import BadInputError, NotFoundError
from dyeline.model.times import FOREVER, format_time, now
from dyeline.model.viewer import Viewer
from dyeline.store.database import Transaction

_WITH_SECRETS = "request IN (SELECT request FROM privacy_secrets)"


class Backup(Struct, frozen=True):
    id: str
    source: str  # its id
    source_name: str
    label: str
    taken_at: int
    expires_at: int

    def holds(self, source: str | None, outcome: Outcome) -> bool:
        return source == self.source and self.taken_at <= (outcome.erased_at or FOREVER) and now() < self.expires_at

    def card(self) -> BackupCard:
        times = format_time(self.taken_at), format_time(self.expires_at)
        return {
            "id": self.id,
            "source": self.source_name,
            "label": self.label,
            "taken_at": times[0],
            "expires_at": times[1],
        }


def all_backups(tx: Transaction) -> list[Backup]:
    """Newest first."""
    backups = (msgspec.json.decode(it, type=Backup) for it in tx.values("SELECT body FROM erasure_backups"))
    return sorted(backups, key=lambda it: (-it.taken_at, it.id))


def backups_note(backups: Iterable[Backup], source: str | None, outcome: Outcome) -> tuple[str, ...]:
    """For the certificate. Labels are left out: they are free text."""
    expiries = [it.expires_at for it in backups if it.holds(source, outcome)]
    return (f"registered backups of its source, until {format_time(max(expiries))}",) if expiries else ()


def add_backup(tx: Transaction, actor: Viewer, source: str, label: str, taken_at: int, expires_at: int) -> Backup:
    if taken_at > now():
        raise BadInputError("taken_at is in the future", hint="register a backup once it is taken", field="taken_at")
    if expires_at <= taken_at:
        raise BadInputError("expires_at is not after taken_at", field="expires_at")
    registered = source_named(tx, source)
    backup = Backup(str(uuid.uuid4()), registered.id, registered.name, label, taken_at, expires_at)
    sql = "INSERT INTO erasure_backups (id, body) VALUES (:id, :body)"
    tx.run(sql, id=backup.id, body=msgspec.json.encode(backup).decode())
    _announce(tx, actor, "privacy.backup.add", backup)
    return backup


def remove_backup(tx: Transaction, actor: Viewer, backup_id: str) -> None:
    backup = _backup_with_id(tx, backup_id)
    tx.run("DELETE FROM erasure_backups WHERE id = :id", id=backup.id)
    _announce(tx, actor, "privacy.backup.remove", backup)


def replay(tx: Transaction, actor: Viewer, since: int | None, source: str | None, backup_id: str | None) -> Replay:
    """Has all that was erased from a source after some moment erased again."""
    if (since is None) == (backup_id is None) or (source and backup_id):
        raise BadInputError("give a backup, or else a time and perhaps a source", field="since")
    source_id = source_named(tx, source).id if source else None
    if backup_id:
        backup = _backup_with_id(tx, backup_id)
        since, source_id = backup.taken_at, backup.source
    assert since is not None
    replayable = set(tx.values("SELECT request FROM privacy_secrets"))
    found: Replay = {"requests": [], "unreplayable": []}
    for case_id in tx.values("SELECT request FROM erasure_runs ORDER BY request"):
        erased = {it.asset for it in outcomes_of(tx, case_id) if it.erased_at and it.erased_at >= since}
        standings = standings_of(tx, case_id) if erased else {}
        assets = [asset for asset, it in standings.items() if asset in erased and source_id in (None, it.source)]
        if assets and case_id in replayable:
            found["requests"].append(case_id)
            for asset in assets:
                tell(tx, case_id, asset, restored=True)
        elif assets:
            found["unreplayable"].append(case_id)
    record(
        tx, actor, Act("privacy.replay", backup_id or source or "all sources", {"since": format_time(since), **found})
    )
    return found


def _backup_with_id(tx: Transaction, backup_id: str) -> Backup:
    body = tx.value("SELECT body FROM erasure_backups WHERE id = :id", id=backup_id.lower())
    if body is None:
        raise NotFoundError("no backup has that id", hint="`dyeline privacy backup list` shows them")
    return msgspec.json.decode(body, type=Backup)


def _announce(tx: Transaction, actor: Viewer, action: str, backup: Backup) -> None:
    """Certificates, and the day on which secrets are destroyed, depend on it."""
    sql = f"SELECT DISTINCT request FROM erasure_steps WHERE source = :source AND {_WITH_SECRETS}"
    for case_id in tx.values(sql, source=backup.source):
        bring_forward(tx, case_id)
    card = backup.card()
    detail = {"id": backup.id, "taken_at": card["taken_at"], "expires_at": card["expires_at"]}
    record(tx, actor, Act(action, backup.source_name, detail))
