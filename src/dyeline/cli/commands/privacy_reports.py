"""`dyeline report`."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from dyeline.cli.commands.privacy import Person
from dyeline.cli.session import AssetArgument, NamespaceOption, PublicKey, Session, session_of
from dyeline.model.errors import BadInputError, DyelineError
from dyeline.model.segments import segment

app = typer.Typer()
report = typer.Typer(help="Reports for privacy officers and auditors.", no_args_is_help=True)
activity = typer.Typer(help="The activities in the records of processing.", no_args_is_help=True)
report.add_typer(activity, name="activity")
app.add_typer(report, name="report")

Csv = Annotated[bool, typer.Option("--csv", help="Print CSV.")]
Moment = Annotated[str | None, typer.Option(help="A date, a time, or a span ago such as 30d.")]
ActivityName = Annotated[str, typer.Argument(metavar="ACTIVITY")]


@report.command()
def processing(context: typer.Context, csv: Csv = False) -> None:
    """The records of processing (GDPR Article 30), and the personal data that they miss."""
    from dyeline.cli.report_text import print_processing

    _print(session_of(context), "processing", print_processing, csv=csv)


@report.command("map")
def data_map(context: typer.Context, csv: Csv = False) -> None:
    """Count the assets with personal data, by namespace, tag, region and owner."""
    from dyeline.cli.report_text import print_map

    _print(session_of(context), "map", print_map, csv=csv)


@report.command()
def assets(
    context: typer.Context,
    namespace: Annotated[str | None, typer.Option(help="Only those in this one.")] = None,
    tag: Annotated[str | None, typer.Option(help="Only those with this tag of personal data, or this region.")] = None,
    csv: Csv = False,
) -> None:
    """List the assets with personal data, and whether a source can erase from each."""
    from dyeline.cli.report_text import print_assets

    _print_all(session_of(context), "map/assets", print_assets, csv=csv, namespace=namespace, tag=tag)


@report.command()
def phi(
    context: typer.Context,
    user: Annotated[str | None, typer.Option(help="Only this user's.")] = None,
    since: Moment = None,
    until: Moment = None,
    csv: Csv = False,
) -> None:
    """Who asked to read health data."""
    from dyeline.cli.moments import moment
    from dyeline.cli.report_text import print_phi

    _print_all(
        session_of(context), "phi-access", print_phi, csv=csv, user=user, since=moment(since), until=moment(until)
    )


@report.command()
def disclosures(
    context: typer.Context,
    person: Person,
    since: Annotated[str | None, typer.Option(help="A day, if they asked for less than six years.")] = None,
    until: Annotated[str | None, typer.Option(help="The day that they asked, if not today.")] = None,
    csv: Csv = False,
) -> None:
    """One person's accounting of disclosures under HIPAA."""
    from dyeline.cli.erasing import identifiers_in
    from dyeline.cli.report_text import print_accounting

    session, order = session_of(context), {"identifiers": identifiers_in(person), "since": since, "until": until}
    found = session.server.request("POST", "privacy/reports/disclosures", json=order)
    if csv:
        from dyeline.consumption.tables import as_csv
        from dyeline.governance.privacy.reports.sheets import of_accounting

        sheet = of_accounting(found)
        sys.stdout.buffer.writelines(as_csv(sheet.headers, [sheet.rows]))
    else:
        session.show(found, print_accounting)


@report.command("import-disclosures")
def import_disclosures(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="CSV or XLSX; - reads standard input.", metavar="FILE")],
    day_first: Annotated[
        bool | None, typer.Option("--day-first/--month-first", help="How to read 01/02/2025, if no other date shows.")
    ] = None,
) -> None:
    """Record disclosures from a table: all of them or none. Safe to repeat."""
    from dyeline.cli.import_text import warn_of_rows
    from dyeline.cli.report_text import print_recorded

    session, data = session_of(context), _read(file)
    try:
        recorded = session.server.request("POST", "privacy/disclosures/import", {"day_first": day_first}, content=data)
    except DyelineError as error:
        warn_of_rows(error.details.get("problems", []))
        raise
    warn_of_rows(recorded["warnings"], "warning: ")
    session.show(recorded, print_recorded)


@report.command()
def provenance(
    context: typer.Context,
    name: AssetArgument,
    as_of: Moment = None,
    limit: Annotated[int, typer.Option(help="The most upstream assets.")] = 500,
    runs: Annotated[int, typer.Option(help="The most runs of each job.")] = 5,
    csv: Csv = False,
    namespace: NamespaceOption = None,
) -> None:
    """An asset's sources, jobs, code versions and approvals as of a date. With --json it is signed."""
    from dyeline.cli.moments import moment
    from dyeline.cli.report_text import print_provenance

    session = session_of(context)
    path = f"provenance/{session.asset(name, namespace)['id']}"
    _print(session, path, print_provenance, csv=csv, as_of=moment(as_of), limit=limit, runs=runs)


