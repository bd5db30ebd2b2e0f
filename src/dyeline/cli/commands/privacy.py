"""`dyeline erase` and `dyeline privacy`."""

import io
import os
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from dyeline.cli.commands import privacy_rules, privacy_sagas
from dyeline.cli.privacy_ids import RequestArgument, request_path
from dyeline.cli.session import Session, session_of
from dyeline.model.errors import BadInputError

app = typer.Typer()
privacy = typer.Typer(help="Requests for erasure and access.", no_args_is_help=True)
privacy.add_typer(privacy_rules.app)
privacy.add_typer(privacy_sagas.app)
app.add_typer(privacy, name="privacy")

Person = Annotated[
    list[str],
    typer.Argument(help="One person, such as email=a@example.org; email=- reads standard input.", metavar="KIND=VALUE"),
]
PurgeNow = Annotated[
    bool, typer.Option("--purge-now", help="Purge history at once, though that locks tables and ends time travel.")
]
AcceptReview = Annotated[bool, typer.Option("--accept-review", help="You have looked at the steps marked REVIEW.")]
Reason = Annotated[str, typer.Option(help="As the person is told it.")]
Note = Annotated[str | None, typer.Option(help="Kept in the request's history.")]


@app.command()
def erase(
    context: typer.Context,
    person: Person,
    yes: Annotated[bool, typer.Option("--yes", help="Approve the plan, run it and wait for the verification.")] = False,
    plan: Annotated[str | None, typer.Option(help="Refuse any other plan.", metavar="DIGEST")] = None,
    purge_now: PurgeNow = False,
    accept_review: AcceptReview = False,
) -> None:
    """Print the plan for erasing one person from every copy; with --yes, run it.

    Exit status 1: the plan has changed or needs a second approver, or a dataset is neither purged nor held.
    """
    from dyeline.cli.erasing import as_a_check, follow, identifiers_in, say_no
    from dyeline.cli.privacy_text import print_plan

    session, body = session_of(context), {"identifiers": identifiers_in(person), "purge_now": purge_now}
    if yes:
        with as_a_check():
            order = body | {"digest": plan, "accept_review": accept_review}
            follow(session, session.server.request("POST", "privacy/erasures", json=order))
        return
    planned = session.server.request("POST", "privacy/plans", json=body)
    session.show(planned, print_plan)
    if plan not in (None, planned["digest"]):
        say_no("error: the plan has changed")


@privacy.command("open")
def open_request(
    context: typer.Context,
    right: Literal["erasure", "access"],
    person: Person,
    received: Annotated[str | None, typer.Option(help="The day that it arrived, if not today.")] = None,
    identity_check: Annotated[str | None, typer.Option(help="How their identity was checked, if it has been.")] = None,
    note: Note = None,
    purge_now: PurgeNow = False,
) -> None:
    """Record a person's request, which starts its month."""
    from dyeline.cli.erasing import identifiers_in
    from dyeline.cli.moments import moment
    from dyeline.cli.privacy_text import print_request

    session = session_of(context)
    body = {"right": right, "identifiers": identifiers_in(person), "received": moment(received), "note": note}
    body |= {"identity_check": identity_check}
    session.show(
        session.server.request("POST", "privacy/requests", json=body | {"purge_now": purge_now}), print_request
    )


@privacy.command("list")
def list_requests(
    context: typer.Context, everything: Annotated[bool, typer.Option("--all", help="Closed ones too.")] = False
) -> None:
    """The open requests, the nearest deadline first."""
    from dyeline.cli.privacy_text import print_requests

    session = session_of(context)
    session.show_all(
        found := list(session.server.items("privacy/requests", open=None if everything else True)),
        lambda _: print_requests(found),
    )


@privacy.command()
def show(context: typer.Context, request: RequestArgument) -> None:
    """A request with its history, and its plan or the state of each dataset."""
    from dyeline.cli.privacy_text import print_request

    session = session_of(context)
    session.show(session.server.get(request_path(request)), print_request)


@privacy.command()
def reveal(context: typer.Context, request: RequestArgument) -> None:
    """Whom a request is about. This is audited."""
    from dyeline.cli.output import facts

    session = session_of(context)
    found = session.server.get(f"{request_path(request)}/identifiers")
    session.show(found, lambda _: facts((it["kind"], it["value"]) for it in found["identifiers"]))


@privacy.command()
def verify_identity(
    context: typer.Context,
    request: RequestArgument,
    how: Annotated[str, typer.Option(help="Such as 'replied from the address'. No documents or their numbers.")],
) -> None:
    """Record that the person is who they say, and make the plan."""
    _change(session_of(context), request, "identity", {"how": how})


@privacy.command("plan")
def plan_again(context: typer.Context, request: RequestArgument) -> None:
    """Make the plan of a request that awaits approval afresh."""
    _change(session_of(context), request, "plan", None)


@privacy.command()
def approve(
    context: typer.Context,
    request: RequestArgument,
    plan: Annotated[str, typer.Option(help="Of the plan that you reviewed.", metavar="DIGEST")],
    accept_review: AcceptReview = False,
) -> None:
    """Approve a request's plan, and wait for the result. Exit status 1: it has changed, or is not complete."""
    from dyeline.cli.erasing import as_a_check, follow

    session, body = session_of(context), {"digest": plan, "accept_review": accept_review}
    with as_a_check():
        follow(session, session.server.request("POST", f"{request_path(request)}/approval", json=body))


@privacy.command()
def extend(
    context: typer.Context,
    request: RequestArgument,
    reason: Reason,
    months: Annotated[int, typer.Option(min=1, max=2, help="How many more.")] = 2,
) -> None:
    """Extend the deadline, once."""
    _change(session_of(context), request, "extension", {"months": months, "reason": reason})


@privacy.command()
def refuse(context: typer.Context, request: RequestArgument, reason: Reason) -> None:
    """Refuse a request, and destroy its identifiers."""
    _change(session_of(context), request, "refusal", {"reason": reason})


@privacy.command()
def withdraw(context: typer.Context, request: RequestArgument, note: Note = None) -> None:
    """Record that the person withdrew a request before its approval, and destroy its identifiers."""
    _change(session_of(context), request, "withdrawal", {"note": note})


@privacy.command()
def told(context: typer.Context, request: RequestArgument, recipient: str, note: Note = None) -> None:
    """Record that an outside recipient of the data was told of an erasure."""
    _change(session_of(context), request, "recipients", {"name": recipient, "note": note})


@privacy.command()
def export(context: typer.Context, request: RequestArgument, file: Path) -> None:
    """Save the ZIP that answers a request for access, as a new file that only you can read."""
    session, archive = session_of(context), io.BytesIO()
    session.server.download(f"{request_path(request)}/export", archive)
    try:
        with open(file, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as output:
            output.write(archive.getbuffer())
    except OSError as error:
        raise BadInputError(f"cannot write {file}: {error.strerror}") from None
    session.confirm(f"Wrote {file}")


def _change(session: Session, request: str, part: str, body: dict[str, Any] | None) -> None:
    from dyeline.cli.privacy_text import print_request

    session.show(session.server.request("POST", f"{request_path(request)}/{part}", json=body), print_request)
