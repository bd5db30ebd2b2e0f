import base64
import re
import struct
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.support.api import ADMIN_TOKEN, Server
from tests.support.events import dataset, dropped, run, schema

HOSTILE = "<img src=x onerror=alert(1)>" + "long" * 120

# The share of an image's pixels that have the colour of a lit column.
LIT_SHARE = """async source => {
    const image = Object.assign(new Image(), { src: source });
    await image.decode();
    const pen = new OffscreenCanvas(image.width, image.height).getContext("2d");
    pen.drawImage(image, 0, 0);
    const pixels = new Uint32Array(pen.getImageData(0, 0, image.width, image.height).data.buffer);
    return pixels.filter(pixel => pixel === 0xffc44447).length / pixels.length;
}"""


class Explorer:
    def __init__(self, visit, server, name, query=""):
        self.id = server.api.get("assets/named", name=name)["id"]
        self.page = visit.open(f"/lineage/{self.id}{query}")
        self.canvas = self.page.get_by_role("region", name="Lineage of")
        self.nodes = self.canvas.locator(".react-flow__node")
        self.notices = self.page.get_by_role("status", name="About this view")
        self.settle()

    def settle(self):
        expect(self.canvas).to_have_attribute("aria-busy", "false")

    def node(self, name):
        return self.canvas.get_by_role("group", name=name, exact=True)

    def button(self, node, name):
        return self.node(node).get_by_role("button", name=name)

    def wire(self, name):
        return self.canvas.get_by_label(name)

    def names(self):
        return set(self.nodes.get_by_role("group").evaluate_all("nodes => nodes.map(it => it.ariaLabel)"))


def names_in(graph):
    return {node["name"] for node in (graph["start"], *graph["nodes"])}


def test_choosing_an_asset_then_expanding_collapsing_and_going_back(visit, demo):
    page = visit.open("/lineage")
    expect(page.get_by_role("table", name="Important assets")).to_be_visible()
    visit.check("lineage-start")
    page.get_by_role("combobox", name="Start from an asset").fill("shop.public.users")
    page.get_by_role("option", name="shop.public.users").first.click()
    expect(page).to_have_title("Lineage of shop.public.users · Dyeline")

    explorer = Explorer(visit, demo, "shop.public.users")
    two_hops = names_in(demo.api.get("graph", id=explorer.id, depth=2))
    expect(explorer.nodes).to_have_count(len(two_hops))
    assert explorer.names() == two_hops
    last = explorer.node("bronze.shop_users")
    place = last.bounding_box()
    assert explorer.node("shop.public.users").bounding_box()["x"] < place["x"]

    explorer.button("bronze.shop_users", "Expand downstream: 1 not drawn").click()
    expect(explorer.node("dw.raw.app_users")).to_be_attached()
    assert last.bounding_box() == pytest.approx(place, abs=1)
    explorer.button("users.cdc", "Collapse downstream").click()
    expect(explorer.nodes).to_have_count(len(two_hops) - 1)
    page.go_back()
    expect(explorer.nodes).to_have_count(len(two_hops) + 1)
    page.reload()
    expect(explorer.nodes).to_have_count(len(two_hops) + 1)
    page.get_by_role("button", name="Reset the view").click()
    expect(explorer.nodes).to_have_count(len(two_hops))


def test_a_column_lights_its_path_which_can_be_exported_and_a_tag_shows_its_flow(visit, demo):
    explorer = Explorer(visit, demo, "dw.core.customers")
    page = explorer.page
    expect(explorer.node("shop.public.users")).to_have_count(0)
    explorer.button("dw.core.customers", "email").click()
    path = demo.api.get("graph", id=explorer.id, column="email", depth=0, direct=True)
    expect(explorer.canvas.locator("[data-lit=true]")).to_have_count(1 + len(path["nodes"]))
    assert explorer.names() >= names_in(path) >= {"shop.public.users"}
    expect(explorer.wire("dw.core.customers.email to dw.marts.ad_audience.email_hash (hash)")).to_be_attached()
    expect(page).to_have_url(re.compile(r"\?column=email$"))
    visit.check("lineage-column")

    with page.expect_download() as download:
        page.get_by_role("button", name="Export as PNG").click()
    image = download.value.path().read_bytes()
    assert download.value.suggested_filename == "Lineage of dw.core.customers.png"
    assert struct.unpack(">I", image[16:20])[0] > 2 * page.viewport_size["width"]
    assert 0.003 < page.evaluate(LIT_SHARE, f"data:image/png;base64,{base64.b64encode(image).decode()}") < 0.1

    page.get_by_role("button", name="Stop following the column").click()
    expect(explorer.node("shop.public.users")).to_have_count(0)
    page.get_by_role("combobox", name="Tag").select_option("pii.email")
    expect(explorer.node("shop.public.users")).to_contain_text("Tag set here")
    expect(explorer.node("dw.marts.ad_audience")).to_contain_text("Inherits tag")
    expect(explorer.wire("shop.public.users.email to users.cdc.email (carries pii.email)")).to_be_attached()
    visit.check("lineage-tag")


