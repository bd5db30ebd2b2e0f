"""`dyeline certificate`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from dyeline.cli.privacy_ids import RequestArgument, request_path
from dyeline.cli.session import PublicKey, session_of
from dyeline.model.errors import BadInputError

app = typer.Typer()
certificate = typer.Typer(help="The signed account of an erasure.", no_args_is_help=True)
app.add_typer(certificate, name="certificate")


@certificate.command()
def get(
    context: typer.Context,
    request: RequestArgument,
    html: Annotated[bool, typer.Option("--html", help="As a page to print.")] = False,
    revision: Annotated[int | None, typer.Option(min=1, help="By default, the latest.")] = None,
) -> None:
    """Print a request's certificate."""
    server, path = session_of(context).server, f"{request_path(request)}/certificate"
    if html:
        server.download(f"{path}.html", sys.stdout.buffer, revision=revision)
    else:
        print(json.dumps(server.get(path, revision=revision), indent=2))


@certificate.command()
def key(context: typer.Context) -> None:
    """Print the public key, to give to whoever will check certificates."""
    session = session_of(context)
    session.show(session.server.get("privacy/certificate-key"), lambda it: print(it["public_key"]))


@certificate.command()
def verify(context: typer.Context, file: Path, public_key: PublicKey = None) -> None:
    """Check a certificate, as JSON or HTML, with no server or data folder. Exit status 1 if it was altered."""
    from dyeline.cli.output import say, warn
    from dyeline.governance.privacy.certificate_files import genuine_certificate, verdict_of
    from dyeline.ingestion.tabular.decoding import decode

    try:
        found = genuine_certificate(decode(file.read_bytes()).text, public_key)
    except OSError as error:
        raise BadInputError(f"cannot read {file}: {error.strerror}") from None
    lines = [f"The certificate was altered{', or signed by another key' if public_key else ''}."]
    if found:
        lines = [f"The certificate is genuine, and signed by {found['public_key']}", verdict_of(found)]
    session_of(context).show({"genuine": bool(found), "certificate": found}, lambda _: say(*lines))
    if not found:
        raise typer.Exit(1)
    if not public_key:
        warn("the key is the one that the file names: to be sure whose it is, give --public-key")
