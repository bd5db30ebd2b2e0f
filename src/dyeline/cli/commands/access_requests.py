"""`dyeline access`."""

import typer

app = typer.Typer()
