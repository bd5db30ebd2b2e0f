import pytest

from dyeline.governance.privacy.holding import end_expired
from dyeline.governance.privacy.holds import holds_in_force
from dyeline.governance.privacy.identifiers import identifier
from dyeline.model.times import DAY, format_time, now
from tests.support.events import dataset, renamed, run, symlink
from tests.support.privacy import ADA, BEN, runtime_of
from tests.support.retention import Company, emails, files_holding, place_hold, recorded, release


def reason(api, asset="any", tags=(), person=None):
    store = runtime_of(api).store
    with store.records.read() as tx:
        holds = holds_in_force(tx, store.projections)
    return holds.reason_to_keep(asset, tags, [identifier("email", person)] if person else [])


def erase(api, person=ADA):
    request = api.call("POST", "privacy/erasures", {"identifiers": emails(person)})
    return request["id"], {it["state"] for it in request["datasets"]}


def test_a_hold_on_a_person_is_sealed_audited_and_released(api, tmp_path):
    hold = place_hold(api, ADA.upper())
    assert reason(api, person=ADA) == f"legal hold {hold['id'][:8]}: Matter 42"
    assert (reason(api, person=BEN), reason(api)) == (None, None)
    assert api.get(f"privacy/holds/{hold['id'][:8]}/identifiers") == {"identifiers": emails(ADA)}

    assert release(api, hold)["note"] == "settled"
    assert reason(api, person=ADA) is None
    assert api.get("privacy/holds")["items"] == []
    assert [it["state"] for it in api.get("privacy/holds", all=True)["items"]] == ["released"]
    assert api.raw("GET", f"privacy/holds/{hold['id']}/identifiers").status_code == 404
    assert api.raw("POST", f"privacy/holds/{hold['id']}/release", {"note": "again"}).status_code == 409
    assert recorded(api, "SELECT action FROM audit ORDER BY number") == ["hold.place", "hold.reveal", "hold.release"]
    assert files_holding(tmp_path / "data", ADA) == []


def test_a_hold_on_a_tag_or_on_a_person_in_some_assets_reaches_no_further(sqlite_api):
    api = sqlite_api
    api.send(run("job", 1, ["a"], ["b"]))
    a, b = (api.asset(it)["id"] for it in "ab")
    place_hold(api, ADA, assets=[a])
    place_hold(api, tag="PHI")
    assert reason(api, a, person=ADA)
    assert reason(api, b, ["phi.note", "phi"])
    assert not any((reason(api, b, ["pii"], ADA), reason(api, a, person=BEN), reason(api, a)))


@pytest.mark.parametrize("held", ["lake/orders", "orders"])
def test_a_hold_follows_its_asset_through_a_merge_and_a_rename(sqlite_api, held):
    api = sqlite_api
    api.send(run("one", 1, ["raw"], ["lake/orders"]), run("two", 1, ["raw"], ["orders"]))
    place_hold(api, assets=[api.asset(held)["id"]])
    api.send(run("one", 2, ["raw"], [dataset("lake/orders", symlinks=symlink("orders"))]))
    api.send(run("three", 3, [], [renamed("sales", "orders")]))
    assert reason(api, api.asset("sales")["id"])
    assert not reason(api, api.asset("raw")["id"])
    assert [it["name"] for it in api.get("privacy/holds")["items"][0]["assets"]] == ["sales"]


def test_bad_holds_are_refused_without_quoting_the_person(sqlite_api):
    cases = [
        ({}, "on nothing"),
        ({"tag": "pii", "until": "2020-01-01"}, "has passed"),
        ({"tag": "pii", "until": "soon"}, "not a time"),
        ({"identifiers": emails("*@example.org")}, "wildcard"),
        ({"identifiers": emails(ADA), "reason": f"Suit by {ADA.upper()}"}, "holds the person's identifier"),
        ({"assets": ["nothing"]}, "no asset"),
    ]
    for body, words in cases:
        refusal = sqlite_api.raw("POST", "privacy/holds", {"reason": "Matter 42", **body})
        assert refusal.is_client_error
        assert words in refusal.text
        assert ADA not in refusal.text.lower()
    assert sqlite_api.get("privacy/holds", all=True)["items"] == []


def test_releasing_a_hold_lets_the_erasure_that_it_put_off_go_on(api, tmp_path):
    shop = Company(api, tmp_path)
    hold = shop.hold(ADA)
    request, states = erase(api)
    assert (states, shop.ids("customers")) == ({"held"}, [1, 2, 3])

    release(api, hold)
    assert (shop.ids("customers"), shop.ids("orders"), shop.ids("visits")) == ([2, 3], [11, 12], [2, 3, 4])
    assert {it["state"] for it in api.get(f"privacy/requests/{request}")["datasets"]} == {"purged"}


def test_a_hold_that_expires_makes_its_requests_due(sqlite_api, tmp_path, monkeypatch):
    api, shop, later = sqlite_api, Company(sqlite_api, tmp_path), now() + 2 * DAY
    shop.hold(ADA, until=format_time(now() + DAY))
    erase(api)
    end_expired(runtime_of(api).store.records)
    assert reason(api, person=ADA)

    for module in ("holds", "holding"):
        monkeypatch.setattr(f"dyeline.governance.privacy.{module}.now", lambda: later)
    end_expired(runtime_of(api).store.records)
    assert [it["state"] for it in api.get("privacy/holds", all=True)["items"]] == ["expired"]
    assert recorded(api, "SELECT work_at FROM privacy_requests")[0] <= now()
    runtime_of(api).privacy.get_going()
    assert shop.ids("customers") == [2, 3]
