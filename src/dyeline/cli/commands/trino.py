"""`dyeline trino`."""

import typer

app = typer.Typer()
