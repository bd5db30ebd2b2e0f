"""One export, from the order to its record in the audit trail."""

from dataclasses import dataclass

from dyeline.audit.trail import Act, record
from dyeline.governance.policy.decider import Snapshot
from dyeline.governance.policy.exports.lake_formation import LakeFormation
from dyeline.governance.policy.exports.notes import Notes
from dyeline.governance.policy.exports.plans import Target, nameable_users, plan_of
from dyeline.governance.policy.exports.ranger import Ranger
from dyeline.governance.policy.exports.snowflake import Snowflake
from dyeline.governance.policy.exports.standing import Standing
from dyeline.governance.policy.language import APPROVED_REQUEST
from dyeline.graph.queries.catalog import Catalog
from dyeline.graph.queries.finding import Reference, list_assets
from dyeline.model.access import GuardedTable
from dyeline.model.answers.policy_exports import ExportTarget, PolicyExport
from dyeline.model.errors import BadInputError, NotFoundError
from dyeline.model.limits import MAX_PAGE
from dyeline.model.names import normal_namespace
from dyeline.model.viewer import Viewer
from dyeline.sql.masks import MASK_KEY
from dyeline.store.store import Store


@dataclass(frozen=True, slots=True)
class Order:
    target: ExportTarget
    namespace: str
    service: str | None = None  # Ranger's
    principal: str | None = None  # Lake Formation's


def export(store: Store, snapshot: Snapshot, viewer: Viewer, order: Order) -> PolicyExport:
    """It changes nothing, but is recorded, since masks carry their keys."""
    namespace, notes = normal_namespace(order.namespace), Notes()
    target = _target(order, namespace, store.keys.derive(MASK_KEY))
    tables = _tables(store, snapshot, viewer, namespace)
    standing = Standing(snapshot, nameable_users(snapshot.users, target, notes), notes)
    files = target.files(plan_of(tables, standing, target, notes), notes)
    _note_grants(snapshot, {it.id: it for it in tables}, notes)
    with store.records.write() as tx:
        record(tx, viewer, Act("policy.export", namespace, {"target": order.target, "version": snapshot.version}))
    return PolicyExport(
        target=order.target,
        namespace=namespace,
        policy_version=snapshot.version,
        files=files,
        unexpressed=notes.listed(),
    )


def _target(order: Order, namespace: str, mask_key: bytes) -> Target:
    if order.principal and order.target != "lake-formation":
        raise BadInputError("only lake-formation takes a principal", field="principal")
    if order.target in ("ranger-hive", "ranger-trino"):
        if not order.service:
            raise BadInputError("Ranger's files name a service", hint="give its name in Ranger", field="service")
        return Ranger("hive" if order.target == "ranger-hive" else "trino", order.service, mask_key)
    if order.service:
        raise BadInputError("only ranger-hive and ranger-trino take a service", field="service")
    return Snowflake(mask_key) if order.target == "snowflake" else LakeFormation(namespace, order.principal)


def _tables(store: Store, snapshot: Snapshot, viewer: Viewer, namespace: str) -> dict[GuardedTable, bool]:
    """Those that the viewer sees, and whether each is a view."""
    kinds: dict[str, str] = {}
    cursor = None
    with store.projections.read() as tx:
        while True:
            page = list_assets(Catalog(tx, viewer), Reference(None, namespace), None, cursor, MAX_PAGE)
            kinds |= {it["id"]: it["kind"] for it in page["items"]}
            if (cursor := page["next"]) is None:
                break
    tables = {it: kinds[it.id] == "view" for it in snapshot.tables(namespace) if it.id in kinds}
    if not tables:
        raise NotFoundError(f"the namespace {namespace!r} has no tables")
    return tables


def _note_grants(snapshot: Snapshot, tables: dict[str, GuardedTable], notes: Notes) -> None:
    for it in (grant for grant in snapshot.grants if grant.asset in tables):
        what, policies = ("emergency access", []) if it.is_emergency else ("an approved request", [APPROVED_REQUEST])
        notes.add(f"{what} expires, and an export does not: it is left out", tables[it.asset], "", policies, it.user)
