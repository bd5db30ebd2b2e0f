"""How far stewards have approved an edge as anonymising."""

from dyeline.governance.catalog.tags.flows import BLIND_STEP, CARRYING, step_digest
from dyeline.graph.queries.catalog import Catalog, Found
from dyeline.graph.rules.edges import DISPUTED, decode_links
from dyeline.model.answers.impact import Anonymising, ColumnPair


def anonymising_of(catalog: Catalog, tail: Found, head: Found) -> Anonymising:
    """Tags follow every edge that there has ever been, so ended evidence counts."""
    sql = f"""SELECT columns, blind FROM evidence WHERE to_asset = :head AND from_asset = :tail
        AND known_to IS NULL AND confidence > {DISPUTED}"""
    rows = catalog.tx.rows(sql, tail=tail.number, head=head.number)
    pairs = {
        step_digest(link, to): (link.from_column, to)
        for columns, _ in rows
        for link in decode_links(columns)
        if link.transformation in CARRYING
        for to in link.to_columns
    }
    steps = {*pairs, *(BLIND_STEP for _, blind in rows if blind)}
    cuts = [cut for cut in catalog.portrait(head.number).cuts if cut.from_asset == tail.card["id"]]
    return {
        "approvals": [{"by": cut.by, "note": cut.note, "columns": _covered(pairs, cut.steps)} for cut in cuts],
        "carries_tags": bool(steps.difference(*(cut.steps for cut in cuts))),
    }


def _covered(pairs: dict[str, tuple[str, str]], steps: tuple[str, ...]) -> list[ColumnPair]:
    found = {pairs[step] for step in steps if step in pairs}
    return [{"from_column": tail, "to_column": head} for tail, head in sorted(found)]
