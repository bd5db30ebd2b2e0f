"""One database of a Redis server, by its URL."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote, urlsplit

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from dyeline.connectors.failures import kind_of
from dyeline.connectors.options import split_options
from dyeline.connectors.redis.families import Family
from dyeline.model.errors import BadInputError, UnavailableError
from dyeline.model.names import normal_namespace

# Where the eraser notes when the server's files were last rewritten. It is in no dataset.
REWRITES_KEY = b"dyeline:rewrites"

_TLS_OPTIONS = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")
_REASONS = (
    (redis.AuthenticationError, "the user or the password was refused"),
    (redis.ReadOnlyError, "it is a replica, so give the URL of its primary"),
    (redis.BusyLoadingError, "it is still loading its data"),
    (redis.ConnectionError, "it could not be reached"),
)


class Server:
    def __init__(self, url: str) -> None:
        base, options = split_options(url)
        self.named = tuple(
            map(Family, dict.fromkeys(filter(None, map(str.strip, (options.text("keys") or "").split(",")))))
        )
        seconds = options.count("timeout") or 30
        tls = {name: options.text(name) for name in _TLS_OPTIONS}
        options.refuse_the_rest()
        address = _address(base)
        host = f"[{address['host']}]" if ":" in address["host"] else address["host"]
        self.namespace = normal_namespace(f"redis://{host}:{address['port']}/{address['db']}")
        waits = {"socket_timeout": seconds, "socket_connect_timeout": seconds, "retry": Retry(NoBackoff(), 0)}
        settings: dict[str, Any] = address | tls | waits
        self.client: Any = redis.Redis(protocol=2, ssl_check_hostname=True, **settings)

    @contextmanager
    def reaching(self) -> Iterator[None]:
        """Redis's errors quote keys and arguments, so only their kind is told."""
        try:
            yield
        except (redis.RedisError, OSError) as error:
            reason = next((text for kind, text in _REASONS if isinstance(error, kind)), kind_of(error))
            raise UnavailableError(f"could not use {self.namespace}: {reason}") from None

    def check(self) -> None:
        """A node of a cluster would answer for its own keys alone. HELLO tells, and needs no right."""
        with self.reaching():
            reply = self.client.execute_command("HELLO", 2)
        about = reply if isinstance(reply, dict) else dict(zip(reply[::2], reply[1::2], strict=True))
        if about.get(b"mode") == b"cluster":
            raise BadInputError(f"{self.namespace} is a node of a Redis Cluster, which is not supported", field="url")
        if about.get(b"mode") == b"sentinel":
            raise BadInputError(f"{self.namespace} is a sentinel", hint="give the URL of its primary", field="url")

    def scan(self, glob: str = "*") -> Iterator[bytes]:
        """A key may come more than once."""
        return (key for key in self.client.scan_iter(match=glob, count=1000) if key != REWRITES_KEY)

    def close(self) -> None:
        self.client.close()


def _address(base: str) -> dict[str, Any]:
    hint = "write redis://user:password@host:6379/0, or rediss: for TLS"
    refusal = BadInputError("that is not a Redis URL", hint=hint, field="url")
    try:
        url = urlsplit(base)
        port = url.port or 6379
    except ValueError:
        raise refusal from None
    if not url.hostname or url.fragment or not re.fullmatch(r"/?[0-9]{0,5}/?", url.path):
        raise refusal
    login = {"username": unquote(url.username or "") or None, "password": unquote(url.password or "") or None}
    database = int(url.path.strip("/") or 0)
    return {"host": url.hostname, "port": port, "db": database, "ssl": url.scheme.startswith("rediss"), **login}
