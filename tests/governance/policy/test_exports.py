import json
import re
from dataclasses import dataclass

import botocore.session
import duckdb
import pytest
import sqlglot
from apache_ranger.model.ranger_policy import RangerPolicy
from apache_ranger.model.ranger_role import RangerRole
from apache_ranger.model.ranger_service_tags import RangerServiceTags
from botocore import xform_name
from botocore.validate import validate_parameters
from sqlglot import exp

from dyeline.cli.main import main
from dyeline.cli.session import Session
from dyeline.client.connection import Connection
from dyeline.governance.policy.exports.partiql import row_expression
from dyeline.model.access import GuardedColumn
from dyeline.model.segments import segment
from dyeline.sql.masks import MASK_KEY, masked
from tests.support.api import local_api
from tests.support.aws import ACCOUNT, NO_REAL_CLOUD, REGION, moto_server
from tests.support.decisions import runtime_of
from tests.support.events import DB, dataset, dataset_event, schema
from tests.support.export_targets import NESTED_FIELD, LakeFormationAccount, RangerService, SnowflakeAccount, column_sql
from tests.support.policies import EXAMPLE, USERS, guarded_shop, put_policy
from tests.support.shortcuts import copy_tables


@dataclass(frozen=True)
class Target:
    namespace: str
    prefix: str
    model: type
    options: dict


TARGETS = {
    "snowflake": Target("snowflake://acme-shop", "shop.core.", SnowflakeAccount, {}),
    "ranger-hive": Target("hive://warehouse:9083", "core.", RangerService, {"service": "hive"}),
    "ranger-trino": Target("trino://warehouse:8080", "shop.core.", RangerService, {"service": "trino"}),
    "lake-formation": Target(f"arn:aws:glue:{REGION}:{ACCOUNT}", "table/core/", LakeFormationAccount, {}),
}
QUOTES = "x\"; DROP TABLE t; --'`\\"
TABLES = {
    "users": {"id": "integer", "email": "varchar", "country": "varchar", "born": "date"},
    "notes": {"id": "integer", "author": "varchar"},
    "visits": {"id": "integer", "email": "varchar"},
    "odd": {"id": "integer", "e*": "varchar", "email": "varchar", QUOTES: "varchar"},
    "untyped": {"id": "integer", "email": "varchar) -> val; --"},
    "nested": {"id": "integer", "home": "object", NESTED_FIELD: "varchar"},
    "dotted": {"id": "integer", "work": "varchar", "work.street": "varchar"},
    "u*": {"id": "integer", "email": "varchar"},
    "timed": {"id": "integer", "late": "varchar", "sold": "varchar", "studied": "varchar", "blurred": "varchar"},
    "unscanned": {},
}
TAGS = [(it, "email", "pii.email") for it in ("users", "visits", "odd", "untyped")]
TAGS += [("users", "email", "region.eu"), ("users", "born", "phi"), ("odd", QUOTES, "pii"), ("notes", "id", "x" * 60)]
PEOPLE = {
    "analyst": {"roles": ["analyst"], "region": "eu"},
    "twin": {"roles": ["analyst"], "region": "eu"},
    "banned": {"roles": ["analyst"], "region": "eu"},
    "owner": {"roles": ["analyst"], "region": "eu"},
    "support": {"roles": ["support"], "region": "eu"},
    "scientist": {"region": "us"},
    "local": {"roles": ["local"], "region": "us"},
    "quoted": {"roles": ["local"], "region": "x' OR ''='"},
    "escaped": {"roles": ["local"], "region": "\\' OR TRUE --"},
    "macro": {"roles": ["local"], "region": "${{USER._name}}"},
    "{USER}": {"roles": ["support"], "region": "eu"},
    "sam": {"region": "us"},
    "SAM": {"roles": ["support"], "region": "eu"},
    QUOTES: {"roles": ["support"], "region": "eu"},
}
PERMIT, FORBID = "permit (principal, action, resource) when", "forbid (principal, action, resource) when"
POLICIES = {
    "example": EXAMPLE,
    "years": f'@mask("year") {PERMIT} {{ resource.tags.contains("phi") }};',
    "owners": f"@unmask {PERMIT} {{ context.is_owner }};",
    "ban": 'forbid (principal == User::"banned", action, resource);',
    "streets": f'{FORBID} {{ resource.name like "*.street" }};',
    "local": f"""@row_filter("country = :region")
        {PERMIT} {{ principal.roles.contains("local") && resource.table like "*users" }};""",
    "authors": f'@row_filter("author = :user") {PERMIT} {{ resource.table like "*notes" }};',
    "by-email": f"""@row_filter("LOWER(email) LIKE 'a%'")
        {PERMIT} {{ principal.roles.contains("local") && resource.table like "*visits" }};""",
    "curfew": f'{FORBID} {{ resource.name == "late" && context.now > datetime("2999-01-01") }};',
    "no-marketing": f'{FORBID} {{ resource.name == "sold" && !(context.purpose != "marketing") }};',
    "blur": f'@mask("null") {PERMIT} {{ resource.name == "blurred" && context.purpose == "marketing" }};',
    "study": f"""@row_filter("id = 1") {PERMIT} {{ resource.name == "studied" && context.purpose == "research" }};
        {FORBID} {{ resource.name == "studied" }} unless {{ context.purpose == "research" }};""",
}
VALUES = {"integer": ["1", "2"], "date": ["DATE '1990-05-17'", "DATE '1984-12-03'"]}
TEXTS = {"country": ["'us'", "'eu'"], "author": ["'analyst'", "'twin'"]}


