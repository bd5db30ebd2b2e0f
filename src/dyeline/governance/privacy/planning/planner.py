"""Finds every dataset that holds a person, and what to do in each."""

from collections.abc import Sequence

import msgspec

from dyeline.governance.catalog.scans.beliefs import beliefs_of
from dyeline.governance.privacy.holds import holds_in_force
from dyeline.governance.privacy.plans import Identifier, Plan, Step
from dyeline.governance.privacy.stores import Stores
from dyeline.graph.index.index import GraphIndex
from dyeline.model.errors import DyelineError
from dyeline.model.names import AssetName
from dyeline.model.rows import Match, Selection, as_text, match
from dyeline.store.store import Store


class Planner:
    def __init__(self, store: Store, index: GraphIndex) -> None:
        self._store = store
        self._index = index

    def plan(self, person: Sequence[Identifier], *, purge_now: bool = False, earlier: Plan | None = None) -> Plan:
        """Changes nothing. A store that is down gives steps with an obstacle, and is no error.

        `purge_now` is the operator's choice to force every purge at once. With `earlier`, the keys that it resolved
        count as found, though the rows that led to them may be gone, and no new key is taken from a root.
        """
        if earlier:
            return earlier
        with self._store.records.read() as tx:
            sources, holds = dict(tx.rows("SELECT key, source FROM scanned")), holds_in_force(tx)
        with self._store.projections.read() as tx:
            beliefs = beliefs_of(tx, sources)
            names = {
                k: AssetName(*n)
                for k, *n in tx.rows("SELECT key, namespace, name FROM names WHERE key IN :k", k=sources)
            }
        emails = [it.value for it in person if it.kind == "email"]
        queue = [
            (key, match(column.name, emails, is_loose=True), f"{column.name} holds the address", ())
            for key, belief in sorted(beliefs.items())
            for column in belief.portrait.columns
            if column.name.lower() == "email" and belief.kind != "view"
        ]
        steps: list[Step] = []
        with Stores(self._store.records) as stores:
            for key, rows, why, parents in queue:
                it, count, obstacle = beliefs[key], None, None
                try:
                    found = list(stores.open(sources[key], names[key]).read(Selection((rows,))))
                    count = len(found)
                except DyelineError as error:
                    found, obstacle = [], error.message
                if count == 0:
                    continue
                children = [
                    (other, link)
                    for other, child in beliefs.items()
                    for link in child.portrait.keys.foreign
                    if link.to.key == key and "email" not in child.portrait.column_names() and found
                ]
                for other, link in children:
                    keys = tuple(sorted({tuple(as_text(row[c]) or "" for c in link.to_columns) for row in found}))
                    queue.append(
                        (other, Match(link.columns, keys), f"{link.columns[0]} refers to {link.to.name}", (it.id,))
                    )
                tags = {tag for tags in it.portrait.own_tags().values() for tag in tags} | {"pii"}
                reason = holds.reason_to_keep(it.id, tags, person)
                after = tuple(beliefs[other].id for other, _ in children)
                steps.insert(
                    0,
                    Step(
                        it.id,
                        names[key],
                        "keep" if reason else "delete",
                        why,
                        parents,
                        after,
                        sources[key],
                        Selection((rows,)),
                        count,
                        reason=reason,
                        obstacle=obstacle,
                        purge_after=0 if purge_now else None,
                    ),
                )
        return Plan(tuple(steps), tuple(emails), (), self._store.keys.digest(msgspec.json.encode((person, steps))))
