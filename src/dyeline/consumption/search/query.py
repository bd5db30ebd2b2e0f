"""Reads what a person typed. Any text is a query: what is not a filter is words to look for."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, get_args

from tantivy import Occur, Query

from dyeline.consumption.search.documents import SCHEMA, audience_group, audience_key, key, starts_field
from dyeline.consumption.search.words import LONGEST_START, compounds, fold, joined, parts
from dyeline.graph.index.roster import Audience
from dyeline.model.names import normal_namespace

# From the strictest. The next is tried only if the one before finds nothing.
Leniency = Literal["as typed", "typos", "any word"]
_Likeness = Callable[[str, str], Query]

# An asset has many tags and columns, so each one asked for must be there. Of the others, any one will do.
_ALL_OF = ("tag", "column", "term", "has", "is")
_ANY_OF = ("kind", "owner", "namespace", "platform", "state", "domain", "level")
# The index knows terms only by id. `linked:ID,ID` stands for a `term:`, and `means:"WORD ID,ID"` lets a link stand
# for a word; see `glossary.py`.
_BY_ID = ("linked", "means")
# It narrows the facets' values rather than the results, so that a rare one can be completed as it is typed.
_FACET = "facet"
_NAMES = (*_ALL_OF, *_ANY_OF, *_BY_ID, _FACET)
_FILTER = re.compile(rf"""(?<!\S)(-?)({"|".join(_NAMES)}):(?:"([^"]*)"|(\S+))""", re.IGNORECASE)
_MOST_WORDS = 24
_MOST_FILTERS = 50 + _MOST_WORDS


@dataclass(frozen=True, slots=True)
class Asked:
    text: str
    filters: tuple[tuple[bool, str, str], ...]  # whether it excludes, its name, its value

    @classmethod
    def of(cls, typed: str) -> "Asked":
        found = (match.groups() for match in _FILTER.finditer(typed))
        filters = [(bool(minus), name.lower(), quoted or bare or "") for minus, name, quoted, bare in found]
        return cls(" ".join(_FILTER.sub(" ", typed).split()), tuple(filters[:_MOST_FILTERS]))

    def leniencies(self) -> tuple[Leniency, ...]:
        return get_args(Leniency)[: 1 + min(self._word_count(), 2)]

    def written(self) -> str:
        """Text that reads as this again."""
        values = (value if '"' in value else f'"{value}"' for _, _, value in self.filters)
        filters = (f"{'-' * minus}{name}:{value}" for (minus, name, _), value in zip(self.filters, values, strict=True))
        return " ".join((*filters, self.text))

    def states(self) -> set[str]:
        return {value.lower() for _, name, value in self.filters if name == "is"}

    def facets_among(self, counts: list[tuple[str, int]]) -> list[tuple[str, int]]:
        """Terms are counted by their ids, which nobody types, so they all stay."""
        for text in (fold(value) for _, name, value in self.filters if name == _FACET):
            counts = [it for it in counts if it[0].startswith("term:") or text in fold(it[0].partition(":")[2])]
        return counts

    def matching(self, leniency: Leniency, hidden: list[Query], in_state: Mapping[str, list[int]]) -> Query:
        """`in_state` has the assets in each of `states()` that the index cannot know."""
        if not self.text.strip("*"):
            text = Query.all_query()
        elif self.words():
            text = self._words("all", _LIKENESS[leniency], _any if leniency == "any word" else _all)
        else:
            text = _any(self._names())
        filters = self._filters(in_state)
        return Query.boolean_query([(Occur.Must, text), *filters, *((Occur.MustNot, it) for it in hidden)])

    def tiers(self, leniency: Leniency) -> Iterator[Query]:
        """How well an asset may match, from the best way to the worst.

        Within a tier the order is by rank. Scoring each match instead takes ten times as long on a common word.
        """
        yield from self._names()
        if self.words():
            like = _LIKENESS[leniency]
            yield self._words("name", _same, _all)
            yield from (self._words(field, like, _all) for field in ("name", "labels"))
            if self._word_count() > 1:
                yield from (self._words(field, like, _any) for field in ("name", "labels"))
            yield self._words("all", _same, _all)
        yield Query.all_query()

    def words(self) -> list[str]:
        return [compound for compound in dict.fromkeys(compounds(self.text)) if parts(compound)][:_MOST_WORDS]

    def _word_count(self) -> int:
        return sum(len(parts(compound)) for compound in self.words())

    def _names(self) -> list[Query]:
        return [_term("keys", key(kind, self.text.strip("\"'`"))) for kind in ("whole", "ending", "former")]

    def _words(self, field: str, like: _Likeness, combine: Callable[[Iterable[Query]], Query]) -> Query:
        def either_way(compound: str) -> Query:
            in_parts = combine(like(field, word) for word in parts(compound)[:_MOST_WORDS])
            ways = [in_parts] if len(parts(compound)) == 1 else [in_parts, like(field, joined(compound))]
            ways += [_linked(meanings[compound])] if compound in meanings and field != "name" else []
            return _any(ways) if len(ways) > 1 else in_parts

        meanings = dict(value.partition(" ")[::2] for _, name, value in self.filters if name == "means")
        return combine(map(either_way, self.words()))

    def _filters(self, in_state: Mapping[str, list[int]]) -> Iterator[tuple[Occur, Query]]:
        alternatives: dict[str, list[Query]] = {}
        for excludes, name, value in (it for it in self.filters if it[1] not in ("means", _FACET)):
            term = _filter(name, value, in_state)
            if excludes or name not in _ANY_OF:
                yield Occur.MustNot if excludes else Occur.Must, term
            else:
                alternatives.setdefault(name, []).append(term)
        yield from ((Occur.Must, _any(terms)) for terms in alternatives.values())


