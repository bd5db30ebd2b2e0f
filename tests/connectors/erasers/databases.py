"""Each SQL database, handled through its own driver."""

import sqlite3
import time
import uuid
from contextlib import closing, suppress
from datetime import date, datetime
from pathlib import Path

import duckdb
import psycopg
import pymysql

from dyeline.connectors.databases.addresses import address_of
from dyeline.connectors.erasers.registry import eraser_for
from tests.connectors.erasers.suite import StoreUnderTest


class Database(StoreUnderTest):
    types = {int: "integer", str: "varchar(200)", date: "date", datetime: "timestamp"}  # noqa: RUF012
    schema, mark, quote = "main", "?", '"'

    def __init__(self, url):
        self.url, self._erasers = url, []
        self.name = self.name_of("people")

    def name_of(self, table):
        return address_of(self.url).place.name_of(self.schema, table)

    def open(self, table="people", url=None):
        self._erasers.append(eraser_for(url or self.url))
        return self._erasers[-1].open(self.name_of(table))

    def close(self):
        for eraser in self._erasers:
            eraser.close()

    def connect(self):
        raise NotImplementedError

    def run(self, *statements):
        """The last one's rows. A statement may be a pair of text and values."""
        with closing(self.connect()) as connection:
            cursor = connection.cursor()
            for statement in statements:
                cursor.execute(*([statement] if isinstance(statement, str) else statement))
            names = [it[0] for it in cursor.description or ()]
            return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()] if names else []

    def column(self, query):
        return [next(iter(row.values())) for row in self.run(query)]

    def create(self, columns, rows):
        quote = self.quote
        typed = (f"{quote}{name.replace(quote, quote * 2)}{quote} {self.types[it]}" for name, it in columns.items())
        self.run(f"CREATE TABLE people ({', '.join(typed)}, PRIMARY KEY ({quote}id{quote}))", self._insert(rows))

    def rows(self):
        return self.run("SELECT * FROM people")

    def append(self, row):
        self.run(self._insert([row]))

    def stored(self, value):
        return value.replace(tzinfo=None) if isinstance(value, datetime) else value

    def _insert(self, rows):
        marks = ", ".join([f"({', '.join([self.mark] * len(rows[0]))})"] * len(rows))
        return f"INSERT INTO people VALUES {marks}", [self.stored(it) for row in rows for it in row.values()]


class Sqlite(Database):
    def __init__(self, folder):
        self.file = folder / "my shop.db"
        super().__init__(f"sqlite:///{self.file}")

    def read_only_url(self):
        return f"{self.url}?mode=ro"

    def connect(self):
        connection = sqlite3.connect(self.file, isolation_level=None, timeout=30)
        connection.executescript("PRAGMA secure_delete = OFF; PRAGMA synchronous = OFF")
        return connection

    def stored(self, value):
        return value.isoformat() if isinstance(value, date) else value

    def everything(self):
        return b"".join(it.read_bytes() for it in self.file.parent.glob(f"{self.file.name}*"))


class DuckDb(Database):
    def __init__(self, folder):
        self.file = folder / "shop.duckdb"
        super().__init__(f"duckdb:///{self.file}")

    def read_only_url(self):
        return f"{self.url}?access_mode=read_only"

    def connect(self):
        for _ in range(500):
            with suppress(duckdb.ConnectionException, duckdb.BinderException):  # the eraser has it open
                return duckdb.connect(self.file, config={"threads": 1})
            time.sleep(0.02)
        raise TimeoutError

    def everything(self):
        return b"".join(it.read_bytes() for it in self.file.parent.iterdir())


class Postgres(Database):
    types = Database.types | {datetime: "timestamptz"}
    schema, mark = "public", "%s"

    def __init__(self, server):
        self.server = server
        super().__init__(server.new_database())

    def connect(self):
        return psycopg.connect(self.url, autocommit=True)

    def stored(self, value):
        return value

    def read_only_url(self):
        return self.login("GRANT SELECT ON people TO {}")

    def login(self, *grants):
        """The URL of a new role. Each statement has {} for its name."""
        role = f"role_{uuid.uuid4().hex}"
        self.run(f"CREATE ROLE {role} LOGIN", *(it.format(role) for it in grants))
        return self.url.replace("postgres@", f"{role}@")

    def everything(self):
        files = "SELECT pg_relation_filepath(oid) FROM pg_class WHERE oid >= 16384 AND relfilenode > 0"
        self.run("CHECKPOINT")
        statistics = self.column("SELECT CAST(s AS text) FROM pg_stats s WHERE schemaname = 'public'")
        stored = ((self.server.folder / "data" / it).read_bytes() for it in self.column(files))
        return b"".join([*stored, *map(str.encode, statistics)])


class MariaDb(Database):
    types = Database.types | {datetime: "datetime"}
    mark, quote = "%s", "`"

    def __init__(self, server):
        self.server, self.schema = server, server.new_database()
        super().__init__(server.url(self.schema))

    def read_only_url(self):
        user = f"u{self.schema[-20:]}"
        self.run(f"CREATE USER {user}@'127.0.0.1'", f"GRANT SELECT ON people TO {user}@'127.0.0.1'")
        return self.server.url(self.schema, user)

    def connect(self):
        options = {"user": "root", "database": self.schema, "autocommit": True, "ssl_disabled": True}
        return pymysql.connect(host="127.0.0.1", port=self.server.port, **options)

    def everything(self):
        self.run("FLUSH TABLES people FOR EXPORT", "UNLOCK TABLES")
        return b"".join(it.read_bytes() for it in Path(self.column("SELECT @@datadir")[0], self.schema).iterdir())
