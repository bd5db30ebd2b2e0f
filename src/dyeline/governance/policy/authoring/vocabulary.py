"""The tags that a policy may name."""

import re
from collections.abc import Iterable, Iterator

from dyeline.governance.catalog.tags.definitions import list_tags
from dyeline.graph.projection.describing import decode_portrait
from dyeline.model.tags import with_parents
from dyeline.store.store import Store


def and_parents(tags: Iterable[str]) -> set[str]:
    return {parent for tag in tags for parent in with_parents(tag)}


def known_tags(store: Store, wanted: set[str]) -> set[str]:
    """Those that are defined, and as many of `wanted` as a producer has set."""
    known = and_parents(it["name"] for it in list_tags(store.records))
    if missing := wanted - known:
        for tags in _set_on_assets(store, missing):
            known |= and_parents(tags)
            if wanted <= known:
                break
    return known


def _set_on_assets(store: Store, wanted: set[str]) -> Iterator[set[str]]:
    # No table lists producers' tags. Few portraits have a tag's words in them, and only those are decoded.
    words = [re.findall(rb"[a-z0-9_]+", tag.lower().encode()) for tag in wanted]
    sql, after = "SELECT asset, portrait FROM portraits WHERE asset > :after ORDER BY asset LIMIT 1000", 0
    with store.projections.read() as tx:
        while rows := tx.rows(sql, after=after):
            for _, body in rows:
                lowered = bytes(body).lower()
                if any(all(word in lowered for word in its) for its in words):
                    yield from decode_portrait(body).own_tags().values()
            after = rows[-1][0]
