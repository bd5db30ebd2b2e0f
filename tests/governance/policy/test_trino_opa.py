"""The routes of Trino's OPA plug-in, on requests shaped as its source makes them."""

import re

import pytest

from dyeline.audit.accesses import Accesses
from dyeline.governance.policy.decider import Snapshot
from tests.support.api import local_api
from tests.support.events import DB, dataset, dataset_event, schema
from tests.support.policies import USERS, guarded_shop, put_policy

TRINO = "trino://lake:8080"
ALL = ("scientist-us", "analyst-eu", "support-eu", "etl", "stranger")
KNOWN, EXEMPT = ALL[:-1], ("etl",)


def table(name="pg.core.users", **more):
    return {"table": dict(zip(("catalogName", "schemaName", "tableName"), name.split("."), strict=True)) | more}


def column(name, type_="varchar", of="pg.core.users"):
    return {"column": table(of)["table"] | {"columnName": name, "columnType": type_}}


def function(name):
    return {"function": dict(zip(("catalogName", "schemaName", "functionName"), name.split("."), strict=True))}


CATALOG, SCHEMA = {"catalog": {"name": "pg"}}, {"schema": {"catalogName": "pg", "schemaName": "core"}}
ANALYST = {"user": {"user": "analyst-eu", "groups": []}}
ON_TABLES = """ShowCreateTable CreateTable DropTable RenameTable SetTableProperties SetTableComment SetViewComment
    SetColumnComment AddColumn AlterColumn DropColumn RenameColumn SetTableAuthorization InsertIntoTable DeleteFromTable
    TruncateTable UpdateTableColumns CreateView RenameView SetViewAuthorization DropView CreateViewWithSelectFromColumns
    CreateMaterializedView RefreshMaterializedView SetMaterializedViewProperties DropMaterializedView
    RenameMaterializedView NotInventedYet"""
# The operations, their resource, and who is allowed.
OPERATIONS = [
    ("ExecuteQuery", None, KNOWN),
    ("ReadSystemInformation WriteSystemInformation", None, EXEMPT),
    ("ImpersonateUser", ANALYST, EXEMPT),
    ("ViewQueryOwnedBy FilterViewQueryOwnedBy KillQueryOwnedBy", ANALYST, ("analyst-eu", "etl")),
    ("SetSystemSessionProperty", {"systemSessionProperty": {"name": "query_max_run_time"}}, KNOWN),
    ("SetCatalogSessionProperty", {"catalogSessionProperty": {"catalogName": "pg", "propertyName": "x"}}, KNOWN),
    ("AccessCatalog FilterCatalogs ShowSchemas", CATALOG, KNOWN),
    ("CreateCatalog DropCatalog", CATALOG, EXEMPT),
    ("FilterSchemas ShowTables ShowFunctions", SCHEMA, KNOWN),
    ("CreateSchema DropSchema RenameSchema SetSchemaAuthorization ShowCreateSchema", SCHEMA, EXEMPT),
    (ON_TABLES, table(columns=["id"]), EXEMPT),
    ("ExecuteTableProcedure", table() | {"function": {"functionName": "OPTIMIZE"}}, EXEMPT),
    ("FilterTables ShowColumns SelectFromColumns", table(), KNOWN),
    ("FilterTables ShowColumns SelectFromColumns", table("pg.core.unknown"), EXEMPT),
    ("FilterTables ShowColumns SelectFromColumns", table("pg.core.users$files"), EXEMPT),
    ("SelectFromColumns FilterColumns", table(columns=["id"]), KNOWN),
    ("SelectFromColumns FilterColumns", table(columns=["id", "email"]), KNOWN[1:]),
    ("SelectFromColumns FilterColumns", table(columns=["$path"]), EXEMPT),
    ("SelectFromColumns FilterColumns", table("pg.information_schema.tables", columns=["table_name"]), KNOWN),
    ("SelectFromColumns", table("system.jdbc.tables", columns=["table_name"]), KNOWN),
    ("SelectFromColumns", table("system.runtime.queries", columns=["query"]), EXEMPT),
    ("ExecuteFunction FilterFunctions", function("system.builtin.sequence"), KNOWN),
    ("ExecuteFunction FilterFunctions ExecuteProcedure", function("pg.system.query"), EXEMPT),
    ("CreateViewWithExecuteFunction CreateFunction DropFunction ShowCreateFunction", function("pg.core.f"), EXEMPT),
]


