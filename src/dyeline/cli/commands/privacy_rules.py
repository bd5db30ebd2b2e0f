"""`dyeline privacy rules`, `login` and `signatures`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from dyeline.cli.commands.sources import SourceArgument
from dyeline.cli.session import session_of
from dyeline.model.errors import BadInputError
from dyeline.model.segments import segment

app = typer.Typer()
rules = typer.Typer(help="The rules that refine plans of erasure.", no_args_is_help=True)
app.add_typer(rules, name="rules")


@rules.command()
def show(context: typer.Context) -> None:
    """Print the rules in force, as they were applied."""
    from dyeline.cli.output import warn

    def in_words(found: Any) -> None:
        if not found["version"]:
            warn("no rules have been applied")
        print(found["text"], end="")

    session = session_of(context)
    session.show(session.server.get("privacy/rules"), in_words)


@rules.command()
def apply(context: typer.Context, file: Annotated[Path, typer.Argument(help="YAML.", metavar="FILE")]) -> None:
    """Replace all the rules with those of a file."""
    from dyeline.cli.output import say
    from dyeline.ingestion.tabular.decoding import decode

    try:
        text = decode(file.read_bytes()).text
    except OSError as error:
        raise BadInputError(f"cannot read {file}: {error.strerror}") from None
    session = session_of(context)
    applied = session.server.request("PUT", "privacy/rules", json={"text": text})
    session.show(applied, lambda it: say(f"Version {it['version']} of the rules is in force."))


@app.command()
def login(
    context: typer.Context,
    source: SourceArgument,
    url: Annotated[str, typer.Argument(help="The source's URL with that login; '' removes it.", metavar="URL")],
) -> None:
    """Give a source a login that may delete, so that the one of its scans need only read."""
    from dyeline.governance.catalog.scans.addresses import anchored

    session, path = session_of(context), f"privacy/logins/{segment(source)}"
    if url:
        session.server.request("PUT", path, json={"url": anchored(url)})
    else:
        session.server.request("DELETE", path)
    session.confirm(f"{source} is erased with {'that login' if url else 'the login of its scans'}.")


@app.command()
def signatures(context: typer.Context) -> None:
    """Build the signatures of the sources that the rules list. Exit status 1: a dataset could not be read."""
    from dyeline.cli.output import counted, say

    session = session_of(context)
    done = session.server.request("POST", "privacy/signatures")
    unread = f" {counted(done['unread'], 'dataset')} could not be read." * bool(done["unread"])
    session.show(done, lambda it: say(f"Signed {counted(it['columns'], 'column')} in {it['bytes']:,} bytes.{unread}"))
    if unread:
        raise typer.Exit(1)
