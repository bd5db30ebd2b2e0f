from tests.support.events import column_lineage, dataset, field, run, schema


def load(when, subtype):
    lineage = column_lineage(token=field("people.email", subtype), id="people.id", whole=field("people.age", "FILTER"))
    return run(
        "load",
        when,
        [dataset("people", schema=schema("id", "email", "age"))],
        [dataset("tokens", columnLineage=lineage)],
    )


def test_an_approval_shows_until_it_no_longer_covers_the_edge(api):
    api.send(load(1, "TRANSFORMATION"), run("copy", 1, ["tokens"], ["copy"]))
    people, tokens, copy = (api.asset(name)["id"] for name in ("people", "tokens", "copy"))
    traced, blind = f"edges/{people}/{tokens}/anonymising", f"edges/{tokens}/{copy}/anonymising"
    assert api.get(traced) == api.get(blind) == {"approvals": [], "carries_tags": True}
    assert api.get(f"edges/{people}/{copy}/anonymising") == {"approvals": [], "carries_tags": False}

    api.call("PUT", traced, {"note": "Salted", "to_column": "token"})
    approval = {"by": "administrator", "note": "Salted", "columns": [{"from_column": "email", "to_column": "token"}]}
    assert api.get(traced) == {"approvals": [approval], "carries_tags": True}
    for edge in (traced, blind):
        api.call("PUT", edge, {"note": "All of it"})
        assert not api.get(edge)["carries_tags"]
    api.send(load(2, "IDENTITY"))
    assert api.get(traced)["carries_tags"]

    api.call("PUT", f"assets/{people}/visibility", {"users": ["ada"]})
    assert api.with_token("read").raw("GET", traced).status_code == 404
