"""Plans one customer's erasure in an estate. Their shop feeds its widest stream, and so reaches nearly all of it."""

import argparse
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median
from typing import TypeVar

from benchmarks.__main__ import build
from benchmarks.estate import Estate
from tests.support.api import Api, Server, eventually
from tests.support.events import column_lineage, dataset, field, run
from tests.support.privacy import ADA, Shop

T = TypeVar("T")

_WALK = """WITH RECURSIVE reached(asset) AS (SELECT number FROM assets WHERE id = ?
    UNION SELECT to_asset FROM reached JOIN evidence ON from_asset = asset AND known_to IS NULL)
    SELECT count(*) - 1 FROM reached"""


def timed(work: Callable[[], T]) -> tuple[float, T]:
    began = time.perf_counter()
    result = work()
    return round(time.perf_counter() - began, 2), result


def connect_shop(api: Api, estate: Estate, path: Path, *, key_only: bool) -> str:
    """Returns the id of its customers, once their tags have spread. That is done once for an estate that is kept."""
    shop, hub = (Shop(path, "") if path.exists() else Shop(path)).scanned_by(api), estate.largest_hub("stream")
    customers = shop.asset(api, "customers")
    address, key = (field(f"{customers['name']}.{it}", namespace=shop.namespace) for it in ("email", "id"))
    lineage = column_lineage(**{hub.columns[0]: key} | ({} if key_only else {hub.columns[1]: address}))
    inputs, outputs = (
        [dataset(customers["name"], shop.namespace)],
        [dataset(hub.name, hub.namespace, columnLineage=lineage)],
    )
    api.call("POST", "lineage", run("publish customers", 1, inputs, outputs))
    eventually(lambda: time.sleep(0.5) or api.get("status")["pending"] == 0, 7200)
    return str(customers["id"])


def baseline(folder: Path, start: str) -> int:
    """One recursive query for the datasets downstream. It follows no column, and counts no row."""
    with closing(sqlite3.connect(f"{(folder / 'projections.db').as_uri()}?mode=ro", uri=True)) as db:
        return int(db.execute(_WALK, [start]).fetchone()[0])


def measure(estate: Estate, folder: Path, *, key_only: bool) -> dict[str, object]:
    with Server(folder) as server:
        start = connect_shop(server.api, estate, folder.with_name(f"shop-{folder.name}.db"), key_only=key_only)
        tagged = server.api.get("search", q="tag:pii.email")["total"]
    with Server(folder) as server:
        plan = partial(server.api.call, "POST", "privacy/plans", {"identifiers": [{"kind": "email", "value": ADA}]})
        runs = [timed(plan) for _ in range(4)]
    if len({it["digest"] for _, it in runs}) > 1:
        raise RuntimeError("the plan changed though nothing else did")
    theirs, reached = timed(lambda: baseline(folder, start))
    return {
        "assets": estate.size,
        "assets tagged pii.email": tagged,
        "datasets downstream": reached,
        "steps": len(runs[0][1]["datasets"]),
        "gaps": "; ".join(runs[0][1]["gaps"]),
        "first plan after a restart, s": runs[0][0],
        "later plans, median s": median(seconds for seconds, _ in runs[1:]),
        "bare recursive query, s": theirs,
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.erasure_plan", description=__doc__)
    parser.add_argument("--percent", type=float, nargs="+", default=[1, 10, 100])
    parser.add_argument("--keep", type=Path, help="keep the estates here and use them again; the shop is added to them")
    parser.add_argument("--key-only", action="store_true", help="copy no address, so that no tag has to spread first")
    options = parser.parse_args()
    root = (options.keep or Path(tempfile.mkdtemp(prefix="dyeline-bench-"))).absolute()
    try:
        for percent in options.percent:
            estate, folder = Estate(percent), root / f"{percent:g}"
            if not folder.exists():
                build(estate, folder)
            for name, value in measure(estate, folder, key_only=options.key_only).items():
                print(f"| {percent:g}% | {name} | {value} |")
    finally:
        if not options.keep:
            shutil.rmtree(root)


if __name__ == "__main__":
    main()
