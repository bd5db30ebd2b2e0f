import uuid

from tests.support.events import column_lineage, dataset, day, field, run, schema


def ids_of(api, names):
    return {name: api.asset(name)["id"] for name in names}


def picture(subgraph):
    names = {node["id"]: node["name"] for node in subgraph["nodes"]}
    counts = {node["name"]: (node["upstream"], node["downstream"]) for node in subgraph["nodes"]}
    cycles = ["".join(sorted(map(names.get, cycle))) for cycle in subgraph["cycles"]]
    return counts, sorted(names[edge["from"]] + names[edge["to"]] for edge in subgraph["edges"]), cycles


def test_it_has_the_edges_among_the_assets_and_counts_their_other_neighbours(api):
    api.send(*(run(step, 1, [step[0]], [step[1]]) for step in ("ab", "bc", "bx", "yc")), run("back", 5, ["c"], ["b"]))
    ids = list(ids_of(api, "abc").values())
    now, then = api.get("subgraph", id=ids), api.get("subgraph", id=ids, as_of=day(2))
    assert picture(now) == ({"a": (0, 1), "b": (2, 2), "c": (2, 1)}, ["ab", "bc", "cb"], ["bc"])
    assert picture(then) == ({"a": (0, 1), "b": (1, 2), "c": (2, 0)}, ["ab", "bc"], [])


def test_a_tag_flows_only_along_the_columns_that_carry_it(api):
    copy = dataset("b", schema=schema("contact", "n"), columnLineage=column_lineage(contact="a.email", n="a.id"))
    filtered = dataset("c", columnLineage=column_lineage([field("a.email", "FILTER")], contact="b.contact"))
    api.send(run("copy", 1, [dataset("a", schema=schema("id", "email"))], [copy]), run("pick", 1, "ab", [filtered]))
    ids = ids_of(api, "abc")
    api.call("PUT", f"assets/{ids['a']}/tags/pii.email", column="email")

    found = api.get("subgraph", id=list(ids.values()), tag="pii")
    steps = {(it["from"], it["from_column"], it["to"], it["to_column"]) for it in found["flows"]}
    assert steps == {(ids["a"], "email", ids["b"], "contact"), (ids["b"], "contact", ids["c"], "contact")}
    (node,) = (it for it in found["nodes"] if it["name"] == "b")
    assert node["level"] == "confidential"
    assert node["columns"][0] == {"name": "contact", "type": "text", "tags": ["pii.email"], "inherited": ["pii.email"]}
    assert api.get("subgraph", id=list(ids.values()), tag="pii.phone")["flows"] == []


def test_hidden_assets_are_neither_shown_nor_counted(sqlite_api):
    sqlite_api.send(run("one", 1, ["a"], ["b"]), run("two", 1, ["b"], ["c"]))
    ids = ids_of(sqlite_api, "abc")
    sqlite_api.call("PUT", f"assets/{ids['a']}/tags/pii")
    sqlite_api.call("PUT", f"assets/{ids['b']}/visibility", {"groups": ["finance"]})
    reader = sqlite_api.with_token("read")

    found = reader.get("subgraph", id=list(ids.values()), tag="pii")
    assert (picture(found), found["flows"]) == (({"a": (0, 0), "c": (0, 0)}, [], []), [])
    assert reader.get("subgraph", id=ids["b"]) == reader.get("subgraph", id=str(uuid.uuid4()))


def test_it_takes_between_one_and_two_hundred_ids(sqlite_api):
    statuses = [sqlite_api.raw("GET", "subgraph", id=["x"] * count).status_code for count in (0, 200, 201)]
    assert statuses == [422, 200, 422]
