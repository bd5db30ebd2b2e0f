"""Plans that follow lineage out of the shop."""

import base64
import hashlib

import psycopg
import pytest

from dyeline.governance.privacy.planning import atlas, planner
from tests.support.events import DB, column_lineage, dataset, dropped, field, renamed, run, schema
from tests.support.privacy import ADA, AGENT, BEN, Shop, carry_out, outline, plan_for, scanned_shop, step_on

ADAS = {"customers": ("delete", 1), "orders": ("delete", 2), "order_lines": ("delete", 3)}


class Estate:
    """The shop, a second database, and jobs. A table that neither has is in a warehouse with no source."""

    def __init__(self, api, folder, script):
        self.api, self.shop = api, scanned_shop(api, folder)
        self.mart = Shop(folder / "mart.db", script).scanned_by(api)
        self.homes = {it["name"].rpartition(".")[2]: it for it in api.get("assets")["items"]}

    def named(self, table, **facets):
        home = self.homes.get(table, {"name": table, "namespace": DB})
        return dataset(home["name"], home["namespace"], **facets)

    def job(self, target, when=1, **columns):
        """Each column comes from table.column, or from that with a subtype and more."""
        fields = {
            name: [self._field(it) for it in (of if isinstance(of, list) else [of])] for name, of in columns.items()
        }
        inputs = {(it["name"], it["namespace"]) for found in fields.values() for it in found}
        output = target if isinstance(target, dict) else self.named(target)
        output = output | {"facets": output["facets"] | {"columnLineage": column_lineage(**fields)}}
        return run(f"make {output['name']}", when, [dataset(*it) for it in sorted(inputs)], [output])

    def blind_job(self, target, *inputs, **facets):
        return run(f"make {target}", 1, [self.named(it) for it in inputs], [self.named(target, **facets)])

    def _field(self, given):
        source, subtype, more = (*given, {})[:3] if isinstance(given, tuple) else (given, "IDENTITY", {})
        table, column = source.split(".")
        home = self.named(table)
        return field(f"{home['name']}.{column}", subtype, home["namespace"], **more)


def beyond_the_shop(api, **options):
    return {name: it for name, it in outline(plan_for(api, **options)).items() if name not in ADAS}


def digest(algorithm, text):
    return hashlib.new(algorithm, text.encode()).digest()


AS_STORED = "Ada.Lovelace@example.org"
HASHED = ("customers.email", "TRANSFORMATION", {"masking": True})


def test_renamed_and_hashed_copies_are_found(api, tmp_path):
    forms = {
        "shouted": lambda it: f" {it.upper()} ",
        "in_hex": lambda it: digest("md5", it.lower()).hex().upper(),
        "as_stored": lambda it: digest("sha256", it).hex(),
        "in_base": lambda it: base64.b64encode(digest("sha512", it.lower())).decode(),
        "salted": lambda it: digest("sha1", f"salt{it}").hex(),
    }
    script = "".join(
        f"CREATE TABLE {name} (x TEXT); INSERT INTO {name} VALUES ('{form(AS_STORED)}'), ('{form(BEN)}');"
        for name, form in forms.items()
    )
    script += f"""CREATE TABLE keyed (x TEXT, who INTEGER); INSERT INTO keyed VALUES ('a1', 1), ('b2', 2);
        CREATE TABLE without_her (x TEXT); INSERT INTO without_her VALUES ('{digest("sha1", BEN).hex()}');"""
    estate = Estate(api, tmp_path, script)
    jobs = [estate.job(name, x=HASHED) for name in (*forms, "without_her")]
    api.send(*jobs, estate.job("keyed", x=HASHED, who="customers.id"))
    plan = plan_for(api)
    found = dict.fromkeys((*forms, "keyed"), ("delete", 1))
    assert outline(plan) == ADAS | found | {"salted": ("not covered", None), "without_her": ("delete", 0)}
    assert "salted" in step_on(plan, "salted").obstacle
    assert step_on(plan, "keyed").after == (step_on(plan, "customers").asset,)


