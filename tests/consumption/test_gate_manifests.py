import json
from pathlib import Path

import pytest

from tests.support.dbt import (
    catalog,
    data_test,
    dyeline,
    exposure,
    files_of,
    manifest,
    model,
    shop,
    source,
    write_target,
)
from tests.support.events import DB, column_lineage, dataset, run

__all__ = ["dyeline", "shop"]

SALES = source("sales")
BEFORE = "select id, amount as total, note from {}"


def project(sql=BEFORE, schema="core", readers=None, **more):
    """`orders` has this SQL, and `report` reads it through the `*` of `wide`."""
    orders = model("orders", sql, SALES, schema=schema, **more)
    wide = model("wide", "select * from {}", orders, schema=schema)
    report = model("report", "select sum(total) as total from {}", wide, schema=schema, meta={"owner": "finance"})
    return [SALES, orders, wide, report, *(readers(orders) if readers else ())]


@pytest.fixture
def check(dyeline, tmp_path):
    """Takes each side as nodes, or as a tuple of artifacts."""

    def compared(base, head, *flags):
        sides = {"base": base, "head": head}
        for name, side in sides.items():
            write_target(tmp_path / name, *(side if isinstance(side, tuple) else [manifest(*side)]))
        return dyeline("check", *sides, *flags)

    return compared


def breaks(result):
    """Each breaking finding's id, with those that fail."""
    found = {
        it["id"]: sorted(victim["name"] for victim in it["affected"] if victim["effect"] in ("fails", "may_fail"))
        for it in result.out["findings"]
        if it["breaks"]
    }
    assert (result.status, result.out["passed"]) == ((1, False) if found else (0, True))
    return found


LOSES_TOTAL = {"drop-column:orders.total": ["report"]}
STAR = "select *, amount as total from {}"
EDITS = {
    "nothing": (BEFORE, BEFORE, {}),
    "layout and order": (BEFORE, "-- orders\nSELECT note, ID,\n amount AS Total FROM {} where id > 0", {}),
    "a new column": (BEFORE, "select id, amount as total, note, 1 as one from {}", {}),
    "a column that nothing names": (BEFORE, "select id, amount as total from {}", {}),
    "a column that is named": (BEFORE, "select id, note from {}", LOSES_TOTAL),
    "a rename": (BEFORE, "select id, amount as sum, note from {}", LOSES_TOTAL),
    "to a star": (BEFORE, STAR, {}),
    "to a star that lacks an alias": (BEFORE, "select * from {}", LOSES_TOTAL),
    "an alias beside a star": (STAR, "select * from {}", LOSES_TOTAL),
    "a filter beside a star": (STAR, STAR + " where amount > 0 and id > 0", {}),
    "an exclusion from a star": ("select * from {}", "select * except (total) from {}", LOSES_TOTAL),
    "from a star": ("select * from {}", "select id from {}", {"missing-column:report.total": []}),
    "not compiled": (BEFORE, None, {"unread:orders": []}),
    "not understood": (BEFORE, "select (( from {}", {"unread:orders": []}),
    "not understood, as before": ("select (( from {}", "select (( from {}", {}),
}


@pytest.mark.parametrize(("before", "after", "expected"), EDITS.values(), ids=EDITS)
def test_an_edit_built_into_another_schema(check, tmp_path, before, after, expected):
    assert breaks(check(project(before), project(after, "pr_7"), "--json")) == expected
    assert not (tmp_path / "data").exists()


WITHOUT_TOTAL, WITHOUT_NOTE = "select id, note from {}", "select id, amount as total from {}"


def test_a_change_that_mends_its_readers_passes(check):
    head = project(WITHOUT_TOTAL)
    head[3] = model("report", "select count(*) as total from {}", head[2])
    assert breaks(check(project(), head, "--json")) == {}


def test_a_model_that_writes_out_a_table_is_its_reader(check):
    stray = model("stray", "select note from db.core.orders")
    result = check([*project(), stray], [*project(WITHOUT_NOTE, "pr_7"), stray], "--json")
    assert breaks(result) == {"drop-column:orders.note": ["stray"]}