def files_of(answer):
    return {it["name"]: it["content"] for it in answer["files"]}


def export(api, name):
    target = TARGETS[name]
    return api.call("POST", "policy-exports", {"target": name, "namespace": target.namespace, **target.options})


def furnish(api, target, tables):
    def name(table):
        return target.prefix + table

    facets = {table: {"schema": schema(**TABLES[table])} if TABLES[table] else {} for table in tables}
    api.send(*(dataset_event(1, dataset(name(it), target.namespace, **facets[it])) for it in tables))
    ids = {it["name"]: it["id"] for it in api.get("assets", namespace=target.namespace)["items"]}
    for table, column, tag in (it for it in TAGS if it[0] in tables):
        api.call("PUT", f"assets/{ids[name(table)]}/tags/{tag}", column=column)
    return ids


class World:
    def __init__(self, api, name):
        self.name, self.target, self._runtime = name, TARGETS[name], runtime_of(api)
        self.answer = export(api, name)
        self.files = files_of(self.answer)
        self.system = self.target.model(self.files)
        found = self._runtime.decider.snapshot().tables(self.target.namespace)
        self.tables = {it.name.name.removeprefix(self.target.prefix): it for it in found}
        self._duckdb = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
        self._cells = {}

    def seen(self, user, table):
        """Cells by row and column, as the target would show them."""
        return self._run(table, *self.system.view(user, self.tables[table]))

    def due(self, user, table, purpose):
        decision = self._runtime.decider.snapshot().decide(user, self.tables[table], purpose)
        key, shown = self._runtime.store.keys.derive(MASK_KEY), {}
        for column, verdict in zip(decision.table.columns, decision.verdicts, strict=True):
            value = exp.column(column.name, quoted=True)
            if verdict.effect != "deny":
                value = masked(value, column.type, verdict.mask, "duckdb", key) if verdict.mask else value
                shown[column.name] = value.sql("duckdb")
        return self._run(table, shown, " AND ".join(f"({it})" for it in decision.row_filters) or "TRUE")

    def notes(self, table, column=None):
        place = self.target.prefix + table, column
        return [it for it in self.answer["unexpressed"] if (it["asset"], it["column"]) == place]

    def _run(self, table, shown, condition):
        if not shown:
            return {}
        texts = ["'ada@example.org'", "'bob@example.org'"]
        columns = {name: VALUES.get(type_) or TEXTS.get(name, texts) for name, type_ in TABLES[table].items()}
        rows = ", ".join(f"({row}, {', '.join(it[row] for it in columns.values())})" for row in (0, 1))
        source = f"(VALUES {rows}) t(place, {', '.join(map(column_sql, columns))})"
        sql = f"SELECT place, {', '.join(shown.values())} FROM {source} WHERE {condition}"
        if sql not in self._cells:
            self._cells[sql] = {
                (place, name): value and str(value).removesuffix(" 00:00:00")
                for place, *values in self._duckdb.execute(sql).fetchall()
                for name, value in zip(shown, values, strict=True)
            }
        return self._cells[sql]


