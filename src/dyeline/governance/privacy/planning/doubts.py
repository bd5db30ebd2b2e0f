"""Reasons not to believe a count: one that is implausibly large, or a zero that proves nothing."""

from collections.abc import Iterable

from dyeline.governance.privacy.planning.chase import Trail
from dyeline.governance.privacy.planning.clues import Trust, best_of_each
from dyeline.governance.privacy.planning.datasets import Dataset
from dyeline.governance.privacy.planning.probes import Probes
from dyeline.governance.privacy.planning.roles import is_of_people
from dyeline.governance.privacy.planning.rules import Thresholds
from dyeline.governance.privacy.planning.selecting import Picked
from dyeline.governance.privacy.planning.spellings import ADDRESS, hashes_of
from dyeline.model.erasure import is_blank
from dyeline.model.rows import Selection, loosened, match

DOUBTFUL_KEY = "its rows were found by a key that may stand for someone else here; a link in the rules settles that"

_FEW_ROWS = 50  # so few are plausible in a table of any size
_SAMPLE = 50


def reason_to_review(
    probes: Probes, dataset: Dataset, picked: Picked, count: int, limits: Thresholds, *, is_origin: bool
) -> str | None:
    if picked.trust == Trust.DOUBTFUL and count:
        return DOUBTFUL_KEY
    if is_origin and count > 1 and is_of_people(dataset):
        if count > limits.people:
            return f"{count:,} rows of a table of people match, which is more than one person should have"
        if _are_several_people(probes, dataset, picked):
            return "people with different addresses share this identifier"
    if count > limits.rows:
        return f"{count:,} rows match, which is over the limit of {limits.rows:,}"
    if count >= _FEW_ROWS and limits.percent < 100:
        enough = count * 100 // limits.percent
        rows = probes.read(dataset, None, picked.clues[0].columns[:1], enough)
        if rows is not None and len(rows) < enough:
            return f"{count:,} of its {len(rows):,} rows match, which is over {limits.percent}%"
    return None


def is_doubtfully_named(trail: Trail) -> bool:
    return any(it.trust == Trust.DOUBTFUL for it in best_of_each(trail.with_role("mention")))


def is_unrecognisable(probes: Probes, dataset: Dataset, picked: Picked, origins: Iterable[Dataset]) -> bool:
    """Whether no row matched because the values were salted, masked or cut, and not because there is none."""
    if not all(it.is_altered for it in picked.clues):
        return False
    known = (it for origin in origins for column in origin.addresses for it in _sample(probes, origin, column))
    hashes = hashes_of(known)
    for column in sorted({it.columns[0] for it in picked.clues}):
        sample = _sample(probes, dataset, column)
        if all(map(ADDRESS.fullmatch, sample)):
            return False
        if hashes and probes.count(dataset, Selection((match(dataset.spelled((column,))[0], hashes, is_loose=True),))):
            return False
    return True


def _sample(probes: Probes, dataset: Dataset, column: str) -> list[str]:
    rows = [] if dataset.is_nested(column) else probes.read(dataset, None, (column,), _SAMPLE)
    return [value for (value,) in rows or () if not is_blank(value)]


def _are_several_people(probes: Probes, dataset: Dataset, picked: Picked) -> bool:
    if any(it.kind == "email" for it in picked.clues) or not dataset.addresses:
        return False
    rows = probes.read(dataset, picked.rows, tuple(dataset.addresses[:1]), _FEW_ROWS) or []
    return len({loosened(address) for (address,) in rows}) > 1
