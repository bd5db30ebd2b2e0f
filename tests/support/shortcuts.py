"""Work that would be the same for each of a thousand tests, done once. Servers and tests/store still do all of it."""

import shutil
from contextlib import closing

from dyeline.server.app import create_app
from dyeline.store.folder import DataFolder
from dyeline.store.store import open_store

_prepared_routers = {}


def create_app_sharing_routes(*arguments, **options):
    """FastAPI compiles each route's types again for each application, which costs more than most tests.

    Routes hold no state: they find the runtime through the request's application.
    """
    app = create_app(*arguments, **options)
    app.router.routes[:] = [
        _prepared_routers.setdefault(id(route.original_router), route) if hasattr(route, "original_router") else route
        for route in app.router.routes
    ]
    return app


def make_tables(folder, db=None):
    """Leaves databases to be copied: migrated, but not yet any installation's, so that each copy has its own key."""
    with closing(open_store(DataFolder(folder), db)) as store, store.records.write() as tx:
        tx.run("DELETE FROM installation")


def copy_tables(template, folder):
    if not folder.exists():
        DataFolder(folder).prepare()
        for file in template.glob("*.db"):
            shutil.copy(file, folder)
    return folder
