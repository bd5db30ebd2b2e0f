"""Notices, from the outbox to real HTTP and SMTP receivers on this machine."""

import email
import email.policy
import io
import json
import logging
import signal
import threading

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from dyeline.cli.main import main
from dyeline.consumption.notifications import courier
from dyeline.consumption.notifications.channels import new_secret
from dyeline.graph.projection.projector import Projector
from dyeline.model.facts import Source, Statement
from dyeline.model.times import DAY, format_time, now
from dyeline.store.notices import forget_before
from tests.support.api import Api, Server, eventually
from tests.support.events import DB, dataset, run, symlink

only_sqlite = pytest.mark.parametrize("new_db", ["sqlite"], indirect=True)
HOSTILE = "x\r\nBcc: eve@example.test\r\n\r\n<b>@everyone</b> <!channel> [a](b)"


def inbox(who, **parameters):
    return [item["summary"] for item in reversed(who.get("inbox", **parameters)["items"])]


def test_each_kind_of_subscription_gets_its_notices(office, receiver):
    office.api.call("PUT", "owners/team:Sales", {"members": ["group:analysts"]})
    cases = {
        "one": (office.reader("one"), {"asset": "orders"}, ["orders", "orders changed"]),
        "kind": (office.reader("kind"), {"asset": "orders", "kinds": ["schema", "check"]}, ["orders changed"]),
        "up": (
            office.reader("up"),
            {"asset": "report", "watch": "upstream", "kinds": ["run"]},
            ["raw", "orders", "report"],
        ),
        "top": (office.reader("top"), {"asset": "raw", "watch": "upstream"}, ["raw"]),
        "group": (office.reader("ada", "sales"), {"watch": "owned"}, ["orders", "orders changed"]),
        "team": (office.reader("bob", "analysts"), {"watch": "owned"}, ["orders", "orders changed", "for bob"]),
        "admin": (office.api, {"watch": "operations"}, ["a scan"]),
    }
    for name, (who, wanted, _) in cases.items():
        office.hook(name)
        office.subscribe(who, destination=name, **wanted)
    office.hook("owner", owners=["bob"])
    for asset in ("raw", "orders", "report", "apart"):
        office.post(asset, asset)
        # Routed alone or together, so that the graph is walked in each direction.
        if asset == "raw":
            office.route()
    office.post("orders changed", "orders", "schema.changed")
    office.post("for bob", "apart", "task.assigned", ["bob"])
    office.post("a scan", kind="scan.failed")
    office.deliver()
    for name, (who, _, expected) in cases.items():
        assert (receiver.summaries(name), inbox(who)) == (expected, expected), name
    assert receiver.summaries("owner") == ["for bob"]

    reader = cases["one"][0]
    assert inbox(reader, all=True, kind="run") == ["raw", "orders", "report", "apart"]
    assert "a scan" not in inbox(reader, all=True)
    assert inbox(reader, limit=1, cursor=reader.get("inbox", limit=1)["next"]) == ["orders"]


def test_a_notice_is_sent_once_to_a_destination_and_follows_a_merge(office, receiver):
    office.hook("team")
    office.post("before anyone asked", "orders")
    for user, asset in (("ada", "orders"), ("bob", "orders"), ("eve", "apart")):
        office.subscribe(office.reader(user), asset, destination="team")
    office.api.send(run("c", 2, [], [dataset("apart", symlinks=symlink("raw"))]))
    for asset in ("orders", "orders", "raw", "apart"):
        office.post(asset, asset)
    office.deliver()
    assert receiver.summaries("team") == ["orders", "raw", "apart"]


def revoke(office, token):
    office.api.call("DELETE", f"tokens/{token['id']}")


@pytest.mark.parametrize(
    "change",
    [
        lambda office, _: office.restrict("raw", users=["bob"]),
        lambda office, _: office.restrict("report", users=["bob"]),
        lambda office, _: office.api.call("PUT", "users/ada", {}),
        lambda office, _: office.hook("team", users=["bob"]),
        lambda office, _: office.api.call("DELETE", f"subscriptions/{office.subscription['id']}"),
        revoke,
    ],
    ids=["asset hidden", "watched asset hidden", "left the group", "barred", "unsubscribed", "revoked"],
)
@only_sqlite
def test_access_is_decided_as_a_notice_is_sent(office, receiver, change):
    office.hook("team")
    office.restrict("raw", groups=["finance"])
    office.restrict("orders", users=["nobody"])
    office.api.call("PUT", "users/ada", {"groups": ["finance"]})
    token = office.api.call("POST", "tokens", {"name": "laptop", "scopes": ["read"], "user": "ada"})
    ada = Api(office.api.http, token["token"])
    office.subscription = office.subscribe(ada, "report", watch="upstream", destination="team")
    office.post("seen", "raw")
    office.deliver()
    office.post("queued", "raw")
    office.route()
    change(office, token)
    office.deliver()
    assert (receiver.summaries("team"), office.states()) == (["seen"], ["withheld", "sent"])


