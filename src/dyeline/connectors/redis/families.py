"""Families of keys, such as `customer:*`. A family's name is stored, so it must never hold a value."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from functools import lru_cache

from dyeline.connectors.documents import KEY
from dyeline.connectors.lakes.csv_headers import is_familiar
from dyeline.model.errors import BadInputError

_VARIABLE = re.compile(r"(\*\*|\*|<\w+>)")
_WORD = re.compile(r"[A-Za-z]{1,24}(?:[_-][A-Za-z]{1,24}){0,3}")
_VERSION = re.compile(r"v\d{1,2}")
_FEWEST_KEYS, _MOST_PREFIXES = 5, 20
_KEY_WORDS_TEXT = """
    activity api app auth basket cache cart channel chat client config counter crm cust data dev device feature feed
    follower following friend history idx index invoice leaderboard like limit list lock log lookup meta newsletter
    notification online otp page post pref preference prod profile queue rate ratelimit recent reset sess session set
    setting shop staging stat stream subscriber subscription task tenant test ticket token track visit visitor web"""
_KEY_WORDS = frozenset(_KEY_WORDS_TEXT.split())


def as_name(key: bytes) -> str:
    return key.decode(errors="backslashreplace")


class Family:
    """`*` is one part of a key, between colons. `<name>` is too, and names its column. `**` may span several."""

    def __init__(self, pattern: str) -> None:
        pieces = _VARIABLE.split(pattern)
        literals, variables = pieces[::2], pieces[1::2]
        self.pattern = pattern
        self.columns = tuple(
            it[1:-1] if it.startswith("<") else f"{KEY}{at if at > 1 else ''}" for at, it in enumerate(variables, 1)
        )
        if len(set(self.columns)) < len(self.columns):
            raise BadInputError("a pattern of keys names one column twice", field="url")
        # For SCAN, which narrows the keys down. Only `parts` decides.
        self.glob = "*".join(re.sub(r"[\\?\[\]]", r"\\\g<0>", it) for it in literals)
        groups = ["(.*)" if it == "**" else "([^:]*)" for it in variables]
        steps = (re.escape(literal) + group for literal, group in zip(literals, [*groups, ""], strict=True))
        self._expression = re.compile("".join(steps), re.DOTALL)

    def parts(self, key: bytes) -> dict[str, str] | None:
        """The variable parts of a key, by column; None if it does not fit."""
        found = self._expression.fullmatch(as_name(key))
        return dict(zip(self.columns, found.groups(), strict=True)) if found else None


def pattern_of(name: str, prefixes: Collection[str]) -> str:
    """The one inferred family that a key belongs to. Only known words stay, and a prefix that many keys share."""
    first, *rest = name.split(":")
    parts = [first if _is_known(first) or (rest and first in prefixes) else "*"]
    parts += [it if _is_known(it) else "*" for it in rest]
    # In `user:page` the last word is more likely somebody's name than a family of one key.
    if rest and parts[-2] != "*":
        parts[-1] = "*"
    return ":".join(parts) or "*"


def shared_prefixes(names: Iterable[str]) -> frozenset[str]:
    """The unknown first words that name an application or a kind of thing. If there are many, they are users' names."""
    counts: Counter[str] = Counter()
    for name in names:
        first, *rest = name.split(":")
        if rest and not _is_known(first) and _WORD.fullmatch(first):
            # `ann:cart` and `ann:profile` are no evidence: a prefix stands before ids.
            counts[first] += not all(map(_WORD.fullmatch, rest))
            if len(counts) > _MOST_PREFIXES:
                return frozenset()
    return frozenset(word for word, count in counts.items() if count >= _FEWEST_KEYS)


@lru_cache(maxsize=4096)
def _is_known_word(word: str) -> bool:
    forms = (word, word.removesuffix("s"), word.removesuffix("es"))
    return any(it in _KEY_WORDS or is_familiar(it) for it in forms)


def _is_known(part: str) -> bool:
    if not part or _VERSION.fullmatch(part):
        return True
    return bool(_WORD.fullmatch(part)) and all(map(_is_known_word, re.split(r"[_-]", part.lower())))
