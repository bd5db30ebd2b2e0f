"""Requests to AWS Lake Formation's API: LF-tags, data cells filters and grants, and the requests that revoke those."""

import re
from collections.abc import Iterator
from typing import Any

from dyeline.governance.policy.exports.expressions import condition_of
from dyeline.governance.policy.exports.notes import Notes
from dyeline.governance.policy.exports.partiql import row_expression
from dyeline.governance.policy.exports.plans import Plan, TablePlan, digest, json_file
from dyeline.governance.policy.exports.standing import Reading
from dyeline.model.answers.policy_exports import ExportedFile
from dyeline.model.errors import BadInputError
from dyeline.model.tags import is_protective

Json = dict[str, Any]

_GLUE = re.compile(r"arn:(aws[a-z-]*):glue:[a-z0-9-]+:([0-9]{12})")
_PRINCIPAL = re.compile(r"arn:aws[a-z-]*:iam::([0-9]{12}):(?:user|role)/[\w+=,.@/-]*\{user\}[\w+=,.@-]*", re.ASCII)
_IAM_NAME = re.compile(r"[\w+=,.@-]{1,64}", re.ASCII)
_TABLE = re.compile(r"table/([^/]+)/([^/]+)|(?:awsdatacatalog\.)?([^./]+)\.([^./]+)")
_TAG_KEY = re.compile(r"[\w .:/=+@%-]{1,50}")
_LONGEST_NAME, _TAGS_ON_A_COLUMN, _MOST_TAGS = 255, 50, 1000


class LakeFormation:
    naming = "table/DATABASE/TABLE or DATABASE.TABLE, in parts of up to 255 printable characters"

    def __init__(self, namespace: str, principal: str | None) -> None:
        glue = _GLUE.fullmatch(namespace)
        self._principal = principal or (f"arn:{glue[1]}:iam::{glue[2]}:user/{{user}}" if glue else "")
        if not (iam := _PRINCIPAL.fullmatch(self._principal)):
            hint = "give one such as arn:aws:iam::123456789012:role/{user}"
            raise BadInputError("the principal is not an IAM ARN with {user} in its name", hint=hint, field="principal")
        self._account = glue[2] if glue else iam[1]

    def path_of(self, name: str) -> tuple[str, ...] | None:
        found = _TABLE.fullmatch(name.lower())
        path = tuple(filter(None, found.groups())) if found else ()
        return path if path and all(map(_is_name, path)) else None

    def can_name_user(self, user: str) -> bool:
        return bool(_IAM_NAME.fullmatch(self._principal.rpartition("/")[2].replace("{user}", user)))

    def files(self, plan: Plan, notes: Notes) -> list[ExportedFile]:
        access = [request for it in plan.tables for request in self._access(it, notes)]
        revoking = [
            _request("RevokePermissions", **it["parameters"]) for it in access if it["operation"] == "GrantPermissions"
        ]
        return [
            json_file("lake-formation.json", {"requests": [*self._tags(plan, notes), *access]}),
            json_file("lake-formation-revoke.json", {"requests": revoking}),
        ]

    def _access(self, plan: TablePlan, notes: Notes) -> Iterator[Json]:
        made: set[str] = set()
        for cohort, reading in plan.readers.items():
            if not (shown := _clear_columns(plan, reading, notes)):
                continue
            resource: Json = {"TableWithColumns": self._columns(plan, shown)}
            if reading.row_filters:
                if not (expression := _expression(plan, reading, notes)):
                    continue
                name = f"dyeline_{digest(expression, shown)}"
                database, table = plan.path
                cells = {"TableCatalogId": self._account, "DatabaseName": database, "TableName": table, "Name": name}
                resource = {"DataCellsFilter": cells}
                if name not in made:
                    made.add(name)
                    data = cells | {"RowFilter": {"FilterExpression": expression}, "ColumnNames": shown}
                    yield _request("CreateDataCellsFilter", TableData=data)
            withheld = [it.name.lower() for it in plan.columns if it.name.lower() not in shown]
            if withheld:
                reason = "a partition key cannot be withheld: skip any grant whose unless_partitioned_by has one"
                notes.add(reason, plan.table, policies=(n for it in reading.verdicts if it.mask for n in it.policies))
            for user in cohort.users:
                principal = {"DataLakePrincipalIdentifier": self._principal.replace("{user}", user)}
                grant = _request("GrantPermissions", Principal=principal, Resource=resource, Permissions=["SELECT"])
                yield grant | {"unless_partitioned_by": withheld}

    def _tags(self, plan: Plan, notes: Notes) -> Iterator[Json]:
        """A resource takes one value of a key, so each tag is a key of its own."""
        keys: dict[str, str] = {}  # and the tag that each stands for
        for table, column in ((it, column) for it in plan.tables for column in it.columns):
            kept: list[Json] = []
            for tag in sorted(column.tags, key=lambda it: (not is_protective(it), it)):
                key = f"dyeline:{tag.lower()}"
                fits = _TAG_KEY.fullmatch(key) and _is_name(column.name) and len(kept) < _TAGS_ON_A_COLUMN
                if fits and key not in keys and len(keys) < _MOST_TAGS:
                    keys[key] = tag
                    yield _request("CreateLFTag", CatalogId=self._account, TagKey=key, TagValues=["true"])
                if fits and keys.get(key) == tag:
                    kept.append({"TagKey": key, "TagValues": ["true"]})
                else:
                    reason = (
                        f"the tag {tag!r} is left out: it passes a limit on LF-tags' number, length, letters or case"
                    )
                    notes.add(reason, table.table, column.name)
            if kept:
                resource = {"TableWithColumns": self._columns(table, [column.name.lower()])}
                yield _request("AddLFTagsToResource", CatalogId=self._account, Resource=resource, LFTags=kept)

    def _columns(self, plan: TablePlan, names: list[str]) -> Json:
        return {"CatalogId": self._account, "DatabaseName": plan.path[0], "Name": plan.path[1], "ColumnNames": names}


def _clear_columns(plan: TablePlan, reading: Reading, notes: Notes) -> list[str]:
    shown = []
    for column, verdict in zip(plan.columns, reading.verdicts, strict=True):
        if verdict.effect == "allow" and _is_name(column.name):
            shown.append(column.name.lower())
        elif verdict.effect != "deny":
            cause = f"has no masks, such as {verdict.mask}" if verdict.mask else "cannot name this column"
            notes.add(f"Lake Formation {cause}: the column is not granted", plan.table, column.name, verdict.policies)
    return shown


def _expression(plan: TablePlan, reading: Reading, notes: Notes) -> str | None:
    condition = None if plan.is_view else condition_of(reading, plan.columns, "athena")
    if condition and (expression := row_expression(condition, plan.columns)):
        return expression
    reason = "a row filter may only compare a table's columns with constants, in under 2,048 characters"
    notes.add(f"{reason}: its users are not granted the table", plan.table, policies=reading.filtering)
    return None


def _request(operation: str, **parameters: object) -> Json:
    return {"operation": operation, "parameters": parameters}


def _is_name(name: str) -> bool:
    return 0 < len(name.encode()) <= _LONGEST_NAME and name.isprintable() and name == name.strip() and "*" not in name
