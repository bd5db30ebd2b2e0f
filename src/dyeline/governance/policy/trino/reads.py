"""Trino's reads, as the audit trail takes them."""

from collections.abc import Mapping

from dyeline.audit.accesses import Read
from dyeline.governance.policy.recording import reads_among
from dyeline.governance.policy.trino.cluster import Cluster, TableName
from dyeline.governance.policy.trino.columns import Column, columns_of
from dyeline.model.access import GuardedColumn, GuardedTable, TableDecision, Verdict

EXEMPT = Verdict("allow", None, ("(exempt in Trino)",))


def decision_for(cluster: Cluster, user: str, table: GuardedTable) -> TableDecision:
    if user in cluster.exempt:
        return TableDecision(table, (EXEMPT,) * len(table.columns))
    return cluster.snapshot.decide(user, table)


def columns_for(cluster: Cluster, user: str, table: GuardedTable | None) -> dict[str, Column]:
    return columns_of(decision_for(cluster, user, table)) if table else {}


def noteworthy(user: str, table: GuardedTable, asked: Mapping[str, Column]) -> list[Read]:
    """The columns that are denied or sensitive."""
    judged = ((GuardedColumn(name, it.type, it.tags), it.verdict) for name, it in sorted(asked.items()))
    return reads_among(user, "", table, judged)


def refusal(cluster: Cluster, user: str, name: TableName, columns: list[str]) -> Read:
    """Of a table as a whole, which may not be known."""
    if table := cluster.table(name):
        return Read(user, table.name.namespace, table.name.name, columns, "deny", asset=table.id)
    return Read(user, cluster.namespace, str(name), columns, "deny")
