"""Which reads go into the audit trail."""

from collections.abc import Iterable

from dyeline.audit.accesses import Read
from dyeline.model.access import TableDecision, Verdict
from dyeline.model.tags import is_sensitive


def reads_to_record(user: str, purpose: str, decision: TableDecision, columns: Iterable[str]) -> list[Read]:
    """Of the columns that were asked for, those that are denied or sensitive."""
    table = decision.table
    tags = {it.name.lower(): it.tags for it in table.columns if it.is_sensitive}
    alike: dict[Verdict, list[str]] = {}
    for column in columns:
        if (verdict := decision.of(column)).effect == "deny" or column.lower() in tags:
            alike.setdefault(verdict, []).append(column)
    return [
        Read(
            *(user, table.name.namespace, table.name.name, names, verdict.effect, verdict.mask),
            tags=sorted({tag for name in names for tag in tags.get(name.lower(), ()) if is_sensitive(tag)}),
            policies=verdict.policies,
            purpose=purpose,
            asset=table.id,
        )
        for verdict, names in alike.items()
    ]
