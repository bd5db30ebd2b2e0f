"""Steps that others run. Airflow is stood in for by an HTTP server, and the DAG's task is run without it."""

import io
import json
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.error import HTTPError

import httpx
import pytest
from standardwebhooks import Webhook

from dyeline.cli.session import Session
from dyeline.client import airflow_dag
from dyeline.client.connection import Connection
from dyeline.connectors.airflow import Airflow
from dyeline.governance.privacy.planning.rules import Treatment
from dyeline.model.times import DAY, format_time, now
from tests.governance.privacy.desk import audited
from tests.governance.stewardship.estate import command_in
from tests.support.events import column_lineage, dataset, field, run
from tests.support.privacy import ADA, Shop, scanned_shop
from tests.support.receiver import Receiver
from tests.support.sagas import Clock, carry_on, erase, hold, set_rules


@pytest.fixture
def receiver():
    with Receiver() as server:
        yield server
        server.shutdown()


@pytest.fixture
def shop(sqlite_api, tmp_path):
    return scanned_shop(sqlite_api, tmp_path)


@pytest.fixture(autouse=True)
def customers_are_handed_off(monkeypatch):
    set_rules(monkeypatch, Treatment("*customers", hand_off="theirs"))


def set_up(api, kind, url, **more):
    return api.call("PUT", "privacy/hand-offs/theirs", {"kind": kind, "url": url, **more})


def test_a_webhook_is_told_ids_asks_for_the_rows_and_is_not_taken_at_its_word(api, tmp_path, receiver):
    shop, secret = scanned_shop(api, tmp_path), set_up(api, "webhook", f"{receiver.url}/erase")["secret"]
    request = erase(api)
    ((_, headers, body),), step = receiver.requests, request.step_path("customers")
    message = Webhook(secret).verify(body, headers)
    assert (message["type"], message["data"]["step"]["name"], b"ada" in body) == ("privacy.step", "customers", False)
    assert request.states() == {"order_lines": "purged", "orders": "purged", "customers": "waiting"}
    (part,) = api.get(f"{step}/rows")["parts"]
    assert {"columns": ["email"], "keys": [[ADA]], "ignore_case": True} in part["any_of"]
    assert audited(api)[-1] == "privacy.step.read_rows"
    api.call("POST", f"{step}/report", {"done": True})
    assert "privacy.step.report" in audited(api)
    assert "1 rows remain" in request.steps()["customers"]["reason"]
    shop.run("DELETE FROM customers WHERE id = 1")
    assert api.call("POST", f"{step}/report", {"done": True})["stage"] == "complete"
    assert (api.raw("GET", f"{step}/rows").status_code, len(receiver.requests)) == (409, 1)
    assert b"lovelace" not in shop.path.read_bytes().lower()
    assert api.get("privacy/hand-offs")["items"] == [{"name": "theirs", "kind": "webhook"}]
    assert [api.raw("DELETE", "privacy/hand-offs/theirs").status_code for _ in range(2)] == [204, 404]


def test_a_failed_delivery_is_repeated_and_a_failed_step_is_sent_anew(sqlite_api, shop, receiver, monkeypatch):
    clock, request = Clock(monkeypatch), erase(sqlite_api)
    assert "hand-off set" in request.steps()["customers"]["reason"]
    set_up(sqlite_api, "webhook", f"{receiver.url}/erase")
    for status, state in ((500, "not_covered"), (200, "waiting"), (200, "waiting")):
        receiver.answers["/erase"] = status
        clock.advance(minutes=1)
        carry_on(sqlite_api)
        assert request.states()["customers"] == state
    sqlite_api.call("POST", f"{request.step_path('customers')}/report", {"done": False})
    clock.advance(minutes=5)
    carry_on(sqlite_api)
    first, again, anew = (headers["webhook-id"] for _, headers, _ in receiver.requests)
    assert first == again != anew


def test_a_hold_stops_a_step_that_has_been_handed_off(sqlite_api, shop, receiver):
    set_up(sqlite_api, "webhook", receiver.url)
    request = erase(sqlite_api)
    hold(sqlite_api, tag="pii")
    assert sqlite_api.raw("GET", f"{request.step_path('customers')}/rows").status_code == 409
    sqlite_api.call("POST", f"{request.step_path('customers')}/run")
    assert "privacy.step.run" in audited(sqlite_api)
    assert (request.states()["customers"], shop.ids("customers")) == ("held", [1, 2, 3])


@pytest.fixture
def server(sqlite_api):
    """The API on a real port, as the DAG's task reaches it."""

    class Forwarder(BaseHTTPRequestHandler):
        def do_GET(self):
            answer = sqlite_api.http.request(
                self.command, self.path, headers={"Authorization": self.headers["Authorization"]}
            )
            self.send_response(answer.status_code)
            self.end_headers()
            self.wfile.write(answer.content)

        def do_POST(self):
            self.do_GET()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Forwarder) as http:
        threading.Thread(target=http.serve_forever, args=[0.02], daemon=True).start()
        yield airflow_dag.address_of(SimpleNamespace(host="127.0.0.1", schema=None, port=http.server_port))
        http.shutdown()