@pytest.fixture(scope="module")
def estate(tmp_path_factory, sqlite_tables):
    with local_api(copy_tables(sqlite_tables, tmp_path_factory.mktemp("exports") / "data")) as api:
        for user, attributes in PEOPLE.items():
            api.call("PUT", f"users/{segment(user)}", attributes)
        for target in TARGETS.values():
            ids = furnish(api, target, TABLES)
            api.call("PATCH", f"assets/{ids[target.prefix + 'users']}", {"owners": ["owner"]})
        for name, text in POLICIES.items():
            put_policy(api, name, text)
        yield api


@pytest.fixture(scope="module")
def worlds(estate):
    return {name: World(estate, name) for name in TARGETS}


@pytest.fixture(params=TARGETS)
def world(worlds, request):
    return worlds[request.param]


def test_nobody_sees_more_than_dyeline_shows(world):
    for user in [*PEOPLE, "stranger"]:
        for table in TABLES:
            seen = world.seen(user, table)
            for purpose in ("", "marketing", "research") if table == "timed" else ("",):
                due = world.due(user, table, purpose) if seen else {}
                assert {row for row, _ in seen} <= {row for row, _ in due}, (user, table, purpose)
                assert {cell: it for cell, it in seen.items() if it is not None}.items() <= due.items(), (user, table)


@pytest.mark.parametrize("user", ["analyst", "twin", "owner", "support", "scientist", "local", "quoted"])
def test_what_can_be_expressed_is_granted(world, user):
    for table in ("users", "notes"):
        due = world.due(user, table, "")
        if world.name == "lake-formation":
            clear = world.due("owner", table, "") if table == "users" else due
            due = dict(due.items() & clear.items())
        assert {cell: it for cell, it in world.seen(user, table).items() if it is not None} == due
    assert (user == "quoted") == (not world.seen(user, "users"))


def test_purpose_and_time_get_the_strictest_outcome_and_are_named(world):
    assert {cell for cell, it in world.seen("support", "timed").items() if it} == {(0, "id")}
    for column, policy, word in [
        ("late", "curfew", "time"),
        ("sold", "no-marketing", "purpose"),
        ("blurred", "blur", "purpose"),
    ]:
        assert any(it["policies"] == [policy] and word in it["reason"] for it in world.notes("timed", column))
    assert not any("depends" in it["reason"] for it in world.notes("users", "email"))


@pytest.mark.parametrize(
    ("targets", "table", "column", "policy", "words"),
    [
        ("", "unscanned", None, None, "schema is not known"),
        ("", "nested", "home.street", "streets", "nested field"),
        ("snowflake", "users", "email", "example", "no grants on columns"),
        ("snowflake", "untyped", "email", "example", "name and type"),
        ("snowflake", "visits", None, "by-email", "column that is masked"),
        ("ranger", "u*", None, None, "patterns"),
        ("ranger", "odd", "e*", "example", "pattern"),
        ("ranger", "users", None, "local", "macro"),
        ("ranger", "untyped", "email", "example", "null stands in"),
        ("lake", "users", "email", "example", "has no masks"),
        ("lake", "users", None, None, "partition key"),
        ("lake", "visits", None, "by-email", "constants"),
        ("lake", "notes", "id", None, "LF-tags"),
    ],
)
def test_what_cannot_be_expressed_is_named(worlds, targets, table, column, policy, words):
    for world in (it for name, it in worlds.items() if name.startswith(targets)):
        (note,) = (it for it in world.notes(table, column) if words in it["reason"])
        assert policy is None or policy in note["policies"]


def test_a_column_does_not_show_a_denied_field(world):
    assert {name for (_, name), it in world.seen("support", "nested").items() if it} == {"id"}


def test_users_who_cannot_be_told_apart_are_named(world):
    unsafe = set() if world.name == "snowflake" else {"{USER}", QUOTES}
    assert {it["user"] for it in world.answer["unexpressed"]} == {None, "sam", "SAM", *unsafe}


