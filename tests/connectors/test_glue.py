import base64
import json

import pyarrow as pa
import pytest
from botocore.client import BaseClient
from botocore.exceptions import ClientError
from deltalake import write_deltalake
from pyarrow import parquet
from pyiceberg.catalog.glue import GlueCatalog

from dyeline import AssetName, UnavailableError
from tests.connectors.scanning import Scan
from tests.connectors.test_iceberg import SAMPLE, people_in
from tests.support.aws import ACCOUNT, REGION
from tests.support.listening import free_port

NAMESPACE = f"arn:aws:glue:{REGION}:{ACCOUNT}"


@pytest.fixture
def glue(aws):
    client = aws.client("glue")
    yield client
    for database in client.get_databases()["DatabaseList"]:
        client.delete_database(Name=database["Name"])


def create(glue, database, **tables):
    glue.create_database(DatabaseInput={"Name": database})
    for name, table in tables.items():
        glue.create_table(DatabaseName=database, TableInput={"Name": name, **table})


def stored(location="", **columns):
    listed = [{"Name": name, "Type": kind} for name, kind in columns.items()]
    return {"StorageDescriptor": {"Location": location, "Columns": listed}}


def scanned(aws, options=""):
    return Scan(f"glue://{REGION}?endpoint={aws.endpoint}&{options}", "table/")


@pytest.mark.slow
def test_tables_and_their_files(aws, glue, tmp_path):
    bucket, lake = aws.new_bucket(), tmp_path / "lake"
    people = pa.Table.from_pylist([{"Email": "ann@example.org", "home": {"City": "Oslo"}, "day": "1"}])
    parquet.write_to_dataset(people, lake / "people", partition_cols=["day"])
    write_deltalake(lake / "delta", people)
    (lake / "text").mkdir()
    (lake / "text/a.csv").write_text("Ann,Oslo\n")
    aws.upload(lake, bucket, "raw")
    root = f"s3a://{bucket}/raw"
    home = {"type": "struct", "fields": [{"name": "City", "type": "string"}]}
    schema = json.dumps({"fields": [{"name": "Email", "type": "string"}, {"name": "home", "type": home}]})
    spark = {"numParts": "2", "part.0": schema[:9], "part.1": schema[9:]}
    delta = stored(f"{root}/delta-__PLACEHOLDER__", col="array<string>")
    delta["StorageDescriptor"]["SerdeInfo"] = {"Parameters": {"path": f"{root}/delta"}}
    create(
        glue,
        "shop",
        people=stored(f"{root}/people/", email="string", home="struct<city:string>")
        | {"PartitionKeys": [{"Name": "day", "Type": "string", "Comment": "Loaded"}], "Description": "Everyone"},
        delta=delta | {"Parameters": {f"spark.sql.sources.schema.{key}": value for key, value in spark.items()}},
        text=stored(f"{root}/text", who="string", town="string"),
        local=stored(f"file://{lake}/text", who="string"),
        bare={},
    )
    scan = scanned(aws)
    found = scan["shop/people"]
    assert (found.name, found.description) == (AssetName(NAMESPACE, "table/shop/people"), "Everyone")
    assert (found.location, found.columns[-1].description) == (AssetName(f"s3://{bucket}", "raw/people"), "Loaded")
    assert scan.sample("shop/people") == {"email": ["ann@example.org"], "home.city": ["Oslo"], "day": ["1"]}
    assert scan.sample("shop/delta") == {"Email": ["ann@example.org"], "home.City": ["Oslo"]}
    assert scan.sample("shop/text") == {"who": ["Ann"], "town": ["Oslo"]}
    assert scan.sample("shop/local") == {}
    assert scan.unreadable == {"shop/bare": "the catalog lists no columns for it"}


@pytest.mark.slow
def test_an_iceberg_table(aws, glue):
    endpoints = {"glue.endpoint": aws.endpoint, "s3.endpoint": aws.endpoint, "client.region": REGION}
    people_in(GlueCatalog("glue", warehouse=f"s3://{aws.new_bucket()}", **endpoints))
    scan = scanned(aws)
    assert scan.columns("shop/people") == ["id", "email", "home", "home.city", "phone"]
    assert scan.sample("shop/people") == SAMPLE


@pytest.mark.slow
def test_views_name_their_tables_as_glue_does(aws, glue):
    sql = "SELECT email FROM people JOIN awsdatacatalog.hr.staff USING (id)"
    packed = base64.b64encode(json.dumps({"originalSql": sql, "schema": "shop"}).encode()).decode()
    view = stored(email="string") | {"TableType": "VIRTUAL_VIEW"}
    texts = {"athena": f"/* Presto View: {packed} */", "spark": sql, "garbled": "/* Presto View: abc */"}
    create(glue, "shop", **{name: view | {"ViewOriginalText": text} for name, text in texts.items()})
    scan = scanned(aws)
    for name in ("shop/athena", "shop/spark"):
        assert (scan[name].kind, scan[name].definition.sql) == ("view", sql)
        assert scan[name].definition.tables == {
            "shop.people": AssetName(NAMESPACE, "table/shop/people"),
            "awsdatacatalog.hr.staff": AssetName(NAMESPACE, "table/hr/staff"),
        }
    assert scan["shop/garbled"].definition is None


@pytest.mark.slow
def test_every_page_is_read_and_a_failed_one_makes_the_listing_partial(aws, glue, monkeypatch):
    for database in ("a", "b", "c"):
        create(glue, database, t=stored(x="int"), u=stored(x="int"))
    call, failing = BaseClient._make_api_call, set()

    def one_to_a_page(client, operation, arguments):  # moto gives everything at once
        page = int(arguments.pop("NextToken", 0))
        if page and arguments.get("DatabaseName") in failing:
            raise ClientError({"Error": {"Code": "AccessDeniedException"}}, operation)
        answer = call(client, operation, arguments)
        for key in {"DatabaseList", "TableList"} & answer.keys():
            more = {"NextToken": str(page + 1)} if answer[key][page + 1 :] else {}
            answer |= {key: answer[key][page : page + 1], **more}
        return answer

    with monkeypatch.context() as patch:
        patch.setattr(BaseClient, "_make_api_call", one_to_a_page)
        assert [*scanned(aws).datasets] == ["a/t", "a/u", "b/t", "b/u", "c/t", "c/u"]
        failing.add("b")
        scan = scanned(aws, "exclude_databases=a")
    assert [*scan.datasets] == ["c/t", "c/u"]
    assert scan.unreadable[None].startswith("database b: An error occurred (AccessDeniedException)")


def test_a_catalog_that_is_down(monkeypatch):
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    with pytest.raises(UnavailableError, match=f"could not read the Glue catalog in {REGION}"):
        Scan(f"glue://{REGION}?endpoint=http://127.0.0.1:{free_port()}")
