"""The policies, users, grants and teams, kept in memory. Each change to them leaves an audit record to follow."""

from collections.abc import Mapping
from dataclasses import dataclass

from dyeline.auth.users import User, decode_user
from dyeline.governance.catalog.stewardship.directory import Directory, directory_in
from dyeline.governance.policy.cache.program import Program
from dyeline.governance.policy.grants import Grant, grants_in_force
from dyeline.governance.policy.versions import latest_version, policies_at
from dyeline.model.times import now
from dyeline.store.database import Transaction


@dataclass(frozen=True, slots=True)
class Records:
    last_change: tuple[int, str]  # the number and the MAC of its audit record
    version: int
    policies: Mapping[str, str]
    program: Program
    users: Mapping[str, User]
    grants: Mapping[tuple[str, str], list[Grant]]  # by user and asset; some may have run out since
    directory: Directory
    teams: Mapping[str, list[str]]  # by member


def records_now(tx: Transaction, before: Records | None) -> Records:
    number, mac = tx.row("SELECT number, mac FROM audit ORDER BY number DESC LIMIT 1") or (0, "")
    if before and before.last_change == (number, mac):
        return before
    if before and not _is_in_trail(tx, *before.last_change):
        before = None
    version = latest_version(tx)
    if before and before.version == version:
        policies, program = before.policies, before.program
    else:
        policies = policies_at(tx, version)
        program = Program(policies, before.program if before else None)
    grants: dict[tuple[str, str], list[Grant]] = {}
    for grant in grants_in_force(tx, now()):
        grants.setdefault((grant.user, grant.asset), []).append(grant)
    directory = directory_in(tx)
    teams = before.teams if before and before.directory is directory else _teams(directory)
    return Records((number, mac), version, policies, program, _users(tx, before), grants, directory, teams)


def _teams(directory: Directory) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for team in directory.owners.values():
        for member in team.members:
            found.setdefault(member, []).append(team.id)
    return found


def _is_in_trail(tx: Transaction, number: int, mac: str) -> bool:
    """Not so after the database was put back to an earlier time."""
    return bool(tx.value("SELECT mac FROM audit WHERE number = :number", number=number) == mac)


def _users(tx: Transaction, before: Records | None) -> Mapping[str, User]:
    if before:
        sql = "SELECT DISTINCT subject FROM audit WHERE number > :last AND substr(action, 1, 5) = 'user.'"
        if not (changed := tx.values(sql, last=before.last_change[0])):
            return before.users
        rows = tx.rows("SELECT id, attributes FROM users WHERE id IN :ids", ids=changed)
        # The trail spells an id differently if it looks like a credential.
        if len(rows) == len(changed):
            return {**before.users, **{user_id: decode_user(it) for user_id, it in rows}}
    return {user_id: decode_user(it) for user_id, it in tx.rows("SELECT id, attributes FROM users")}