def test_an_export_is_repeatable(estate, world):
    assert export(estate, world.name) == world.answer


def test_a_later_export_takes_access_away(sqlite_api):
    sqlite_api.call("PUT", "users/ada", {"roles": ["support"], "region": "eu"})
    for target in TARGETS.values():
        furnish(sqlite_api, target, ["users"])
    put_policy(sqlite_api, "example", EXAMPLE)
    put_policy(sqlite_api, "rows", f'@row_filter("id = 1") {PERMIT} {{ resource.name == "id" }};')
    worlds = [World(sqlite_api, name) for name in TARGETS]
    for world in worlds:
        world.system.apply(world.files)
        assert world.seen("ada", "users")[0, "email"] == "ada@example.org"

    sqlite_api.call("PUT", "users/ada", {"region": "us"})
    for world in worlds:
        world.system.apply(files_of(export(sqlite_api, world.name)))
        assert {cell for cell, it in world.seen("ada", "users").items() if it} == {(0, "id"), (0, "country")}

    put_policy(sqlite_api, "rows", "forbid (principal, action, resource);")
    for world in worlds:
        world.system.apply(files_of(export(sqlite_api, world.name)))
        assert world.seen("ada", "users") == {}


def test_an_approved_request_is_left_out_and_named(sqlite_api):
    (asset,) = furnish(sqlite_api, TARGETS["snowflake"], ["users"]).values()
    sqlite_api.call("PUT", "users/ada", {"region": "eu"})
    put_policy(sqlite_api, "example", EXAMPLE)
    request = sqlite_api.with_token("read", user="ada").call(
        "POST", "access-requests", {"asset": asset, "reason": "A case"}
    )
    sqlite_api.call("POST", f"access-requests/{request['id']}/approve", {})
    world = World(sqlite_api, "snowflake")
    assert world.due("ada", "users", "")[0, "email"] == "ada@example.org"
    assert world.seen("ada", "users")[0, "email"] is None
    assert [(it["user"], it["policies"]) for it in world.notes("users")] == [("ada", ["(approved request)"])]


def test_snowflake_gets_the_tags(worlds):
    assert worlds["snowflake"].system.tags["USERS", "EMAIL"] == {"pii.email", "pii", "sensitive", "region.eu", "region"}


def test_ranger_files_hold_only_the_fields_of_its_model_classes(worlds):
    for name in ("ranger-hive", "ranger-trino"):
        roles, policies, tags = map(json.loads, worlds[name].files.values())
        for documents, model in [
            (roles["roles"], RangerRole),
            (policies["policies"], RangerPolicy),
            ([tags], RangerServiceTags),
        ]:
            for document in documents:
                parsed = model(document)
                parsed.type_coerce_attrs()
                assert_kept(document, parsed)
        (email,) = (
            it["id"]
            for it in tags["serviceResources"]
            if [it["resourceElements"][level]["values"] for level in ("table", "column")] == [["users"], ["email"]]
        )
        assert {"pii.email", "region.eu"} <= {
            tags["tags"][str(it)]["type"] for it in tags["resourceToTagIds"][str(email)]
        }


def test_lake_formation_requests_fit_its_service_model(worlds):
    model, operations = botocore.session.get_session().get_service_model("lakeformation"), set()
    for request in (it for text in worlds["lake-formation"].files.values() for it in json.loads(text)["requests"]):
        validate_parameters(request["parameters"], model.operation_model(request["operation"]).input_shape)
        assert re.fullmatch(r"[a-z.:]{0,50}", request["parameters"].get("TagKey", ""))
        operations.add(request["operation"])
    assert len(operations) == 5


