"""Where the warehouse and the policies disagree, and what would mend it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import get_args

from dyeline.governance.policy.warehouses.comparison import Comparison
from dyeline.model.answers.enforcement import DriftKind, GrantDrift
from dyeline.model.grants import Key, Obstacle, Plan, Reach, Relation, Step, Wanted

_Difference = tuple[DriftKind, Collection[str], str]
_NO_KEY = "a masking view needs the mask key, which only drive mode stores in the warehouse"


def drift_in(compared: Comparison) -> list[GrantDrift]:
    """The most dangerous first."""
    order = {"wider": 0, "unmapped": 1, "narrower": 2}
    return sorted([*_of_mapped(compared), *_of_unmapped(compared)], key=lambda it: order[it["kind"]])


def counted(drift: Sequence[GrantDrift]) -> dict[DriftKind, int]:
    return {kind: sum(it["kind"] == kind for it in drift) for kind in get_args(DriftKind)}


def _of_mapped(compared: Comparison) -> Iterator[GrantDrift]:
    steps, obstacles = _by_place(compared.plan)
    for key, wishes in compared.aims.wishes.items():
        for role, wanted in wishes.items():
            place, reach = (key, role), compared.reaches[key, role]
            allowed = compared.aims.allowed.get(key, wishes)[role]
            for difference in (*_wider(compared, key, role, wanted, reach), *_narrower(allowed, reach)):
                found = _drift(compared, key, role, difference, steps[place], obstacles[place])
                if why := compared.aims.withheld.get(place):
                    found["reason"] = f"it is withheld, because {why}"
                elif not found["sql"] and not found["reason"]:
                    found["reason"] = _why_unmended(reach)
                yield found


def _wider(compared: Comparison, key: Key, role: str, wanted: Wanted, reach: Reach) -> Iterator[_Difference]:
    if extra := reach.columns.keys() - wanted.clear:
        ways = " and ".join(sorted({reach.columns[it] for it in extra}))
        is_known = compared.survey.relations[compared.aims.table_of(key)].asset in compared.decisions.tables
        what = "columns that policy masks or denies" if is_known else "a table that the catalog lacks"
        yield "wider", extra, f"reads {what}, by {ways}"
    is_held = reach.rows == "our_filter" and (key, role) not in compared.plan.stale_filters
    if wanted.row_filters and reach.columns and not is_held:
        yield "wider", (), f"is not held to its row filter, {' AND '.join(wanted.row_filters)}"
    if reach.view and (key, role) in compared.plan.stale_views:
        yield "wider", reach.view_columns, "reads a masking view that is not as policy would have it"


def _narrower(allowed: Wanted, reach: Reach) -> Iterator[_Difference]:
    if allowed.is_ceiling:
        return
    if missing := {*allowed.clear, *allowed.masks} - reach.columns.keys() - reach.view_columns:
        yield "narrower", missing, "cannot read columns that policy allows or masks"
    if reach.columns and allowed.clear and not allowed.row_filters and reach.rows != "all":
        yield "narrower", (), "is limited by row security, where policy allows every row"


def _of_unmapped(compared: Comparison) -> Iterator[GrantDrift]:
    """Roles that cannot log in show through their members."""
    survey, known = compared.survey, {*compared.managed, *compared.logins, *compared.settings.roles}
    strangers = [role for role, can_log_in in sorted(survey.roles.items()) if can_log_in and role not in known]
    for key, relation in survey.relations.items() if strangers else ():
        sensitive = _sensitive(compared, relation)
        for role in strangers if sensitive else ():
            reach = survey.reach(role, key)
            if read := sensitive & reach.columns.keys():
                ways = " and ".join(sorted({reach.columns[it] for it in read}))
                plan = survey.withdrawal(role, key, sensitive)
                difference: _Difference = "unmapped", read, f"has no user, and reads sensitive columns by {ways}"
                found = _drift(compared, key, role, difference, plan.steps, plan.obstacles)
                found["reason"] = found["reason"] or "Dyeline leaves an unmapped role alone; map it, or exempt it"
                yield found


def _sensitive(compared: Comparison, relation: Relation) -> set[str]:
    def own(key: Key) -> set[str]:
        found = compared.survey.relations.get(compared.aims.table_of(key))
        table = compared.decisions.tables.get(found.asset) if found else None
        return {it.name.lower() for it in table.columns if it.is_sensitive} if table else set()

    if relation.asset not in compared.decisions.tables and relation.runs_as_owner:
        uses = any(own(key) & {it.lower() for it in columns} for key, columns in relation.reads.items())
        return set(relation.columns if uses else ())
    names = own(relation.key)
    return {it for it in relation.columns if it.lower() in names}


def _by_place(plan: Plan) -> tuple[dict[tuple[Key, str], list[Step]], dict[tuple[Key, str], list[Obstacle]]]:
    steps, obstacles = defaultdict(list), defaultdict(list)
    for step in plan.steps:
        for place in {(key, role) for key in step.tables for role in step.roles}:
            steps[place].append(step)
    for it in plan.obstacles:
        obstacles[it.table, it.role].append(it)
    return steps, obstacles


def _drift(
    compared: Comparison,
    key: Key,
    role: str,
    difference: _Difference,
    steps: Sequence[Step],
    obstacles: Sequence[Obstacle],
) -> GrantDrift:
    relation, (kind, columns, words) = compared.survey.relations[key], difference
    reasons = [it.reason for it in obstacles]
    if any(it.secrets for it in steps):
        steps = [it for it in steps if not it.is_for_view]
        reasons += [_NO_KEY] * (kind == "narrower")
    if compared.settings.mode == "drive" and kind != "unmapped":
        reasons += [it.refusal for it in steps if it.refusal]
        reasons += [
            f"it changes the rights of {it.affects[0]}, so a person must apply it" for it in steps if it.affects
        ]
    table = compared.decisions.tables.get(compared.survey.relations.get(compared.aims.table_of(key), relation).asset)
    return {
        "kind": kind,
        "role": role,
        "user": compared.mapping.get(role),
        "asset": table.id if table else None,
        "namespace": relation.asset.namespace,
        "name": relation.asset.name,
        "columns": [it for it in relation.columns if it in columns],
        "summary": f"{role} {words}",
        "sql": [*(it.sql for it in steps), *dict.fromkeys(it.sql for it in obstacles if it.sql)],
        "reason": "; ".join(dict.fromkeys(reasons)) or None,
    }


def _why_unmended(reach: Reach) -> str:
    if reach.rows == "their_filter":
        return "the table has row security of its own, which Dyeline never changes"
    return "no grant on this relation would mend it; a view that runs as its reader needs rights to what it reads"
