"""Serves the built UI. Its files hold no data, so anyone may have them."""

import gzip
import hashlib
import mimetypes
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse, Response
from starlette.types import Scope

from dyeline.model.errors import NotFoundError

BUILT_UI = Path(__file__).with_name("static")

_STATIC = "/static/"
_API = re.compile(r"/(api|access|registry|trino|\.well-known|metrics|openapi\.json|healthz|readyz)(/|$)")
_PLAIN_PATH = re.compile(r"(?:[\w-][\w.-]*/)*[\w-][\w.-]*", re.ASCII)
_HASHED = re.compile(r"-[\w-]{8}\.\w+$")
_GZIP = re.compile(r"\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))", re.IGNORECASE)
# Python's own table, since a system's may call a script plain text, which browsers then refuse to run.
_TYPES = mimetypes.MimeTypes().types_map[True] | {".js": "text/javascript", ".woff2": "font/woff2"}
_NOT_BUILT = (
    "Dyeline is running, but this copy was installed without its web interface.\n"
    "In a checkout, build it with: cd ui && npm ci && npm run build\n"
    "The API is described at /openapi.json, which needs a token.\n"
)


@dataclass(frozen=True, slots=True)
class _File:
    content: bytes
    compressed: bytes
    etag: str


def is_for_ui(scope: Scope) -> bool:
    path = scope["path"]
    if scope["method"] not in ("GET", "HEAD") or _API.match(path):
        return False
    return path == "/" or path.startswith(_STATIC) or "text/html" in Headers(scope=scope).get("accept", "")


def ui_response(scope: Scope) -> Response:
    """Every page is the same document, whose script reads the address."""
    if scope["path"].startswith(_STATIC):
        return _static(scope["path"].removeprefix(_STATIC), Headers(scope=scope))
    try:
        return Response((BUILT_UI / "index.html").read_bytes(), media_type="text/html")
    except FileNotFoundError:
        return PlainTextResponse(_NOT_BUILT)


def _static(name: str, asked: Headers) -> Response:
    file = _find(name)
    if file is None:
        raise NotFoundError(
            "the web interface has no such file", hint="reload the page: Dyeline may have been upgraded"
        )
    caching = "public, max-age=31536000, immutable" if _HASHED.search(name) else "no-cache"
    headers = {"Cache-Control": caching, "ETag": file.etag, "Vary": "Accept-Encoding"}
    if file.etag in asked.get("if-none-match", ""):
        return Response(None, 304, headers)
    media_type = _TYPES.get(Path(name).suffix, "application/octet-stream")
    if _GZIP.search(asked.get("accept-encoding", "")) and len(file.compressed) < len(file.content):
        return Response(file.compressed, 200, headers | {"Content-Encoding": "gzip"}, media_type)
    return Response(file.content, 200, headers, media_type)


def _find(name: str) -> _File | None:
    if not _PLAIN_PATH.fullmatch(name):
        return None
    try:
        return _read(BUILT_UI / name, (BUILT_UI / name).stat().st_mtime_ns)
    except OSError:
        return None


@lru_cache(maxsize=256)
def _read(path: Path, _changed_at: int) -> _File:
    content = path.read_bytes()
    return _File(content, gzip.compress(content, 6, mtime=0), f'W/"{hashlib.sha256(content).hexdigest()[:24]}"')
