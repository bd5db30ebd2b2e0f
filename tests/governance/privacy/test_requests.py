"""A request from its receipt to its approval."""

import json

import pytest
from msgspec.structs import replace

from dyeline.governance.privacy.identifiers import fingerprint, identifier
from dyeline.governance.privacy.planning.planner import Planner
from dyeline.governance.privacy.requests.deadlines import deadline
from dyeline.governance.privacy.requests.watching import warn_of_deadlines
from dyeline.model.errors import BadInputError
from dyeline.model.times import DAY, format_time, now, parse_time
from dyeline.store.keys import Keys
from tests.governance.privacy.desk import (
    act,
    approved,
    audited,
    by_name,
    notices,
    opened,
    path,
    person,
    planned,
    problem,
    stored,
)
from tests.support.api import local_api
from tests.support.events import dataset, run
from tests.support.privacy import ADA, BEN, CLEO, runtime_of, scanned_shop
from tests.support.shortcuts import copy_tables


@pytest.mark.parametrize(
    ("received", "months", "due"),
    [
        ("2026-03-15T23:59:00Z", 1, "2026-04-15"),
        ("2026-01-31", 1, "2026-02-28"),
        ("2024-01-31", 1, "2024-02-29"),
        ("2026-01-31", 2, "2026-03-31"),
        ("2026-01-31", 3, "2026-04-30"),
        ("2025-12-31", 1, "2026-01-31"),
        ("2025-11-30", 3, "2026-02-28"),
    ],
)
def test_a_deadline_is_in_calendar_months(received, months, due):
    assert format_time(deadline(parse_time(received, "received"), months)) == f"{due}T23:59:59Z"


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        *(
            ("email", it)
            for it in ("", " ", "*", "%", "%@x.org", "zq*@x.org", "zq", "zq@", "@x.org", "zq@x.org,b@x.org")
        ),
        *(
            ("email", it)
            for it in ("zq@x.org\nb@x.org", "Zq <zq@x.org>", "zq\0@x.org", "zq\u200b@x.org", "zq\ud800@x.org")
        ),
        *(("email", it) for it in ("' OR 1=1 --", "zq" * 200 + "@x.org")),
        *(("customer_id", it) for it in ("NULL", "_", "?", "1%")),
        ("phone", "+1"),
        ("", "zq"),
        ("zq@x.org", "email"),
    ],
    ids=lambda it: ascii(it[:20]),
)
def test_an_identifier_that_is_not_one_persons_is_refused_without_being_quoted(kind, value):
    with pytest.raises(BadInputError) as refused:
        identifier(kind, value)
    assert "zq" not in str(refused.value).lower()


def test_unusual_addresses_are_taken_and_spellings_share_a_fingerprint():
    for address in ("a_b@x.org", "o'neil@x.org", "a+b@x.co.uk", "stanisław.wójcik@wp.pl", "a=b@bücher.example"):
        assert identifier(" Email", f" {address.upper()}\r\n").value == address
    keys, other = Keys("one secret"), Keys("another")
    assert len({fingerprint(keys, identifier("phone", it)) for it in ("+44 20 7946 0001", "+442079460001")}) == 1
    assert fingerprint(keys, identifier("email", ADA)) != fingerprint(other, identifier("email", ADA))


