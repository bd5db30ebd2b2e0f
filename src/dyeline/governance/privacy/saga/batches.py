"""Work on many steps at once: each dataset once for all requests, and a few sources side by side."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from msgspec.structs import replace

from dyeline.governance.privacy.saga.erasures import Chore, reason_for
from dyeline.governance.privacy.stores import Stores
from dyeline.model.erasure import Erasable, Sought
from dyeline.model.errors import NotFoundError
from dyeline.model.rows import Match, Older, Selection

T = TypeVar("T")

_SOURCES_AT_ONCE = 3


def grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups: dict[Hashable, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return list(groups.values())


def by_dataset(chores: Iterable[Chore]) -> list[list[Chore]]:
    return grouped(chores, lambda it: (it.step.asset, it.step.name))


def alike(chores: Iterable[Chore]) -> list[list[Chore]]:
    """Those that one selection can stand for. One person's exceptions must not spare another's rows."""
    return grouped(chores, lambda it: (it.step.action, it.step.columns, sought_in(it).rows.unless))


def for_each_source(chores: Iterable[Chore], work: Callable[[list[Chore]], None]) -> None:
    with ThreadPoolExecutor(_SOURCES_AT_ONCE, "erasure") as pool:
        list(pool.map(work, grouped(chores, lambda it: it.step.source)))


def in_waves(chores: Sequence[Chore], earlier: Callable[[Chore], Iterable[str]]) -> list[list[Chore]]:
    """Each dataset comes after those that any request puts before it. A cycle is broken in the order of the plans."""
    before: dict[str, set[str]] = {}
    for chore in chores:
        before.setdefault(chore.step.asset, set()).update(earlier(chore))
    waves = []
    while before:
        ready = {asset for asset, its in before.items() if not any(it in before for it in its - {asset})}
        ready = ready or {next(iter(before))}
        waves.append([it for it in chores if it.step.asset in ready])
        before = {asset: its for asset, its in before.items() if asset not in ready}
    return waves


def sought_in(chore: Chore) -> Sought:
    """An aggregate has no row of the person's, and is searched for traces alone."""
    traces = () if chore.erasure.has_returned else chore.erasure.plan.traces
    sought = chore.sight.sought if chore.sight else Sought(Selection(()), (), traces)
    return Sought(sought.rows, sought.columns, sought.traces, chore.outcome.erased_at, chore.was_purged)


def sought_by_all(chores: Sequence[Chore]) -> Sought:
    """Of steps that are alike."""
    each = [sought_in(it) for it in chores]
    rows = Selection(joined(it for sought in each for it in sought.rows.any_of), each[0].rows.unless)
    traces = tuple(dict.fromkeys(trace for it in each for trace in it.traces))
    erased_at = max((it.erased_at for it in each if it.erased_at), default=None)
    return Sought(rows, each[0].columns, traces, erased_at, all(it.was_purged for it in each))


def parts_of(chores: Sequence[Chore]) -> list[Sought]:
    """Of steps that are alike, in the order of erasing: mentions in others' rows, and then the people's own."""
    own = sought_by_all(chores)
    groups = grouped(
        (it for chore in chores if chore.sight for it in chore.sight.mentions), lambda it: (it.columns, it.rows.unless)
    )
    parts = []
    for group in groups:
        rows = Selection(joined(match for it in group for match in it.rows.any_of), group[0].rows.unless)
        parts.append(replace(own, rows=rows, columns=group[0].columns))
    return [*parts, own] if own.rows.any_of or not parts else parts


def joined(matches: Iterable[Match | Older]) -> tuple[Match, ...]:
    """One match for each set of columns."""
    groups = grouped((it for it in matches if isinstance(it, Match)), lambda it: (it.columns, it.is_loose))
    return tuple(
        Match(group[0].columns, tuple(dict.fromkeys(key for it in group for key in it.keys)), group[0].is_loose)
        for group in groups
    )


def open_dataset(stores: Stores, chore: Chore) -> Erasable | None:
    """None if it is certainly gone."""
    assert chore.step.source
    try:
        return stores.open(chore.step.source, chore.step.name)
    except NotFoundError:
        return None


@contextmanager
def failing_alone(chores: Sequence[Chore]) -> Iterator[None]:
    """Whatever one store does, the others go on."""
    try:
        yield
    except Exception as error:  # noqa: BLE001 - an eraser may be anybody's plug-in
        for chore in chores:
            if chore.is_open:
                chore.fail(reason_for(error))
