"""The slow and obvious way to decide: everything read afresh, and all of every policy put to Cedar for each column."""

import re
from datetime import UTC, datetime

import cedarpy

from dyeline.auth.users import stored_user
from dyeline.governance.catalog.assets import known_columns
from dyeline.governance.catalog.stewardship.directory import directory_in
from dyeline.governance.catalog.tags.marks import WHOLE, InForce
from dyeline.governance.policy.grants import grants_in_force
from dyeline.governance.policy.language import all_statements, policy_set
from dyeline.governance.policy.row_filters import columns_in, filled_in
from dyeline.governance.policy.verdicts import strictest, verdict_of
from dyeline.governance.policy.versions import latest_version, policies_at
from dyeline.graph.queries.catalog import Catalog
from dyeline.graph.queries.finding import find
from dyeline.model.access import GuardedColumn, GuardedTable, TableDecision, denial
from dyeline.model.errors import ConflictError, NotFoundError
from dyeline.model.names import AssetName
from dyeline.model.tags import SENSITIVE, is_protective, level_of, with_parents
from dyeline.model.viewer import DYELINE


def plain_table(store, wanted):
    with store.projections.read() as tx:
        catalog = Catalog(tx, DYELINE)
        try:
            number, card = find(catalog, wanted)
        except (NotFoundError, ConflictError):
            return None
        portrait = catalog.portrait(number)
        in_force = InForce.of(tx, number, portrait)
    ruled = {(it.column.lower(), it.tag) for it in portrait.rulings if it.holds}

    def guard(column):
        key = column.name.lower()
        kin = [it for it in in_force.columns() if it.startswith(f"{key}.") or key.startswith(f"{it}.")]
        found = [(place, tag) for place in (WHOLE, key, *kin) for tag in in_force.on(place)]
        found += [(key, SENSITIVE)] if in_force.is_suspect(key) else []
        trusted = [it for it in found if is_protective(it[1]) or it in ruled or it[1] in in_force.inherited(it[0])]
        tags, vouched = ({parent for _, tag in some for parent in with_parents(tag)} for some in (found, trusted))
        return GuardedColumn(column.name, column.type, frozenset(tags), frozenset(tags - vouched))

    name, columns = AssetName(card["namespace"], card["name"]), tuple(map(guard, known_columns(portrait, in_force)))
    owners = frozenset(portrait.owners), "owners" in portrait.editors or not portrait.owners
    return GuardedTable(card["id"], name, columns, bool(portrait.columns), *owners, portrait.domain)


class Plain:
    def __init__(self, store, at, policies=None):
        self._store = store
        self._time = datetime.fromtimestamp(at // 10**6, UTC)
        with store.records.read() as tx:
            self._statements = all_statements(policies_at(tx, latest_version(tx)) if policies is None else policies)
            self._grants, self._teams = grants_in_force(tx, at), directory_in(tx).owners
        self._cedar = policy_set(dict(enumerate(self._statements)))

    def decide(self, user_id, table, purpose="", user=None):
        with self._store.records.read() as tx:
            user = user or stored_user(tx, user_id)
        if user is None:
            return TableDecision(table, (denial("the user is not known"),) * len(table.columns))
        verdicts, filters = [], set()
        for column in table.columns:
            readings = [self._evaluate(user_id, user, table, column, purpose, vouched) for vouched in (False, True)]
            verdicts.append(strictest(verdict for verdict, _ in readings))
            filters.update(it.row_filter for _, matching in readings for it in matching if it.row_filter)
        if any(columns_in(it) - {column.name.lower() for column in table.columns} for it in filters):
            verdicts, filters = [denial("a row filter names a column that the table lacks")] * len(verdicts), ()
        return TableDecision(table, tuple(verdicts), tuple(sorted({filled_in(it, user_id, user) for it in filters})))

    def _evaluate(self, user_id, user, table, column, purpose, vouched):
        tags = column.tags - column.unvouched if vouched else column.tags
        owners = table.owners if table.owners_are_vouched or not vouched else frozenset()
        members = {member for it in owners if it in self._teams for member in self._teams[it].members}
        grants = [it for it in self._grants if (it.user, it.asset) == (user_id, table.id) and it.covers(column.name)]
        principal, resource = {"type": "User", "id": user_id}, {"type": "Column", "id": ""}
        about = {"tags": sorted(tags), "level": level_of(tags) or "", "name": column.name, "table": table.name.name}
        about |= {"namespace": table.name.namespace, "domain": table.domain, "owners": sorted(owners)}
        context = {
            "purpose": purpose,
            "now": {"__extn": {"fn": "datetime", "arg": f"{self._time:%Y-%m-%dT%H:%M:%SZ}"}},
            "hour": self._time.hour,
            "weekday": self._time.isoweekday(),
            "is_owner": user_id in owners | members,
            "approved": any(not it.is_emergency for it in grants),
            "emergency": any(it.is_emergency for it in grants),
        }
        attributes = {"roles": user.roles, "groups": user.groups, "region": user.region}
        entities = [
            {"uid": uid, "attrs": it, "parents": []} for uid, it in ((principal, attributes), (resource, about))
        ]
        request = {"principal": principal, "action": 'Action::"read"', "resource": resource, "context": context}
        result = cedarpy.is_authorized(request, self._cedar, entities).diagnostics
        if result.errors:
            failing = re.findall(r"policy `(\d+)`", " ".join(result.errors))
            return verdict_of((), [self._statements[int(it)] for it in failing] or self._statements), []
        matching = [self._statements[int(number)] for number in result.reasons]
        return verdict_of(matching), matching