def test_the_life_of_an_erasure(api, tmp_path):
    shop = scanned_shop(api, tmp_path)
    ana, bob = (api.with_token("privacy", user=name) for name in ("ana", "bob"))
    request = opened(ana, note=f"Letter from {ADA.upper()}.")
    assert (request["stage"], request["datasets"], request["opened_by"]) == ("unverified", [], "ana")
    assert problem(bob, request, "approval", digest="any")[0] == 409

    request = act(ana, request, "identity", how="Replied from the address")
    assert {name: (it["rows"], it["state"]) for name, it in by_name(request).items()} == {
        "order_lines": (3, None),
        "orders": (2, None),
        "customers": (1, None),
    }
    assert problem(ana, request, "recipients", name="Mailing Ltd")[0] == 409
    assert bob.get(path(request, "identifiers")) == person()
    assert shop.ids("customers") == [1, 2, 3]

    request = approved(bob, request)
    assert (request["stage"], request["approval"]["by"], request["open"]) == ("complete", "bob", False)
    assert (shop.ids("customers"), shop.ids("orders"), shop.ids("order_lines")) == ([2, 3], [12], [103])
    for part, body in {
        "withdrawal": {},
        "refusal": {"reason": "no"},
        "extension": {"reason": "no"},
        "plan": {},
    }.items():
        assert problem(ana, request, part, **body)[0] == 409

    history = act(ana, request, "recipients", name="Mailing Ltd", note=f"to dpo@example.org, of {ADA}")["history"]
    assert [(it["by"], it["what"], it["recipient"], it["text"]) for it in history] == [
        ("ana", "opened", None, "Letter from [removed]."),
        ("ana", "verified", None, "Replied from the address"),
        ("bob", "approved", None, None),
        ("ana", "told", "Mailing Ltd", "to dpo@example.org, of [removed]"),
    ]
    ours = ["privacy.open", "privacy.verify_identity", "privacy.reveal", "privacy.approve", "privacy.tell_recipient"]
    assert [it for it in audited(api) if it in ours] == ours


def test_deadlines_duplicates_and_closing(api):
    late, recent = opened(api, received="2025-01-31"), opened(api, BEN)
    assert (late["due_at"], late["overdue"], recent["overdue"]) == ("2025-02-28T23:59:59Z", True, False)
    assert "passed on 2025-02-28" in problem(api, late, "extension", reason="many stores")[1]
    assert (
        problem(api, recent, "extension", reason=" ")[0] == problem(api, recent, "extension", reason="a", months=3)[0]
    )
    extended = act(api, recent, "extension", reason="many stores")
    assert extended["due_at"] == format_time(deadline(parse_time(recent["received_at"], ""), 3))
    assert "once already" in problem(api, recent, "extension", reason="more", months=1)[1]
    future = api.raw("POST", "privacy/requests", person(CLEO) | {"received": format_time(now() + DAY)})
    assert future.status_code == 422

    twin = api.raw("POST", "privacy/requests", person(ADA.upper()))
    assert (twin.status_code, twin.json()["request"]) == (409, late["id"])
    access = opened(api, right="access")

    first = api.get("privacy/requests", limit=2)
    listed = first["items"] + api.get("privacy/requests", cursor=first["next"])["items"]
    assert [it["id"] for it in listed] == [late["id"], access["id"], recent["id"]]
    assert api.raw("GET", "privacy/requests", cursor="x").status_code == 422

    refused = act(api, late, "refusal", reason=f"{ADA} owes us money")
    withdrawn = act(api, access, "withdrawal")
    assert refused["history"][-1]["text"] == "[removed] owes us money"
    assert [(it["stage"], it["holds_identifiers"], it["overdue"]) for it in (refused, withdrawn)] == [
        ("refused", False, False),
        ("withdrawn", False, False),
    ]
    assert stored(api, "SELECT request FROM privacy_secrets") == [recent["id"]]
    assert api.raw("GET", path(late, "identifiers")).status_code == 404
    assert [it["id"] for it in api.get("privacy/requests", open=True)["items"]] == [recent["id"]]
    assert [it["id"] for it in api.get("privacy/requests", open=False, right="access")["items"]] == [access["id"]]
    assert [it["stage"] for it in opened(api)["others"]] == ["refused", "withdrawn"]


def test_each_warning_of_a_deadline_is_posted_once(sqlite_api):
    api = sqlite_api
    request = opened(api, received="2025-01-31")
    act(api, opened(api, BEN, received="2025-01-31"), "withdrawal")
    counts = []
    for days in (-8, -6, -5, -0.5, 1, 2):
        warn_of_deadlines(runtime_of(api).store.records, parse_time(request["due_at"], "") + int(days * DAY))
        counts.append(len(notices(api, "privacy.due")))
    assert counts == [0, 1, 1, 2, 3, 3]
    assert f"{request['id']} was due by the end of 2025-02-28" in notices(api, "privacy.due")[-1].summary


