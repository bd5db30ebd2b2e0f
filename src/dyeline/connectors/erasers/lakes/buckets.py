"""The versions that an S3 bucket keeps of its objects: a delete there only adds a marker."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from itertools import groupby
from typing import IO, Any
from weakref import WeakKeyDictionary

from dyeline.connectors.lakes.locations import Location
from dyeline.connectors.lakes.storage import Storage
from dyeline.model.errors import UnavailableError
from dyeline.model.times import DAY, FOREVER, SECOND, now

_MOST_DELETED = 1_000
_PAGE = 1_000
_CLIENTS: WeakKeyDictionary[Storage, dict[str, Any]] = WeakKeyDictionary()


@dataclass(frozen=True, slots=True, repr=False)
class Version:
    location: Location
    id: str
    size: int
    is_marker: bool
    is_current: bool
    replaced_at: int | None = None
    newer: int = 0  # how many versions of the object came after it


def bucket_of(storage: Storage, location: Location) -> "Bucket | None":
    """None where the location is not on S3."""
    if location.scheme != "s3":
        return None
    clients = _CLIENTS.setdefault(storage, {})
    if location.authority not in clients:
        clients[location.authority] = _client(storage, location)
    return Bucket(clients[location.authority], location.authority)


class Bucket:
    def __init__(self, client: Any, name: str) -> None:
        self.client, self.name = client, name

    def versions(self, location: Location) -> list[Version]:
        """Of the object there and of all that are under it, markers included. Those of one object come newest first."""
        return [it for it in self.starting(key_of(location)) if f"{it.location.path}/".startswith(f"{location.path}/")]

    def starting(self, prefix: str) -> list[Version]:
        listed: list[dict[str, Any]] = []
        pages = self.client.get_paginator("list_object_versions")
        for page in pages.paginate(Bucket=self.name, Prefix=prefix, PaginationConfig={"PageSize": _PAGE}):
            listed += [*page.get("Versions", ()), *(it | {"Marker": True} for it in page.get("DeleteMarkers", ()))]
        listed.sort(key=lambda it: (it["Key"], not it["IsLatest"], -it["LastModified"].timestamp()))
        return [it for _, same in groupby(listed, lambda it: it["Key"]) for it in self._history(list(same))]

    def old_versions(self, location: Location) -> list[Version]:
        """Those that hold bytes and that an ordinary listing does not show."""
        return [it for it in self.versions(location) if not it.is_current and not it.is_marker]

    @contextmanager
    def open(self, version: Version) -> Iterator[IO[bytes]]:
        """A copy that can seek, in a file that has no name and so outlives no crash."""
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(self.client.get_object(**self._address(version))["Body"], copy)
            copy.seek(0)
            yield copy

    def remove(self, versions: Sequence[Version]) -> list[Version]:
        """For good. Returns those that Object Lock keeps; any other refusal is raised once all have been tried."""
        codes: dict[str, str] = {}
        for start in range(0, len(versions), _MOST_DELETED):
            objects = [
                {"Key": key_of(it.location), "VersionId": it.id} for it in versions[start : start + _MOST_DELETED]
            ]
            answer = self.client.delete_objects(Bucket=self.name, Delete={"Objects": objects, "Quiet": True})
            # The answer is a 200 even when nothing was deleted.
            codes |= {error["Key"]: error.get("Code", "") for error in answer.get("Errors", ())}
        # Not every store says which version of an object it refused.
        remaining = {(it.location, it.id) for key in codes for it in self.starting(key)}
        kept = [it for it in versions if (it.location, it.id) in remaining and key_of(it.location) in codes]
        if refused := [it for it in kept if self.locked_until(it) is None]:
            code = codes[key_of(refused[0].location)][:40]
            raise UnavailableError(f"S3 refused to delete {len(refused):,} of the old versions: {code}")
        return kept

    def locked_until(self, version: Version, at: int | None = None) -> int | None:
        """The end of a lock that held at that time, or holds now. FOREVER under a legal hold."""
        head = {} if version.is_marker else self.asked("head_object", **self._address(version))
        if head.get("ObjectLockLegalHoldStatus") == "ON":
            return FOREVER
        until = head.get("ObjectLockRetainUntilDate")
        return moment_of(until) if until and moment_of(until) > (at or now()) else None

    def expires_at(self, versions: Iterable[Version]) -> int | None:
        """When the bucket's lifecycle rules will have let all of these go. None if one would stay for ever."""
        ends = [max(end, self.locked_until(version) or 0) for version, end in self.lifetimes(versions).items()]
        return max(ends) if ends and max(ends) < FOREVER else None

    def lifetimes(self, versions: Iterable[Version]) -> dict[Version, int]:
        """When a lifecycle rule lets each go, or FOREVER."""
        rules = self.asked("get_bucket_lifecycle_configuration", Bucket=self.name).get("Rules", ())
        return {it: min((_expiry(rule, it) for rule in rules), default=FOREVER) for it in versions}

    def asked(self, operation: str, **arguments: object) -> dict[str, Any]:
        """Nothing, where the bucket has no such setting or will not tell."""
        try:
            return dict(getattr(self.client, operation)(**arguments))
        except self.client.exceptions.ClientError as error:
            if status_of(error) in (400, 403, 404, 405, 501):
                return {}
            raise

    def _history(self, listed: list[dict[str, Any]]) -> Iterator[Version]:
        replaced_at = None
        for newer, it in enumerate(listed):
            location = Location("s3", self.name, f"/{it['Key']}")
            is_marker, version = "Marker" in it, it.get("VersionId") or "null"
            yield Version(location, version, it.get("Size", 0), is_marker, it["IsLatest"], replaced_at, newer)
            replaced_at = moment_of(it["LastModified"])

    def _address(self, version: Version) -> dict[str, str]:
        return {"Bucket": self.name, "Key": key_of(version.location), "VersionId": version.id}