def test_a_hidden_asset_is_told_of_to_nobody_who_may_not_see_it(office, receiver):
    readers = office.reader("ada"), office.reader("bob", "finance", namespaces=["s3://*"])
    office.hook("owner", owners=["ada", "team:Sales"])
    office.hook("finance", owners=["team:finance"])
    office.subscribe(readers[0], "orders")
    office.restrict("orders", groups=["finance"])
    office.post("secret", "orders", owners=["ada", "bob", "team:Sales", "team:finance"])
    office.deliver()
    assert (receiver.summaries("owner"), receiver.summaries("finance")) == ([], ["secret"])
    for reader in readers:
        assert inbox(reader) == inbox(reader, all=True) == []
        assert reader.raw("POST", "subscriptions", {"asset": office.ids["orders"]}).status_code == 404
    assert readers[0].get("subscriptions")["items"][0]["asset"] is None


@only_sqlite
def test_nothing_is_sent_while_an_edit_has_yet_to_show(office, receiver):
    office.hook("team")
    office.subscribe(office.api, "raw", destination="team")
    office.post("news", "raw")
    office.route()
    with office.store.projections.write():
        office.store.log.append_edit(Statement(Source("person", "", "ada")), "ada", now())
        assert not office.courier.deliver_next("team")
    Projector(office.store, lambda *_: None).catch_up()
    office.deliver()
    assert receiver.summaries("team") == ["news"]


@only_sqlite
def test_subscriptions_and_destinations_keep_to_their_people(office):
    office.hook("open")
    office.hook("closed", groups=["finance"])
    ada, bob = office.reader("ada", "finance"), office.reader("bob")
    assert bob.get("destinations")["items"] == [{"name": "open", "service": "webhook"}]
    made = office.subscribe(ada, "raw", destination="closed")
    assert office.subscribe(ada, "raw", destination="closed", kinds=["run"]) == made | {"kinds": ["run"]}
    raw = office.ids["raw"]
    for body, status in [
        ({"asset": raw, "destination": "closed"}, 404),
        ({"watch": "operations"}, 403),
        ({"watch": "upstream"}, 422),
        ({"watch": "owned", "asset": raw}, 422),
        ({"asset": raw, "kinds": ["Run failed"]}, 422),
        ({"asset": raw, "url": office.receiver.url}, 422),
    ]:
        assert bob.raw("POST", "subscriptions", body).status_code == status, body
    assert bob.get("subscriptions")["items"] == []
    assert bob.raw("GET", "subscriptions", all=True).status_code == 403
    assert bob.raw("DELETE", f"subscriptions/{made['id']}").status_code == 404
    revoke(office, office.api.get("tokens")["items"][0])
    assert [item["active"] for item in office.api.get("subscriptions", all=True)["items"]] == [False]
    office.api.call("DELETE", "destinations/closed")
    assert office.api.get("subscriptions", all=True)["items"] == []


def test_a_webhook_is_signed_and_tried_again_until_it_is_given_up(office, receiver, pass_time):
    secret = office.hook("team")["secret"]
    office.subscribe(office.api, "raw", destination="team")
    receiver.answers["/team"] = 503
    office.post(HOSTILE, "raw")
    for attempts, wait in enumerate(courier.WAITS_SECONDS, 1):
        office.deliver()
        pass_time(wait - 4)
        if wait > 60:
            office.deliver()
        assert len(receiver.requests) == attempts
        pass_time(4 + wait / 10)
    office.deliver()
    (failed,) = office.api.get("deliveries", state="failed", destination="team")["items"]
    assert (failed["attempts"], failed["error"]) == (11, "it answered 503")
    assert office.api.get("destinations")["items"][0]["failed"] == 1
    assert inbox(office.api, kind="delivery") == ["A notice could not be delivered to team: it answered 503"]

    receiver.answers.clear()
    assert office.api.call("POST", "destinations/team/retry") == {"deliveries": 1}
    office.deliver()
    assert office.states() == ["sent"]
    assert len({headers["webhook-id"] for _, headers, _ in receiver.requests}) == 1
    _, headers, body = receiver.requests[-1]
    message = Webhook(secret).verify(body, headers)
    assert (message["type"], message["data"]["summary"], message["data"]["asset"]["name"]) == (
        "run.failed",
        HOSTILE,
        "raw",
    )
    with pytest.raises(WebhookVerificationError):
        Webhook(new_secret()).verify(body, headers)


