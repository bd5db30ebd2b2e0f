"""An OPA server that is given the same rules, users and tables, and answers the same batches in the same shape.

It is helped where it can be: it holds only the tables that it will be asked about, tests a user once for each batch,
and tests the columns that have the same tags together. It checks no token and records nothing.
"""

import json
import socket
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx
import msgspec

from benchmarks.decisions_workload import Rule
from dyeline.auth.users import User
from dyeline.model.access import MASKS, GuardedTable
from tests.support.api import eventually

PATH = "/v1/data/access/evaluations"

_COMBINING = """
user := data.users[input.subject.id]
hour := time.clock(time.now_ns())[0]

verdict(found) := {"effect": "deny", "mask": null, "policies": names, "rank": 9} if {
    names := {name | some name in found; effects[name] == "forbid"}
    count(names) > 0
} else := {"effect": "deny", "mask": null, "policies": [], "rank": 9} if {
    count(found) == 0
} else := {"effect": "allow", "mask": null, "policies": names, "rank": 0} if {
    names := {name | some name in found; effects[name] == "unmask"}
    count(names) > 0
} else := {"effect": "mask", "mask": masks[8 - rank], "policies": names, "rank": rank} if {
    rank := max({ranks[effects[name]] | some name in found})
    names := {name | some name in found; ranks[effects[name]] == rank}
} else := {"effect": "allow", "mask": null, "policies": found, "rank": 0}

evaluations := [answer |
    some item in input.evaluations
    table := data.tables[item.resource.properties.namespace][item.resource.id]
    verdicts := [verdict({name | some name in for_user; matches(name, table, kind)}) | some kind in table.kinds]
    rank := max([it.rank | some it in verdicts])
    worst := [it | some it in verdicts; it.rank == rank][0]
    columns := {column: verdicts[place] | some place, kind in table.kinds; some column in kind.columns}
    answer := {"decision": rank < 9, "context": object.union(worst, {"columns": columns})}
]
"""


def rego(rules: Mapping[str, Rule]) -> str:
    lines = [
        "package access",
        f"effects := {json.dumps({name: it.effect for name, it in rules.items()})}",
        f"masks := {json.dumps(MASKS)}",
        f"ranks := {json.dumps({mask: 8 - place for place, mask in enumerate(MASKS)})}",
    ]
    for name, rule in rules.items():
        for head, side in ((f'for_user contains "{name}"', False), (f'matches("{name}", table, kind)', True)):
            body = "; ".join(it.rego for it in rule.conditions if it.is_of_resource == side)
            lines.append(f"{head} if {{ {body or 'true'} }}")
    return "\n".join(lines) + _COMBINING


@contextmanager
def opa_server(
    program: str, rules: Mapping[str, Rule], users: Mapping[str, User], tables: Iterable[GuardedTable]
) -> Iterator[tuple[str, int]]:
    """Its URL and its process id."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "access.rego").write_text(rego(rules))
        Path(folder, "data.json").write_bytes(msgspec.json.encode({"users": users, "tables": _described(tables)}))
        options = ["--addr", address, "--skip-version-check", "--log-level", "error", "--optimize-store-for-read-speed"]
        with subprocess.Popen(
            [program, "run", "--server", *options, "access.rego", "data.json"], cwd=folder
        ) as process:
            try:
                eventually(lambda: _is_up(process, f"http://{address}"), 300)
                yield f"http://{address}", process.pid
            finally:
                process.kill()


def _is_up(process: subprocess.Popen[bytes], url: str) -> bool:
    if process.poll() is not None:
        raise RuntimeError("OPA did not start")
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/health", trust_env=False).is_success
    return False


def _described(tables: Iterable[GuardedTable]) -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {}
    for table in tables:
        alike: dict[frozenset[str], list[str]] = {}
        for column in table.columns:
            alike.setdefault(column.tags, []).append(column.name)
        kinds = [{"tags": dict.fromkeys(tags, True), "columns": names} for tags, names in alike.items()]
        namespace, name = table.name.namespace, table.name.name
        found.setdefault(namespace, {})[name] = {"namespace": namespace, "name": name, "kinds": kinds}
    return found
