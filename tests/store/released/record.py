"""Records a small installation on each database, and what the API says of it, for tests/store/test_upgrade.py.

Run it in the checkout of a release whose format is new: `python -m tests.store.released.record`.
"""

import json
import re
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

from dyeline.consumption.notifications.deliveries import route
from dyeline.consumption.notifications.matching import Matcher
from dyeline.consumption.notifications.watcher import watch
from dyeline.server.runtime import Runtime
from dyeline.server.settings import Settings
from dyeline.store.folder import FORMAT, DataFolder
from tests.support.api import local_api
from tests.support.events import column_lineage, dataset, run, schema
from tests.support.listening import free_port
from tests.support.postgres import PostgresServer

LISTS = """status assets jobs events rejected aliases tokens users/ada audit tags glossary owners domains tasks sources
    sources/shop/scans destinations deliveries subscriptions inbox"""
# These change with the time of asking.
PASSING = {"freshness", "usage"}


def fill(api, scratch):
    copy = dataset("contacts", schema=schema("email"), columnLineage=column_lineage(email="users.email"))
    unknown_facet = {"custom": {"note": "kept encrypted"}}
    api.send(run("load", 1, [dataset("users", schema=schema("email"))], [copy], run_facets=unknown_facet))
    api.raw("POST", "lineage/batch", [{"broken": "événement"}])
    users, contacts = api.asset("users")["id"], api.asset("contacts")["id"]
    with patch("secrets.token_urlsafe", return_value="example"):
        api.call("POST", "tokens", {"name": "laptop", "scopes": ["read"], "user": "ada"})
    api.call("PUT", "users/ada", {"roles": ["analyst"], "groups": ["sales"], "region": "eu"})
    api.call("POST", "aliases", {"namespace": "postgres://replica:5432", "to_namespace": "postgres://db:5432"})
    api.call("PUT", "tags/reviewed", {"description": "Looked at"})
    api.call("PUT", f"assets/{users}/tags/pii.email", column="email")
    api.call("PUT", f"assets/{users}/visibility", {"groups": ["sales"]})
    api.call("PUT", "owners/sales", {"members": ["ada"]})
    api.call("PUT", "domains/Marketing", {})
    api.call("PATCH", f"assets/{contacts}", {"description": "Whom we write to", "owners": ["sales"]})
    api.call("POST", "glossary", {"name": "Contact"})
    task = api.call("POST", "tasks", {"title": "Describe the users"})
    api.call("POST", f"tasks/{task['id']}/comments", {"text": "Begun"})
    api.call("PUT", "destinations/hook", {"url": f"http://127.0.0.1:{free_port()}"})
    api.call("POST", "subscriptions", {"asset": contacts, "destination": "hook"})
    api.call("PUT", f"assets/{contacts}/deprecation", {"note": "Moving"})
    with closing(sqlite3.connect(scratch / "shop.db")) as shop:
        shop.execute("CREATE TABLE orders (id integer)")
    api.call("POST", "sources", {"url": f"sqlite:///{scratch / 'shop.db'}", "name": "shop"})
    api.call("POST", "sources/shop/scans")


def answers(api):
    paths = LISTS.split()
    for listed in ("assets", "tasks", "rejected"):
        paths += [f"{listed}/{item['id']}" for item in api.get(listed)["items"]]
    paths += ["events/1", "graph?name=users&column=email", "search?q=contacts"]
    texts = {path: api.http.get(f"/api/v1/{path}").raise_for_status().text for path in paths}
    return {path: json.loads(text, object_hook=lasting) for path, text in texts.items()}


def lasting(fields):
    return {name: value for name, value in fields.items() if name not in PASSING}


def record(target, scratch, db):
    folder = scratch / target.name
    DataFolder(folder).prepare()
    (folder / "secret.key").write_text("an example, and no secret\n")
    with local_api(folder, db, private_days=36_500) as api:
        fill(api, scratch)
    with closing(Runtime(Settings(data=folder, db=db), alone=True)) as runtime:
        watch(runtime.store)
        route(runtime.store.records, Matcher(runtime.store, runtime.index))
    target.mkdir(parents=True)
    with local_api(folder, db) as api:
        said = answers(api)
    kept = [folder / "format", folder / "secret.key", *folder.glob("audit/*")]
    files = {str(path.relative_to(folder)): path.read_text() for path in kept}
    for name, content in (("answers", said), ("folder", files)):
        lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in content.items())
        (target / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    for name, sql in (dump_postgres(db) if db else dump_sqlite(folder)).items():
        (target / f"{name}.sql").write_text(sql, encoding="utf-8")


def dump_sqlite(folder):
    dumps = {}
    for path in folder.glob("*.db"):
        with closing(sqlite3.connect(path)) as connection:
            dumps[path.stem] = "".join(f"{line}\n" for line in connection.iterdump())
    return dumps


def dump_postgres(db):
    command = [PostgresServer.programs() / "pg_dump", "--inserts", "--no-owner", db]
    dump = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    # Comments, psql's own commands, and settings that older servers do not know.
    return {"database": re.sub(r"^(--.*|\\.*|SET .*|)\n", "", dump, flags=re.MULTILINE)}


if __name__ == "__main__":
    here = Path(__file__).with_name(f"format-{FORMAT}")
    with PostgresServer() as postgres:
        for kind, url in (("sqlite", None), ("postgres", postgres.new_database())):
            with tempfile.TemporaryDirectory() as temporary:
                record(here / kind, Path(temporary), url)