def key_of(location: Location) -> str:
    return location.path[1:]


def status_of(error: Any) -> int | None:
    status: int | None = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode")
    return status


def _expiry(rule: dict[str, Any], version: Version) -> int:
    """A rule that selects by tag is not relied on, since anyone may take a tag off."""
    scope = rule.get("Filter") or {}
    scope = scope.get("And") or scope
    expiration = rule.get("NoncurrentVersionExpiration", {})
    applies = (
        rule.get("Status") == "Enabled"
        and key_of(version.location).startswith(scope.get("Prefix") or rule.get("Prefix") or "")
        and not (scope.get("Tag") or scope.get("Tags"))
        and scope.get("ObjectSizeGreaterThan", -1) < version.size < (scope.get("ObjectSizeLessThan") or FOREVER)
        and version.newer > expiration.get("NewerNoncurrentVersions", 0)
    )
    if not applies or version.replaced_at is None or not expiration.get("NoncurrentDays"):
        return FOREVER
    # S3 rounds up to the next midnight.
    return (version.replaced_at // DAY + int(expiration["NoncurrentDays"]) + 1) * DAY


def moment_of(time: datetime) -> int:
    return int(time.timestamp() * SECOND)


def _client(storage: Storage, location: Location) -> Any:
    from botocore import UNSIGNED, config, session

    opened, endpoint = session.get_session(), storage.endpoint
    opened.register_component("data_loader", _loader())
    return opened.create_client(
        "s3",
        region_name=storage.filesystem(location).region,
        endpoint_url=endpoint and (endpoint if "://" in endpoint else f"https://{endpoint}"),
        aws_access_key_id=storage.access_key,
        aws_secret_access_key=storage.secret_key,
        aws_session_token=storage.session_token,
        config=config.Config(
            connect_timeout=10,
            read_timeout=60,
            retries={"mode": "standard"},
            signature_version=UNSIGNED if storage.is_anonymous else None,
        ),
    )


@cache
def _loader() -> Any:
    """Reading the description of S3 is most of the cost of a client."""
    from botocore.loaders import create_loader

    return create_loader()
