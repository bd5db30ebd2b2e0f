"""`dyeline hold` and `dyeline retention`."""

import typer

app = typer.Typer()