class Plugin:
    def __init__(self, api):
        self.api = api
        token = api.call("POST", "trino/passes", {"name": "trino"})["token"]
        self._query = {"namespace": TRINO, "exempt": "etl", "token": token}

    def post(self, route, **content):
        return self.api.http.post(f"/trino/opa/{route}", params=self._query, **content)

    def send(self, route, user, operation, resource=None):
        context = {"identity": {"user": user, "groups": ["support"]}, "softwareStack": {"trinoVersion": "476"}}
        about = {"filterResources" if isinstance(resource, list) else "resource": resource} if resource else {}
        return self.post(route, json={"input": {"context": context, "action": {"operation": operation, **about}}})

    def ask(self, *question):
        response = self.send(*question)
        assert response.status_code == 200, response.text
        return response.json()["result"]

    def recorded_by(self, *question):
        before = self.api.get("audit/accesses", limit=1000)["items"]
        self.ask(*question)
        found = (it for it in self.api.get("audit/accesses", limit=1000)["items"] if it not in before)
        return [(it["user"], it["table"], it["columns"], it["effect"]) for it in found]


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    with local_api(tmp_path_factory.mktemp("opa")) as api:
        guarded_shop(api)
        api.call("POST", "aliases", {"namespace": TRINO, "to_namespace": DB, "prefix": "pg.", "to_prefix": "shop."})
        api.send(dataset_event(1, dataset("shop.core.users$files", schema=schema("lower_bounds"))))
        local = (
            '@row_filter("country = :region") permit (principal, action, resource) when { resource.name == "plan" };'
        )
        put_policy(api, "local", local)
        yield Plugin(api)


@pytest.mark.parametrize(("operations", "resource", "allowed"), OPERATIONS, ids=range(len(OPERATIONS)))
def test_who_is_allowed_each_operation(plugin, operations, resource, allowed):
    for operation in operations.split():
        assert tuple(it for it in ALL if plugin.ask("allow", it, operation, resource)) == allowed, operation


def test_a_batch_gives_the_places_of_resources_or_of_columns(plugin):
    tables = [table("pg.core.unknown"), table(), table("pg.marts.contacts")]
    assert plugin.ask("batch", "scientist-us", "FilterTables", tables) == [1, 2]
    assert plugin.ask("batch", "scientist-us", "FilterTables", [table(columns=["id", "plan"])]) == [0]
    columns = [table(columns=["email", "id", "new", "plan"])]
    shown = {it: plugin.ask("batch", it, "FilterColumns", columns) for it in ALL}
    assert list(shown.values()) == [[1, 3], [0, 1, 3], [0, 1, 3], [0, 1, 2, 3], []]


def test_row_filters(plugin):
    def conditions(user, name):
        return [it["expression"] for it in plugin.ask("row-filters", user, "GetRowFilters", table(name))]

    assert conditions("scientist-us", "pg.core.users") == ["\"country\" = 'us'"]
    assert conditions("etl", "pg.core.users") == conditions("scientist-us", "pg.marts.contacts") == []
    assert conditions("scientist-us", "system.jdbc.tables") == []
    assert conditions("stranger", "pg.core.users") == conditions("support-eu", "pg.core.unknown") == ["false"]


def test_a_denied_column_that_a_row_filter_needs_reads_as_null(plugin):
    put_policy(
        plugin.api,
        "abroad",
        'forbid (principal == User::"abroad", action, resource) when { resource.name == "country" };',
    )
    plugin.api.call("PUT", "users/abroad", {"region": "us"})
    assert plugin.ask("allow", "abroad", "SelectFromColumns", table(columns=["id", "country"]))
    assert plugin.ask("mask", "abroad", "GetColumnMask", column("country")) == {"expression": "NULL"}