def test_only_a_second_user_approves(sqlite_api, tmp_path):
    api, shop = sqlite_api, scanned_shop(sqlite_api, tmp_path)
    ana, bob = (api.with_token("privacy", user=name) for name in ("ana", "bob"))
    request = planned(ana)
    for other in (ana, api.with_token("admin", user="Ana"), api.with_token("admin")):
        assert problem(other, request, "approval", digest=request["digest"]) == (
            403,
            other.get(path(request))["cannot_approve"],
        )
    for outsider in (
        api.with_token("read", "steward", user="eve"),
        api.with_token("privacy", user="eve", namespaces=["*"]),
    ):
        assert outsider.raw("POST", "privacy/plans", person()).status_code == 403
    assert bob.get(path(request))["cannot_approve"] is None

    # Whoever changes what is asked for has become one who asks.
    changed = bob.call("POST", "privacy/erasures", person() | {"purge_now": True})
    assert (changed["id"], changed["stage"]) == (request["id"], "planned")
    assert problem(bob, changed, "approval", digest=changed["digest"])[0] == 403
    assert shop.ids("customers") == [1, 2, 3]


def test_one_officer_is_enough_with_the_setting_off(tmp_path, sqlite_tables):
    with local_api(copy_tables(sqlite_tables, tmp_path / "data"), second_approver=False) as api:
        shop = scanned_shop(api, tmp_path)
        assert api.with_token("privacy").call("POST", "privacy/erasures", person())["stage"] == "complete"
    assert shop.ids("customers") == [2, 3]


def test_a_plan_that_has_changed_or_needs_review_is_not_run(sqlite_api, tmp_path, monkeypatch):
    api, shop = sqlite_api, scanned_shop(sqlite_api, tmp_path)
    request = planned(api)
    shop.run("INSERT INTO orders VALUES (13, 1, 5.0)")
    assert problem(api, request, "approval", digest=request["digest"]) == (
        409,
        "the plan has changed, so nothing was done",
    )
    fresh = api.get(path(request))
    assert (fresh["stage"], by_name(fresh)["orders"]["rows"]) == ("planned", 3)

    def doubting(*arguments, plan=Planner.plan, **options):
        made = plan(*arguments, **options)
        return replace(made, steps=(replace(made.steps[0], review="it is large"), *made.steps[1:]))

    monkeypatch.setattr(Planner, "plan", doubting)
    assert act(api, fresh, "plan")["datasets"][0]["review"] == "it is large"
    assert "must be reviewed" in problem(api, fresh, "approval", digest=fresh["digest"])[1]
    assert api.raw("POST", "privacy/erasures", person()).status_code == 409
    assert shop.ids("orders") == [10, 11, 12, 13]
    assert approved(api, fresh, accept_review=True)["stage"] == "complete"
    assert shop.ids("orders") == [12]


def test_a_hidden_dataset_is_erased_but_never_named(sqlite_api, tmp_path):
    api, shop = sqlite_api, scanned_shop(sqlite_api, tmp_path)
    hidden = by_name(api.call("POST", "privacy/plans", person()))["orders"]["asset"]
    api.call("PUT", f"assets/{hidden['id']}/visibility", {"users": ["boss"]})
    ana, bob = (api.with_token("privacy", user=name) for name in ("ana", "bob"))
    answers = [ana.call("POST", "privacy/plans", person()), request := planned(ana), approved(bob, request)]
    assert [it for it in (hidden["id"], "orders") if it in json.dumps(answers)] == []
    assert (by_name(answers[-1])["hidden-1"]["state"], shop.ids("orders")) == ("purged", [12])
    assert by_name(request)["order_lines"]["comes_from"] == ["hidden-1"]


def test_the_owners_of_a_copy_beyond_our_reach_are_told(sqlite_api, tmp_path):
    api = sqlite_api
    scanned_shop(api, tmp_path)
    source = by_name(api.call("POST", "privacy/plans", person()))["customers"]["asset"]
    copy = dataset("contacts", "crm://example.org", ownership={"owners": [{"name": "team:crm"}]})
    api.send(run("sync", 1, [dataset(source["name"], source["namespace"])], [copy]))
    request = planned(api)
    assert notices(api, "privacy.recipient") == []
    assert approved(api, request)["stage"] == "incomplete"
    (told,) = notices(api, "privacy.recipient")
    assert (told.asset, told.owners) == (by_name(request)["contacts"]["id"], ["team:crm"])
