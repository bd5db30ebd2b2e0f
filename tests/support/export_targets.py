"""Small models of how Snowflake, Ranger and Lake Formation read an export. They share no code with its writers.

`view(user, table)` gives SQL for DuckDB: an expression for each column that the user can read, and a row condition.
"""

import json
import re
from collections import defaultdict
from fnmatch import fnmatchcase

import sqlglot
from sqlglot import exp

NESTED_FIELD = "home.street"  # which is read through its column

_NAME = r'(?:"(?:[^"]|"")+"\.?)+'
_ALTER = rf"ALTER (?:TABLE|VIEW) ({_NAME}) "
_COLUMN = rf"{_ALTER}MODIFY COLUMN ({_NAME}) "


def column_sql(name):
    return exp.column(name, quoted=True).sql("duckdb")


def _in_snowflake(name):
    return name.upper() if re.fullmatch(r"[a-z_][a-z0-9_$]*", name) else name


def _path(text):
    return tuple(it.replace('""', '"') for it in re.findall(r'"((?:[^"]|"")+)"', text))


class SnowflakeAccount:
    def __init__(self, files=None):
        self.grants, self.policies, self.masks, self.rows = set(), {}, {}, {}
        self.tags = defaultdict(set)
        if files:
            self.apply(files)

    def apply(self, files):
        script, start = files["snowflake.sql"], 0
        for token in sqlglot.tokenize(script, "snowflake"):
            if token.token_type == sqlglot.TokenType.SEMICOLON:
                self._run(script[start : token.start].strip())
                start = token.end + 1
        assert not script[start:].strip()

    def _run(self, statement):
        def matches(pattern):
            return re.fullmatch(pattern, statement, re.DOTALL)

        if it := matches(r"CREATE OR REPLACE ROLE (\w+)"):
            self.grants = {grant for grant in self.grants if it[1] not in grant}
        elif it := matches(r"GRANT ROLE (\w+) TO (?:ROLE (\w+)|USER (.+))"):
            self.grants.add((it[1], it[2] or _path(it[3])))
        elif it := matches(rf"GRANT SELECT ON (?:TABLE|VIEW) ({_NAME}) TO ROLE (\w+)"):
            self.grants.add((_path(it[1]), it[2]))
        elif it := matches(r"CREATE (?:MASKING|ROW ACCESS) POLICY IF NOT EXISTS (\S+) AS \((.*?)\) RETURNS .*? ->(.*)"):
            self.policies.setdefault(it[1], (re.findall(r"VAL|ARG\d+", it[2]), sqlglot.parse_one(it[3], "snowflake")))
        elif it := matches(rf"{_COLUMN}SET MASKING POLICY (\S+) FORCE"):
            assert _path(it[2])[0] not in self.rows.get(_path(it[1]), (None, ()))[1]
            self.masks[_path(it[1]), *_path(it[2])] = self.policies[it[3]]
        elif it := matches(rf"{_COLUMN}UNSET MASKING POLICY"):
            self.masks.pop((_path(it[1]), *_path(it[2])), None)
        elif it := matches(rf"{_ALTER}ADD ROW ACCESS POLICY (\S+) ON \((.+)\)"):
            assert _path(it[1]) not in self.rows
            assert not any((_path(it[1]), column) in self.masks for column in _path(it[3]))
            self.rows[_path(it[1])] = self.policies[it[2]], _path(it[3])
        elif it := matches(rf"{_ALTER}DROP ALL ROW ACCESS POLICIES"):
            self.rows.pop(_path(it[1]), None)
        elif it := matches(rf"{_COLUMN}SET TAG (.+)"):
            self.tags[_path(it[1])[-1], *_path(it[2])].update(_path(it[3]))
        else:
            assert matches(rf"CREATE \w+ IF NOT EXISTS [\w.]+({_NAME})?|GRANT USAGE ON \w+ {_NAME} TO ROLE \w+")

    def view(self, user, table):
        held, path = {(_in_snowflake(user),)}, tuple(map(_in_snowflake, table.name.name.split(".")))
        while more := {what for what, to in self.grants if to in held} - held:
            held |= more
        if path not in held:
            return {}, "FALSE"

        def applied(policy, columns):
            def bound(node):
                if isinstance(node, exp.Anonymous) and node.name == "IS_ROLE_IN_SESSION":
                    return exp.Boolean(this=node.expressions[0].name in held)
                is_argument = isinstance(node, exp.Column)
                return exp.column(columns[policy[0].index(node.name)], quoted=True) if is_argument else node

            return policy[1].transform(bound).sql("duckdb")

        masks = {
            it.name: self.masks.get((path, _in_snowflake(it.name))) for it in table.columns if it.name != NESTED_FIELD
        }
        shown = {name: applied(mask, [name]) if mask else column_sql(name) for name, mask in masks.items()}
        return shown, applied(*self.rows[path]) if path in self.rows else "TRUE"


