import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pytest
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.types import StringType

from dyeline import AssetName, BadInputError, UnavailableError
from tests.connectors.scanning import Scan
from tests.support.aws import REGION

SCHEMA = pa.schema(
    [pa.field("id", pa.int64(), nullable=False), ("mail", pa.string()), ("home", pa.struct([("town", pa.string())]))]
)
SAMPLE = {"id": [1], "email": ["ann@example.org"], "home.city": ["Oslo"]}


def people_in(catalog):
    """A table whose columns were renamed after its rows were written."""
    catalog.create_namespace("shop")
    table = catalog.create_table("shop.people", SCHEMA, properties={"comment": "Everyone"})
    table.append(pa.Table.from_pylist([{"id": 1, "mail": "ann@example.org", "home": {"town": "Oslo"}}], SCHEMA))
    with table.update_schema() as update:
        update.rename_column("mail", "email").rename_column("home.town", "city")
        update.add_column("phone", StringType(), doc="Mobile").set_identifier_fields("id")
    return table


def check_people(scan, name, table):
    found = scan[name]
    assert scan.columns(name) == ["id", "email", "home", "home.city", "phone"]
    assert (found.kind, found.description, found.columns[-1].description) == ("table", "Everyone", "Mobile")
    assert (found.primary_key, found.modified_at) == (("id",), table.current_snapshot().timestamp_ms * 1000)
    assert scan.sample(name) == SAMPLE


@pytest.fixture
def catalog(tmp_path):
    with SqlCatalog("main", uri=f"sqlite:///{tmp_path}/catalog.db", warehouse=f"file://{tmp_path}/lake") as catalog:
        yield catalog


def test_a_table_met_in_a_folder(catalog, tmp_path):
    table = people_in(catalog)
    scan = Scan(tmp_path, f"{tmp_path}/lake/")
    assert [*scan.datasets] == ["shop/people"]
    check_people(scan, "shop/people", table)


def test_a_catalog_in_sqlite(catalog, tmp_path):
    table = people_in(catalog)
    catalog.create_table("shop.empty", SCHEMA)
    Path(catalog.create_table("shop.broken", SCHEMA).metadata_location[7:]).write_text('{"lower": "ann@example.org"}')
    url = f"iceberg+sqlite:///{tmp_path}/catalog.db"
    scan = Scan(url)
    check_people(scan, "shop.people", table)
    assert scan["shop.people"].name.namespace == f"sqlite://{tmp_path}/catalog.db"
    assert scan["shop.people"].location == AssetName("file", f"{tmp_path}/lake/shop/people")
    assert scan.sample("shop.empty") == {}
    assert scan.unreadable == {"shop.broken": "could not read its metadata: ValidationError"}
    assert Scan(f"{url}?exclude_namespaces=shop").datasets == {}

    with SqlCatalog("second", **catalog.properties) as second:
        second.create_namespace("hr")
        second.create_table("hr.staff", SCHEMA)
    with pytest.raises(BadInputError, match="option catalog: main, second"):
        Scan(url)
    assert [*Scan(f"{url}?catalog=second").datasets] == ["hr.staff"]


@pytest.mark.slow
def test_a_catalog_in_postgres_with_files_on_s3(postgres, aws):
    database, bucket = postgres.new_database(), aws.new_bucket()
    with pytest.raises(UnavailableError, match="iceberg_tables"):
        Scan(f"iceberg+{database}")
    s3 = {"s3.endpoint": aws.endpoint, "s3.region": REGION, "warehouse": f"s3://{bucket}/lake"}
    with SqlCatalog("main", uri=database.replace("://", "+psycopg://"), **s3) as catalog:
        table = people_in(catalog)
    scan = Scan(f"iceberg+{database}?endpoint={aws.endpoint}&sslmode=disable", f"{database.rpartition('/')[2]}.")
    check_people(scan, "shop.people", table)
    in_folder = Scan(f"s3://{bucket}?endpoint={aws.endpoint}")
    check_people(in_folder, "lake/shop/people", table)
    assert scan["shop.people"].location == in_folder["lake/shop/people"].name


@pytest.fixture
def rest():
    """A stand-in for a REST catalog, which gives the answers put in `answers`."""
    answers = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            answer = answers.get(unquote(self.path)) if self.headers["Authorization"] == "Bearer hunter2" else None
            self.send_response(200 if answer else 403)
            self.end_headers()
            refusal = {"error": {"message": f"not for {self.headers['Authorization']}", "type": "No", "code": 403}}
            self.wfile.write(json.dumps(answer or refusal).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", answers
        server.shutdown()


def test_a_rest_catalog(catalog, rest):
    table, (address, answers) = people_in(catalog), rest
    tables = "/v1/namespaces/shop\x1feu/tables"

    def listing(name):
        return {"identifiers": [{"namespace": ["shop", "eu"], "name": name}]}

    answers |= {
        "/v1/config": {"defaults": {}, "overrides": {}},
        "/v1/namespaces": {"namespaces": [["shop"]]},
        "/v1/namespaces?parent=shop": {"namespaces": [["shop", "eu"]]},
        "/v1/namespaces?parent=shop\x1feu": {"namespaces": []},
        "/v1/namespaces/shop/tables": {"identifiers": []},
        tables: listing("secret") | {"next-page-token": "2"},
        f"{tables}?pageToken=2": listing("people"),
        f"{tables}/people": {"metadata": json.loads(table.metadata.model_dump_json())},
    }
    scan = Scan(f"iceberg+{address}?token=hunter2")
    check_people(scan, "shop.eu.people", table)
    assert scan["shop.eu.people"].name.namespace == address
    assert scan.unreadable == {"shop.eu.secret": "could not read its metadata: permission denied"}
    del answers[f"{tables}?pageToken=2"]
    with pytest.raises(UnavailableError, match="not for Bearer") as raised:
        Scan(f"iceberg+{address}?token=hunter2")
    assert "hunter2" not in str(raised.value)
