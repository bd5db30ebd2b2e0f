"""Finds the eraser for a source's URL among the entry points."""

from importlib.metadata import entry_points

from dyeline.connectors.failures import missing_driver
from dyeline.connectors.registry import scheme_of
from dyeline.model.erasure import Eraser
from dyeline.model.errors import BadInputError

GROUP = "dyeline.erasers"


def eraser_for(url: str) -> Eraser:
    scheme = scheme_of(url)
    entry = next(iter(entry_points(group=GROUP, name=scheme)), None)
    if entry is None:
        raise BadInputError(f"nothing erases from {scheme[:40]}: sources")
    try:
        eraser: Eraser = entry.load()(url.strip())
    except ImportError as error:
        raise missing_driver(error) from None
    return eraser
