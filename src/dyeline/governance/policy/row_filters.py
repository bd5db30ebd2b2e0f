"""`@row_filter("country = :region")`: a condition in generic SQL, in which the user's attributes are values."""

from functools import lru_cache

import sqlglot
from sqlglot import exp

from dyeline.auth.users import User


@lru_cache(maxsize=4096)
def parsed_filter(text: str) -> exp.Expr:
    return sqlglot.condition(text)


def columns_in(text: str) -> set[str]:
    return {column.name.lower() for column in parsed_filter(text).find_all(exp.Column)}


def filled_in(text: str, user_id: str, user: User) -> str:
    """`:user` and `:region` are text. `:roles` and `:groups` are lists, as in `team IN (:groups)`."""
    values = {"user": [user_id], "region": [user.region], "roles": user.roles, "groups": user.groups}
    condition = exp.paren(parsed_filter(text))
    for placeholder in list(condition.find_all(exp.Placeholder)):
        if literals := [exp.Literal.string(value) for value in sorted(values[placeholder.name]) if value]:
            placeholder.replace(literals if placeholder.arg_key == "expressions" else literals[0])
        else:
            placeholder.replace(exp.null())
    return str(condition.this.sql())
