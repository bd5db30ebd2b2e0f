"""What users may read at any time and for any purpose, which is all that a static document can grant."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from msgspec.structs import replace
from sqlglot import exp

from dyeline.governance.policy.decider import Snapshot
from dyeline.governance.policy.exports import bounds
from dyeline.governance.policy.exports.notes import Notes
from dyeline.governance.policy.language import statements_of
from dyeline.governance.policy.row_filters import filled_in, parsed_filter
from dyeline.governance.policy.verdicts import strictest
from dyeline.model.access import GuardedTable, TableDecision, Verdict


@dataclass(frozen=True, slots=True)
class Reading:
    verdicts: tuple[Verdict, ...]
    row_filters: tuple[str, ...] = ()
    filtering: tuple[str, ...] = ()  # the policies that bring the row filters

    @property
    def shows_anything(self) -> bool:
        return any(it.effect != "deny" for it in self.verdicts)


class Standing:
    def __init__(self, snapshot: Snapshot, users: Iterable[str], notes: Notes) -> None:
        self._snapshot, self._notes = snapshot, notes
        statements = [it for name, text in snapshot.policies.items() for it in statements_of(name, text)]
        self._filters = {(it.policy, it.row_filter) for it in statements if it.row_filter}
        self._filters_by_user = any(
            it.name == "user" for _, text in self._filters for it in parsed_filter(text).find_all(exp.Placeholder)
        )
        self._needs = defaultdict[str, set[str]](set)
        for it in statements:
            if bounds.is_momentary(it.tree):
                self._needs[it.policy] |= bounds.needs_of(it)
        rewrites = (bounds.fewest_reads, bounds.most_restrictions, bounds.most_reads) if self._needs else ()
        self._bounds = [snapshot.supposing(policies=bounds.rewritten(snapshot.policies, it)) for it in rewrites]
        named = {part.get("id") for it in statements for part in bounds.parts_of(it.tree) if part.get("type") == "User"}
        self._profiles = defaultdict[object, list[str]](list)
        for user in users:
            self._profiles[user if user in named else snapshot.users[user]].append(user)

    def readings(self, table: GuardedTable) -> Iterator[tuple[Reading, list[str]]]:
        """Each with users for whom it holds. One user is decided for all whom no policy can tell apart."""
        known = self._snapshot.directory.owners
        teams = (known[it] for it in table.owners if it in known)
        owners = table.owners.union(*(team.members for team in teams))
        # Grants name their asset by its id, so that under another none is in force.
        table = replace(table, id=f"{table.id} without grants")
        for users in self._profiles.values():
            yield from ((self._reading(it, table), [it]) for it in users if it in owners)
            if alike := [it for it in users if it not in owners]:
                reading = self._reading(alike[0], table)
                if reading.row_filters and self._filters_by_user:
                    yield from ((self._reading(it, table), [it]) for it in alike)
                else:
                    yield reading, alike

    def _reading(self, user: str, table: GuardedTable) -> Reading:
        decision = self._worst(user, table) if self._bounds else self._snapshot.decide(user, table)
        return Reading(decision.verdicts, decision.row_filters, self._bringing(decision.row_filters, user))

    def _worst(self, user: str, table: GuardedTable) -> TableDecision:
        fewest, restricted, most = (it.decide(user, table) for it in self._bounds)
        verdicts = []
        for column, *possible in zip(table.columns, fewest.verdicts, restricted.verdicts, most.verdicts, strict=True):
            verdicts.append(strictest(possible))
            if len({(it.effect, it.mask) for it in possible}) > 1:
                self._note(table, column.name, {name for it in possible for name in it.policies})
        if passing := set(restricted.row_filters) - set(fewest.row_filters):
            self._note(table, "", set(self._bringing(passing, user)))
        return TableDecision(table, tuple(verdicts), tuple(sorted({*fewest.row_filters, *restricted.row_filters})))

    def _bringing(self, row_filters: Iterable[str], user: str) -> tuple[str, ...]:
        wanted, person = set(row_filters), self._snapshot.users[user]
        found = {name for name, text in self._filters if wanted and filled_in(text, user, person) in wanted}
        return tuple(sorted(found))

    def _note(self, table: GuardedTable, column: str, deciding: set[str]) -> None:
        for policy in deciding & self._needs.keys() or self._needs:
            needs = " and ".join(sorted(self._needs[policy]))
            reason = f"access depends on {needs}, which an export cannot ask about: the strictest outcome always holds"
            self._notes.add(reason, table, column, [policy])
