"""People set and remove tags, and approve edges as anonymising."""

import uuid
from collections.abc import Iterable

from dyeline.governance.catalog.tags.approvals import steps_across
from dyeline.governance.catalog.tags.marks import InForce
from dyeline.governance.catalog.tags.origins import Paths
from dyeline.graph.edits import Edit, by_person, open_names, present_name
from dyeline.graph.queries.catalog import Catalog, Found
from dyeline.graph.queries.finding import find_column
from dyeline.graph.traversal.reach import Place
from dyeline.model.errors import ConflictError, NotFoundError
from dyeline.model.facts import Cut, DatasetSeen, Profile, Ruling
from dyeline.model.tags import tag_named


def set_tag(catalog: Catalog, asset: Found, tag: str, column: str | None) -> Edit | None:
    """None if a person has set it already. Setting what a classifier found accepts the finding."""
    ruling = Ruling(tag_named(tag), taggable_column(catalog, asset, column))
    if ruling in catalog.portrait(asset.number).rulings:
        return None
    edit = by_person(catalog, ruled(catalog, asset, [ruling]), [asset])
    return edit.telling(
        "tag.set", asset.card["name"], id=asset.card["id"], tag=ruling.tag, column=ruling.column or None
    )


def remove_tag(catalog: Catalog, asset: Found, tag: str, column: str | None) -> Edit | None:
    """None if it is not there. Removing what a classifier found, doubtful or not, rejects the finding for good."""
    ruling = removal(catalog, asset, tag_named(tag, is_new=False), taggable_column(catalog, asset, column))
    if ruling is None:
        return None
    edit = by_person(catalog, ruled(catalog, asset, [ruling]), [asset])
    return edit.telling(
        "tag.remove", asset.card["name"], id=asset.card["id"], tag=ruling.tag, column=ruling.column or None
    )


def removal(catalog: Catalog, asset: Found, tag: str, column: str) -> Ruling | None:
    portrait, key = catalog.portrait(asset.number), column.lower()
    tags = InForce.of(catalog.tx, asset.number, portrait)
    paths = Paths(catalog)
    if tag in tags.inherited(key) or (tag in tags.on(key) and paths.comes_from_elsewhere(asset.number, key, tag)):
        path = paths.to(asset.number, key, tag)
        origin = path[0]["asset"] and ".".join(filter(None, (path[0]["asset"]["name"], path[0]["column"])))
        raise ConflictError(
            f"{tag} is inherited from {origin or 'an asset that you may not see'}",
            hint="remove it there, or approve an edge on the way as anonymising",
            path=path,
        )
    if tag not in tags.on(key) and not any(
        (it.column.lower(), it.tag) == (key, tag) for it in portrait.open_findings()
    ):
        return None
    sql = """SELECT DISTINCT key FROM assets AS this JOIN assets ON assets.logical = this.logical
        JOIN spans ON asset = assets.number AND known_to IS NULL JOIN names ON names.number = spans.name
        WHERE this.number = :asset ORDER BY key"""
    return Ruling(tag, column, False, tuple(catalog.tx.values(sql, asset=asset.number)))


def ruled(catalog: Catalog, asset: Found, rulings: Iterable[Ruling]) -> list[DatasetSeen]:
    profile = Profile(rulings=tuple(rulings))
    return [DatasetSeen(name, profile=profile) for name in open_names(catalog, asset)]


def taggable_column(catalog: Catalog, asset: Found, column: str | None) -> str:
    """As the asset spells it. A column that has been dropped still has its tags, since its data may live on."""
    if not column:
        return ""
    try:
        return find_column(catalog, asset, column)
    except NotFoundError:
        portrait = catalog.portrait(asset.number)
        if portrait.columns and column.lower() not in InForce.of(catalog.tx, asset.number, portrait).columns():
            raise
        return column


def approve_anonymising(catalog: Catalog, tail: Place, head: Place, note: str) -> Edit:
    """Covers the steps that the edge has had so far. If its SQL changes, tags cross it again."""
    steps = tuple(sorted(steps_across(catalog, tail, head)))
    if not steps:
        raise NotFoundError(f"no edge that carries tags leads from {_name(tail)} to {_name(head)}")
    cut = Cut(uuid.uuid4().hex, tail.asset.card["id"], steps, note, catalog.viewer.name)
    return _cut_edit(catalog, tail, head, Profile(cuts=(cut,))).telling(
        "edge.anonymise", f"{_name(tail)} -> {_name(head)}", note=note
    )


def withdraw_anonymising(catalog: Catalog, tail: Place, head: Place) -> Edit | None:
    """Withdraws each approval that covers any of these steps."""
    steps, is_whole = set(steps_across(catalog, tail, head)), not (tail.column or head.column)
    cuts = [cut for cut in catalog.portrait(head.asset.number).cuts if cut.from_asset == tail.asset.card["id"]]
    if not (lifted := tuple(cut.id for cut in cuts if is_whole or not steps.isdisjoint(cut.steps))):
        return None
    return _cut_edit(catalog, tail, head, Profile(lifted=lifted)).telling(
        "edge.unanonymise", f"{_name(tail)} -> {_name(head)}"
    )


def _cut_edit(catalog: Catalog, tail: Place, head: Place, profile: Profile) -> Edit:
    return by_person(catalog, [DatasetSeen(present_name(head.asset), profile=profile)], [tail.asset, head.asset])


def _name(place: Place) -> str:
    return ".".join(filter(None, (place.asset.card["name"], place.column)))
