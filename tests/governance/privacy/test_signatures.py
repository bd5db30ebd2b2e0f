"""Copies that neither lineage nor tags know of."""

import hashlib

from dyeline.governance.privacy.planning.signatures import sign_due, signed_columns
from tests.support.privacy import ADA, BEN, CLEO, Shop, apply_rules, outline, plan_for, runtime_of


def test_signatures_find_a_copy_and_a_count_confirms_it(api, tmp_path):
    store = runtime_of(api).store
    dump = Shop(tmp_path / "dump.db", "CREATE TABLE users (email TEXT); CREATE TABLE a (x TEXT); CREATE TABLE b (y)")
    dump.run(f"INSERT INTO users VALUES ('{ADA}'), ('{BEN}')")
    api.call("POST", "sources", {"url": dump.url, "sample_rows": 0})
    digest = hashlib.sha256(ADA.encode()).hexdigest()
    dump.run(f"INSERT INTO a VALUES ('{ADA.upper()}'), ('{BEN}'), ('hello'); INSERT INTO b VALUES ('{digest}')")
    assert outline(plan_for(api)) == {"users": ("delete", 1), "a": ("manual", 1)}

    apply_rules(api, "signatures: dump")
    assert api.call("POST", "privacy/signatures") == {"columns": 3, "bytes": 192, "unread": 0}
    assert outline(plan_for(api)) == dict.fromkeys(("users", "a", "b"), ("delete", 1))
    dump.run(f"UPDATE a SET x = '{CLEO}' WHERE x = '{BEN}'")
    assert outline(plan_for(api, BEN)).keys() == {"users"}

    def signed(address):
        sign_due(store)
        with store.records.read() as tx:
            return [column for _, column in signed_columns(tx, [address])]

    assert signed(CLEO) == []
    dump.scanned_by(api)
    assert signed(CLEO) == ["x"]
    apply_rules(api, "{}")
    sign_due(store)
    with store.records.read() as tx:
        assert tx.value("SELECT count(*) FROM signatures") == 0


def test_signatures_mean_nothing_under_another_key(sqlite_api, tmp_path, monkeypatch):
    rows = ", ".join(f"('person{it}@example.org')" for it in range(2000))
    Shop(tmp_path / "dump.db", f"CREATE TABLE a (x TEXT); INSERT INTO a VALUES {rows}").scanned_by(sqlite_api)
    apply_rules(sqlite_api, "signatures: [dump]")
    assert sqlite_api.call("POST", "privacy/signatures")["bytes"] == 6000
    records = runtime_of(sqlite_api).store.records
    with records.read() as tx:
        assert all(signed_columns(tx, [f"person{it}@example.org"]) for it in range(0, 2000, 40))
        monkeypatch.setattr(records, "keys", type(records.keys)("another secret"))
        assert sum(bool(signed_columns(tx, [f"person{it}@example.org"])) for it in range(0, 2000, 40)) <= 1