def test_masks_follow_the_type_that_trino_gives(plugin):
    def mask(user, *about):
        return plugin.ask("mask", user, "GetColumnMask", column(*about))

    assert re.fullmatch(
        r'CAST\(.*SHA256.*"email".* AS VARCHAR\(9\)\)', mask("analyst-eu", "email", "varchar(9)")["expression"]
    )
    assert mask("analyst-eu", "email", "bigint")["expression"].endswith("AS BIGINT)")
    assert mask("analyst-eu", "email", "row(a varchar)") == {"expression": "NULL"}
    assert [mask("support-eu", "email"), mask("etl", "email"), mask("analyst-eu", "id")] == [None] * 3
    assert plugin.ask("masks", "analyst-eu", "GetColumnMask", [column("id"), column("email")]) == [
        {"index": 1, "viewExpression": mask("analyst-eu", "email")}
    ]


@pytest.mark.parametrize(
    ("user", "asked"),
    [
        ("scientist-us", column("email")),
        ("stranger", column("id")),
        ("support-eu", column("new")),
        ("support-eu", column("id", of="pg.core.unknown")),
    ],
)
def test_what_is_denied_is_never_answered_as_unmasked(plugin, user, asked):
    assert plugin.ask("mask", user, "GetColumnMask", asked) == {"expression": "NULL"}


@pytest.mark.parametrize(
    ("user", "asked", "recorded"),
    [
        ("support-eu", table(columns=["id", "email"]), (USERS, ["email"], "allow")),
        ("analyst-eu", table(columns=["email"]), (USERS, ["email"], "mask")),
        ("etl", table(columns=["email", "new"]), (USERS, ["email"], "allow")),
        ("scientist-us", table(columns=["id", "email"]), (USERS, ["email"], "deny")),
        ("support-eu", table(columns=["email", "new"]), (USERS, ["new"], "deny")),
        ("stranger", table(columns=[]), (USERS, [], "deny")),
        ("support-eu", table("pg.core.unknown", columns=["a"]), ("pg.core.unknown", ["a"], "deny")),
        ("scientist-us", table(columns=["id"]), None),
    ],
)
def test_denials_and_sensitive_reads_are_recorded(plugin, user, asked, recorded):
    assert plugin.recorded_by("allow", user, "SelectFromColumns", asked) == ([(user, *recorded)] if recorded else [])


def test_without_the_audit_trail_only_what_is_not_sensitive_is_read(plugin, monkeypatch):
    monkeypatch.setattr(Accesses, "write", lambda *_: 1 / 0)
    assert plugin.send("allow", "support-eu", "SelectFromColumns", table(columns=["email"])).status_code == 500
    assert plugin.ask("allow", "support-eu", "SelectFromColumns", table(columns=["id"]))


QUESTIONS = {
    "allow": ("SelectFromColumns", table(columns=["id"])),
    "batch": ("FilterTables", [table()]),
    "row-filters": ("GetRowFilters", table()),
    "mask": ("GetColumnMask", column("email")),
    "masks": ("GetColumnMask", [column("email")]),
}


@pytest.mark.parametrize("route", QUESTIONS)
def test_a_fault_or_a_broken_request_is_never_a_success(plugin, route, monkeypatch):
    for body in (
        b"",
        b"\xff",
        b"[]",
        b'{"input": {"action": {"operation": "ExecuteQuery"}}}',
        b'{"a":' + b"[" * 100_000,
    ):
        assert plugin.post(route, content=body).status_code == 422
    assert plugin.send(route, "analyst-eu", QUESTIONS[route][0]).status_code == 422
    monkeypatch.setattr(Snapshot, "table", lambda *_: 1 / 0)
    assert plugin.send(route, "analyst-eu", *QUESTIONS[route]).status_code == 500
