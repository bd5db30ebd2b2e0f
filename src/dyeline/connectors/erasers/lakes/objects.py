"""Replaces objects on S3 by conditional writes, which fail if another program wrote first."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any
from urllib.parse import quote, urlencode

from dyeline.connectors.erasers.lakes.buckets import Bucket, key_of, moment_of, status_of
from dyeline.connectors.erasers.lakes.writers import ChangedError, Produce
from dyeline.connectors.lakes.locations import Location

# One request leaves nothing behind if it is cut off, so parts are only for what S3 takes no other way.
_LARGEST_PUT = 5 * 10**9
_PART = 128 * 2**20
_KEPT = (
    "BucketKeyEnabled",
    "CacheControl",
    "ContentDisposition",
    "ContentEncoding",
    "ContentLanguage",
    "ContentType",
    "Metadata",
    "SSEKMSKeyId",
    "ServerSideEncryption",
    "StorageClass",
)
_GRANTS = {
    "FULL_CONTROL": "GrantFullControl",
    "READ": "GrantRead",
    "READ_ACP": "GrantReadACP",
    "WRITE_ACP": "GrantWriteACP",
}


@dataclass(frozen=True, slots=True, repr=False)
class Upload:
    """One in parts that was never completed. Nothing can read it."""

    location: Location
    id: str
    started_at: int


class Objects:
    def __init__(self, bucket: Bucket) -> None:
        self._bucket, self._client = bucket, bucket.client

    def replace(self, location: Location, produce: Produce) -> None:
        address = self._address(location)
        with self._fetched(address) as (old, head), tempfile.TemporaryFile() as new:
            if produce(old, new):
                manner = (
                    {name: head[name] for name in _KEPT if head.get(name)} | self._tags(address) | self._grants(address)
                )
                self._put(address, new, head["ETag"], manner)

    def remove(self, location: Location, is_spent: Callable[[IO[bytes]], bool]) -> None:
        address = self._address(location)
        with self._fetched(address) as (old, head):
            if is_spent(old):
                self._confirm(address, head["ETag"])
                self._client.delete_object(**address, IfMatch=head["ETag"])

    def uploads(self, prefix: str) -> list[Upload]:
        pages = self._client.get_paginator("list_multipart_uploads").paginate(Bucket=self._bucket.name, Prefix=prefix)
        return [
            Upload(
                Location("s3", self._bucket.name, f"/{it['Key']}"),
                it["UploadId"],
                moment_of(it["Initiated"]) if "Initiated" in it else 0,
            )
            for page in pages
            for it in page.get("Uploads", ())
        ]

    def abort(self, upload: Upload) -> None:
        self._bucket.asked("abort_multipart_upload", **self._address(upload.location), UploadId=upload.id)

    @contextmanager
    def _fetched(self, address: dict[str, str]) -> Iterator[tuple[IO[bytes], dict[str, Any]]]:
        try:
            with tempfile.TemporaryFile() as copy:
                head = self._client.get_object(**address)
                shutil.copyfileobj(head["Body"], copy)
                copy.seek(0)
                yield copy, head
        except self._client.exceptions.ClientError as error:
            if error.response.get("Error", {}).get("Code") in ("NoSuchKey", "404"):
                raise FileNotFoundError from None
            if status_of(error) in (409, 412):
                raise ChangedError from None
            raise

    def _put(self, address: dict[str, str], new: IO[bytes], etag: str, manner: dict[str, Any]) -> None:
        size = new.seek(0, os.SEEK_END)
        new.seek(0)
        self._confirm(address, etag)
        if size <= _LARGEST_PUT:
            self._client.put_object(**address, **manner, Body=new, IfMatch=etag)
            return
        upload = address | {"UploadId": self._client.create_multipart_upload(**address, **manner)["UploadId"]}
        try:
            parts = [
                {"PartNumber": number, "ETag": self._client.upload_part(**upload, PartNumber=number, Body=part)["ETag"]}
                for number, part in enumerate(iter(lambda: new.read(_PART), b""), 1)
            ]
            self._client.complete_multipart_upload(**upload, MultipartUpload={"Parts": parts}, IfMatch=etag)
        except Exception:
            self._bucket.asked("abort_multipart_upload", **upload)
            raise

    def _confirm(self, address: dict[str, str], etag: str) -> None:
        """Some stores that speak S3 ignore the condition on a write."""
        if self._client.head_object(**address)["ETag"] != etag:
            raise ChangedError

    def _tags(self, address: dict[str, str]) -> dict[str, str]:
        tags = self._bucket.asked("get_object_tagging", **address).get("TagSet")
        return {"Tagging": urlencode({it["Key"]: it["Value"] for it in tags}, quote_via=quote)} if tags else {}

    def _grants(self, address: dict[str, str]) -> dict[str, str]:
        """None where only the owner has any, since most buckets refuse a request that names them."""
        access = self._bucket.asked("get_object_acl", **address)
        grants = access.get("Grants", ())
        if all(
            it["Grantee"].get("ID") == access.get("Owner", {}).get("ID") and "URI" not in it["Grantee"] for it in grants
        ):
            return {}
        named = {
            header: ", ".join(_grantee(it["Grantee"]) for it in grants if it["Permission"] == permission)
            for permission, header in _GRANTS.items()
        }
        return {header: grantees for header, grantees in named.items() if grantees}

    def _address(self, location: Location) -> dict[str, str]:
        return {"Bucket": self._bucket.name, "Key": key_of(location)}


def _grantee(grantee: dict[str, str]) -> str:
    return f'uri="{grantee["URI"]}"' if "URI" in grantee else f'id="{grantee["ID"]}"'
