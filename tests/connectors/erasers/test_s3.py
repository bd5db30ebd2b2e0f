"""On SeaweedFS, which is a real store, and on moto, which is quick and has lifecycle rules."""

from datetime import UTC, datetime, timedelta

import pytest

from dyeline.connectors.erasers.lakes import buckets, history, objects
from dyeline.model.erasure import Sought
from dyeline.model.errors import NotFoundError, UnavailableError
from dyeline.model.times import DAY, SECOND, now
from tests.connectors.erasers.files import BucketParts, encoded
from tests.connectors.erasers.suite import ANN, EraserSuite, where
from tests.support.seaweed import seaweed_server

HERS = where("email", ANN)
SOUGHT = Sought(HERS, traces=(ANN,))
BOB, CY = "bob@example.org", "cy@example.org"
PART = "part-0.parquet"


@pytest.fixture(scope="module")
def seaweed():
    with seaweed_server() as server:
        yield server


@pytest.fixture(params=["aws", pytest.param("seaweed", marks=pytest.mark.slow)])
def server(request):
    return request.getfixturevalue(request.param)


@pytest.mark.slow
class TestSeaweed(EraserSuite):
    @pytest.fixture(params=[("parquet", True), ("csv.gz", False)], ids=["versioned", "unversioned"])
    def store(self, request, seaweed):
        return BucketParts(seaweed, request.param[0], is_versioned=request.param[1])


def holding(*emails):
    return encoded("parquet", {"email": str}, [{"email": it} for it in emails])


def emails(store):
    return sorted(row["email"] for row in store.rows())


def test_only_force_deletes_versions_and_only_those_that_hold_the_person(server, monkeypatch):
    monkeypatch.setattr(buckets, "_PAGE", 2)
    monkeypatch.setattr(buckets, "_MOST_DELETED", 2)
    store = BucketParts(server)
    innocent = store.put(PART, holding(BOB))
    for data in (holding(ANN), holding(ANN, BOB)):
        store.put(PART, data)
    store.put("part-1.parquet", holding(ANN, CY))
    store.s3.delete_object(**store.address("part-1.parquet"))
    neighbours = [store.put("inner/part-0.parquet", holding(ANN)) for _ in range(2)]
    dataset = store.open()
    assert dataset.delete(HERS) == 1
    dataset.purge(SOUGHT, force=False)
    found = dataset.examine(SOUGHT)
    assert (found.live, found.history, found.expires_at, found.doubt) == (0, ("3 old versions on S3",), None, None)
    dataset.purge(SOUGHT, force=True)
    assert dataset.examine(SOUGHT).history == ()
    left = {it["VersionId"] for it in store.listed() if it["Size"]}
    assert len(left) == 4
    assert left > {innocent, *neighbours}
    assert list(dataset.read(None)) == [{"email": BOB}]


def test_a_deleted_dataset_is_gone_only_when_its_versions_are(server):
    store = BucketParts(server)
    store.put(PART, holding(ANN))
    store.s3.delete_object(**store.address(PART))
    assert store.open().examine(SOUGHT).history == ("1 old version on S3",)
    store.open().purge(SOUGHT, force=True)
    with pytest.raises(NotFoundError):
        store.open()


def test_no_key_is_left_that_names_the_person(server):
    store = BucketParts(server)
    for email in (ANN, BOB):
        store.put(f"email={email}/{PART}", encoded("parquet", {"id": int}, [{"id": 1}]))
    dataset = store.open()
    assert dataset.delete(HERS) == 1
    assert dataset.examine(SOUGHT).history
    dataset.purge(SOUGHT, force=True)
    assert ANN not in str([store.listed(), store.listed("DeleteMarkers")])
    assert (dataset.examine(SOUGHT).history, list(dataset.read(None))) == ((), [{"id": 1, "email": BOB}])


@pytest.mark.parametrize("is_versioned", [True, False])
def test_a_write_just_before_ours_is_kept(server, monkeypatch, is_versioned):
    store, confirm = BucketParts(server, is_versioned=is_versioned), objects.Objects._confirm
    store.put(PART, holding(ANN, BOB))

    def interfere(*arguments):  # after the last look, so that only If-Match can notice
        monkeypatch.setattr(objects.Objects, "_confirm", confirm)
        store.put(PART, holding(ANN, BOB, CY))

    monkeypatch.setattr(objects.Objects, "_confirm", interfere)
    assert store.open().delete(HERS) == 1
    assert emails(store) == [BOB, CY]


