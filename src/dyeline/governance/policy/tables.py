"""An asset as policies see it."""

from dyeline.governance.catalog.assets import known_columns
from dyeline.governance.catalog.tags.marks import WHOLE, InForce
from dyeline.graph.queries.catalog import Catalog, Found
from dyeline.model.access import GuardedColumn, GuardedTable
from dyeline.model.names import AssetName
from dyeline.model.tags import SENSITIVE, is_protective, with_parents


def guarded(catalog: Catalog, asset: Found) -> GuardedTable:
    portrait = catalog.portrait(asset.number)
    in_force = InForce.of(catalog.tx, asset.number, portrait)
    ruled = {(it.column.lower(), it.tag) for it in portrait.rulings if it.holds}
    tagged = in_force.columns()

    def guard(name: str, type_: str | None) -> GuardedColumn:
        # To read a column is to read its nested fields, and a field is a part of its column.
        key = name.lower()
        kin = [it for it in tagged if it.startswith(f"{key}.") or key.startswith(f"{it}.")]
        found = [(place, tag) for place in (WHOLE, key, *kin) for tag in in_force.on(place)]
        found += [(key, SENSITIVE)] if in_force.is_suspect(key) else []
        tags = {parent for _, tag in found for parent in with_parents(tag)}
        vouched = {
            parent
            for place, tag in found
            if is_protective(tag) or (place, tag) in ruled or tag in in_force.inherited(place)
            for parent in with_parents(tag)
        }
        return GuardedColumn(name, type_, frozenset(tags), frozenset(tags - vouched))

    return GuardedTable(
        asset.card["id"],
        AssetName(asset.card["namespace"], asset.card["name"]),
        tuple(guard(column.name, column.type) for column in known_columns(portrait, in_force)),
        has_schema=bool(portrait.columns),
        owners=frozenset(portrait.owners),
        owners_are_vouched="owners" in portrait.editors or not portrait.owners,
        domain=portrait.domain,
    )
