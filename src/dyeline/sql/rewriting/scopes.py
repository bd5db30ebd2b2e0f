"""What a name can mean at one place in a query."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from sqlglot import exp

from dyeline.sql.rewriting.reads import Read


@dataclass(frozen=True, slots=True)
class Shape:
    """The columns of a relation, by their keys. One that the engine names for itself has an empty key."""

    keys: tuple[str, ...] = ()
    is_open: bool = False  # it may have others, as after PIVOT

    def renamed(self, keys: Sequence[str]) -> "Shape":
        return Shape((*keys, *self.keys[len(keys) :]), self.is_open)


@dataclass(slots=True)
class Source:
    """An item of FROM."""

    alias: exp.Expr | None
    key: str
    shape: Shape
    read: Read | None = None
    path: tuple[str, ...] = ()  # the full name of a table that has no alias
    is_in_star: bool = True
    is_function: bool = False

    def use(self, key: str) -> bool:
        """Whether it has this column."""
        positions = [at for at, it in enumerate(self.shape.keys) if it == key]
        if self.read:
            self.read.used.update(positions)
        return bool(positions)

    def use_all(self, excluded: Collection[str] = ()) -> None:
        if self.read:
            for position, key in enumerate(self.shape.keys):
                (self.read.excluded if key in excluded else self.read.used).add(position)


@dataclass(frozen=True, slots=True)
class Cte:
    name: str  # the one that it is given
    shape: Shape


@dataclass(slots=True)
class Scope:
    parent: "Scope | None" = None
    ctes: Mapping[str, Cte] = field(default_factory=dict)
    sources: list[Source] = field(default_factory=list)
    aliases: set[str] = field(default_factory=set)  # of outputs, and the parameters of lambdas
    merged: list[str] = field(default_factory=list)  # by USING or NATURAL

    def inner(self) -> "Scope":
        return Scope(self, self.ctes)

    def outwards(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    def source(self, path: Sequence[str]) -> Source | None:
        for scope in self.outwards():
            for it in scope.sources:
                if (it.key == path[0]) if len(path) == 1 else (it.path[-len(path) :] == tuple(path)):
                    return it
        return None

    def use(self, key: str) -> bool:
        """Whether the name is a column's. Every source of the nearest scope that has it is taken to be read."""
        return any(sum(it.use(key) for it in scope.sources) for scope in self.outwards())

    def has_alias(self, key: str) -> bool:
        return any(key in scope.aliases for scope in self.outwards())

    def is_open(self) -> bool:
        return any(it.shape.is_open for scope in self.outwards() for it in scope.sources)
