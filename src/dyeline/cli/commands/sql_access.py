"""`dyeline authorize`."""

import typer

app = typer.Typer()