def test_keys_pass_through_dropped_tables_old_edges_and_other_stores(sqlite_api, tmp_path):
    script = """CREATE TABLE baskets (ref TEXT); INSERT INTO baskets VALUES ('10'), ('11'), ('12');
        CREATE TABLE shifted (n INTEGER); INSERT INTO shifted VALUES (2), (1), (3);
        CREATE TABLE calls (number TEXT); INSERT INTO calls VALUES ('+44 20 7946 0001'), ('+44 20 7946 0003');
        CREATE VIEW seen AS SELECT ref FROM baskets;"""
    estate = Estate(sqlite_api, tmp_path, script)
    sqlite_api.send(
        estate.job("staging", o="orders.id"),
        estate.job("far", o2="staging.o"),
        estate.job("baskets", ref=("far.o2", "TRANSFORMATION", {"description": "CAST(o2 AS TEXT)"})),
        estate.job("baskets", 2, ref="elsewhere.text"),
        run("tidy", 3, [], [dropped("staging")]),
        estate.job("shifted", n=("customers.id", "TRANSFORMATION", {"description": "id + 1"})),
        estate.job("calls", number="customers.phone"),
    )
    plan = plan_for(sqlite_api)
    # Her telephone is Ben's too, and Cleo's is her own.
    assert beyond_the_shop(sqlite_api) == dict.fromkeys(("far", "calls"), ("not covered", None)) | {
        "baskets": ("delete", 2)
    }
    assert outline(plan_for(sqlite_api, "cleo.marsh@example.org"))["calls"] == ("delete", 1)
    assert step_on(plan, "far").comes_from == (step_on(plan, "orders").asset,)
    assert "may stand for someone else" in step_on(plan, "baskets").review


def test_a_key_that_may_be_anothers_is_never_trusted(sqlite_api, tmp_path):
    script = f"""CREATE TABLE everyone (who INTEGER, x TEXT); INSERT INTO everyone VALUES (1, '{ADA}'), (1, '{AGENT}');
        CREATE TABLE newsletter (id INTEGER, email TEXT); INSERT INTO newsletter VALUES (1, '{BEN}'), (2, '{ADA}');
        CREATE TABLE totals (CustomerId INTEGER, total REAL); INSERT INTO totals VALUES (1, 37.5), (2, 99);
        CREATE TABLE routing (customer_id INTEGER, agent_email TEXT, rep_id INTEGER);
        INSERT INTO routing VALUES (3, '{AGENT}', 1);"""
    estate = Estate(sqlite_api, tmp_path, script)
    sqlite_api.send(
        estate.job("everyone", who=["customers.id", "agents.id"], x=["customers.email", "agents.email"]),
        estate.blind_job("newsletter", "customers"),
        estate.blind_job("totals", "orders"),
        estate.job("routing", customer_id="customers.id", agent_email="agents.email", rep_id="agents.id"),
    )
    carry_out(sqlite_api, plan_for(sqlite_api))
    left = [estate.mart.rows(f"SELECT * FROM {it}") for it in ("everyone", "newsletter", "totals")]
    assert left == [[(1, AGENT)], [(1, BEN)], [(2, 99)]]
    carry_out(sqlite_api, plan_for(sqlite_api, AGENT))
    assert estate.mart.rows("SELECT * FROM routing") == [(3, None, None)]


def test_each_kind_of_dataset_gets_its_action(sqlite_api, tmp_path):
    estate = Estate(sqlite_api, tmp_path, "CREATE TABLE daily (revenue REAL); CREATE TABLE names (x TEXT)")
    boards = [dataset(it, "superset://bi") for it in ("live", "extracted")]
    sqlite_api.send(
        estate.job("daily", revenue=("orders.total", "AGGREGATION")),
        estate.job("weekly", revenue="daily.revenue"),
        estate.job("names", x="customers.last_name"),
        estate.job(dataset("churn", "mlflow://ml"), x="orders.total"),
        *(estate.job(it, x="customers.email") for it in boards),
        estate.job(dataset("plain", datasetType={"datasetType": "VIEW"}), x="customers.email"),
        estate.job("after_view", x="plain.x"),
        estate.job("approved", x=HASHED),
        estate.job("amounts", x="orders.total"),
        estate.job("agents_copy", x="agents.email"),
        run("other", 1, [], [dataset("loose", tags={"tags": [{"key": "pii", "value": "true"}]})]),
        run("crm", 1, [], [dataset("crm", tags={"tags": [{"key": "pii", "value": "email", "field": "e"}]})]),
    )
    sqlite_api.call("PUT", f"assets/{sqlite_api.asset('extracted', 'superset://bi')['id']}/tags/extract")
    edge = {"from": estate.homes["customers"]["id"], "to": sqlite_api.asset("approved")["id"]}
    sqlite_api.call("PUT", f"edges/{edge['from']}/{edge['to']}/anonymising", {"note": "salted, and the salt is gone"})
    assert beyond_the_shop(sqlite_api) == {
        "daily": ("recompute", None),
        **dict.fromkeys(("churn", "extracted"), ("manual", None)),
        **dict.fromkeys(("names", "after_view", "crm"), ("not covered", None)),
    }
    assert sqlite_api.get(f"jobs/{step_on(plan_for(sqlite_api), 'daily').job}")["name"].endswith("daily")


