"""Rules that refine plans, and logins for erasing."""

import psycopg
import pytest
from sqlalchemy import make_url

from dyeline.cli.session import Session
from dyeline.client.connection import Connection
from dyeline.governance.privacy.planning.rule_text import RuleText
from dyeline.model.errors import BadInputError
from dyeline.model.times import DAY
from tests.governance.stewardship.estate import command_in
from tests.support.privacy import ADA, SHOP, Shop, apply_rules, carry_out, outline, plan_for, scanned_shop, step_on


def test_a_kept_order_keeps_its_lines_and_an_anonymous_customer(api, tmp_path):
    shop = scanned_shop(api, tmp_path)
    text = "datasets:\n  - {dataset: orders, action: keep, reason: Tax law}\n"
    assert [apply_rules(api, text)["version"] for _ in range(2)] == [1, 1]
    assert api.get("privacy/rules")["text"] == text
    assert [it["detail"]["text"] for it in api.get("audit", action="privacy.rules")["items"]] == [text]

    plan = plan_for(api)
    assert outline(plan) == {"order_lines": ("keep", 3), "orders": ("keep", 2), "customers": ("anonymise", 1)}
    assert step_on(plan, "orders").reason == "Tax law"
    carry_out(api, plan)
    assert shop.rows("SELECT * FROM customers WHERE id = 1") == [(1, None, None, None, None, 1)]
    assert shop.ids("orders") == [10, 11, 12]
    assert outline(plan_for(api, earlier=plan))["orders"] == ("keep", 2)


def test_rules_add_links_and_identifiers_and_set_how_each_step_runs(sqlite_api, tmp_path):
    more = f"""CREATE TABLE visits (who INTEGER); INSERT INTO visits VALUES (1), (1), (2);
        CREATE TABLE blocklist (email TEXT); INSERT INTO blocklist VALUES ('{ADA}');"""
    Shop(tmp_path / "shop.db", SHOP + more).scanned_by(sqlite_api)
    apply_rules(
        sqlite_api,
        """
        purge_after: 7d
        review: {rows: 2}
        datasets:
          - {dataset: customers, action: anonymise, columns: last_name, purge_after: now}
          - {tag: pii, purge_after: never, hand_off: airflow}
          - {dataset: "*blocklist", action: ignore, reason: It stops us from writing to them}
        links:
          - {dataset: visits, columns: [who], to: customers, to_columns: [id]}
        identifiers:
          - {kind: customer_id, dataset: customers, column: id}
        """,
    )
    expected = {"order_lines": ("delete", 3), "orders": ("delete", 2), "visits": ("delete", 2)}
    plan = plan_for(sqlite_api)
    assert outline(plan) == expected | {"customers": ("anonymise", 1)}
    assert plan.left_out == ("1 dataset, by a rule: It stops us from writing to them",)
    customers, orders = step_on(plan, "customers"), step_on(plan, "orders")
    assert (customers.columns, customers.purge_after, customers.hand_off) == (("last_name", "email"), 0, "airflow")
    assert (orders.purge_after, orders.hand_off, orders.review) == (7 * DAY, None, None)
    assert "over the limit of 2" in step_on(plan, "order_lines").review
    assert outline(plan_for(sqlite_api, "1", "customer_id")) == outline(plan)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("datasets:\n  - dataset: a\n    action: burn", "line 3: action: invalid enum value"),
        ("datasets:\n  - dataset: a\n    acton: keep", "line 3: 'acton' is no setting"),
        ("datasets:\n  - dataset: a\n    action: keep", "line 3: the action keep needs a reason"),
        ("datasets:\n\n  - action: delete", "line 3: a rule needs a dataset"),
        ("datasets:\n  - tag: a\n    action: anonymise\n    columns: [b]", "line 4: columns go only"),
        ("\npurge_after: soon", "line 2: purge_after is now"),
        ("purge_after: now\npurge_after: never", "line 2: purge_after is given twice"),
        ("review:\n  percent: 101", "line 2: percent"),
        ("links:\n- {dataset: a, columns: [b, c], to: d, to_columns: e}", "line 2: a link needs as many"),
        ("a: &a [x, x]\nb: &b [*a, *a]\nc: [*b, *b]", "line 2: aliases are not read"),
        ("a: " + "[" * 5000, "line 1: this is nested too deeply"),
        ("a: b\n\tc: d", "line 2: this is not YAML"),
        ("\n\x07", "line 2: it holds a control character"),
        ("# nothing\n", "line 1: there are no rules in it"),
        ("just words", "line 1: the rules: expected `object`"),
    ],
    ids=lambda it: it[:20],
)
def test_bad_rules_name_their_line(text, said):
    with pytest.raises(BadInputError, match=f"^{said}"):
        RuleText(text)


