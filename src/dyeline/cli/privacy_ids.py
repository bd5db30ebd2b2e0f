"""A privacy request's id, as commands take it."""

from typing import Annotated

import typer

from dyeline.model.errors import BadInputError
from dyeline.model.segments import segment

RequestArgument = Annotated[str, typer.Argument(help="As `privacy list` shows it.", metavar="ID")]


def request_path(request: str) -> str:
    # Checked here, so that an address typed in its place never reaches a URL.
    if not request.isalnum():
        raise BadInputError("that is not a request's id", hint="`dyeline privacy list` shows them")
    return f"privacy/requests/{segment(request)}"
