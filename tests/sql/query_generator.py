"""Random queries over `users` and `orders`, in SQL that every engine reads and answers the same way each time."""

import random
from itertools import count

_TABLES = {"users": (["id", "salary"], ["email", "country", "name"]), "orders": (["user_id", "total"], ["email"])}


def random_queries(how_many, seed):
    draw = random.Random(seed)
    return [_Generator(draw).statement() for _ in range(how_many)]


class _Generator:
    """Each query gives a number `n` and a text `t`, so any can stand inside another."""

    def __init__(self, draw):
        self._pick, self._numbers, self._tables = draw.choice, count(), dict(_TABLES)

    def statement(self):
        if not (name := self._pick([None, None, "recent", "orders"])):
            return self._query(2)
        del self._tables["orders"]  # within its own CTE, engines disagree on what the name means
        body = self._query(1)
        self._tables = _TABLES | {name: (["n"], ["t"])}
        return f"WITH {name} AS ({body}) {self._query(1)}"

    def _query(self, depth):
        if depth and self._pick(range(5)) == 0:
            return f"{self._select(0)} {self._pick(['UNION', 'UNION ALL', 'EXCEPT', 'INTERSECT'])} {self._select(0)}"
        return self._select(depth)

    def _source(self, depth):
        alias = f"s{next(self._numbers)}"
        if depth and self._pick([True, False]):
            text, (numbers, texts) = f"({self._query(depth - 1)})", (["n"], ["t"])
        else:
            text, (numbers, texts) = self._pick(list(self._tables.items()))
        return f"{text} {alias}", [f"{alias}.{it}" for it in numbers], [f"{alias}.{it}" for it in texts]

    def _select(self, depth):
        pick = self._pick
        source, numbers, texts = self._source(depth)
        if pick([True, False]):
            other, its_numbers, its_texts = self._source(depth)
            on = pick([f"{pick(texts)} = {pick(its_texts)}", f"{pick(numbers)} < {pick(its_numbers)}"])
            source += f" {pick(['JOIN', 'LEFT JOIN'])} {other} ON {on}"
            numbers, texts = numbers + its_numbers, texts + its_texts
        number, text = pick(numbers), pick(texts)
        rest = f"FROM {source} WHERE {self._condition(numbers, texts, depth)}"
        return pick(
            [
                f"SELECT {number} AS n, {text} AS t {rest}",
                f"SELECT DISTINCT {number} % 7 AS n, coalesce(upper({text}), 'none') AS t {rest}",
                f"SELECT max({number}) AS n, {text} AS t {rest} GROUP BY {text} HAVING count(*) > 0",
                f"SELECT rank() OVER (PARTITION BY {text} ORDER BY {number}) AS n, {pick(texts)} AS t {rest}",
                f"SELECT * FROM (SELECT {number} AS n, {text} AS t {rest} ORDER BY 1, 2 LIMIT 4) top",
            ]
        )

    def _condition(self, numbers, texts, depth):
        number, text = self._pick(numbers), self._pick(texts)
        choices = [f"{number} > 3", f"{text} LIKE '%1%' OR {number} < 2500", f"{text} IS NOT NULL", "1 = 1"]
        if depth:
            other, _, its_texts = self._source(0)
            choices += [f"{text} IN (SELECT t FROM ({self._query(depth - 1)}) q)"]
            choices += [f"EXISTS (SELECT 1 FROM {other} WHERE {self._pick(its_texts)} = {text})"]
        return self._pick(choices)
