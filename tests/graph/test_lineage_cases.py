"""The public cases: faults that users of other lineage systems have reported."""

import json
import random

import pytest

from tests.support.api import local_api
from tests.support.needs import SHARED_DATA
from tests.support.shortcuts import copy_tables

CASES = sorted(path.stem for path in SHARED_DATA.glob("lineage-cases/*.json")) or ["missing"]


def orders(events):
    shuffler = random.Random(1)
    return [events, events[::-1], *(shuffler.sample(events * 2, len(events) * 2) for _ in range(2))]


@pytest.mark.parametrize("name", CASES)
def test_case_holds_in_any_order_and_with_repeats(name, shared_data, new_db, sqlite_tables, tmp_path):
    case = json.loads((shared_data / "lineage-cases" / f"{name}.json").read_text())
    for number, events in enumerate(orders(case["events"])):
        folder, db = tmp_path / str(number), new_db(migrated=True)
        with local_api(folder if db else copy_tables(sqlite_tables, folder), db) as api:
            api.send(*events)
            assert api.get("status") == {"events": len(case["events"]), "pending": 0, "rejected": 0}
            for expected in case["expect"]:
                query = {key: value for key, value in expected.items() if key != "names"}
                assert api.names(**query) == expected["names"], (number, query)
