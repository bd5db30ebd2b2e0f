"""`dyeline privacy backup` and `dyeline privacy replay`."""

import typer

app = typer.Typer()
