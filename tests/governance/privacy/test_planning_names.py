"""Plans where only a name ties two datasets together: a folder and its files, or a key that nothing declares."""

import pytest

from tests.support.events import column_lineage, dataset, field, run
from tests.support.privacy import CLEO, SHOP, Shop, apply_rules, carry_out, outline, plan_for, scanned_shop, step_on

BOTH, BENS = "who,spend\n1,5\n2,6\n", "who,spend\n2,6\n"


def lake_with(api, tmp_path, files, written):
    """A job copies the customers' keys to `written`, and another copies that to a table with no source."""
    customers = scanned_shop(api, tmp_path).asset(api, "customers")
    (folder := tmp_path / "lake" / "spend").mkdir(parents=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    api.call("POST", "sources", {"url": str(folder.parent)})
    lineage = column_lineage(who=field(f"{customers['name']}.id", namespace=customers["namespace"]))
    output = dataset(str(folder / written), "file", columnLineage=lineage)
    api.send(run("export", 1, [dataset(customers["name"], customers["namespace"])], [output]))
    return folder


def uncovered(plan):
    return [it.name.name for it in plan.steps if it.obstacle]


@pytest.mark.parametrize(
    ("names", "written"),
    [(["may.csv", "june.csv"], ""), (["part-0.csv", "june.csv"], ""), (["data.csv"], "data.csv")],
)
def test_a_folder_and_its_files_are_the_same_rows(api, tmp_path, names, written):
    folder = lake_with(api, tmp_path, dict.fromkeys(names, BOTH), written)
    carry_out(api, plan := plan_for(api))
    assert (uncovered(plan), [(folder / it).read_text() for it in names]) == ([], [BENS] * len(names))


@pytest.mark.parametrize(
    ("other", "text", "left"), [("more.json", '{"who": 1}', BENS), ("shops.csv", "who,town\n1,York\n", BOTH)]
)
def test_a_folder_with_anything_else_in_it_is_not_covered(sqlite_api, tmp_path, other, text, left):
    folder = lake_with(sqlite_api, tmp_path, {"may.csv": BOTH, other: text}, "")
    carry_out(sqlite_api, plan := plan_for(sqlite_api))
    assert uncovered(plan) == [str(folder)]
    assert [(folder / it).read_text() for it in ("may.csv", other)] == [left, text]


def test_a_file_leads_on_to_the_copies_of_its_folder(sqlite_api, tmp_path):
    (folder := tmp_path / "leads").mkdir()
    (folder / "may.csv").write_text(f"email,score\n{CLEO},1\n")
    sqlite_api.call("POST", "sources", {"url": str(folder)})
    sqlite_api.send(run("load", 1, [dataset(str(folder), "file")], ["shop.raw.leads"]))
    assert uncovered(plan_for(sqlite_api, CLEO)) == ["shop.raw.leads"]


def test_an_undeclared_key_is_neither_followed_nor_passed_over(sqlite_api, tmp_path):
    more = """CREATE TABLE parcels (id INTEGER, customer_id INTEGER); INSERT INTO parcels VALUES (2, 1), (1, 2);
        CREATE TABLE shelves (id INTEGER, product_id INTEGER); INSERT INTO shelves VALUES (1, 1);"""
    Shop(tmp_path / "shop.db", SHOP + more).scanned_by(sqlite_api)
    found = outline(plan_for(sqlite_api))
    assert (found["parcels"], "shelves" in found) == (("manual", 1), False)
    assert "parcels" not in outline(plan_for(sqlite_api, CLEO))

    apply_rules(sqlite_api, "links: [{dataset: parcels, columns: [customer_id], to: customers, to_columns: [id]}]")
    assert outline(plan_for(sqlite_api))["parcels"] == ("delete", 1)


def test_a_key_copied_in_an_untold_way_is_trusted_only_under_its_own_name(sqlite_api, tmp_path):
    customers = scanned_shop(sqlite_api, tmp_path).asset(sqlite_api, "customers")
    columns = {"same": "CustomerId", "renumbered": "customer_key", "bare": "id"}
    script = "".join(f"CREATE TABLE {it} ({key} INT); INSERT INTO {it} VALUES (1), (2);" for it, key in columns.items())
    mart = Shop(tmp_path / "mart.db", script).scanned_by(sqlite_api)
    origin = {"namespace": customers["namespace"], "name": customers["name"]}
    for table, key in columns.items():
        copy, lineage = mart.asset(sqlite_api, table), {"fields": {key: {"inputFields": [origin | {"field": "id"}]}}}
        sqlite_api.send(run(table, 1, [origin], [dataset(copy["name"], copy["namespace"], columnLineage=lineage)]))
    plan = plan_for(sqlite_api)
    assert [(step_on(plan, it).count, bool(step_on(plan, it).review)) for it in columns] == [
        (1, False),
        (1, True),
        (1, True),
    ]
