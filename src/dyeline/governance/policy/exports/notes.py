"""What an export could not express."""

from collections import defaultdict
from collections.abc import Iterable

from dyeline.model.access import GuardedTable
from dyeline.model.answers.policy_exports import Unexpressed


class Notes:
    def __init__(self) -> None:
        self._policies = defaultdict[tuple[str, str, str, str], set[str]](set)

    def add(
        self, reason: str, table: GuardedTable | None, column: str = "", policies: Iterable[str] = (), user: str = ""
    ) -> None:
        self._policies[table.name.name if table else "", column, user, reason].update(policies)

    def listed(self) -> list[Unexpressed]:
        return [
            Unexpressed(asset=asset or None, column=column or None, user=user or None, policies=sorted(it), reason=why)
            for (asset, column, user, why), it in sorted(self._policies.items())
        ]