class RangerService:
    def __init__(self, files=None):
        self.roles, self.policies = {}, {}
        if files:
            self.apply(files)

    def apply(self, files):
        self.roles |= {it["name"]: it["users"] for it in json.loads(files["ranger-roles.json"])["roles"]}
        self.policies |= {it["name"]: it for it in json.loads(files["ranger-policies.json"])["policies"]}

    def _items(self, field, user, path):
        for policy in self.policies.values():
            patterns = [it["values"][0].lower() for it in policy["resources"].values()]
            if len(patterns) == len(path) and all(map(fnmatchcase, map(str.lower, path), patterns)):
                for item in policy.get(field, ()):
                    members = {it["name"].lower() for role in item["roles"] for it in self.roles[role]}
                    if members & {user.lower(), "{user}"}:
                        yield item, policy["serviceType"]

    def view(self, user, table):
        path, shown = table.name.name.split("."), {}
        for name in (it.name for it in table.columns):
            place = user, [*path, name]
            if any(self._items("policyItems", *place)) and not any(self._items("denyPolicyItems", *place)):
                shown[name] = column_sql(name)
                if found := next(self._items("dataMaskPolicyItems", *place), None):
                    mask, engine = found[0]["dataMaskInfo"], found[1]
                    built_in = {"MASK_NULL": "NULL", "MASK_DATE_SHOW_YEAR": f"DATE_TRUNC('YEAR', {column_sql(name)})"}
                    shown[name] = built_in.get(mask["dataMaskType"]) or self._in_duckdb(mask["valueExpr"], engine)
        found = next(self._items("rowFilterPolicyItems", user, path), None)
        return shown, self._in_duckdb(found[0]["rowFilterInfo"]["filterExpr"], found[1]) if found else "TRUE"

    def _in_duckdb(self, text, engine):
        assert "${" not in text
        return sqlglot.transpile(text, engine, "duckdb")[0]


class LakeFormationAccount:
    def __init__(self, files=None):
        self.grants, self.filters, self._undoing = [], {}, []
        if files:
            self.apply(files)

    def apply(self, files):
        for request in [*self._undoing, *json.loads(files["lake-formation.json"])["requests"]]:
            parameters = request["parameters"]
            if request["operation"] == "GrantPermissions":
                self.grants.append(parameters)
            elif request["operation"] == "RevokePermissions":
                self.grants.remove(parameters)
            elif request["operation"] == "CreateDataCellsFilter":
                data = parameters["TableData"]
                self.filters.setdefault((data["DatabaseName"], data["TableName"], data["Name"]), data)
        self._undoing = json.loads(files["lake-formation-revoke.json"])["requests"]

    def view(self, user, table):
        names, conditions = set(), []
        for grant in self.grants:
            ((kind, resource),) = grant["Resource"].items()
            path = resource["DatabaseName"], resource.get("TableName", resource["Name"])
            grantee = grant["Principal"]["DataLakePrincipalIdentifier"].rpartition("/")[2]
            if (grantee.lower(), "/".join(("table", *path))) == (user.lower(), table.name.name.lower()):
                data = self.filters[*path, resource["Name"]] if kind == "DataCellsFilter" else resource
                names.update(data["ColumnNames"])
                conditions.append(data["RowFilter"]["FilterExpression"] if "RowFilter" in data else "TRUE")
        shown = {it.name: column_sql(it.name) for it in table.columns if it.name.lower() in names}
        return shown, " OR ".join(f"({it})" for it in conditions) or "FALSE"
