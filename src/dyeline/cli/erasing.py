"""What the privacy commands share: reading identifiers, and following a request to its end."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NoReturn

import typer

from dyeline.cli.output import warn
from dyeline.cli.privacy_text import print_result
from dyeline.cli.session import Session
from dyeline.model.answers.privacy import PrivacyRequest, ShownIdentifier
from dyeline.model.errors import BadInputError, ConflictError

_LONGEST_INPUT = 4_096


def identifiers_in(arguments: Sequence[str]) -> list[ShownIdentifier]:
    """No error quotes an argument, since a job's log may keep it."""
    pairs = [argument.partition("=") for argument in arguments]
    if not all(equals for _, equals, _ in pairs):
        raise BadInputError("an identifier is not KIND=VALUE", hint="write it like email=a@example.org")
    if sum(value == "-" for *_, value in pairs) > 1:
        raise BadInputError("only one identifier can come from standard input")
    return [{"kind": kind, "value": _from_input() if value == "-" else value} for kind, _, value in pairs]


@contextmanager
def as_a_check() -> Iterator[None]:
    """A plan that has changed, or needs review, is a check that said no."""
    try:
        yield
    except ConflictError as error:
        if not error.details.keys() & {"digest", "review"}:
            raise
        say_no(f"error: {error}")


def say_no(message: str) -> NoReturn:
    warn(message)
    raise typer.Exit(1)


def follow(session: Session, request: PrivacyRequest) -> None:
    """Waits for the verification. The exit status is 1 unless nothing is left to do for the person."""
    began, told = time.monotonic(), None
    while request["working"]:
        done = sum(it["state"] is not None for it in request["datasets"])
        if done != told:
            warn(f"request {request['id']}: {done:,} of {len(request['datasets']):,} datasets verified")
        told = done
        time.sleep(min(0.1 + (time.monotonic() - began) / 10, 2))
        request = session.server.get(f"privacy/requests/{request['id']}")
    session.show(request, print_result)
    unfinished = (it for it in request["others"] if it["open"] and it["right"] == request["right"])
    if request["stage"] != "complete" or any(unfinished):
        raise typer.Exit(1)


def _from_input() -> str:
    raw = sys.stdin.buffer.read(_LONGEST_INPUT)
    try:
        # PowerShell writes UTF-16, or a byte order mark.
        return raw.decode("utf-16" if raw.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig")
    except UnicodeDecodeError:
        raise BadInputError("standard input is not UTF-8 text") from None