@report.command()
def verify(context: typer.Context, file: Path, public_key: PublicKey = None) -> None:
    """Check a provenance pack, with no server or data folder. Exit status 1 if it was altered."""
    from dyeline.cli.output import say, warn
    from dyeline.governance.privacy.reports.provenance import genuine_pack
    from dyeline.ingestion.tabular.decoding import decode

    pack = genuine_pack(decode(_read(file)).text, public_key)
    verdict = f"The pack was altered{', or signed by another key' if public_key else ''}."
    if pack:
        verdict = f"The pack is genuine, and signed by {pack['public_key']}"
    session_of(context).show({"genuine": bool(pack)}, lambda _: say(verdict))
    if not pack:
        raise typer.Exit(1)
    if not public_key:
        warn("the key is the one that the file names: to be sure whose it is, give --public-key")


@activity.command("set")
def set_activity(
    context: typer.Context,
    name: ActivityName,
    controller: Annotated[str, typer.Option(help="Name and contact details.")],
    purpose: Annotated[list[str], typer.Option(help="Repeatable.")],
    legal_basis: Annotated[str, typer.Option(help="Such as consent, contract or legitimate_interests.")],
    subjects: Annotated[list[str], typer.Option(help="A category of people, such as customers. Repeatable.")],
    officer: Annotated[str | None, typer.Option(help="The data protection officer.")] = None,
    recipient: Annotated[list[str] | None, typer.Option(help="A category of recipients. Repeatable.")] = None,
    transfer: Annotated[list[str] | None, typer.Option(help="Repeatable.", metavar="COUNTRY=SAFEGUARDS")] = None,
    security: Annotated[str | None, typer.Option(help="The security measures.")] = None,
    retention_note: Annotated[str | None, typer.Option(help="Time limits that no retention rule enforces.")] = None,
    domain: Annotated[list[str] | None, typer.Option(help="It covers this domain. Repeatable.")] = None,
    tag: Annotated[list[str] | None, typer.Option(help="It covers the assets with this tag. Repeatable.")] = None,
    asset: Annotated[list[str] | None, typer.Option(help="It covers this asset. Repeatable.")] = None,
    namespace: NamespaceOption = None,
) -> None:
    """Describe an activity, in place of any of that name."""
    from dyeline.cli.output import say

    session, transfers = session_of(context), [it.partition("=") for it in transfer or ()]
    if not all(safeguards for *_, safeguards in transfers):
        raise BadInputError("--transfer is not COUNTRY=SAFEGUARDS", hint="write it like 'India=standard clauses'")
    body = {
        "controller": controller,
        "officer": officer,
        "purposes": purpose,
        "legal_basis": legal_basis,
        "data_subjects": subjects,
        "recipients": recipient or [],
        "transfers": [{"to": to, "safeguards": safeguards} for to, _, safeguards in transfers],
        "security_measures": security,
        "retention_note": retention_note,
        "domains": domain or [],
        "tags": tag or [],
        "assets": [session.asset(it, namespace)["id"] for it in asset or ()],
    }
    saved = session.server.request("PUT", f"privacy/activities/{segment(name)}", json=body)
    session.show(saved, lambda it: say(f"Saved {it['name']}"))


@activity.command("list")
def list_activities(context: typer.Context) -> None:
    """List the activities."""
    from dyeline.cli.report_text import print_activities

    session = session_of(context)
    session.show_all(list(session.server.items("privacy/activities")), print_activities)


@activity.command("remove")
def remove_activity(context: typer.Context, name: ActivityName) -> None:
    """Remove an activity."""
    session = session_of(context)
    session.server.request("DELETE", f"privacy/activities/{segment(name)}")
    session.confirm(f"Removed {name}")


def _print(session: Session, path: str, in_words: Callable[[Any], None], *, csv: bool, **parameters: Any) -> None:
    if csv:
        session.server.download(f"privacy/reports/{path}", sys.stdout.buffer, format="csv", **parameters)
    else:
        session.show(session.server.get(f"privacy/reports/{path}", **parameters), in_words)


def _print_all(session: Session, path: str, in_words: Callable[[Any], None], *, csv: bool, **parameters: Any) -> None:
    if csv:
        _print(session, path, in_words, csv=True, **parameters)
    else:
        session.show_all(list(session.server.items(f"privacy/reports/{path}", **parameters)), in_words)


def _read(file: Path) -> bytes:
    try:
        return sys.stdin.buffer.read() if str(file) == "-" else file.read_bytes()
    except OSError as error:
        raise BadInputError(f"cannot read {file}: {error.strerror}") from None