def test_a_destination_that_hangs_holds_up_no_other_and_a_lost_attempt_is_made_again(office, receiver, pass_time):
    for name in ("slow", "team"):
        office.hook(name)
        office.subscribe(office.api, "raw", destination=name)
    office.post("first", "raw")
    office.route()
    office.courier.dispatch()
    eventually(lambda: len(receiver.requests) == 2 and "sent" in office.states())
    office.post("second", "raw")
    office.route()
    eventually(lambda: office.courier.dispatch() or office.states().count("sent") == 2)
    assert (receiver.summaries("team"), receiver.summaries("slow")) == (["first", "second"], ["first"])

    # Another server leaves what is being sent alone, until its lease has ended.
    office.api.call("PUT", "destinations/slow", {"url": f"{receiver.url}/mended"})
    other = courier.Courier(office.store, office.matcher)
    assert [other.deliver_next("slow") for _ in range(2)] == [True, False]
    pass_time(courier.LEASE_SECONDS)
    other.deliver_next("slow")
    assert receiver.summaries("mended") == ["second", "first"]
    receiver.released.set()
    for thread in [it for it in threading.enumerate() if it.name == "courier"]:
        thread.join()


@only_sqlite
def test_old_notices_go_unless_they_have_yet_to_be_sent(office):
    office.hook("team")
    office.subscribe(office.api, "raw", destination="team")
    for summary, asset in (("old", "apart"), ("waiting", "raw"), ("last", "apart")):
        office.post(summary, asset)
    office.route()
    with office.store.records.write() as tx:
        forget_before(tx, now() + DAY)
    assert inbox(office.api, all=True) == ["waiting", "last"]


@only_sqlite
def test_users_text_stays_text_in_mail_and_chat(office, receiver, mailbox):
    url, envelopes = mailbox
    office.api.send(run("d", 1, [], ["<i>odd</i>"]))
    office.ids["odd"] = office.api.asset("<i>odd</i>")["id"]
    chat = receiver.url.replace("http", "json")
    for name, address in {"text": url, "html": f"{url}&format=html", "chat": chat}.items():
        assert office.api.call("PUT", f"destinations/{name}", {"url": address})["secret"] is None
        office.subscribe(office.api, "odd", destination=name)
    office.post(HOSTILE, "odd")
    office.deliver()
    assert office.states() == ["sent"] * 3

    html, text = (email.message_from_bytes(it.content, policy=email.policy.default) for it in envelopes)
    assert [it.rcpt_tos for it in envelopes] == [["team@example.test"]] * 2
    assert {(it["subject"], it["bcc"]) for it in (html, text)} == {("Dyeline: run.failed", None)}
    assert "&lt;i&gt;odd" in html.get_body(["html"]).get_content()
    assert text.get_content_type() == "text/plain"
    assert f"Asset: <i>odd</i> in {DB}" in text.get_content()
    said = json.loads(receiver.requests[0][2])["message"]
    assert not any(command in said for command in ("@everyone", "<!channel", "]("))
    assert said.replace("\u200b", "").startswith("x Bcc: eve@example.test <b>@everyone</b> <!channel> [a](b)\n")


