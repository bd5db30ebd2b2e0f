"""Who wants to hear of what: those who subscribed, and owners, who are told without asking."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from dyeline.auth.tokens import holders
from dyeline.auth.users import decode_user
from dyeline.consumption.notifications.destinations import Destination
from dyeline.governance.catalog.stewardship.directory import Directory, directory_in
from dyeline.model.answers.notifications import Watch
from dyeline.model.viewer import ADMINISTRATOR, Viewer
from dyeline.store.database import Transaction

# OpenLineage writes owners as `user:jdoe` and `team:data`.
_KIND_OF_OWNER = re.compile("^(?:user|team|group):", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Interest:
    id: str
    viewer: Viewer  # whose sight decides what may be told
    watch: Watch | Literal["addressed"]
    names: frozenset[str] = frozenset()  # that the viewer goes by as an owner
    asset: str | None = None
    kinds: tuple[str, ...] = ()
    destination: str | None = None
    after_notice: int = 0


def is_of_kind(kind: str, wanted: Iterable[str]) -> bool:
    """`run` stands for `run.failed` and all its siblings; no kinds stand for all."""
    return f"{kind}.".startswith(tuple(f"{each}." for each in wanted) or "")


def owner_key(owner: str) -> str:
    return _KIND_OF_OWNER.sub("", owner).strip().casefold()


def subscriber_of(viewer: Viewer) -> str:
    """A user's tokens share their subscriptions. Tokens' names need not be unique, so they do not count."""
    return f"user:{viewer.user}" if viewer.user else f"token:{viewer.token}" if viewer.token else viewer.name


def interests_of(tx: Transaction, viewer: Viewer) -> list[Interest]:
    """What belongs in a viewer's inbox. It is seen with the token that asks, whichever made the subscription."""
    addressed = Interest("", viewer, "addressed", names_of(tx, viewer))
    sql = "SELECT watch, asset, kinds FROM subscriptions WHERE subscriber = :subscriber"
    subscribed = [
        replace(addressed, watch=watch, asset=asset, kinds=tuple(json.loads(kinds)))
        for watch, asset, kinds in tx.rows(sql, subscriber=subscriber_of(viewer))
    ]
    return [addressed, *subscribed, *([replace(addressed, watch="operations")] if viewer.has("admin") else ())]


def interests_served_by(tx: Transaction, destination: Destination, only: list[str] | None = None) -> Iterator[Interest]:
    """As things stand now: none whose token has ended, or whose user may no longer use the destination."""
    sql = """SELECT id, token_id, watch, asset, kinds, after_notice FROM subscriptions WHERE destination = :name"""
    rows = tx.rows(sql if only is None else f"{sql} AND id IN :only", name=destination.name, only=only)
    viewers = holders(tx, {row[1] for row in rows if row[1]})
    for id_, token, watch, asset, kinds, after in rows:
        viewer = viewers.get(token) if token else ADMINISTRATOR
        if viewer and destination.audience.admits(viewer):
            names = names_of(tx, viewer)
            yield Interest(id_, viewer, watch, names, asset, tuple(json.loads(kinds)), destination.name, after)
    for owner in destination.audience.owners:
        if only is None or f"owner:{owner}" in only:
            told = Interest(f"owner:{owner}", _as_viewer(tx, owner), "addressed", frozenset({owner_key(owner)}))
            yield replace(told, destination=destination.name, after_notice=destination.after_notice)


def names_of(tx: Transaction, viewer: Viewer) -> frozenset[str]:
    """Their own, their groups', and those of the teams that any of these belongs to."""
    teams = _teams_by_member(directory_in(tx))
    found = level = {owner_key(name) for name in (viewer.name, *viewer.groups)}
    while level := {team for member in level for team in teams.get(member, ())} - found:
        found |= level
    return frozenset(found)


@lru_cache(maxsize=1)
def _teams_by_member(directory: Directory) -> dict[str, list[str]]:
    teams: dict[str, list[str]] = {}
    for team in directory.owners.values():
        for member in team.members:
            teams.setdefault(owner_key(member), []).append(owner_key(team.id))
    return teams


def _as_viewer(tx: Transaction, owner: str) -> Viewer:
    """An owner sees what the user of that name does, or else what the group of that name is granted."""
    name = _KIND_OF_OWNER.sub("", owner)
    may_be_user = name == owner or owner.lower().startswith("user:")
    attributes = tx.value("SELECT attributes FROM users WHERE id = :id", id=name) if may_be_user else None
    if attributes is None and not owner.lower().startswith("user:"):
        return Viewer(owner, frozenset({"read"}), groups=frozenset({name}))
    return Viewer(owner, frozenset({"read"}), name, frozenset(decode_user(attributes).groups))