@pytest.mark.parametrize("largest", [10**9, 0], ids=["at once", "in parts"])
def test_an_object_keeps_its_headers_and_tags(server, monkeypatch, largest):
    monkeypatch.setattr(objects, "_LARGEST_PUT", largest)
    store = BucketParts(server)
    store.put(PART, holding(ANN, BOB), ContentType="x/parquet", Metadata={"job": "load"}, Tagging="team=sales")
    assert store.open().delete(HERS) == 1
    head, tags = store.s3.head_object(**store.address(PART)), store.s3.get_object_tagging(**store.address(PART))
    assert (head["ContentType"], list(head["Metadata"].values())) == ("x/parquet", ["load"])
    assert (tags["TagSet"], emails(store)) == ([{"Key": "team", "Value": "sales"}], [BOB])


def test_an_object_keeps_its_grants(aws):
    store = BucketParts(aws)
    store.put(PART, holding(ANN, BOB), ACL="authenticated-read")
    store.open().delete(HERS)
    grants = store.s3.get_object_acl(**store.address(PART))["Grants"]
    assert sorted(it["Permission"] for it in grants) == ["FULL_CONTROL", "READ"]


def test_an_unfinished_upload_is_a_doubt_until_it_is_aborted(server):
    store = BucketParts(server)
    store.put(PART, holding(BOB))
    upload = store.s3.create_multipart_upload(**store.address(PART))["UploadId"]
    store.s3.upload_part(**store.address(PART), UploadId=upload, PartNumber=1, Body=holding(ANN))
    assert store.open().examine(SOUGHT).doubt == "1 unfinished upload cannot be read"
    store.open().purge(SOUGHT, force=True)
    assert (store.open().examine(SOUGHT).doubt, emails(store)) == (None, [BOB])


def test_a_version_that_cannot_be_read_is_a_doubt_and_stays(server):
    store = BucketParts(server)
    for data in (holding(ANN)[:-9], holding(BOB)):
        store.put(PART, data)
    store.open().purge(SOUGHT, force=True)
    assert "an old version (part-0.parquet): it is damaged" in store.open().examine(SOUGHT).doubt
    assert len(store.listed()) == 2


def test_a_locked_version_is_hidden_until_its_date(server):
    store, until = BucketParts(server, is_locked=True), datetime.now(UTC).replace(microsecond=0) + timedelta(days=30)
    store.put(PART, holding(ANN))
    store.put(PART, holding(ANN, BOB), ObjectLockMode="COMPLIANCE", ObjectLockRetainUntilDate=until)
    dataset = store.open()
    dataset.delete(HERS)
    dataset.purge(SOUGHT, force=True)
    found = dataset.examine(SOUGHT)
    assert (found.live, found.history, found.expires_at) == (0, ("1 old version on S3",), until.timestamp() * SECOND)


def test_a_legal_hold_has_no_date(server):
    store = BucketParts(server, is_locked=True)
    store.put(PART, holding(ANN, BOB), ObjectLockLegalHoldStatus="ON")
    store.open().delete(HERS)
    store.open().purge(SOUGHT, force=True)
    found = store.open().examine(SOUGHT)
    assert (found.history, found.expires_at) == (("1 old version on S3",), None)


def test_a_refusal_inside_a_200_is_an_error(aws, monkeypatch):
    store, make_client = BucketParts(aws), buckets._client
    version = store.put(PART, holding(ANN))
    store.put(PART, holding(BOB))
    refusal = {"Key": store.address(PART)["Key"], "VersionId": version, "Code": "AccessDenied", "Message": ANN}

    def refusing(*arguments):
        client = make_client(*arguments)
        client.delete_objects = lambda **_: {"Errors": [refusal]}
        return client

    monkeypatch.setattr(buckets, "_client", refusing)
    with pytest.raises(UnavailableError, match=r"1 of the old versions: AccessDenied$"):
        store.open().purge(SOUGHT, force=True)


def test_a_lifecycle_rule_dates_the_versions_that_it_covers(aws, monkeypatch):
    store = BucketParts(aws)
    store.put(PART, holding(ANN, BOB))
    dataset = store.open()
    dataset.delete(HERS)

    def expiry_under(**changes):
        rule = {
            "Status": "Enabled",
            "Filter": {"Prefix": "lake/"},
            "NoncurrentVersionExpiration": {"NoncurrentDays": 7},
        }
        store.s3.put_bucket_lifecycle_configuration(
            Bucket=store.bucket, LifecycleConfiguration={"Rules": [rule | changes]}
        )
        dataset.purge(SOUGHT, force=False)
        return dataset.examine(SOUGHT).expires_at

    assert expiry_under(Status="Disabled") is None
    assert expiry_under(Filter={"Prefix": "logs/"}) is None
    assert expiry_under(Filter={"Tag": {"Key": "a", "Value": "b"}}) is None
    end = expiry_under()
    assert end % DAY == 0
    assert 6.9 * DAY < end - now() <= 8 * DAY
    monkeypatch.setattr(history, "now", lambda: end)
    dataset.purge(SOUGHT, force=False)
    assert dataset.examine(SOUGHT).history == ()
