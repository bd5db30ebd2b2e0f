"""`dyeline policy`."""

import typer

app = typer.Typer()
