"""An empty installation, from its first screen to its first assets."""

import json
import os
import re
import subprocess
import sys

from playwright.sync_api import expect

from tests.support.api import ADMIN_TOKEN, Server
from tests.support.events import run

# Airflow's provider hands its transport setting to the OpenLineage client as it is.
EMIT_AS_AIRFLOW = """import os, json, sys
from openlineage.client import OpenLineageClient
client = OpenLineageClient(config={"transport": json.loads(os.environ["AIRFLOW__OPENLINEAGE__TRANSPORT"])})
client.transport.emit(json.loads(sys.argv[1]))"""

SCRIPTS = {
    "tables.sql": "CREATE TABLE raw.orders (id int, total numeric);",
    "änderung.sql": "CREATE VIEW marts.totals AS SELECT * FROM raw.orders;\nSELECT FROM WHERE (;",
    "notes.bin": "\x00\x01 neither SQL nor events",
}


def run_in_a_shell(script, *arguments):
    subprocess.run(["sh", "-ec", script, *arguments], check=True, env=os.environ | {"no_proxy": "*"})


def snippet(page, tool):
    page.get_by_role("button", name=tool).click()
    expect(page.get_by_role("button", name=tool)).to_have_attribute("aria-pressed", "true")
    return page.locator("pre").inner_text()


def test_from_the_first_screen_to_the_first_assets(visit_as, tmp_path):
    with Server(tmp_path / "empty") as server:
        visit = visit_as(ADMIN_TOKEN, server)
        page = visit.open("/")
        expect(page.get_by_text("Waiting for the first event")).to_be_visible()
        visit.check("first-pipeline")
        page.get_by_role("button", name="Make a token").click()
        expect(page.get_by_text("Copy it now")).to_be_visible()
        assert [it["scopes"] for it in server.api.get("tokens")["items"] if it["name"] == "airflow"] == [["ingest"]]
        for tool in ("Spark", "dbt"):
            assert re.search(rf"(?is)url={server.url}\s.*key=dyl_", snippet(page, tool))

        assert server.api.raw("POST", "lineage", {}).status_code == 422
        expect(page.get_by_role("link", name="See why")).to_be_visible()
        exports = "\n".join(re.findall(r"^export .*", snippet(page, "Airflow"), re.MULTILINE))
        without_datasets = json.dumps(run("nightly", 1))
        run_in_a_shell(f'{exports}\n"$0" -c "$1" "$2"', sys.executable, EMIT_AS_AIRFLOW, without_datasets)
        expect(page.get_by_text("Received 1 event.")).to_be_visible()
        run_in_a_shell(snippet(page, "Anything else"))
        expect(page.get_by_role("link", name="trial.public.orders").first).to_be_visible()
        page.goto("about:blank")

        # To a token for another warehouse, the catalog is still empty.
        limits = {"name": "loader", "scopes": ["read", "ingest"], "namespaces": ["snowflake://*"]}
        upload_scripts(visit_as(server.api.call("POST", "tokens", limits)["token"], server))
        assert server.api.names("shop.marts.totals", "upstream", "snowflake://acme", column="total") == [
            "shop.raw.orders.total"
        ]


def upload_scripts(visit):
    page = visit.open("/")
    page.get_by_role("button", name="Upload files").click()
    expect(page.get_by_role("button", name=re.compile("Make a token|Add a source"))).to_have_count(0)
    dialog = page.get_by_role("dialog")
    files = [{"name": name, "mimeType": "text/plain", "buffer": text.encode()} for name, text in SCRIPTS.items()]
    dialog.get_by_label("Files").set_input_files(files)
    dialog.get_by_label("Warehouse").fill("snowflake://acme")
    dialog.get_by_label("Database").fill("shop")
    visit.check("upload")
    dialog.get_by_role("button", name="Upload").click()
    expect(dialog).to_contain_text("Read 2 SQL scripts")
    expect(dialog.get_by_role("alert")).to_contain_text("notes.bin")
    expect(dialog.get_by_role("link", name="1 gap")).to_be_visible()
    visit.check("upload-report")
    dialog.get_by_role("button", name="Done").click()
    expect(page.get_by_role("link", name=re.compile("marts.totals", re.IGNORECASE)).first).to_be_visible()
    page.goto("about:blank")