def test_a_past_date_shows_what_has_changed_and_an_edge_opens_by_keyboard(visit, demo):
    explorer = Explorer(visit, demo, "dw.core.exchange_rates")
    page = explorer.page
    then = datetime.now(UTC) - timedelta(days=14)
    page.get_by_label("As of").fill(f"{then:%Y-%m-%d}")
    expect(explorer.notices).to_contain_text("1 edge added, 1 removed")
    expect(explorer.node("/out/rates.csv")).to_contain_text("Left since")
    expect(explorer.node("shop.treasury.rates")).to_contain_text("Joined since")

    explorer.button("dw.core.exchange_rates", "exchange_rates").press("Enter")
    asset, edge = (page.get_by_role("complementary", name=name) for name in ("Asset", "Edge"))
    expect(asset).to_be_focused()
    visit.check("lineage-past")
    asset.get_by_role("button", name="removed since").press("Enter")
    (old,) = demo.api.get("graph", id=explorer.id, direction="upstream", as_of=then.isoformat(), depth=1)["edges"]
    expect(edge).to_contain_text(old["jobs"][0]["name"])
    page.reload()
    expect(edge).to_be_focused()
    page.keyboard.press("Escape")
    expect(asset).to_be_focused()
    page.get_by_role("button", name="Back to today").click()
    expect(explorer.node("/out/rates.csv")).to_have_count(0)
    expect(page.get_by_label("As of")).to_have_value("")


def test_a_hub_loads_more_until_the_view_is_full_and_a_cycle_is_labelled(visit, demo):
    explorer = Explorer(visit, demo, "dw.core.price_list")
    expect(explorer.notices).to_contain_text("more than 500 connections")
    drawn = explorer.nodes.count()
    explorer.button("dw.core.price_list", "Load more").click()
    expect(explorer.nodes).to_have_count(drawn + 20)
    explorer = Explorer(visit, demo, "dw.core.price_list", f"?open={explorer.id}.down.9999")
    expect(explorer.nodes).to_have_count(150)
    expect(explorer.notices).to_contain_text("some are left out")

    explorer = Explorer(visit, demo, "dw.marts.reorder_plan")
    expect(explorer.canvas.get_by_text("circular dependency detected")).to_be_visible()
    expect(explorer.wire("circular)")).to_have_count(3)
    visit.check("lineage-cycle")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("lineage") / "data") as server:
        api, wide = server.api, dataset("wide", schema=schema(*(f"c{number}" for number in range(300)), HOSTILE))
        steps = [(HOSTILE, wide), ("wide", "secret"), ("secret", "beyond"), ("staging", "wide"), ("other", "apart")]
        api.send(*(run(f"job{place}", 1, [tail], [head]) for place, (tail, head) in enumerate(steps)))
        api.send(run("drop", 2, [], [dropped("staging")]))
        api.call("PUT", f"assets/{api.asset('secret')['id']}/visibility", {"groups": ["finance"]})
        yield server


def test_a_reader_meets_hidden_assets_awkward_names_and_a_wide_table(visit_as, server):
    api = server.api
    reader = visit_as(api.call("POST", "tokens", {"name": "reader", "scopes": ["read"]})["token"], server)
    reader.expect_error("status of 404")
    explorer = Explorer(reader, server, "wide", "?column=gone&date=never")
    expect(explorer.notices).to_contain_text("no column named 'gone'")
    expect(explorer.notices).to_contain_text("assets that you may not see")
    expect(explorer.wire("wide to beyond (through a hidden asset)")).to_be_attached()
    assert explorer.names() == {HOSTILE, "staging", "wide", "beyond"}
    expect(explorer.node("staging")).to_contain_text("Dropped")
    expect(explorer.page.get_by_role("button", name="Add an edge")).to_have_count(0)
    expect(explorer.node("wide")).to_contain_text("and 289 more")
    explorer.page.get_by_label("Filter columns").press_sequentially("<img")
    expect(explorer.button("wide", HOSTILE)).to_be_visible()
    reader.check("lineage-awkward")
    expect(reader.open(f"/lineage/{api.asset('secret')['id']}").get_by_role("alert")).to_contain_text("Not found")


def test_a_steward_adds_an_edge_and_clicks_on_it(visit_as, server):
    explorer = Explorer(visit_as(ADMIN_TOKEN, server), server, "beyond")
    page = explorer.page
    page.get_by_role("button", name="Add an edge").click()
    page.get_by_role("combobox", name="To", exact=True).fill("apart")
    page.get_by_role("option", name="apart").click()
    page.get_by_role("button", name="Add", exact=True).click()
    expect(explorer.node("apart")).to_be_attached()
    assert server.api.names("beyond", "downstream") == ["apart"]
    page.get_by_role("button", name="Fit everything").click()
    line = explorer.wire("beyond to apart").locator("path").first.bounding_box()
    page.mouse.click(line["x"] + line["width"] / 2, line["y"] + line["height"] / 2)
    expect(page.get_by_role("complementary", name="Edge")).to_contain_text("apart")
