"""A small shop in a real PostgreSQL, with roles that can log in."""

from contextlib import contextmanager

import psycopg
from psycopg import sql

from dyeline.model.segments import segment
from tests.support.policies import EXAMPLE, put_policy

PEOPLE = {
    "ana": {"roles": ["analyst"], "region": "eu"},
    "sam": {"roles": ["support"], "region": "eu"},
    "sid": {"roles": ["scientist"], "region": "us"},
}
SHOP = """
    CREATE SCHEMA core;
    CREATE TABLE core.users (id int PRIMARY KEY, email text, country text);
    INSERT INTO core.users VALUES (1, 'a@example.org', 'eu'), (2, 'b@example.org', 'us'), (3, NULL, 'eu');
"""
BY_REGION = """@row_filter("country = :region") permit (principal, action == Action::"read", resource)
    when { resource.table like "*.core.users" && !resource.tags.contains("sensitive") };"""
DENIED = "permission denied"


class Database:
    def __init__(self, url):
        self.url, self.name, self.roles = url, url.rpartition("/")[2], []

    def run(self, script, role="postgres"):
        """Logs in as the role. Gives the last statement's rows, or DENIED."""
        with psycopg.connect(self.url, user=role, autocommit=True) as connection:
            try:
                cursor = connection.execute(script)
            except psycopg.errors.InsufficientPrivilege:
                return DENIED
            while cursor.nextset():
                pass
            return cursor.fetchall() if cursor.description else None

    def add_role(self, name, options="LOGIN"):
        self.run(sql.SQL("CREATE ROLE {} {}").format(sql.Identifier(name), sql.SQL(options)))
        self.roles.append(name)

    def url_for(self, login):
        return self.url.replace("//postgres@", f"//{login}@")


@contextmanager
def database_on(server):
    """Roles belong to the whole server, so they are dropped with it."""
    database = Database(server.new_database())
    try:
        yield database
    finally:
        server.drop_database(database.url)
        for name in database.roles:
            Database(server.url()).run(sql.SQL("DROP ROLE IF EXISTS {}").format(sql.Identifier(name)))


class Shop:
    """The source `shop`, in which core.users.email is personal; PEOPLE, each with a role of the name; and EXAMPLE."""

    def __init__(self, api, database, script="", login="postgres", options=""):
        self.api, self.database, self.run = api, database, database.run
        for name, attributes in PEOPLE.items():
            database.add_role(name)
            api.call("PUT", f"users/{name}", attributes)
        database.add_role("etl")
        assert self.run(SHOP + script) != DENIED
        url = database.url_for(login) + options
        (self.namespace,) = api.call("POST", "sources", {"url": url, "name": "shop", "sample_rows": 0})["namespaces"]
        self.tag("core.users", "email", "pii.email")
        put_policy(api, "example", EXAMPLE)

    def id_of(self, table):
        return self.api.asset(f"{self.database.name}.{table}", self.namespace)["id"]

    def tag(self, table, column, tag):
        self.api.call("PUT", f"assets/{self.id_of(table)}/tags/{segment(tag)}", column=column)

    def set(self, **settings):
        return self.api.call("PATCH", "sources/shop/grants", settings)

    def sync(self):
        return self.api.call("POST", "sources/shop/grants/sync")

    def plan(self):
        return self.api.get("sources/shop/grants/plan")

    def drive(self):
        """Applies the plan, after which a second one must be empty."""
        self.set(mode="drive")
        applied = self.api.call("POST", "sources/shop/grants/apply", {"digest": self.plan()["digest"]})
        assert self.plan()["steps"] == []
        return applied

    def drift(self, **parameters):
        return self.api.get("sources/shop/grants/drift", **parameters)["items"]

    def queryable(self, table, user):
        return self.api.get(f"assets/{self.id_of(table)}/queryable", user=user)
