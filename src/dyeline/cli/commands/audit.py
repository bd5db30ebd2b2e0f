"""`dyeline audit`."""

import json
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from dyeline.cli.moments import moment
from dyeline.cli.session import NamespaceOption, PublicKey, session_of
from dyeline.model.errors import BadInputError

if TYPE_CHECKING:
    from dyeline.audit.lines import Checkpoint, Line
    from dyeline.model.answers.audit import AuditFault, Verification

app = typer.Typer()
audit = typer.Typer(help="Search, export and verify the trail of who changed and who read what.", no_args_is_help=True)
app.add_typer(audit, name="audit")

Actor = Annotated[str | None, typer.Option(help="A name, a user or a token's id.")]
Action = Annotated[str | None, typer.Option(help="Such as tag.set, or tag for all of its kind.")]
Subject = Annotated[str | None, typer.Option(help="Any part of the name of what was changed.")]
Time = Annotated[str | None, typer.Option(help="A time, or a span ago such as 7d.")]


@audit.command()
def search(
    context: typer.Context,
    actor: Actor = None,
    action: Action = None,
    subject: Subject = None,
    since: Time = None,
    until: Time = None,
    limit: int = 50,
) -> None:
    """Who changed what, newest first."""
    from dyeline.cli.output import table

    def row(item: Any) -> list[object]:
        said = (f"{name}={json.dumps(it, ensure_ascii=False)}" for name, it in item["detail"].items() if it is not None)
        return [*(item[name] for name in fields), " ".join(said)]

    session, fields = session_of(context), ("number", "at", "actor", "token", "action", "subject")
    page = session.server.get("audit", **_filters(actor, action, subject, since, until), limit=limit)
    session.show(page, lambda _: table((*fields, "detail"), map(row, page["items"]), "No records"))


@audit.command()
def export(
    context: typer.Context,
    form: Annotated[Literal["jsonl", "csv"], typer.Option("--format")] = "jsonl",
    actor: Actor = None,
    action: Action = None,
    subject: Subject = None,
    since: Time = None,
    until: Time = None,
) -> None:
    """Print the trail. As JSON Lines and without a filter, it can be verified offline."""
    filters = _filters(actor, action, subject, since, until)
    session_of(context).server.download("audit/export", sys.stdout.buffer, **filters, format=form)


@audit.command()
def accesses(
    context: typer.Context,
    user: str | None = None,
    asset: Annotated[str | None, typer.Option(help="Its name.")] = None,
    tag: Annotated[str | None, typer.Option(help="A sensitive tag. pii finds pii.email too.")] = None,
    effect: Literal["allow", "mask", "deny"] | None = None,
    purpose: str | None = None,
    since: Time = None,
    until: Time = None,
    limit: Annotated[int, typer.Option(min=1)] = 50,
    form: Annotated[
        Literal["csv", "jsonl"] | None, typer.Option("--format", help="Export all that is found, without a limit.")
    ] = None,
    namespace: NamespaceOption = None,
) -> None:
    """Who read sensitive data, and who was denied, newest first."""
    from dyeline.cli.output import table, warn

    def row(it: Any) -> list[object]:
        outcome = " ".join(filter(None, (it["effect"], it["mask"])))
        return [it["at"], it["user"], it["table"], ", ".join(it["columns"]), outcome, it["purpose"], it["via"]]

    session, headers = session_of(context), ("at", "user", "table", "columns", "effect", "purpose", "via")
    wanted = {"user": user, "asset": asset and session.asset(asset, namespace)["id"], "tag": tag, "effect": effect}
    wanted |= {"purpose": purpose, "since": moment(since), "until": moment(until)}
    if form:
        session.server.download("audit/accesses/export", sys.stdout.buffer, **wanted, format=form)
        return
    page = session.server.get("audit/accesses", **wanted, limit=limit)
    while page["next"] and (room := limit - len(page["items"])):
        more = session.server.get("audit/accesses", **wanted, limit=room, cursor=page["next"])
        page = {"items": page["items"] + more["items"], "next": more["next"]}
    session.show(page, lambda _: table(headers, map(row, page["items"]), "No accesses"))
    if page["next"]:
        warn("there may be more: raise --limit, or export them all with --format csv")


@audit.command()
def checkpoint(context: typer.Context) -> None:
    """Print a signed checkpoint of the trail so far, to keep somewhere else for `audit verify --checkpoint`."""
    print(json.dumps(session_of(context).server.get("audit/checkpoint")))


@audit.command()
def verify(
    context: typer.Context,
    file: Annotated[Path | None, typer.Argument(help="An export, or - for one on standard input.")] = None,
    public_key: PublicKey = None,
    kept: Annotated[
        Path | None, typer.Option("--checkpoint", help="An earlier checkpoint or export, which it must continue.")
    ] = None,
) -> None:
    """Check the trail, or an export with no server or data folder. Exit status 1 if it was altered."""
    import msgspec

    from dyeline.audit import verifier
    from dyeline.cli.output import warn

    session, earlier = session_of(context), _last_checkpoint(kept) if kept else None
    if file:
        verdict = verifier.verify(_lines(file), public_key, earlier)
    else:
        anchors = {"public_key": public_key, "checkpoint": msgspec.to_builtins(earlier)}
        verdict = session.server.request("POST", "audit/verify", json=anchors)
    session.show(verdict, _print_verdict)
    if not verdict["intact"]:
        raise typer.Exit(1)
    if file and not (public_key or earlier):
        warn("the key is the one that the file names: to be sure whose it is, give --public-key or --checkpoint")


def _filters(*values: str | None) -> dict[str, str | None]:
    actor, action, subject, since, until = values
    return {"actor": actor, "action": action, "subject": subject, "since": moment(since), "until": moment(until)}


def _lines(path: Path) -> Iterator["Line"]:
    from dyeline.audit.lines import Unreadable, read_line
    from dyeline.ingestion.documents import read_documents

    is_export = False
    try:
        with nullcontext(sys.stdin.buffer) if path == Path("-") else path.open("rb") as stream:
            for document in read_documents(stream):
                line = read_line(document.body, f"line {document.line}")
                is_export |= not isinstance(line, Unreadable)
                yield line
    except OSError as error:
        raise BadInputError(f"cannot read {path}: {error.strerror}") from None
    if not is_export:
        raise BadInputError(
            f"{path} holds no signed audit trail", hint="`dyeline audit export` makes one, without --format or a filter"
        )


def _last_checkpoint(path: Path) -> "Checkpoint":
    from collections import deque

    from dyeline.audit.lines import Checkpoint

    if last := deque((line for line in _lines(path) if isinstance(line, Checkpoint)), maxlen=1):
        return last[0]
    raise BadInputError(f"{path} holds no checkpoint", hint="`dyeline audit checkpoint` prints one")


def _print_verdict(verdict: "Verification") -> None:
    from dyeline.cli.output import counted, say

    if verdict["intact"]:
        counts = f"{counted(verdict['records'], 'record')} and {counted(verdict['checkpoints'], 'checkpoint')}"
        say(f"The trail is intact: {counts}, as of {verdict['as_of']}", f"Signed by {verdict['public_key']}")
        return
    first, *others = map(_fault_in_words, verdict["faults"])
    say(f"The trail was altered. First, {first}", *(f"Also, {other}" for other in others))


def _fault_in_words(fault: "AuditFault") -> str:
    if fault["record"] is None:
        return fault["reason"]
    return f"{'access ' if fault['chain'] == 'accesses' else ''}record {fault['record']}: {fault['reason']}"
