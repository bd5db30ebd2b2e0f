import pytest
from playwright.sync_api import expect

from tests.support.events import column_lineage, dataset, field, run, schema

LAB = "postgres://edge-lab:5432"
SQL = "insert into lab_tokens select md5(phone) as token from lab_patients where age > id"


@pytest.fixture(scope="module")
def lab(demo):
    """The ids of assets that no other journey uses."""
    lineage = column_lineage(
        token=field("lab_patients.phone", "TRANSFORMATION", LAB, masking=True),
        whole=field("lab_patients.age", "FILTER", LAB),
    )
    patients = dataset("lab_patients", LAB, schema=schema("id", "phone", "age"))
    tokens = dataset("lab_tokens", LAB, schema=schema("token"), columnLineage=lineage)
    demo.api.send(
        run("tokenise", 1, [patients], [tokens], sql={"query": SQL}),
        run("print", 1, [], [dataset("lab_letters", LAB, schema=schema("number", "years"))]),
    )
    ids = {name: demo.api.asset(f"lab_{name}", LAB)["id"] for name in ("patients", "tokens", "letters")}
    demo.api.call("PUT", f"assets/{ids['patients']}/tags/pii.phone", column="phone")
    return ids


def submit(page, opener, action, note=None):
    page.get_by_role("button", name=opener).click()
    dialog = page.get_by_role("dialog")
    if note:
        dialog.get_by_role("textbox").fill(note)
    dialog.get_by_role("button", name=action, exact=True).click()
    expect(dialog).to_be_hidden()


def test_an_edge_is_read_disputed_and_approved(visit, visit_as, demo, lab):
    address = f"/lineage/{lab['patients']}?edge={lab['patients']},{lab['tokens']}"
    edge = f"edges/{lab['patients']}/{lab['tokens']}"
    page = visit.open(address)
    panel = page.get_by_role("complementary", name="Edge")
    job = demo.api.get(edge)["evidence"][0]["source"]["id"]
    expect(panel.get_by_role("link", name="tokenise")).to_have_attribute("href", f"/jobs/{job}")
    expect(panel.get_by_label("Column links").get_by_role("listitem")).to_contain_text(["hashed", "filters"])
    for text in ("100% confidence", "Since 1 Mar 2025", "md5(phone)"):
        expect(panel).to_contain_text(text)

    submit(page, "Dispute", "Dispute", "<b>Retired</b> last year")
    expect(panel.get_by_role("note")).to_contain_text("<b>Retired</b> last year")
    assert len(demo.api.get(edge)["disputes"]) == 1
    visit.check("edge-panel")
    submit(page, "Withdraw my dispute", "Withdraw")
    assert demo.api.get(edge)["disputes"] == []
    submit(page, "Confirm", "Confirm", "Seen in the code")
    expect(panel).to_contain_text("from 2 sources")

    submit(page, "Approve as anonymising", "Approve", "The salt is thrown away")
    expect(panel).to_contain_text("Tags stop at this edge")
    assert demo.api.get(f"assets/{lab['tokens']}")["columns"][0]["tags"] == []
    reader = visit_as(demo.api.call("POST", "tokens", {"name": "edge reader", "scopes": ["read"]})["token"])
    expect(reader.open(address).get_by_text("The salt is thrown away")).to_be_visible()
    expect(reader.page.get_by_role("button", name="Dispute").or_(reader.page.get_by_text("Withdraw"))).to_have_count(0)
    submit(page, "Withdraw approval", "Withdraw")
    assert demo.api.get(f"assets/{lab['tokens']}")["columns"][0]["tags"] == ["pii.phone"]


def test_an_edge_is_added_and_withdrawn(visit, demo, lab):
    edge = f"edges/{lab['patients']}/{lab['letters']}"
    page = visit.open(f"/lineage/{lab['patients']}")
    page.get_by_role("button", name="Add an edge").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("combobox", name="To", exact=True).fill("lab_letters")
    dialog.get_by_role("option", name="lab_letters").click()
    for number, (source, target) in enumerate([("id", "number"), ("age", "yeers")], 1):
        dialog.get_by_role("button", name="Pair two columns").click()
        dialog.get_by_label(f"Target column {number}").fill(target)
        dialog.get_by_label(f"Source column {number}").fill(source[0])
        dialog.get_by_role("option", name=source, exact=True).click()
    dialog.get_by_label("Note").fill("By hand, monthly")
    visit.expect_error("status of 404")
    dialog.get_by_role("button", name="Add", exact=True).click()
    expect(dialog.get_by_role("alert")).to_contain_text("yeers")
    visit.check("edge-add")
    dialog.get_by_label("Target column 2").fill("years")
    dialog.get_by_role("option", name="years").click()
    dialog.get_by_role("button", name="Add", exact=True).click()
    expect(dialog).to_be_hidden()
    (stated,) = demo.api.get(edge)["evidence"]
    pairs = {it["from_column"]: it["to_columns"] for it in stated["columns"]}
    assert (pairs, stated["note"]) == ({"id": ["number"], "age": ["years"]}, "By hand, monthly")

    visit.open(f"/lineage/{lab['patients']}?edge={lab['patients']},{lab['letters']}")
    submit(page, "Withdraw my statement", "Withdraw")
    assert demo.api.get(edge)["evidence"] == []
