"""`dyeline certificate`."""

import typer

app = typer.Typer()