def test_tests_and_exposures_are_readers(check):
    def readers(orders):
        return data_test("not_null_note", orders, column_name="note"), exposure("board", orders, owner={"name": "bi"})

    result = check(project(readers=readers), project(WITHOUT_NOTE, readers=readers), "--json")
    assert breaks(result) == {"drop-column:orders.note": ["board", "not_null_note"]}
    assert [it["owners"] for it in result.out["findings"][0]["affected"] if not it["certain"]] == [["bi"]]


@pytest.mark.parametrize("promise", [{"access": "public"}, {"config": {"contract": {"enforced": True}}}], ids=str)
def test_a_promised_column_may_have_readers_anywhere(check, promise):
    result = check(project(**promise), project(WITHOUT_NOTE, **promise), "--json")
    assert breaks(result) == {"drop-column:orders.note": []}


def test_an_incremental_model_that_loses_a_column_needs_a_full_refresh(check):
    config = {"materialized": "incremental"}
    result = check(project(config=config), project(WITHOUT_NOTE, config=config))
    assert (result.status, "needs --full-refresh" in result.out) == (0, True)


@pytest.mark.parametrize(
    ("old", "new", "is_break"),
    [("integer", "bigint", False), ("varchar(9)", "text", False), ("numeric", "int", True), ("int", "text", True)],
)
def test_catalogs_show_a_change_of_type(check, old, new, is_break):
    base, head = project(), project(schema="pr_7")
    sides = [(manifest(*it), catalog((it[1], f"id total:{type_} note"))) for it, type_ in ((base, old), (head, new))]
    assert breaks(check(*sides, "--json")) == ({"retype-column:orders.total": ["report"]} if is_break else {})


def test_join_keys_of_different_types_are_a_warning(check):
    people = source("people")
    tables = catalog((SALES, "id:bigint amount note"), (people, "id:integer code:varchar"))

    def warnings(key):
        joined = model("joined", f"select note from {{}} s join {{}} p on s.id = p.{key}", SALES, people)
        result = check((manifest(SALES, people), tables), [SALES, people, joined], "--json")
        assert breaks(result) == {}
        return [it["reason"] for it in result.out["warnings"]]

    assert warnings("id") == []
    assert warnings("code") == ["joined: it joins sales.id (bigint) to people.code (varchar), whose types differ"]


def test_the_catalog_adds_the_readers_that_dbt_does_not_know(check, dyeline, tmp_path):
    feature = dataset("features", columnLineage=column_lineage(words="db.core.wide.note"))
    (tmp_path / "event.json").write_text(json.dumps(run("train", 1, ["db.core.wide"], [feature])))
    dyeline("ingest", "event.json", write_target(tmp_path / "target", manifest(*project())), "--namespace", DB)

    def with_catalog(head):
        assert breaks(check(project(), head, "--json")) == {}
        return breaks(check(project(), head, "--json", "--with-catalog"))

    assert with_catalog(project(WITHOUT_NOTE, "pr_7")) == {"drop-column:orders.note": ["features"]}
    _, orders, wide, report = project()
    assert with_catalog([SALES, orders]) == {"drop-table:wide": ["features"]}
    for name, alias, expected in (("wide", "broad", {"drop-table:wide": ["features"]}), ("broad", "wide", {})):
        wide = model(name, "select * from {}", orders, alias=alias)
        report = model("report", "select sum(total) as total from {}", wide)
        assert with_catalog([SALES, orders, wide, report]) == expected


def test_the_report_is_markdown_in_which_names_stay_text(check):
    base, head = project(), project(WITHOUT_TOTAL)
    head[3]["meta"] = {"owner": "<b>|x"}
    assert check(base, head).out.splitlines()[:8] == [
        "## Dyeline: 1 breaking change",
        "",
        "### Breaks: orders loses the column total (models/orders.sql)",
        "",
        "| Affected | Kind | Effect | Columns | Owner | Path |",
        "| --- | --- | --- | --- | --- | --- |",
        "| wide | model | loses the column | total |  | orders.total → wide.total |",
        r"| report | model | fails | total | \<b\>\|x | orders.total → wide.total → report.total |",
    ]


