"""Who read what, as far as the viewer may see it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from dyeline.audit.history import WantedReads, numbers_of, recorded_reads
from dyeline.graph.queries.catalog import Catalog
from dyeline.graph.queries.finding import Reference, find
from dyeline.model.answers.audit import RecordedRead
from dyeline.model.answers.catalog import Page
from dyeline.model.errors import NotFoundError
from dyeline.model.paging import first_page, unknown_cursor
from dyeline.model.tags import tag_named
from dyeline.model.viewer import Viewer
from dyeline.store.store import Store

# One page looks through no more, so that a search for something rare answers in seconds.
_RECORDS_FOR_A_PAGE = 1_000_000
_CURSOR = re.compile(r"(\d{1,18})\.(\d{1,9})")


def reads_of(store: Store, viewer: Viewer, wanted: WantedReads) -> Iterator[RecordedRead]:
    """All of them, newest first. What is wrong with `wanted` is raised at once."""
    wanted = _resolved(store, viewer, wanted)
    return _visible(store, viewer, recorded_reads(store.accesses, wanted, numbers_of(store.accesses, wanted)))


def page_of_reads(
    store: Store, viewer: Viewer, wanted: WantedReads, cursor: str | None, limit: int
) -> Page[RecordedRead]:
    """A page may be short, or empty, and still have a next."""
    wanted = _resolved(store, viewer, wanted)
    every = numbers_of(store.accesses, wanted)
    number, place = _position(cursor) if cursor else (every.stop, 0)
    stop = min(number + 1, every.stop)
    numbers = range(max(stop - _RECORDS_FOR_A_PAGE, every.start), stop)
    found = recorded_reads(store.accesses, wanted, numbers)
    rest = (it for it in found if it["number"] < number or it["place"] >= place)
    page = first_page(_visible(store, viewer, rest), limit, lambda it: f"{it['number']}.{it['place'] + 1}")
    if page["next"] is None and numbers.start > every.start:
        page["next"] = f"{numbers.start - 1}.0"
    return page


def _position(cursor: str) -> tuple[int, int]:
    """The record to go on with, and the first of its reads that has not been given."""
    if not (found := _CURSOR.fullmatch(cursor)):
        raise unknown_cursor()
    return int(found[1]), int(found[2])


def _resolved(store: Store, viewer: Viewer, wanted: WantedReads) -> WantedReads:
    wanted = replace(wanted, tag=wanted.tag and tag_named(wanted.tag, is_new=False))
    if wanted.asset is None:
        return wanted
    with store.projections.read() as tx:
        asset = find(Catalog(tx, viewer), Reference(wanted.asset))
        merged = tx.values("SELECT id FROM assets WHERE merged_into = :asset", asset=asset.number)
    return replace(wanted, asset=asset.card["id"], former_ids=frozenset(merged))


def _visible(store: Store, viewer: Viewer, reads: Iterator[RecordedRead]) -> Iterator[RecordedRead]:
    @lru_cache(maxsize=100_000)
    def sees(asset_id: str) -> bool:
        with store.projections.read() as tx:
            try:
                return bool(find(Catalog(tx, viewer), Reference(asset_id)))
            except NotFoundError:
                return False

    if viewer.has("admin") and viewer.namespaces is None:
        return reads
    return (it for it in reads if (sees(it["asset"]) if it["asset"] else viewer.reaches(it["namespace"])))
