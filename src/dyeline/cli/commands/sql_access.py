"""`dyeline authorize` and `detokenize`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from dyeline.cli.session import AssetArgument, Database, NamespaceOption, Schema, session_of
from dyeline.model.errors import BadInputError

if TYPE_CHECKING:
    from dyeline.model.answers.sql_access import Authorization, Reversals

app = typer.Typer()

Purpose = Annotated[str | None, typer.Option(help="What the data is for, if policies ask.")]


@app.command()
def authorize(
    context: typer.Context,
    sql: Annotated[str, typer.Argument(help="One query; - reads standard input.", metavar="SQL")],
    user: Annotated[str, typer.Option(help="Whose query it is.")],
    namespace: Annotated[str, typer.Option(help="Where it is to run: postgres://db:5432.")],
    dialect: Annotated[str | None, typer.Option(help="By default, the namespace's.")] = None,
    database: Database = None,
    schema: Schema = None,
    purpose: Purpose = None,
) -> None:
    """Print the query to run in place of a user's, masked and filtered. Exit status 1 if it is denied."""
    session = session_of(context)
    asked = {"user": user, "namespace": namespace, "dialect": dialect, "sql": _read_input() if sql == "-" else sql}
    asked |= {"default_db": database, "default_schema": schema, "purpose": purpose}
    found = session.server.request("POST", "sql/authorize", json=asked)
    session.show(found, _print_authorization)
    if found["effect"] == "deny":
        raise typer.Exit(1)


@app.command()
def detokenize(
    context: typer.Context,
    name: AssetArgument,
    tokens: Annotated[list[str], typer.Argument(metavar="TOKEN...")],
    column: Annotated[str, typer.Option(help="The column that was tokenised.")],
    reason: Annotated[str, typer.Option(help="For the audit trail.")],
    user: Annotated[str | None, typer.Option(help="Who is to see the values; by default, the token's user.")] = None,
    namespace: NamespaceOption = None,
    purpose: Purpose = None,
) -> None:
    """Look up the values behind masked tokens, in the table's source. Exit status 1 if one is not found."""
    session = session_of(context)
    asked = {"name": name, "namespace": namespace, "column": column, "tokens": tokens, "reason": reason}
    found = session.server.request("POST", "masks/reverse", json=asked | {"user": user, "purpose": purpose})
    session.show(found, _print_reversals)
    if not all(it["values"] for it in found["tokens"]):
        raise typer.Exit(1)


def _read_input() -> str:
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise BadInputError("standard input is not UTF-8 text") from None


def _print_authorization(found: "Authorization") -> None:
    """Standard output gets the query alone and unwrapped, so that it can be piped to an engine."""
    from dyeline.cli.output import console, plain

    notes = [f"Denied: {found['reason']}"] if found["sql"] is None else []
    notes += [f"Masked: {it['table']}.{it['column']} ({it['mask']})" for it in found["masked"]]
    notes += [f"Filtered: {it['table']} ({it['condition']})" for it in found["row_filters"]]
    for note in notes:
        console(stderr=True).print(plain(note), soft_wrap=True)
    if found["sql"] is not None:
        sys.stdout.write(f"{found['sql']}\n")


def _print_reversals(found: "Reversals") -> None:
    from dyeline.cli.output import table

    rows = ((it["token"], value) for it in found["tokens"] for value in it["values"] or ["(not found)"])
    table(("Token", "Value"), rows)
