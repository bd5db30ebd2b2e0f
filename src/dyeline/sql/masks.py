"""Masks and row filters as SQL."""

from sqlglot import exp

from dyeline.model.access import Mask


def masked(value: exp.Expr, type_name: str | None, mask: Mask, dialect: str, key: bytes) -> exp.Expr:
    """An expression of the column's own type, for `dialect`. `key` is `keys.derive(MASK_KEY)`.

    A mask that the type or the engine cannot have gives way to a stricter one.
    """
    return exp.case().when(exp.false(), value)


MASK_KEY = "masks"
