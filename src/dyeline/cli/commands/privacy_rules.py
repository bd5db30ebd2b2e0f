"""`dyeline privacy rules`."""

import typer

app = typer.Typer()
