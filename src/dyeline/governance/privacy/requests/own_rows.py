"""A step's rows may be other people's, which merely refer to the person. Those are erased from, but never exported."""

from collections.abc import Sequence

from dyeline.governance.privacy.planning.atlas import Atlas
from dyeline.governance.privacy.planning.following import Follower
from dyeline.governance.privacy.planning.presence import Survey
from dyeline.governance.privacy.planning.probes import Probes
from dyeline.governance.privacy.planning.rules import rules_in_force
from dyeline.governance.privacy.planning.signatures import signed_columns
from dyeline.governance.privacy.plans import Identifier
from dyeline.governance.privacy.stores import Stores
from dyeline.graph.index.index import GraphIndex
from dyeline.model.rows import Selection
from dyeline.store.store import Store


def own_rows(store: Store, index: GraphIndex, person: Sequence[Identifier]) -> dict[str, Selection]:
    """By the asset's id."""

    def signed(addresses: set[str]) -> list[tuple[str, str]]:
        with store.records.read() as tx:
            return signed_columns(tx, addresses)

    with store.records.read() as tx:
        rules = rules_in_force(tx)
        sources: dict[str, str] = dict(
            tx.rows("SELECT key, source FROM scanned ORDER BY standing = 'listed', source DESC")
        )
    atlas = Atlas(store.projections, index, sources)
    atlas.link_up(rules.links)
    with Stores(store.records) as stores:
        probes = Probes(stores)
        follower = Follower(atlas, probes, person, None)
        follower.follow(rules, signed)
        survey = Survey(atlas, probes, follower, None)
    found = {number for number, there in survey.present.items() if there.extent}
    return {atlas[number].id: picked.rows for number, picked in survey.picked.items() if number in found}