@pytest.mark.parametrize("scheme", ["http", "json"])
def test_an_address_is_never_shown_or_stored_in_clear_nor_a_redirect_followed(
    sqlite_api, receiver, tmp_path, capfd, caplog, monkeypatch, scheme
):
    caplog.set_level("DEBUG")
    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler()])
    url = receiver.url.replace("http://", f"{scheme}://app:hunter2@") + "/hunter2"
    secret = new_secret() if scheme == "http" else None
    shown = [sqlite_api.call("PUT", "destinations/team", {"url": url, "secret": secret})]
    for status, error in ((200, None), (307, "it answered 307"), (500, "it answered 500")):
        receiver.answers["/hunter2"] = status
        shown.append(trial := sqlite_api.call("POST", "destinations/team/test"))
        assert (trial["delivered"], trial["error"] and trial["error"][:15]) == (error is None, error)
    assert [path for path, _, _ in receiver.requests] == ["/hunter2"] * 3
    shown += [sqlite_api.get("destinations"), sqlite_api.get("audit"), capfd.readouterr()]
    stored = b"".join(path.read_bytes() for path in (tmp_path / "data").glob("records.db*"))
    for word in filter(None, ("hunter2", secret)):
        assert word not in str(shown)
        assert word.encode() not in stored


def test_an_unusable_destination_is_refused_without_quoting_it(sqlite_api):
    for body, field in [
        ({"url": "hunter2"}, "url"),
        ({"url": "nothing://hunter2"}, "url"),
        ({"url": "slack://hunter2"}, "url"),
        ({"url": "https:///hunter2"}, "url"),
        ({"url": "http://127.0.0.1:99999/hunter2"}, "url"),
        ({"url": "http://127.0.0.1/hunter2\r\nHost: x"}, "url"),
        ({"url": "http://127.0.0.1/hunter2", "apprise": True}, "url"),
        ({"url": "json://127.0.0.1/hunter2", "secret": new_secret()}, "url"),
        ({"url": "http://127.0.0.1/", "secret": "hunter2"}, "secret"),
    ]:
        response = sqlite_api.raw("PUT", "destinations/team", body)
        assert (response.status_code, response.json().get("field"), "hunter2" in response.text) == (
            422,
            field,
            False,
        ), body
    assert sqlite_api.get("destinations")["items"] == []


def test_the_commands(tmp_path, receiver, capsys, monkeypatch):
    def dyeline(command, status=0):
        with pytest.raises(SystemExit) as ended:
            main(["--data", str(tmp_path / "data"), *command.split()])
        assert ended.value.code == status, command
        return capsys.readouterr().out

    (tmp_path / "run.json").write_text(
        json.dumps(run("a", 1, ["raw"], ["orders"]) | {"eventType": "FAIL", "eventTime": format_time(now())})
    )
    dyeline(f"ingest {tmp_path / 'run.json'}")
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{receiver.url}/team\r\n"))
    assert "whsec_" in dyeline("destination set team - --group finance")
    assert dyeline("destination test team") == "Delivered\n"
    receiver.answers["/team"] = 404
    assert dyeline("destination test team", 1) == "Not delivered: it answered 404\n"
    assert "finance" in dyeline("destination list")
    dyeline("subscription add --upstream", 2)
    made = dyeline("subscription add orders --upstream --kind run --to team").strip()
    assert dyeline("subscription list").splitlines()[1].split() == [
        made,
        "administrator",
        "upstream",
        "orders",
        "run",
        "team",
        "True",
    ]
    assert "A run that writes orders failed" in dyeline("inbox")
    assert (
        dyeline("destination retry team") + dyeline("destination deliveries team")
        == "Queued 0 deliveries again\nNo deliveries\n"
    )
    dyeline(f"subscription remove {made}")
    assert dyeline("inbox") == "No notices\n"
    dyeline("destination remove team")


@only_sqlite
def test_a_server_delivers_a_failure_and_a_kill_loses_nothing(tmp_path, db, receiver):
    receiver.answers["/team"] = 500
    with Server(tmp_path / "data", db) as server:
        api = server.api
        api.send(run("a", 1, ["raw"], ["orders"]), run("b", 1, ["orders"], ["report"]))
        api.call("PUT", "destinations/team", {"url": f"{receiver.url}/team"})
        api.call(
            "POST", "subscriptions", {"watch": "upstream", "asset": api.asset("report")["id"], "destination": "team"}
        )
        api.send(run("a", 2, state="FAIL") | {"eventTime": format_time(now())})
        eventually(lambda: any(item["error"] for item in api.get("deliveries")["items"]))
        server.stop(signal.SIGKILL)
    receiver.answers.clear()
    with Server(tmp_path / "data", db) as server:
        eventually(lambda: server.api.get("deliveries", state="sent")["items"], 120)
    assert set(receiver.summaries("team")) == {"A run that writes orders failed"}