def test_airflow_gets_ids_alone_and_its_task_has_us_run_the_step(sqlite_api, shop, receiver, server):
    set_up(sqlite_api, "airflow", f"{receiver.url}/api/v2", secret="a-token")
    request = erase(sqlite_api)
    ((path, headers, body),) = receiver.requests
    conf = json.loads(body)["conf"]
    assert (path, headers["Authorization"]) == (f"/api/v2/dags/{airflow_dag.DAG_ID}/dagRuns", "Bearer a-token")
    assert conf == {"request": request.id, "asset": request.steps()["customers"]["asset"]}
    reader, officer = (sqlite_api.with_token(it).headers["Authorization"].split()[1] for it in ("read", "privacy"))
    with pytest.raises(HTTPError, match="403"):
        airflow_dag.run_step(server, reader, conf)
    shop.run(f"UPDATE customers SET last_name = 'friend of {ADA}' WHERE id = 2")
    with pytest.raises(airflow_dag.StepFailedError, match="manual"):
        airflow_dag.run_step(server, officer, conf)
    shop.run("UPDATE customers SET last_name = '' WHERE id = 2")
    request.resume()
    assert (airflow_dag.run_step(server, officer, conf), shop.ids("customers")) == ("purged", [2, 3])


def test_an_aggregates_job_is_triggered_and_only_a_later_good_run_counts(sqlite_api, shop, receiver, monkeypatch):
    script = "CREATE TABLE revenue (amount REAL); INSERT INTO revenue VALUES (136.5)"
    mart = Shop(shop.path.with_name("mart.db"), script).scanned_by(sqlite_api)
    lineage = column_lineage(amount=field("orders.total", "AGGREGATION", shop.namespace))

    def report(number, state, moment):
        datasets = [dataset("orders", shop.namespace)], [dataset("revenue", mart.namespace, columnLineage=lineage)]
        sqlite_api.send(run("nightly.sum", number, *datasets, state) | {"eventTime": format_time(moment)})
        carry_on(sqlite_api)

    report(1, "COMPLETE", now() - DAY)
    report(2, "START", now())
    set_rules(monkeypatch, Treatment("*revenue", hand_off="theirs"))
    set_up(sqlite_api, "airflow", f"{receiver.url}/api/v1".replace("//", "//user:p%40ss@"))
    receiver.answers["/api/v1/dags/nightly.sum/dagRuns"] = 404
    request = erase(sqlite_api)
    for number, state, expected in ((2, "COMPLETE", "waiting"), (3, "FAIL", "waiting"), (4, "COMPLETE", "purged")):
        report(number, state, now())
        assert request.states()["revenue"] == expected
    _, (path, headers, _) = receiver.requests
    assert (path, headers["Authorization"]) == ("/api/v1/dags/nightly/dagRuns", "Basic dXNlcjpwQHNz")


@pytest.mark.parametrize(("status", "failure"), [(200, None), (409, None), (403, "403"), (404, "not have the DAG")])
def test_what_airflow_answers(receiver, status, failure):
    receiver.answers["/api/v2/dags/a/dagRuns"] = status
    found = Airflow(f"{receiver.url}/api/v2/").trigger(["a"], "1", {})
    assert found is None if failure is None else failure in found


def test_airflow_3_is_asked_for_a_token(monkeypatch):
    def airflow(request):
        sent = json.loads(request.content)
        if request.url.path == "/under/auth/token":
            is_known = sent == {"username": "u", "password": "p@ss"}
            return httpx.Response(201, json={"access_token": "given"}) if is_known else httpx.Response(401)
        assert (request.headers["Authorization"], sent["logical_date"]) == ("Bearer given", None)
        return httpx.Response(200)

    monkeypatch.setattr(httpx, "Client", partial(httpx.Client, transport=httpx.MockTransport(airflow)))
    results = [Airflow(f"https://u:{it}@example.org/under/api/v2").trigger(["a"], "1", {}) for it in ("p%40ss", "no")]
    assert results == [None, "Airflow answered 401 to the login"]


@pytest.mark.parametrize(("kind", "url"), [("airflow", "https://u:hush@example.org"), ("webhook", "file:///hush")])
def test_a_useless_address_is_refused_and_not_quoted(sqlite_api, kind, url):
    response = sqlite_api.raw("PUT", "privacy/hand-offs/theirs", {"kind": kind, "url": url})
    assert (response.status_code, "hush" in response.text) == (422, False)


def test_the_commands(sqlite_api, tmp_path, capsys, monkeypatch, receiver):
    monkeypatch.setattr(Session, "server", Connection(sqlite_api.http))
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{receiver.url}\n"))
    dyeline = command_in(tmp_path, capsys)
    assert "whsec_" in dyeline("privacy", "hand-off", "set", "theirs", "-").out
    assert dyeline("privacy", "hand-off", "list").out.split()[2:] == ["theirs", "webhook"]
    assert dyeline("privacy", "hand-off", "remove", "theirs").status == 0
    printed = {}
    exec(dyeline("privacy", "hand-off", "dag").out, printed)
    assert printed["DAG_ID"] == airflow_dag.DAG_ID
