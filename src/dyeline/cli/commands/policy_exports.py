"""`dyeline export-policies`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from dyeline.cli.session import session_of
from dyeline.model.answers.policy_exports import ExportedFile, ExportTarget, PolicyExport
from dyeline.model.errors import BadInputError

app = typer.Typer()


@app.command()
def export_policies(
    context: typer.Context,
    target: Annotated[ExportTarget, typer.Argument(metavar="TARGET")],
    namespace: Annotated[str, typer.Option(help="Whose tables to export.")],
    output: Annotated[Path | None, typer.Option(help="A folder for the files. Without it, none is written.")] = None,
    service: Annotated[str | None, typer.Option(help="Ranger: the name of the Hive or Trino service.")] = None,
    principal: Annotated[str | None, typer.Option(help="Lake Formation: an IAM ARN with {user} in it.")] = None,
) -> None:
    """Write policies for snowflake, ranger-hive, ranger-trino or lake-formation. Exit status 1 if they do not fit."""
    session = session_of(context)
    order = {"target": target, "namespace": namespace, "service": service, "principal": principal}
    exported: PolicyExport = session.server.request("POST", "policy-exports", json=order)
    paths = [_written(file, output) for file in exported["files"]] if output else []
    session.show(exported, lambda _: _print(exported, paths))
    if exported["unexpressed"]:
        raise typer.Exit(1)


def _written(file: ExportedFile, folder: Path) -> Path:
    path = folder / Path(file["name"]).name
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # Masks hold their keys, so only the owner may read them.
        with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as stream:
            path.chmod(0o600)
            stream.write(file["content"].encode())
    except OSError as error:
        raise BadInputError(f"cannot write {path}: {error.strerror}") from None
    return path


def _print(exported: PolicyExport, paths: list[Path]) -> None:
    from dyeline.cli.output import say, table

    rows = ([it["asset"], it["column"], it["user"], it["policies"], it["reason"]] for it in exported["unexpressed"])
    table(("asset", "column", "user", "policies", "not expressed"), rows, "Everything can be expressed")
    say(*[f"Wrote {path}" for path in paths] or ["Nothing was written; give --output FOLDER"])