def hidden_from(seen: list[Audience], unseen: list[Audience]) -> list[Query]:
    """Each term costs a look-up in every segment, so a group is told by its shorter list: those in or those out."""
    groups: dict[str, tuple[list[Audience], list[Audience]]] = {}
    for side, audiences in enumerate((seen, unseen)):
        for audience in audiences:
            groups.setdefault(audience_group(audience), ([], []))[side].append(audience)
    return [
        _among(out) if len(out) <= len(let_in) else _term("keys", group).and_must_not_match(_among(let_in))
        for group, (let_in, out) in groups.items()
        if out
    ]


def _filter(name: str, value: str, in_state: Mapping[str, list[int]]) -> Query:
    if name == "linked":
        return _linked(value)
    if name == "is" and value.lower() in in_state:
        return Query.term_set_query(SCHEMA, "number", in_state[value.lower()])
    return _term("keys", key(name, normal_namespace(value) if name == "namespace" else value))


def _linked(term_ids: str) -> Query:
    return Query.term_set_query(SCHEMA, "keys", [key("linked", it) for it in term_ids.split(",")])


def _among(audiences: list[Audience]) -> Query:
    return Query.term_set_query(SCHEMA, "keys", list(map(audience_key, audiences)))


def _term(field: str, word: str) -> Query:
    return Query.term_query(SCHEMA, field, word, "basic")


def _same(field: str, word: str) -> Query:
    """The word, singular or plural."""
    return _any([_term(field, word), _term(field, word[:-1] if _is_plural(word) else f"{word}s")])


def _is_plural(word: str) -> bool:
    return len(word) > 3 and word.endswith("s")


def _like(field: str, word: str) -> Query:
    """The word, what starts with it, and its singular."""
    if word.isdigit():
        return _term(field, word)
    if len(word) < LONGEST_START:
        return _term(starts_field(field), word)
    starting = Query.fuzzy_term_query(SCHEMA, field, word, 0, prefix=True)
    return _any([starting, _term(field, word[:-1])]) if _is_plural(word) else starting


def _near(field: str, word: str) -> Query:
    if len(word) < 4 or word.isdigit():
        return _like(field, word)
    return _any([_like(field, word), Query.fuzzy_term_query(SCHEMA, field, word, 1 if len(word) < 8 else 2)])


def _any(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


def _all(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Must, query) for query in queries])


_LIKENESS: dict[Leniency, _Likeness] = {"as typed": _like, "typos": _near, "any word": _near}