def test_a_name_that_means_nothing_is_refused(sqlite_api, tmp_path):
    scanned_shop(sqlite_api, tmp_path)
    for text, said in {
        "datasets:\n- action: delete\n  dataset: ordrs": "line 3: no asset",
        "identifiers:\n- kind: k\n  dataset: orders\n  column: nope": "line 4: ",
        "\nsignatures: [shp]": "line 2: no source",
    }.items():
        refusal = sqlite_api.raw("PUT", "privacy/rules", {"text": text})
        assert (refusal.status_code, refusal.json()["detail"][: len(said)]) == (422, said)
    assert sqlite_api.get("privacy/rules")["version"] == 0


def test_a_source_is_erased_with_its_own_login(api, postgres, tmp_path, monkeypatch):
    url, role = postgres.new_database(), f"scanner_{tmp_path.name[-12:]}".lower()
    with psycopg.connect(url) as db:
        db.execute(f"CREATE TABLE users (email text); INSERT INTO users VALUES ('{ADA}')")
        db.execute(f"CREATE ROLE {role} LOGIN PASSWORD 'example'; GRANT SELECT ON users TO {role}")
    reader = make_url(url).set(username=role, password="example").render_as_string(hide_password=False)
    api.call("POST", "sources", {"url": reader, "name": "app"})
    with pytest.raises(Exception, match="users"):
        carry_out(api, plan_for(api))

    assert api.raw("PUT", "privacy/logins/app", {"url": f"sqlite:///{tmp_path}/other.db"}).status_code == 422
    assert api.with_token("privacy").raw("PUT", "privacy/logins/app", {"url": url}).status_code == 403
    monkeypatch.setenv("ERASER_URL", url)
    api.call("PUT", "privacy/logins/app", {"url": "${ERASER_URL}"})
    assert api.get("privacy/rules")["logins"] == ["app"]
    carry_out(api, plan_for(api))
    assert outline(plan_for(api)) == {"users": ("delete", 0)}
    api.call("DELETE", "privacy/logins/app")
    assert api.get("privacy/rules")["logins"] == []
    postgres.drop_database(url)


def test_commands(sqlite_api, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(Session, "server", Connection(sqlite_api.http))
    dyeline, shop, file = command_in(tmp_path, capsys), scanned_shop(sqlite_api, tmp_path), tmp_path / "rules.yaml"
    assert dyeline("privacy", "rules", "apply", str(file)).status == 2
    file.write_text("signatures: [shop]\r\n", "utf-16")
    assert dyeline("privacy", "rules", "apply", str(file)).status == 0
    assert dyeline("privacy", "rules", "show").out == "signatures: [shop]\n"
    assert "Signed 2 columns" in dyeline("privacy", "signatures").out
    for url, logins in ((shop.url, ["shop"]), ("", [])):
        assert dyeline("privacy", "login", "shop", url).status == 0
        assert sqlite_api.get("privacy/rules")["logins"] == logins
    shop.path.unlink()
    assert dyeline("privacy", "signatures").status == 1