def test_a_retired_table_is_erased_with_the_live_one(sqlite_api, tmp_path):
    estate = Estate(sqlite_api, tmp_path, "CREATE TABLE unrelated (x)")
    sqlite_api.send(
        estate.job(dataset("facts", schema=schema("customer_id")), customer_id="customers.id"),
        run("build", 2, [], [dataset("facts_green", schema=schema("customer_id"))]),
        run("swap", 3, [], [renamed("facts_old", "facts")]),
        run("swap", 4, [], [renamed("facts", "facts_green")]),
    )
    assert beyond_the_shop(sqlite_api).keys() == {"facts", "facts_old"}


@pytest.mark.parametrize(
    ("module", "limit", "gap"),
    [
        (planner, "MOST_UNCONNECTED_STEPS", "7 datasets with no source may hold"),
        (atlas, "MOST_UNCONNECTED", "not followed into at least 7 datasets"),
        (atlas, "MOST_EDGES", "not followed into at least 9 datasets"),
    ],
)
def test_a_plan_that_is_cut_says_so_and_loses_no_connected_copy(sqlite_api, tmp_path, monkeypatch, module, limit, gap):
    estate = Estate(sqlite_api, tmp_path, "CREATE TABLE near (who INTEGER); INSERT INTO near VALUES (1), (2)")
    copies = (estate.job(it, who="hub.who") for it in ("near", *(f"far{n}" for n in range(9))))
    sqlite_api.send(estate.job("hub", who="customers.id"), *copies)
    monkeypatch.setattr(module, limit, 3)
    plan = plan_for(sqlite_api)
    assert outline(plan)["near"] == ("delete", 1)
    assert [gap in it for it in plan.gaps] == [True]


def test_chinook_in_postgresql(sqlite_api, postgres, shared_data):
    url = postgres.new_database()
    with psycopg.connect(url) as db:
        script = (shared_data / "warehouse" / "chinook" / "Chinook_PostgreSql.sql").read_text("utf-8-sig")
        db.execute(script.partition("\\c chinook;")[2])
        db.execute("CREATE MATERIALIZED VIEW mailing AS SELECT email AS address FROM customer")
        db.execute("CREATE VIEW names AS SELECT email, last_name FROM customer")
    sqlite_api.call("POST", "sources", {"url": url})
    assert outline(plan_for(sqlite_api, "luisg@embraer.com.br")) == {
        "invoice_line": ("delete", 38),
        "invoice": ("delete", 7),
        "customer": ("delete", 1),
        "mailing": ("recompute", 1),
    }
    assert outline(plan_for(sqlite_api, "jane@chinookcorp.com")) == {
        "customer": ("anonymise", 21),
        "employee": ("delete", 1),
    }
    (manager,) = plan_for(sqlite_api, "nancy@chinookcorp.com").steps
    assert [(it.columns, it.count) for it in manager.mentions] == [(("reports_to",), 3)]
    postgres.drop_database(url)


def test_what_is_made_blindly_from_their_rows_is_said_to_be_left_out(sqlite_api, tmp_path):
    estate = Estate(sqlite_api, tmp_path, "CREATE TABLE sales (buyer INTEGER); INSERT INTO sales VALUES (1), (2)")
    assert plan_for(sqlite_api).left_out == ()
    sqlite_api.send(estate.blind_job("sales", "orders"))
    request = sqlite_api.call("POST", "privacy/erasures", {"identifiers": [{"kind": "email", "value": ADA}]})
    (said,) = request["left_out"]
    assert said.startswith("1 dataset made from theirs without column lineage")
    assert said in sqlite_api.raw("GET", f"privacy/requests/{request['id']}/certificate.html").text


def test_a_key_that_goes_into_a_field_which_no_scan_lists_is_not_covered(sqlite_api, tmp_path):
    estate = Estate(sqlite_api, tmp_path, "CREATE TABLE cache (_key TEXT, _members TEXT)")
    sqlite_api.send(estate.job("cache", buyer="orders.customer_id"))
    assert beyond_the_shop(sqlite_api) == {"cache": ("not covered", None)}
