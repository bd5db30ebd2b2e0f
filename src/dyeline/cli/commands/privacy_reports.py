"""`dyeline report`."""

import typer

app = typer.Typer()
