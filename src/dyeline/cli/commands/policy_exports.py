"""`dyeline policy-export`."""

import typer

app = typer.Typer()
