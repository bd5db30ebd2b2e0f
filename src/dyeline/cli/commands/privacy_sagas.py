"""`dyeline privacy resume`, `step`, `hand-off`, `backup` and `replay`."""

import sys
import time
from pathlib import Path
from typing import Annotated, Any

import typer

from dyeline.cli.privacy_ids import RequestArgument, request_path
from dyeline.cli.session import AssetArgument, NamespaceOption, Session, session_of
from dyeline.model.segments import segment

app = typer.Typer()
step = typer.Typer(help="The steps of an erasure that wait for a person.", no_args_is_help=True)
hand_off = typer.Typer(help="Webhooks and Airflow installations that run steps.", no_args_is_help=True)
backup = typer.Typer(help="The backups of sources, which keep erased people for a while.", no_args_is_help=True)
app.add_typer(step, name="step")
app.add_typer(hand_off, name="hand-off")
app.add_typer(backup, name="backup")


@app.command()
def resume(
    context: typer.Context,
    request: RequestArgument,
    purge_now: Annotated[
        bool, typer.Option("--purge-now", help="Purge history at once, though that locks tables and ends time travel.")
    ] = False,
) -> None:
    """Retry what is left of an erasure, and examine every dataset again. Exit status 1: it is not complete."""
    from dyeline.cli.erasing import follow

    session = session_of(context)
    session.server.request("POST", f"{request_path(request)}/run", json={"purge_now": purge_now})
    follow(session, _settled(session, request))


@step.command("approve")
def approve_step(
    context: typer.Context,
    request: RequestArgument,
    name: AssetArgument,
    rows: Annotated[int, typer.Option(min=0, help="How many it matches, as `privacy show` says.")],
    namespace: NamespaceOption = None,
) -> None:
    """Let a step run that was stopped because its match grew, or that the approved plan did not have."""
    _steer(session_of(context), request, name, namespace, "approval", {"rows": rows})


@step.command()
def attest(
    context: typer.Context, request: RequestArgument, name: AssetArgument, namespace: NamespaceOption = None
) -> None:
    """Record that a dataset was erased by hand. It is shown as attested, and never as purged."""
    _steer(session_of(context), request, name, namespace, "attestation", None)


@hand_off.command("set")
def set_hand_off(
    context: typer.Context,
    name: str,
    url: Annotated[str, typer.Argument(help="A webhook's, or that of Airflow's API; - reads standard input.")],
    airflow: Annotated[bool, typer.Option("--airflow", help="The URL ends in /api/v2, or /api/v1.")] = False,
    secret: Annotated[str | None, typer.Option(help="A signing secret, or a token for Airflow.")] = None,
) -> None:
    """Add or replace a hand-off. The privacy rules say which datasets go to it."""
    from dyeline.cli.output import say

    session = session_of(context)
    body = {"kind": "airflow" if airflow else "webhook", "url": sys.stdin.readline().strip() if url == "-" else url}
    saved = session.server.request("PUT", f"privacy/hand-offs/{segment(name)}", json=body | {"secret": secret})
    made = [f"Its signing secret, which is not shown again: {saved['secret']}"] if saved["secret"] else []
    session.show(saved, lambda _: say(f"Set the hand-off {name}", *made))


@hand_off.command("list")
def list_hand_offs(context: typer.Context) -> None:
    """Each hand-off, without its address."""
    from dyeline.cli.output import table

    session = session_of(context)
    found = list(session.server.items("privacy/hand-offs"))
    session.show_all(
        found, lambda _: table(("Name", "Kind"), (list(it.values()) for it in found), "There are no hand-offs.")
    )


@hand_off.command("remove")
def remove_hand_off(context: typer.Context, name: str) -> None:
    """Steps that name it are not covered until it is set again."""
    session = session_of(context)
    session.server.request("DELETE", f"privacy/hand-offs/{segment(name)}")
    session.confirm(f"Removed the hand-off {name}")


@hand_off.command()
def dag() -> None:
    """Print the DAG that Airflow needs, to be saved in its DAG folder."""
    print((Path(__file__).parents[2] / "client" / "airflow_dag.py").read_text(encoding="utf-8"), end="")


@backup.command("add")
def add_backup(
    context: typer.Context,
    source: Annotated[str, typer.Argument(help="As `source list` shows it.")],
    expires: Annotated[str, typer.Option(help="When it will be destroyed: a date, or a span from now such as 35d.")],
    taken: Annotated[str | None, typer.Option(help="When it was begun, if not now.")] = None,
    label: Annotated[str, typer.Option(help="To know it by.")] = "",
) -> None:
    """Register a backup of a source."""
    from dyeline.cli.moments import moment
    from dyeline.cli.output import say

    session = session_of(context)
    body = {"source": source, "label": label, "taken_at": moment(taken), "expires_at": moment(expires, ahead=True)}
    added = session.server.request("POST", "privacy/backups", json=body)
    session.show(added, lambda _: say(f"Registered the backup {added['id']}"))


@backup.command("list")
def list_backups(context: typer.Context) -> None:
    """Newest first."""
    from dyeline.cli.output import table

    session, headers = session_of(context), ("Id", "Source", "Label", "Taken", "Expires")
    found = list(session.server.items("privacy/backups"))
    session.show_all(found, lambda _: table(headers, (list(it.values()) for it in found), "No backups are registered."))


@backup.command("remove")
def remove_backup(context: typer.Context, backup_id: Annotated[str, typer.Argument(metavar="BACKUP")]) -> None:
    """Forget a backup that was destroyed before its expiry."""
    session = session_of(context)
    session.server.request("DELETE", f"privacy/backups/{segment(backup_id)}")
    session.confirm(f"Removed the backup {backup_id}")


@app.command()
def replay(
    context: typer.Context,
    backup: Annotated[str | None, typer.Option(help="The id of the backup that was restored.")] = None,
    since: Annotated[str | None, typer.Option(help="Or the moment to which the data went back, such as 2d.")] = None,
    source: Annotated[str | None, typer.Option(help="With --since: only this source.")] = None,
) -> None:
    """Erase again after a restore. Exit status 1: a request is not complete, or can no longer be replayed."""
    from dyeline.cli.moments import moment
    from dyeline.cli.output import table

    session, body = session_of(context), {"backup": backup, "since": moment(since), "source": source}
    found = session.server.request("POST", "privacy/replays", json=body)
    results = [(it, _settled(session, it)["stage"]) for it in found["requests"]]
    results += [(it, "cannot be replayed: its identifiers have been destroyed") for it in found["unreplayable"]]
    session.show(found, lambda _: table(("Request", "Result"), results, "Nothing was erased since then."))
    if any(result != "complete" for _, result in results):
        raise typer.Exit(1)


def _settled(session: Session, request: str) -> Any:
    """The request, once the pass that is due has ended."""
    while session.server.get(f"{request_path(request)}/run")["pending"]:
        time.sleep(0.2)
    return session.server.get(request_path(request))


def _steer(session: Session, request: str, name: str, namespace: str | None, part: str, body: object) -> None:
    from dyeline.cli.privacy_text import print_result

    session.server.request(
        "POST", f"{request_path(request)}/steps/{session.asset(name, namespace)['id']}/{part}", json=body
    )
    session.show(_settled(session, request), print_result)