def test_a_long_report_fits_in_a_comment(check):
    columns = ", ".join(f"column_{number}" for number in range(400))
    result = check(project(f"select 1 as total, {columns} from {{}}"), project("select id from {}"))
    assert len(result.out) < 65_536
    assert "### Breaks: orders loses the column total" in result.out
    assert "The report is cut here" in result.out


WAIVERS = Path("dyeline-waivers.yml")


def test_a_recorded_waiver_lets_through_that_break_and_no_other(check):
    WAIVERS.write_text("# agreed changes")
    assert check(project(), project(WITHOUT_TOTAL), "--waive", "finance agreed: see #12").status == 0
    assert WAIVERS.read_text().startswith("# agreed changes\n- id: drop-column:orders.total\n")
    again = check(project(), project(WITHOUT_TOTAL))
    assert (again.status, r"Reason: finance agreed: see \#12" in again.out) == (0, True)
    assert check(project(access="public"), project("select id from {}")).status == 1


WAIVER = "- id: Drop-Column:orders.total\n  reason: agreed\n"


@pytest.mark.parametrize(
    ("content", "status", "message"),
    [
        (WAIVER.replace("\n", "\r\n").encode("utf-16"), 0, "Waived"),
        (f"{WAIVER}  until: 2999-01-01\n  by: finance".encode(), 0, "agreed (finance)"),
        (f"{WAIVER}  until: 2001-01-01".encode(), 1, "ended on 2001-01-01"),
        (f"{WAIVER}  until: soon".encode(), 2, "until is not a date"),
        (f"{WAIVER}  untill: 2001-01-01".encode(), 2, "has the field 'untill'"),
        (b"- id: drop-column:orders.total", 2, "lacks an id or a reason"),
        (b"- id: [", 2, "not valid YAML"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_waivers_as_people_write_them(check, content, status, message):
    WAIVERS.write_bytes(content)
    result = check(project(), project(WITHOUT_TOTAL))
    assert (result.status, message in result.out + result.err) == (status, True)


def test_a_manifest_that_cannot_be_read_in_full_is_bad_input(dyeline):
    whole = files_of(manifest(*project()))["manifest.json"]
    Path("old.json").write_bytes(whole)
    for content, message in (
        (whole[:-9], "new.json: not valid JSON"),
        (json.dumps(manifest(*project(columns=3))).encode(), "nodes[model.shop.orders]"),
        (json.dumps(catalog()).encode(), "found 0 manifests"),
        (b"", "new.json is not a dbt manifest"),
    ):
        Path("new.json").write_bytes(content)
        result = dyeline("check", "new.json", "--base", "old.json")
        assert (result.status, result.out, message in result.err) == (2, "", True)


@pytest.mark.parametrize("head", ["ci", "build", "parsed"])
@pytest.mark.slow
def test_real_builds_of_the_same_code_do_not_differ(dyeline, shop, head):
    result = dyeline("check", shop / "prod", shop / head, "--json")
    assert result.out == {"findings": [], "warnings": [], "passed": True}


@pytest.mark.parametrize("base", ["prod", "build"])
@pytest.mark.parametrize("head", ["slim", "slimmest"])
@pytest.mark.slow
def test_real_slim_ci_fails_the_models_that_the_gate_names(dyeline, shop, base, head):
    statuses = json.loads((shop / "outcomes.json").read_text())["pull request"]
    result = dyeline("check", shop / base, shop / head, "--json")
    assert breaks(result).keys() == {"drop-column:stg_orders.coupon", "drop-column:stg_payments.method"}
    victims = [victim for it in result.out["findings"] for victim in it["affected"] if victim["kind"] == "model"]
    failing = {it["name"] for it in victims if it["effect"] == "fails"}
    assert failing == {name for name, status in statuses.items() if status == "error"} == {"coupons", "methods"}
