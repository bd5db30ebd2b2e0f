"""`dyeline grants`."""

import typer

app = typer.Typer()
