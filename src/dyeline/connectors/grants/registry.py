"""Finds what reads the grants of a source."""

from dataclasses import replace

from dyeline.connectors.databases.addresses import Address, address_of
from dyeline.connectors.failures import Failures, missing_driver
from dyeline.connectors.registry import scheme_of
from dyeline.model.errors import BadInputError
from dyeline.model.grants import Warehouse

_POSTGRES, _MYSQL = ("postgres", "postgresql"), ("mysql", "mariadb")


def warehouse_at(url: str, mask_key: bytes, login_url: str | None = None) -> Warehouse:
    """`url` says which tables are covered, and `login_url` may say how to connect. Nothing is reached yet."""
    if (scheme := scheme_of(url)) not in (*_POSTGRES, *_MYSQL):
        hint = "grants are read from PostgreSQL and MariaDB"
        raise BadInputError(f"Dyeline cannot read the grants of a {scheme[:40]} source", hint=hint)
    address, failures = _address(url, login_url), Failures(login_url or url)
    try:
        if scheme in _MYSQL:
            from dyeline.connectors.grants.mariadb import MariaDbWarehouse

            return MariaDbWarehouse(address, failures)
        from dyeline.connectors.grants.postgres.warehouse import PostgresWarehouse
    except ImportError as error:
        raise missing_driver(error) from None
    return PostgresWarehouse(address, failures, mask_key)


def login_in(url: str) -> str | None:
    found = address_of(url).url
    return next(iter(found.normalized_query.get("user", ())), found.username)


def _address(url: str, login_url: str | None) -> Address:
    address = address_of(url)
    if login_url is None:
        return address
    login = address_of(login_url) if scheme_of(login_url) in (*_POSTGRES, *_MYSQL) else None
    if login is None or login.place != address.place:
        hint = "give the source's URL, with another user and password"
        raise BadInputError("the second login is not a URL of the source's database", hint=hint, field="login")
    return replace(address, url=login.url)
