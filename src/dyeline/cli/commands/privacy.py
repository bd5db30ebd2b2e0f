"""`dyeline erase` and `dyeline privacy`."""

import typer

from dyeline.cli.commands import privacy_rules, privacy_sagas

app = typer.Typer()
privacy = typer.Typer(help="Requests for erasure and access.", no_args_is_help=True)
privacy.add_typer(privacy_rules.app)
privacy.add_typer(privacy_sagas.app)
app.add_typer(privacy, name="privacy")
