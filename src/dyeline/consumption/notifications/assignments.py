"""A viewer's own tasks: those whose assignee is a name that notices reach them by."""

from collections.abc import Iterator

from dyeline.consumption.notifications.interests import names_of, owner_key
from dyeline.governance.catalog.stewardship.tasks import Tasks, Wanted
from dyeline.model.answers.catalog import Page
from dyeline.model.answers.stewardship import TaskCard
from dyeline.model.paging import first_page
from dyeline.model.viewer import Viewer
from dyeline.store.database import Database

_CHUNK = 500


def assigned_to(
    records: Database, viewer: Viewer, tasks: Tasks, wanted: Wanted, cursor: str | None, limit: int
) -> Page[TaskCard]:
    with records.read() as tx:
        names = names_of(tx, viewer)
    theirs = (it for it in _from(tasks, wanted, cursor) if it["assignee"] and owner_key(it["assignee"]) in names)
    return first_page(theirs, limit, lambda task: task["id"])


def _from(tasks: Tasks, wanted: Wanted, cursor: str | None) -> Iterator[TaskCard]:
    while True:
        page = tasks.page(wanted, cursor, _CHUNK)
        yield from page["items"]
        if not (cursor := page["next"]):
            return
