"""Makes, lists and ends subscriptions."""

import json
from collections.abc import Sequence

from dyeline.audit.trail import Act, record
from dyeline.auth.tokens import holders
from dyeline.consumption.notifications.destinations import destination_named
from dyeline.consumption.notifications.interests import subscriber_of
from dyeline.consumption.notifications.kinds import refuse_unknown_kinds
from dyeline.consumption.notifications.matching import Matcher
from dyeline.model.answers.notifications import SubscriptionCard, Watch
from dyeline.model.digests import key_of
from dyeline.model.errors import BadInputError, ConflictError, ForbiddenError, NotFoundError
from dyeline.model.times import format_time, now
from dyeline.model.viewer import Viewer
from dyeline.store.database import Database
from dyeline.store.notices import last_posted

MOST_SUBSCRIPTIONS = 1_000

_SUBSCRIBE = """INSERT INTO subscriptions
    (id, subscriber, token_id, watch, asset, kinds, destination, after_notice, created_at)
    VALUES (:id, :subscriber, :token, :watch, :asset, :kinds, :destination, :after, :now)
    ON CONFLICT (id) DO UPDATE SET token_id = excluded.token_id, kinds = excluded.kinds"""


class Subscriptions:
    """Those of one viewer."""

    def __init__(self, records: Database, matcher: Matcher, viewer: Viewer) -> None:
        self._records = records
        self._matcher = matcher
        self._viewer = viewer
        self._subscriber = subscriber_of(viewer)

    def add(
        self, watch: Watch, asset_id: str | None, kinds: Sequence[str], destination: str | None
    ) -> SubscriptionCard:
        """The same again replaces the kinds, and the token on whose behalf notices are sent."""
        refuse_unknown_kinds(kinds, "kinds")
        if watch == "operations" and not self._viewer.has("admin"):
            raise ForbiddenError("operational notices are for administrators")
        if (watch in ("asset", "upstream")) != (asset_id is not None):
            raise BadInputError(f"to watch {watch!r}, {'leave out' if asset_id else 'give'} the asset", field="asset")
        card = next(iter(self._matcher.cards(self._viewer, [asset_id and asset_id.lower()]).values()), None)
        if asset_id and card is None:
            raise NotFoundError(f"no asset has the id {asset_id!r}")
        asset, kinds = card["id"] if card else None, sorted(set(kinds))
        id_ = key_of(self._subscriber, watch, asset or "", destination or "")[:12]
        with self._records.write() as tx:
            if destination is not None:
                destination_named(tx, self._viewer, destination)
            sql = "SELECT count(*) FROM subscriptions WHERE subscriber = :subscriber AND id <> :id"
            if tx.value(sql, subscriber=self._subscriber, id=id_) >= MOST_SUBSCRIPTIONS:
                raise ConflictError(f"nobody may have more than {MOST_SUBSCRIPTIONS:,} subscriptions")
            said = {"id": id_, "watch": watch, "asset": asset, "destination": destination}
            whose = {"subscriber": self._subscriber, "token": self._viewer.token}
            tx.run(_SUBSCRIBE, **said, **whose, kinds=json.dumps(kinds), after=last_posted(tx), now=now())
            record(tx, self._viewer, Act("subscription.add", card["name"] if card else watch, said | {"kinds": kinds}))
        return self._cards("id = :id", id=id_)[0]

    def listed(self, *, everyones: bool) -> list[SubscriptionCard]:
        if everyones and not self._viewer.has("admin"):
            raise ForbiddenError("only an administrator may list everyone's subscriptions")
        return self._cards("1 = 1" if everyones else "subscriber = :subscriber", subscriber=self._subscriber)

    def remove(self, subscription_id: str) -> None:
        """An administrator may end anyone's."""
        with self._records.write() as tx:
            subscriber = tx.value("SELECT subscriber FROM subscriptions WHERE id = :id", id=subscription_id)
            if subscriber is None or not (subscriber == self._subscriber or self._viewer.has("admin")):
                raise NotFoundError(f"no subscription has the id {subscription_id!r}")
            tx.run("DELETE FROM subscriptions WHERE id = :id", id=subscription_id)
            record(tx, self._viewer, Act("subscription.remove", subscription_id, {"subscriber": subscriber}))

    def _cards(self, condition: str, **parameters: str) -> list[SubscriptionCard]:
        sql = f"""SELECT token_id, asset, id, subscriber, watch, kinds, destination, created_at FROM subscriptions
            WHERE {condition} ORDER BY created_at, id"""
        with self._records.read() as tx:
            rows = tx.rows(sql, **parameters)
            live = holders(tx, {row[0] for row in rows if row[0]})
        assets = self._matcher.cards(self._viewer, (row[1] for row in rows))
        return [
            {
                "id": id_,
                "subscriber": subscriber,
                "watch": watch,
                "asset": assets.get(asset),
                "kinds": json.loads(kinds),
                "destination": destination,
                "active": token is None or token in live,
                "created_at": format_time(created_at),
            }
            for token, asset, id_, subscriber, watch, kinds, destination, created_at in rows
        ]
