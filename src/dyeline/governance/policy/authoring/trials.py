"""Runs test cases against policies."""

from collections.abc import Mapping

from dyeline.auth.users import User
from dyeline.governance.policy.authoring.cases import Case, MadeUpColumn, RealColumn, Suite, Wording, listed
from dyeline.governance.policy.authoring.explaining import outcome_of
from dyeline.governance.policy.authoring.filter_rules import filter_fault
from dyeline.governance.policy.authoring.folder import PolicyFolder
from dyeline.governance.policy.authoring.likeness import with_members
from dyeline.governance.policy.authoring.validation import require_valid
from dyeline.governance.policy.authoring.vocabulary import and_parents
from dyeline.governance.policy.cache.program import Program
from dyeline.governance.policy.decider import Snapshot
from dyeline.governance.policy.facts import Standing
from dyeline.governance.policy.language import APPROVED_REQUEST, all_statements
from dyeline.governance.policy.row_filters import columns_in, filled_in, parsed_filter
from dyeline.graph.queries.finding import Reference
from dyeline.model.access import GuardedColumn, GuardedTable, TableDecision, denial
from dyeline.model.answers.policies import PolicyCaseResult, PolicyOutcome, PolicyTestReport
from dyeline.model.errors import NotFoundError
from dyeline.model.names import AssetName
from dyeline.model.tag_tree import BUILT_IN
from dyeline.model.tags import tag_named
from dyeline.model.times import SECOND


def run_offline(folder: PolicyFolder, suite: Suite) -> PolicyTestReport:
    """The tags that exist are the built-in ones, and those that the test cases declare or use."""
    used = (tag for it in suite.cases if isinstance(it.column, MadeUpColumn) for tag in listed(it.column.tags))
    known = and_parents(tag_named(it, is_new=False) for it in (*BUILT_IN, *suite.tags, *used))
    require_valid(folder.policies, lambda _: known)
    return run_suite(folder.policies, suite, None)


def run_suite(policies: Mapping[str, str], suite: Suite, real: Snapshot | None) -> PolicyTestReport:
    results = list(map(_Trial(policies, real).result, suite.cases))
    failed = sum(it["failure"] is not None for it in results)
    return {"passed": len(results) - failed, "failed": failed, "cases": results}


class _Trial:
    def __init__(self, policies: Mapping[str, str], real: Snapshot | None) -> None:
        self._program, self._real = Program(policies), real
        filters = (it.row_filter for it in all_statements(policies) if it.row_filter)
        self._filtered = sorted({name for it in filters for name in columns_in(it)})

    def result(self, case: Case) -> PolicyCaseResult:
        outcome, failure = None, None
        try:
            outcome = self._outcome(case)
            failure = _failure(case.said, outcome)
        except NotFoundError as error:
            # What is not known is denied, so a slip in a name would pass for the denial that was expected.
            failure = error.message
        name = case.said.name or f"the case on line {case.line}"
        return {"file": case.file, "line": case.line, "name": name, "failure": failure, "outcome": outcome}

    def _outcome(self, case: Case) -> PolicyOutcome:
        (user_id, user), column = self._user(case), case.column
        table = _made_up(column, self._filtered) if isinstance(column, MadeUpColumn) else self._real_table(column)
        program, (kinds, places) = self._program, self._program.layout(table)
        # A made-up column is the same with a server as without, so its teams have no members.
        owners = with_members(table.owners, self._real.directory) if self._real and table.id else table.owners
        told, vouched = (
            program.context(case.said.purpose, case.at // SECOND, Standing(it, case.said.approved, case.said.emergency))
            for it in (user_id in owners, user_id in owners and table.owners_are_vouched)
        )
        outcomes = [program.outcome(program.user(user_id, user), table, kind, told, vouched) for kind in kinds]
        filters = {text for it in outcomes for text in it.row_filters}
        if any(columns_in(it) - {column.name.lower() for column in table.columns} for it in filters):
            return outcome_of(denial("a row filter names a column that the table lacks"), ())
        decision = TableDecision(table, tuple(outcomes[place].verdict for place in places))
        verdict = decision.of(column.name or table.columns[0].name)
        return outcome_of(verdict, tuple(sorted({filled_in(it, user_id, user) for it in filters})))

    def _user(self, case: Case) -> tuple[str, User]:
        if not isinstance(user := case.user, str):
            return user.id or "someone", User(listed(user.roles), listed(user.groups), user.region)
        if not self._real or user not in self._real.users:
            raise NotFoundError(f"no user has the id {user!r}")
        return user, self._real.users[user]

    def _real_table(self, column: RealColumn) -> GuardedTable:
        wanted = Reference(None, column.namespace, column.asset, by_ending=True)
        if (found := self._real.table(wanted) if self._real and column.asset else None) is None:
            raise NotFoundError(f"no asset is named {column.asset!r}, or several are")
        if column.name.lower() not in (it.name.lower() for it in found.columns):
            raise NotFoundError(f"{found.name.name} has no column named {column.name!r}")
        return found


def _made_up(column: MadeUpColumn, filtered: list[str]) -> GuardedTable:
    """The columns beside it have its tags, so that they bring no row filter that it does not."""
    name = column.name or "example"
    tags = frozenset(and_parents(tag_named(it, is_new=False) for it in listed(column.tags)))
    beside = [it for it in (filtered if column.beside is None else listed(column.beside)) if it.lower() != name.lower()]
    return GuardedTable(
        "",
        AssetName(column.namespace, column.table),
        tuple(GuardedColumn(it, None, tags) for it in (name, *beside)),
        has_schema=True,
        owners=frozenset(listed(column.owners)),
        domain=column.domain,
    )


def _failure(said: Wording, found: PolicyOutcome) -> str | None:
    names = ", ".join(it for it in found["policies"] if it != APPROVED_REQUEST)
    by = f"{found['reason']} ({names})" if names else found["reason"]
    if said.effect != found["effect"] or said.mask not in (None, found["mask"]):
        wanted, got = (
            f"mask ({it[1]})" if it[1] else it[0] for it in ((said.effect, said.mask), (found["effect"], found["mask"]))
        )
        return f"expected {wanted}, but got {got}: {by}"
    if set(map(_spelled, listed(said.row_filters))) != set(map(_spelled, found["row_filters"])):
        return f"expected the row filters {list(listed(said.row_filters))}, but got {found['row_filters']}"
    if said.policies is not None and set(listed(said.policies)) != set(found["policies"]):
        return f"expected it to be decided by {', '.join(listed(said.policies)) or 'no policy'}, but {by}"
    return None


def _spelled(condition: str) -> str:
    """Spaces and the case of keywords make no difference."""
    return condition if filter_fault(condition) else str(parsed_filter(condition).sql())