@pytest.mark.slow
def test_moto_takes_the_tags_and_grants(worlds, monkeypatch):
    for name, value in NO_REAL_CLOUD.items():
        monkeypatch.setenv(name, value)
    applying, revoking = (json.loads(it)["requests"] for it in worlds["lake-formation"].files.values())
    with moto_server() as aws:
        client = aws.client("lakeformation")

        def send(requests):
            # moto has no data cells filters.
            for request in (it for it in requests if "DataCellsFilter" not in json.dumps(it)):
                assert not getattr(client, xform_name(request["operation"]))(**request["parameters"]).get("Failures")
            return client.list_permissions()["PrincipalResourcePermissions"]

        assert send(applying)
        email = {"TableWithColumns": {"DatabaseName": "core", "Name": "users", "ColumnNames": ["email"]}}
        (column,) = client.get_resource_lf_tags(Resource=email)["LFTagsOnColumns"]
        assert "dyeline:pii.email" in [it["TagKey"] for it in column["LFTags"]]
        assert send(revoking) == []


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("1 < n AND (t = 'it''s' OR b)", """("n" > 1) AND (("t" = 'it''s') OR ("b" = TRUE))"""),
        ("t NOT LIKE 'a%'", """NOT ("t" LIKE 'a%')"""),
        ("t IS NOT NULL", 'NOT ("t" IS NULL)'),
        ("n NOT IN (1, -2)", 'NOT ("n" IN (1, -2))'),
        ("n BETWEEN 1 AND 2", '"n" BETWEEN 1 AND 2'),
        *((it, None) for it in ("n = '1'", "t = t", "t = NULL", "d > '2020-01-01'", "n + 1 = 2", "'a' LIKE t", "TRUE")),
        pytest.param(f"t = '{'x' * 2040}'", None, id="too long"),
    ],
)
def test_row_filters_in_partiql(condition, expected):
    types = {"n": "bigint", "t": "string", "b": "boolean", "d": "date"}
    columns = [GuardedColumn(name, type_, frozenset()) for name, type_ in types.items()]
    assert row_expression(sqlglot.condition(condition), columns) == expected


@pytest.mark.parametrize(
    ("order", "status", "words"),
    [
        ({"target": "oracle"}, 422, "target"),
        ({"target": "ranger-hive"}, 422, "service"),
        ({"service": "hive"}, 422, "service"),
        ({"target": "lake-formation"}, 422, "IAM ARN"),
        ({"target": "lake-formation", "principal": f"arn:aws:iam::{ACCOUNT}:role/everyone"}, 422, "IAM ARN"),
        ({"namespace": "snowflake://other"}, 404, "has no tables"),
    ],
)
def test_a_bad_order_is_refused(estate, order, status, words):
    response = estate.raw(
        "POST", "policy-exports", {"target": "snowflake", "namespace": "snowflake://acme-shop"} | order
    )
    assert (response.status_code, words in response.text) == (status, True)


def test_only_an_administrator_exports(estate):
    order = {"target": "snowflake", "namespace": "snowflake://acme-shop"}
    assert estate.with_token("read", "steward", "decide").raw("POST", "policy-exports", order).status_code == 403


def test_an_export_is_audited(api):
    guarded_shop(api)
    answer = api.call("POST", "policy-exports", {"target": "ranger-trino", "namespace": DB, "service": "trino"})
    (last,) = api.get("audit", action="policy.export")["items"]
    assert (last["subject"], last["detail"]) == (DB, {"target": "ranger-trino", "version": answer["policy_version"]})


def test_the_command_writes_private_files_and_says_what_it_cannot(sqlite_api, tmp_path, capsys, monkeypatch):
    def dyeline(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(["export-policies", *arguments, "--namespace", DB])
        return stop.value.code, "".join(capsys.readouterr())

    guarded_shop(sqlite_api)
    monkeypatch.setattr(Session, "server", Connection(sqlite_api.http))
    status, text = dyeline("ranger-trino", "--service", "trino", "--output", str(tmp_path / "out"))
    assert (status, "Everything can be expressed" in text) == (0, True)
    assert [it.stat().st_mode & 0o777 for it in (tmp_path / "out").iterdir()] == [0o600] * 3
    status, text = dyeline("snowflake")
    assert (status, USERS in text, "no grants on columns" in text) == (1, True, True)
    status, text = dyeline("snowflake", "--output", str(tmp_path / "out" / "ranger-tags.json"))
    assert (status, "cannot write" in text) == (2, True)


def assert_kept(written, parsed):
    """Ranger's classes drop the fields that they do not know."""
    if isinstance(written, dict | list):
        for key, value in written.items() if isinstance(written, dict) else enumerate(written):
            assert_kept(value, parsed[key])
    else:
        assert written == parsed
