"""The one place where errors become RFC 9457 problem documents."""

from http import HTTPStatus
from typing import Any

import msgspec
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from dyeline.model.errors import BadInputError, DyelineError, MalformedError, TooLargeError, error_for
from dyeline.model.limits import MAX_BODY_BYTES, MAX_FILES_BYTES

_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}
# Anyone may try to sign in, so that body is kept small.
_BODY_LIMITS = {"/api/v1/ingest": MAX_FILES_BYTES, "/api/v1/session": 16_384}


def problem(error: DyelineError, status: int | None = None) -> Response:
    status = status or error.status
    document: dict[str, Any] = {
        **error.details,
        "type": "about:blank",
        "title": HTTPStatus(status).phrase,
        "status": status,
        "code": error.code,
        "detail": error.message,
    }
    if error.hint:
        document["hint"] = error.hint
    return Response(msgspec.json.encode(document), status, _HEADERS.get(status), "application/problem+json")


def body_limit(path: str) -> int:
    return _BODY_LIMITS.get(path, MAX_BODY_BYTES)


def too_large(path: str) -> TooLargeError:
    return TooLargeError(f"the body is over {body_limit(path):,} bytes", hint="send less at a time")


def answer_errors_with_problems(app: FastAPI) -> None:
    @app.exception_handler(DyelineError)
    async def ours(_: Request, error: DyelineError) -> Response:
        return problem(error)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        if first["type"] == "json_invalid":
            return problem(MalformedError(f"the body is not valid JSON, at character {first['loc'][-1]}"))
        field = ".".join(map(str, first["loc"][1:])).encode(errors="replace").decode() or first["loc"][0]
        reason = (
            "is missing" if first["type"] == "missing" else f"is wrong: {first['msg'][0].lower()}{first['msg'][1:]}"
        )
        return problem(BadInputError(f"{field} {reason}", field=field))

    @app.exception_handler(HTTPException)
    async def other(request: Request, error: HTTPException) -> Response:
        status = error.status_code
        response = problem(
            too_large(request.url.path) if status == 413 else error_for(None, status)(str(error.detail)), status
        )
        response.headers.update(error.headers or {})
        return response
