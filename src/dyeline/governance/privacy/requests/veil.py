"""The planner's and the saga's sentences name datasets, some of which the reader may not see."""

import re
from collections.abc import Iterable

from dyeline.graph.queries.catalog import Catalog

HIDDEN = "a hidden dataset"


class Veil:
    def __init__(self, catalog: Catalog, former_names: Iterable[str] = ()) -> None:
        self._names = {*former_names, *_hidden_names(catalog)}

    def over(self, text: str) -> str:
        for name in sorted((name for name in self._names if name in text), key=len, reverse=True):
            text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", HIDDEN, text)
        return text


def _hidden_names(catalog: Catalog) -> set[str]:
    if catalog.viewer.has("admin"):
        return set()
    restricted: dict[int, str] = dict(catalog.tx.rows("SELECT number, name FROM assets WHERE restrictions IS NOT NULL"))
    seen = catalog.cards(restricted)
    return {name for number, name in restricted.items() if number not in seen}
