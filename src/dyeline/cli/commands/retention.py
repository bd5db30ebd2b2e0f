"""`dyeline hold` and `dyeline retention`."""

from typing import Annotated, Literal

import typer

from dyeline.cli.session import NamespaceOption, session_of
from dyeline.model.segments import segment

app = typer.Typer()
hold = typer.Typer(help="Legal holds, which stop erasure and retention.", no_args_is_help=True)
retention = typer.Typer(help="Rules that delete or anonymise old rows.", no_args_is_help=True)
app.add_typer(hold, name="hold")
app.add_typer(retention, name="retention")

RuleName = Annotated[str, typer.Argument(help="The rule's name.", metavar="RULE")]


@hold.command("add")
def add_hold(
    context: typer.Context,
    reason: Annotated[str, typer.Option(help="Certificates quote it, so cite the matter and not the person.")],
    person: Annotated[
        list[str] | None, typer.Argument(help="One person, such as email=a@example.org.", metavar="[KIND=VALUE]")
    ] = None,
    asset: Annotated[list[str] | None, typer.Option(help="Hold this asset, or the person in it. Repeatable.")] = None,
    tag: Annotated[str | None, typer.Option(help="Hold the assets with this tag, or the person in them.")] = None,
    until: Annotated[str | None, typer.Option(help="When it ends by itself: a date, or a span such as 90d.")] = None,
    namespace: NamespaceOption = None,
) -> None:
    """Keep a person's rows, or whole assets, from erasure and retention."""
    from dyeline.cli.erasing import identifiers_in
    from dyeline.cli.moments import moment
    from dyeline.cli.output import say
    from dyeline.cli.retention_text import held_by

    session = session_of(context)
    body = {
        "reason": reason,
        "identifiers": identifiers_in(person or ()),
        "assets": [session.asset(it, namespace)["id"] for it in asset or ()],
        "tag": tag,
        "until": moment(until, ahead=True),
    }
    placed = session.server.request("POST", "privacy/holds", json=body)
    session.show(placed, lambda it: say(f"Placed hold {it['id'][:8]} on {held_by(it)}"))


@hold.command("list")
def list_holds(
    context: typer.Context,
    ended_too: Annotated[bool, typer.Option("--all", help="Also those that have ended.")] = False,
) -> None:
    """List the holds in force."""
    from dyeline.cli.retention_text import print_holds

    session = session_of(context)
    session.show_all(list(session.server.items("privacy/holds", all=ended_too)), print_holds)


@hold.command("release")
def release_hold(
    context: typer.Context,
    hold_id: Annotated[str, typer.Argument(help="As `hold list` shows it.", metavar="ID")],
    note: Annotated[str, typer.Option(help="Why it ends.")],
) -> None:
    """End a hold. The erasures that it put off go on."""
    from dyeline.cli.output import say

    session = session_of(context)
    released = session.server.request("POST", f"privacy/holds/{segment(hold_id)}/release", json={"note": note})
    session.show(released, lambda it: say(f"Released hold {it['id'][:8]}"))


@retention.command("set")
def set_rule(
    context: typer.Context,
    name: RuleName,
    action: Literal["delete", "anonymise"],
    after_days: Annotated[int, typer.Option(help="How old a row must be.")],
    by: Annotated[str, typer.Option(help="The column that holds a row's time.", metavar="COLUMN")],
    tag: Annotated[str | None, typer.Option(help="For every dataset that has this tag.")] = None,
    asset: Annotated[str | None, typer.Option(help="For this dataset.")] = None,
    column: Annotated[list[str] | None, typer.Option(help="To anonymise; by default, the tagged. Repeatable.")] = None,
    every_hours: Annotated[int, typer.Option(help="0 for only by hand.")] = 24,
    force_purge: Annotated[
        bool,
        typer.Option("--force-purge", help="Purge history at once, though that locks tables and ends time travel."),
    ] = False,
    namespace: NamespaceOption = None,
) -> None:
    """Make or replace a rule. It changes nothing until it is enabled."""
    from dyeline.cli.retention_text import print_rule

    session = session_of(context)
    body = {
        "action": action,
        "after_days": after_days,
        "time_column": by,
        "tag": tag,
        "asset": asset and session.asset(asset, namespace)["id"],
        "columns": column or [],
        "every_hours": every_hours,
        "force_purge": force_purge,
    }
    session.show(session.server.request("PUT", _path(name), json=body), print_rule)


@retention.command("list")
def list_rules(context: typer.Context) -> None:
    """List the rules."""
    from dyeline.cli.retention_text import print_rules

    session = session_of(context)
    session.show_all(list(session.server.items("privacy/retention/rules")), print_rules)


@retention.command()
def enable(context: typer.Context, name: RuleName) -> None:
    """Let a rule remove rows. If it has a schedule, a server runs it at once."""
    _switch(context, name, "PUT")


@retention.command()
def disable(context: typer.Context, name: RuleName) -> None:
    """Stop a rule, and keep it."""
    _switch(context, name, "DELETE")


@retention.command()
def remove(context: typer.Context, name: RuleName) -> None:
    """Remove a rule. Its runs stay in the history."""
    session = session_of(context)
    session.server.request("DELETE", _path(name))
    session.confirm(f"Removed {name}")


@retention.command()
def run(
    context: typer.Context,
    name: RuleName,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count the rows, and change nothing.")] = False,
) -> None:
    """Run a rule now. Exit status 1 if a dataset failed, was skipped or is still waiting."""
    from dyeline.cli.retention_text import print_run

    session = session_of(context)
    made = session.server.request("POST", f"{_path(name)}/runs", {"dry_run": dry_run})
    session.show(made, print_run)
    if made["outcome"] != "done":
        raise typer.Exit(1)


@retention.command()
def history(context: typer.Context, name: Annotated[str | None, typer.Argument(metavar="[RULE]")] = None) -> None:
    """List the runs, newest first."""
    from dyeline.cli.retention_text import print_runs

    session = session_of(context)
    session.show_all(list(session.server.items("privacy/retention/runs", rule=name)), print_runs)


@retention.command()
def show(context: typer.Context, run_id: Annotated[str, typer.Argument(metavar="RUN")]) -> None:
    """Show how a run left each dataset."""
    from dyeline.cli.retention_text import print_run

    session = session_of(context)
    session.show(session.server.get(f"privacy/retention/runs/{segment(run_id)}"), print_run)


def _switch(context: typer.Context, name: str, method: str) -> None:
    from dyeline.cli.retention_text import print_rule

    session = session_of(context)
    session.show(session.server.request(method, f"{_path(name)}/enabled"), print_rule)


def _path(name: str) -> str:
    return f"privacy/retention/rules/{segment(name)}"
