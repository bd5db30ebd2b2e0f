"""Apache Ranger's import files for a Hive or Trino service: roles, policies and tags."""

import re
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal

from sqlglot import exp

from dyeline.governance.policy.exports.expressions import condition_of, note_stand_in
from dyeline.governance.policy.exports.notes import Notes
from dyeline.governance.policy.exports.plans import Cohort, Plan, TablePlan, digest, json_file
from dyeline.model.access import GuardedColumn, Mask, Verdict
from dyeline.model.answers.policy_exports import ExportedFile
from dyeline.sql.masking.types import column_type
from dyeline.sql.masks import mask_applied, masked, spelled

Json = dict[str, Any]

_LEVELS = {"hive": ("database", "table"), "trino": ("catalog", "schema", "table")}
_POLICY_TYPES = {"access": 0, "mask": 1, "rows": 2}
# Wildcards, macros such as {USER}, the macros' escape, and what the Hive plug-in puts between columns.
_SPECIAL = re.compile(r"[*?{}\\,]")
_LONGEST_NAME = 255


class Ranger:
    def __init__(self, engine: Literal["hive", "trino"], service: str, mask_key: bytes) -> None:
        self._engine, self._service, self._key = engine, service, mask_key
        self.naming = f"{'.'.join(_LEVELS[engine])}, free of Ranger's patterns"

    def path_of(self, name: str) -> tuple[str, ...] | None:
        path = tuple(name.split("."))
        return path if len(path) == len(_LEVELS[self._engine]) and all(map(_is_literal, path)) else None

    def can_name_user(self, user: str) -> bool:
        return _is_literal(user)

    def files(self, plan: Plan, notes: Notes) -> list[ExportedFile]:
        roles = [
            {"name": it.name, "users": [{"name": user, "isAdmin": False} for user in it.users]} for it in plan.cohorts
        ]
        policies = [policy for it in plan.tables for policy in self._policies(it, plan.cohorts, notes)]
        # They are imported one by one, so a restriction must come before the access that it restricts.
        policies.sort(key=lambda it: -it["policyType"])
        return [
            json_file("ranger-roles.json", {"metaDataInfo": {}, "roles": roles}),
            json_file("ranger-policies.json", {"metaDataInfo": {}, "policies": policies}),
            json_file("ranger-tags.json", self._tags(plan, notes)),
        ]

    def _policies(self, plan: TablePlan, everyone: Iterable[Cohort], notes: Notes) -> Iterator[Json]:
        filters = self._filters(plan, notes)
        plan = plan.without(cohort for cohort, text in filters.items() if text is None)
        if items := _items("rowFilterInfo", {cohort: {"filterExpr": it} for cohort, it in filters.items() if it}):
            yield self._policy("rows", plan.path) | {"rowFilterPolicyItems": items}
        for column, verdicts in plan.each_verdict():
            if not _is_literal(column.name):
                policies = (name for it in verdicts.values() for name in it.policies)
                notes.add(
                    "Ranger would read this name as a pattern: it is not granted", plan.table, column.name, policies
                )
                continue
            path = (*plan.path, column.name)
            masks = {cohort: self._mask(plan, column, it, notes) for cohort, it in verdicts.items() if it.mask}
            if masks:
                yield self._policy("mask", path) | {"dataMaskPolicyItems": _items("dataMaskInfo", masks)}
            allowed = dict.fromkeys(cohort for cohort, it in verdicts.items() if it.effect != "deny")
            denied = [it for it in everyone if it not in allowed]
            yield self._policy("access", path) | {
                "policyItems": [_item(allowed)] if allowed else [],
                "denyPolicyItems": [_item(denied)] if denied else [],
            }

    def _filters(self, plan: TablePlan, notes: Notes) -> dict[Cohort, str | None]:
        filters: dict[Cohort, str | None] = {}
        for cohort, reading in plan.readers.items():
            if reading.row_filters:
                condition = condition_of(reading, plan.columns, self._engine)
                text = condition.sql(self._engine) if condition else None
                filters[cohort] = None if text is None or "${" in text else text
                if filters[cohort] is None:
                    reason = (
                        "a row filter holds a macro of Ranger's, or SQL that the engine lacks: its users are denied"
                    )
                    notes.add(reason, plan.table, policies=reading.filtering)
        return filters

    def _mask(self, plan: TablePlan, column: GuardedColumn, verdict: Verdict, notes: Notes) -> Json:
        """Ranger's own masks show more than ours: its hash has no key, and its redaction keeps lengths."""
        mask: Mask = verdict.mask or "null"
        dialect = "trino" if self._engine == "trino" else "spark"
        if (self._engine, mask) == ("hive", "year"):  # Hive has no DATE_TRUNC
            if column_type(column.type, dialect).family == "date":
                return {"dataMaskType": "MASK_DATE_SHOW_YEAR"}
            mask = "redact"
        mask = mask_applied(column.type, mask, dialect)
        note_stand_in(mask, verdict, plan.table, column, notes)
        if mask == "null":
            return {"dataMaskType": "MASK_NULL"}
        # Ranger would put the name in place of {col} without quotes.
        value = exp.Column(this=spelled(column.name, dialect))
        text = masked(value, column.type, mask, dialect, self._key).sql(self._engine)
        return {"dataMaskType": "CUSTOM", "valueExpr": text}

    def _policy(self, kind: str, path: tuple[str, ...]) -> Json:
        return {
            "service": self._service,
            "serviceType": self._engine,
            "name": f"dyeline-{kind}-{digest([it.lower() for it in path])}",
            "policyType": _POLICY_TYPES[kind],
            "policyPriority": 0,
            "policyLabels": ["dyeline"],
            "isEnabled": True,
            "isAuditEnabled": True,
            "resources": self._resource(path),
        }

    def _resource(self, path: tuple[str, ...]) -> Json:
        levels = zip((*_LEVELS[self._engine], "column"), path, strict=False)
        return {level: {"values": [name], "isExcludes": False, "isRecursive": False} for level, name in levels}

    def _tags(self, plan: Plan, notes: Notes) -> Json:
        numbers: dict[str, int] = {}
        resources: list[Json] = []
        tags_of = {}
        for table, column in ((it, column) for it in plan.tables for column in it.columns if column.tags):
            kept = sorted(filter(_is_literal, column.tags)) if _is_literal(column.name) else []
            for tag in column.tags.difference(kept):
                notes.add(
                    f"the tag {tag!r} is left out: Ranger cannot name it, or its column", table.table, column.name
                )
            if kept:
                path, number = (*table.path, column.name), len(resources) + 1
                resource = {"serviceName": self._service, "resourceElements": self._resource(path)}
                resources.append(self._identity(number, "resource", *path) | resource)
                tags_of[number] = [numbers.setdefault(it, len(numbers) + 1) for it in kept]
        return {
            "op": "add_or_update",
            "serviceName": self._service,
            "tagDefinitions": {
                number: {"id": number, "name": it, "source": "Dyeline"} for it, number in numbers.items()
            },
            "tags": {number: self._identity(number, "tag", it) | {"type": it} for it, number in numbers.items()},
            "serviceResources": resources,
            "resourceToTagIds": tags_of,
        }

    def _identity(self, number: int, *names: str) -> Json:
        return {"id": number, "guid": str(uuid.uuid5(uuid.NAMESPACE_OID, digest(self._service, *names)))}


def _items(field: str, details: Mapping[Cohort, Json]) -> list[Json]:
    alike = defaultdict[tuple[tuple[str, Any], ...], list[Cohort]](list)
    for cohort, detail in details.items():
        alike[tuple(detail.items())].append(cohort)
    return [_item(cohorts) | {field: dict(detail)} for detail, cohorts in alike.items()]


def _item(cohorts: Iterable[Cohort]) -> Json:
    accesses = [{"type": "select", "isAllowed": True}]
    return {"accesses": accesses, "roles": [it.name for it in cohorts], "delegateAdmin": False}


def _is_literal(name: str) -> bool:
    return 0 < len(name) <= _LONGEST_NAME and name.isprintable() and name == name.strip() and not _SPECIAL.search(name)
