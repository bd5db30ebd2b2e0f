"""Lists notices. What a viewer gets is worked out as they ask, so it follows their access of the moment."""

from collections.abc import Sequence

from dyeline.consumption.notifications.interests import interests_of, is_of_kind
from dyeline.consumption.notifications.kinds import refuse_unknown_kinds
from dyeline.consumption.notifications.matching import Matcher
from dyeline.model.answers.catalog import Page
from dyeline.model.answers.notifications import NoticeCard
from dyeline.model.paging import first_page
from dyeline.model.times import FOREVER
from dyeline.model.viewer import Viewer
from dyeline.store.database import Database
from dyeline.store.notices import posted_before

_CHUNK = 2_000


def inbox(
    records: Database,
    matcher: Matcher,
    viewer: Viewer,
    kinds: Sequence[str],
    before: int | None,
    limit: int,
    *,
    everything: bool,
) -> Page[NoticeCard]:
    """Newest first. `everything` gives all that the viewer may see, and not only what they have an interest in."""
    refuse_unknown_kinds(kinds, "kind")
    with records.read() as tx:
        interests = interests_of(tx, viewer)
    found: list[NoticeCard] = []
    before = before or FOREVER
    while len(found) <= limit:
        with records.read() as tx:
            chunk = posted_before(tx, before, _CHUNK)
        if not chunk:
            break
        before, notices = chunk[-1].number, [notice for notice in chunk if is_of_kind(notice.kind, kinds)]
        pairs = [(it, interests[0]) for it in notices] if everything else list(matcher.pairs(notices, interests))
        found += matcher.shown(viewer, pairs).values()
    return first_page(found, limit, lambda notice: str(notice["number"]))
