"""The stored policies and their versions, as people read them."""

from collections.abc import Mapping
from difflib import unified_diff

from dyeline.governance.policy.language import statements_of
from dyeline.governance.policy.versions import policies_at
from dyeline.model.answers.catalog import Page
from dyeline.model.answers.policies import PolicyDetail, PolicyDifference, PolicyVersion, PolicyVersionDetail
from dyeline.model.errors import NotFoundError
from dyeline.model.paging import first_page
from dyeline.model.times import format_time
from dyeline.store.database import Database, Row, Transaction

_NO_LIMIT = 2**62
_IN_FORCE = """SELECT name, text, version, at, actor FROM policy_texts AS this JOIN policy_versions ON number = version
    WHERE text IS NOT NULL AND version =
        (SELECT max(version) FROM policy_texts WHERE name = this.name AND version <= :version)"""


def list_policies(records: Database) -> list[PolicyDetail]:
    with records.read() as tx:
        return [_detail(row) for row in sorted(tx.rows(_IN_FORCE, version=_NO_LIMIT))]


def get_policy(records: Database, name: str, version: int | None = None) -> PolicyDetail:
    with records.read() as tx:
        row = tx.row(f"{_IN_FORCE} AND name = :name", name=name, version=_NO_LIMIT if version is None else version)
    if row is None:
        raise unknown_policy(name, version)
    return _detail(row)


def unknown_policy(name: str, version: int | None = None) -> NotFoundError:
    return NotFoundError(f"no policy is named {name[:100]!r}" + ("" if version is None else f" in version {version}"))


def list_versions(records: Database, policy: str | None, before: int | None, limit: int) -> Page[PolicyVersion]:
    """The newest first."""
    only = "AND number IN (SELECT version FROM policy_texts WHERE name = :policy)" if policy else ""
    with records.read() as tx:
        where = f"number < :before {only} ORDER BY number DESC LIMIT :limit"
        found = _versions(tx, where, before=before or _NO_LIMIT, policy=policy, limit=limit + 1)
    return first_page(found, limit, lambda it: str(it["version"]))


def get_version(records: Database, version: int, since: int | None = None) -> PolicyVersionDetail:
    with records.read() as tx:
        found = require_version(tx, version)
        if since:
            require_version(tx, since)
        before = policies_at(tx, version - 1 if since is None else since)
        return {**found, "differences": differences(before, policies_at(tx, version))}


def require_version(tx: Transaction, version: int) -> PolicyVersion:
    if found := _versions(tx, "number = :version", version=version):
        return found[0]
    raise NotFoundError(f"the policies have no version {version}", hint="see `dyeline policy history`")


def differences(before: Mapping[str, str], after: Mapping[str, str]) -> list[PolicyDifference]:
    pairs = ((name, before.get(name), after.get(name)) for name in sorted({*before, *after}))
    return [
        {"name": name, "before": old, "after": new, "diff": _diff(name, old, new)}
        for name, old, new in pairs
        if old != new
    ]


def _diff(name: str, old: str | None, new: str | None) -> str:
    lines = [text.removesuffix("\n").split("\n") if text else [] for text in (old, new)]
    labels = ["/dev/null" if text is None else f"{name}.cedar" for text in (old, new)]
    return "\n".join(unified_diff(lines[0], lines[1], labels[0], labels[1], lineterm=""))


def _versions(tx: Transaction, where: str, **parameters: object) -> list[PolicyVersion]:
    found: dict[int, PolicyVersion] = {
        number: {"version": number, "at": format_time(at), "actor": actor, "note": note, "policies": []}
        for number, at, actor, note in tx.rows(
            f"SELECT number, at, actor, note FROM policy_versions WHERE {where}", **parameters
        )
    }
    for name, version in sorted(tx.rows("SELECT name, version FROM policy_texts WHERE version IN :all", all=found)):
        found[version]["policies"].append(name)
    return list(found.values())


def _detail(row: Row) -> PolicyDetail:
    name, text, version, at, actor = row
    descriptions = (it.annotations.get("description") for it in statements_of(name, text))
    return {
        "name": name,
        "text": text,
        "description": next(filter(None, descriptions), ""),
        "version": version,
        "changed_at": format_time(at),
        "changed_by": actor,
    }
