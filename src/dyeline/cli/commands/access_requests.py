"""`dyeline access`."""

import re
from typing import Annotated, Any

import typer

from dyeline.cli.session import AssetArgument, NamespaceOption, session_of
from dyeline.model.errors import BadInputError
from dyeline.model.segments import segment

app = typer.Typer()
access = typer.Typer(help="Ask for access to data for a time, and decide what others ask.", no_args_is_help=True)
app.add_typer(access, name="access")

RequestArgument = Annotated[str, typer.Argument(metavar="ID")]
Reason = Annotated[str, typer.Option(help="Why you need it. It goes into the audit trail.")]
Columns = Annotated[list[str] | None, typer.Option("--column", help="Only this column. Can be repeated.")]
Span = Annotated[str | None, typer.Option("--for", help="How long, such as 30m, 8h or 14d.")]
Note = Annotated[str, typer.Option(help="For the requester and the audit trail.")]


@access.command()
def request(
    context: typer.Context,
    name: AssetArgument,
    reason: Reason,
    columns: Columns = None,
    span: Span = None,
    namespace: NamespaceOption = None,
) -> None:
    """Ask an asset's owners to let you read it unmasked, by default for 7 days."""
    asset = session_of(context).asset(name, namespace)["id"]
    _send(context, "access-requests", asset=asset, columns=columns, reason=reason, seconds=_seconds(span))


@access.command()
def emergency(
    context: typer.Context,
    name: AssetArgument,
    reason: Reason,
    columns: Columns = None,
    span: Span = None,
    purpose: Annotated[str | None, typer.Option(help="That of your reads, if a policy asks for one.")] = None,
    namespace: NamespaceOption = None,
) -> None:
    """Take what the policies allow in an emergency, by default for an hour. Owners and administrators are told."""
    asset, seconds = session_of(context).asset(name, namespace)["id"], _seconds(span)
    _send(context, "emergency-access", asset=asset, columns=columns, reason=reason, seconds=seconds, purpose=purpose)


@access.command("list")
def list_requests(
    context: typer.Context,
    mine: Annotated[bool, typer.Option("--mine", help="Only your own.")] = False,
    awaiting: Annotated[bool, typer.Option("--awaiting", help="Only those that wait for you to decide.")] = False,
    emergencies: Annotated[bool, typer.Option("--emergency", help="Only emergencies.")] = False,
    state: Annotated[str | None, typer.Option(help="Such as pending, approved or expired.")] = None,
    user: str | None = None,
    asset: Annotated[str | None, typer.Option(help="Its name.")] = None,
    namespace: NamespaceOption = None,
) -> None:
    """Your requests and those that you may decide, newest first."""
    from dyeline.cli.access_request_text import print_requests

    if mine and awaiting:
        raise BadInputError("give --mine or --awaiting, not both: nobody decides their own request")
    session, view = session_of(context), "mine" if mine else "awaiting" if awaiting else "all"
    wanted = {"view": view, "state": state, "user": user, "emergency": emergencies or None}
    wanted |= {"asset": asset and session.asset(asset, namespace)["id"]}
    items = list(session.server.items("access-requests", **wanted))
    session.show_all(items, lambda _: print_requests(items))


@access.command()
def show(context: typer.Context, request_id: RequestArgument) -> None:
    """A request, with what its user would get and what would still be denied."""
    from dyeline.cli.access_request_text import print_request

    session = session_of(context)
    session.show(session.server.get(_path(request_id)), print_request)


@access.command()
def approve(context: typer.Context, request_id: RequestArgument, span: Span = None, note: Note = "") -> None:
    """Give the access, for as long as was asked or for less."""
    _send(context, f"{_path(request_id)}/approve", seconds=_seconds(span), note=note)


@access.command()
def refuse(context: typer.Context, request_id: RequestArgument, note: Note = "") -> None:
    """Turn a pending request down."""
    _send(context, f"{_path(request_id)}/refuse", note=note)


@access.command()
def withdraw(context: typer.Context, request_id: RequestArgument, note: Note = "") -> None:
    """Take your pending request back."""
    _send(context, f"{_path(request_id)}/withdraw", note=note)


@access.command()
def revoke(context: typer.Context, request_id: RequestArgument, note: Note = "") -> None:
    """End approved or emergency access now."""
    _send(context, f"{_path(request_id)}/revoke", note=note)


def _seconds(span: str | None) -> int | None:
    if span is None:
        return None
    if not (found := re.fullmatch(r"([1-9]\d{0,8})([smhdw])", span.strip())):
        raise BadInputError(f"--for {span!r} is not a length of time", hint="write it like 30m, 8h or 14d")
    return int(found[1]) * {"s": 1, "m": 60, "h": 3_600, "d": 86_400, "w": 604_800}[found[2]]


def _path(request_id: str) -> str:
    return f"access-requests/{segment(request_id)}"


def _send(context: typer.Context, path: str, **fields: Any) -> None:
    from dyeline.cli.access_request_text import print_request

    session, body = session_of(context), {name: it for name, it in fields.items() if it is not None}
    session.show(session.server.request("POST", path, json=body), print_request)
