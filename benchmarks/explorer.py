"""Times the lineage explorer in Chromium, from navigation to a graph that can be clicked, with an empty cache."""

import argparse
import shutil
import tempfile
from contextlib import closing
from pathlib import Path
from statistics import median
from typing import NamedTuple

from playwright.sync_api import Browser, sync_playwright

from benchmarks.__main__ import build, print_side_by_side
from benchmarks.estate import Estate
from benchmarks.loading import asset_id
from benchmarks.serving import Figures
from tests.support.api import Server
from tests.support.browser import Visit, build_if_stale, launch

# Gives the page's own clock at the first frame in which a click on the first node would reach it.
_WHEN_USABLE = """() => {
    const head = document.querySelector("section[aria-busy=false] [data-start=true] button");
    if (!head) return false;
    const { x, y, width, height } = head.getBoundingClientRect();
    return head.contains(document.elementFromPoint(x + width / 2, y + height / 2)) && performance.now();
}"""
_REQUESTS = """() => performance.getEntriesByType("resource")
    .filter((it) => it.name.includes("/api/")).map((it) => it.decodedBodySize)"""


class Load(NamedTuple):
    milliseconds: float
    nodes: int
    answer_sizes: list[int]


def load_once(browser: Browser, url: str, token: str, asset: str) -> Load:
    with closing(Visit(browser, url, token)) as visit:
        visit.page.goto(f"/lineage/{asset}", wait_until="commit")
        milliseconds = visit.page.wait_for_function(_WHEN_USABLE).json_value()
        load = Load(milliseconds, visit.page.locator(".react-flow__node").count(), visit.page.evaluate(_REQUESTS))
        visit.page.locator("[data-start=true] button").first.click()
        visit.page.get_by_role("complementary", name="Asset").wait_for()
    return load


def figures_of(loads: list[Load]) -> Figures:
    times = [load.milliseconds for load in loads]
    return {
        "nodes drawn": loads[0].nodes,
        "API requests": len(loads[0].answer_sizes),
        "their KB": round(sum(loads[0].answer_sizes) / 1000),
        "median ms": round(median(times)),
        "slowest ms": round(max(times)),
    }


def measure(estate: Estate, folder: Path, browser: Browser, runs: int) -> dict[str, Figures]:
    """The baseline is an asset without lineage: the cost of the browser, the scripts and signing in."""
    with Server(folder) as server:
        alone = {"namespace": "postgres://warehouse:5432", "name": "explorer.baseline"}
        assets = {
            "largest hub": asset_id(estate.largest_hub().number),
            "largest stream": asset_id(estate.largest_hub("stream").number),
            "an asset without lineage": server.api.call("POST", "assets", alone)["id"],
        }
        token = server.api.call("POST", "tokens", {"name": "explorer", "scopes": ["read"]})["token"]
        neighbours = {name: server.api.get("neighbours", id=it, limit=1)["total"] for name, it in assets.items()}
        # In turns, so that the machine's other work weighs on all alike.
        rounds = [{name: load_once(browser, server.url, token, it) for name, it in assets.items()} for _ in range(runs)]
    return {name: {"neighbours": neighbours[name]} | figures_of([it[name] for it in rounds]) for name in assets}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.explorer", description=__doc__)
    parser.add_argument("--percent", type=float, nargs="+", default=[1, 10, 100])
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--keep", type=Path, help="keep the estates here and use them again")
    options = parser.parse_args()

    build_if_stale()
    results = []
    root = options.keep or Path(tempfile.mkdtemp(prefix="dyeline-bench-"))
    try:
        for percent in options.percent:
            estate, folder = Estate(percent), root / f"{percent:g}"
            if not folder.exists():
                build(estate, folder)
            with sync_playwright() as playwright:
                results.append(measure(estate, folder, launch(playwright), options.runs))
    finally:
        if not options.keep:
            shutil.rmtree(root)
    print_side_by_side("Explorer on", options.percent, results)


if __name__ == "__main__":
    main()
