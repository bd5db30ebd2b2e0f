"""Whole requests on a real server, and then a search of everything that it wrote."""

import base64
import hashlib
import json
import re
import zlib
from contextlib import closing, suppress

from sqlalchemy import create_engine, inspect, text

from dyeline.store.folder import DataFolder
from dyeline.store.store import open_store
from tests.governance.privacy.desk import act, opened, path, planned
from tests.governance.stewardship.estate import command_in
from tests.support.api import Server, eventually
from tests.support.privacy import ADA, BEN, CLEO, SHOP, Shop

KEY, PHONE = "738291046655", "7946 0001"
STORED = "Ada.Lovelace@example.org"
# Her key is long enough to be searched for. The trigger's error quotes her, as drivers' errors do.
HERS = f"UPDATE customers SET id = {KEY} WHERE id = 1; UPDATE orders SET customer_id = {KEY} WHERE customer_id = 1;"
FAILING = f"CREATE TRIGGER failing BEFORE DELETE ON customers BEGIN SELECT raise(ABORT, 'not {STORED}'); END;"


def telltales():
    hashes = [hashlib.new(name, it.encode()) for name in ("md5", "sha1", "sha256") for it in (ADA, STORED)]
    encoded = [*(it.hexdigest().encode() for it in hashes), *(it.digest() for it in hashes)]
    encoded += [ADA.encode().hex().encode(), base64.b64encode(ADA.encode())[:-4], ADA.encode("utf-16-le")]
    words = (it.encode() for it in ("Lovelace", KEY, PHONE, BEN, CLEO))
    return re.compile(b"|".join(map(re.escape, (*encoded, *words))), re.IGNORECASE)


def readable(value):
    if not isinstance(value, bytes | memoryview):
        return str(value).encode()
    with suppress(zlib.error):
        return zlib.decompress(value)
    return bytes(value)


def tables_of(engine):
    """Of every schema, since the workflows have one of their own."""
    with engine.connect() as connection:
        inspector = inspect(connection)
        for schema in set(inspector.get_schema_names()) - {"information_schema"}:
            for table in inspector.get_table_names(schema):
                rows = connection.execute(text(f'SELECT * FROM "{schema}"."{table}"'))
                yield table, b" ".join(readable(value) for row in rows for value in row)


def files_of(server):
    return {str(it): it.read_bytes() for it in (server.output, *server.folder.rglob("*")) if it.is_file()}


def databases_of(server, db):
    with closing(open_store(DataFolder(server.folder), db)) as store:
        found = dict(tables_of(store.records.engine))
    for file in server.folder.rglob("*"):
        if file.is_file() and file.read_bytes().startswith(b"SQLite format 3"):
            engine = create_engine(f"sqlite:///{file}")
            found |= dict(tables_of(engine))
            engine.dispose()
    return found


def test_holds_no_subject_data(tmp_path, new_db, capsys):
    db, dyeline = new_db(migrated=True), command_in(tmp_path / "data", capsys)
    shop, failing, down = (
        Shop(tmp_path / f"{name}.db", SHOP + HERS + more) for name, more in {"a": "", "b": FAILING, "c": ""}.items()
    )
    with Server(tmp_path / "data", db) as server:
        api = server.api
        for it in (shop, failing, down):
            it.scanned_by(api)
        away = down.path.rename(tmp_path / "away")
        ana, bob = (api.with_token("privacy", user=name) for name in ("ana", "bob"))

        def remote(officer, *arguments):
            return dyeline(*arguments, "--url", server.url, "--token", officer.headers["Authorization"].split()[1])

        access = planned(ana, right="access", note=f"Ada Lovelace ({STORED}) rang from +44 20 {PHONE}")
        act(bob, access, "approval", digest=access["digest"])
        assert bob.raw("GET", path(access, "export")).status_code == 200
        act(ana, opened(ana, BEN), "refusal", reason=f"{BEN} is not who he says")
        assert remote(ana, "erase", f"email={CLEO}%", "--yes").status == 2
        assert remote(ana, "erase", f"email={CLEO}").status == 0

        # Over --url, --yes is never the second approver, whoever says it.
        asked = [remote(officer, "erase", f"email={ADA}", "--yes") for officer in (ana, bob, ana)]
        assert ([it.status for it in asked], len(shop.ids("customers"))) == ([1, 1, 1], 3)
        approval = re.search(r"other than ana, must run:\n +dyeline (.*)", asked[0].out)[1].split()
        assert remote(ana, *approval).status == 3
        partly = remote(bob, *approval, "--json")
        assert (partly.status, shop.ids("customers"), len(failing.ids("customers"))) == (1, [2, 3], 3)
        places = {f"{name}, midway": content for name, content in files_of(server).items()}
        places |= {"answer": partly.out.encode()}

        failing.run("DROP TRIGGER failing")
        away.rename(down.path)
        # The folder's administrator needs no second person, also through the server that holds it.
        finished = dyeline("erase", f"email={ADA}", "--yes")
        assert (finished.status, failing.ids("customers"), down.ids("customers")) == (0, [2, 3], [2, 3]), finished.out
        request = json.loads(partly.out)
        act(ana, request, "recipients", name="Mailing Ltd", note=f"of Ada Lovelace, customer {KEY}")
        places["certificate"] = eventually(lambda: api.raw("GET", path(request, "certificate")).content)
        places |= files_of(server)
    places |= files_of(server) | databases_of(server, db)

    assert all(places[it] for it in ("privacy_secrets", "privacy_exports", "workflow_status", "audit"))
    assert telltales().search(Shop(tmp_path / "control.db").path.read_bytes())
    assert {name: found for name, content in places.items() if (found := telltales().findall(content))} == {}
