"""What a provider's claims mean here: who the user is, and what their groups bring."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from dyeline.auth.users import User
from dyeline.model.errors import ForbiddenError
from dyeline.model.viewer import Scope

T = TypeVar("T", bound=str)

_EVERYONE = "*"
_LONGEST_NAME = 256


@dataclass(frozen=True, slots=True)
class Rules:
    """An attribute with no claim or mapping is left to Dyeline's administrators."""

    user_claim: str
    groups_claim: str | None
    region_claim: str | None
    group_scopes: Mapping[str, tuple[Scope, ...]]
    group_roles: Mapping[str, tuple[str, ...]]

    def are_answered_by(self, claims: Mapping[str, Any]) -> bool:
        return all(
            _claim(claims, it) is not None for it in (self.user_claim, self.groups_claim, self.region_claim) if it
        )

    def user_id(self, claims: Mapping[str, Any]) -> str:
        names = _texts(claims, self.user_claim)
        if len(names) != 1:
            raise ForbiddenError(
                f"the identity provider did not name you in the claim {self.user_claim}",
                hint="an administrator can choose another with DYELINE_OIDC_USER_CLAIM",
            )
        # Some providers write the flag as text.
        if self.user_claim == "email" and str(claims.get("email_verified")).lower() == "false":
            raise ForbiddenError(f"the identity provider has not verified the address {names[0]}")
        return names[0]

    def attributes(self, claims: Mapping[str, Any], stored: User) -> User:
        """A claim that is missing takes away what it once gave, since providers leave out an empty list."""
        if self.groups_claim and _claim(claims, f"_claim_names.{self.groups_claim}"):
            raise ForbiddenError(
                "you are in more groups than the identity provider will list",
                hint="an administrator can have it send only the groups that are assigned to Dyeline",
            )
        groups = _texts(claims, self.groups_claim) if self.groups_claim else stored.groups
        roles = _brought_by(groups, self.group_roles) if self.group_roles else stored.roles
        regions = _texts(claims, self.region_claim) if self.region_claim else (stored.region,)
        return User(roles, groups, regions[0] if len(regions) == 1 else "")

    def scopes(self, user: User) -> tuple[Scope, ...]:
        return _brought_by(user.groups, self.group_scopes)


def _brought_by(groups: Iterable[str], mapping: Mapping[str, tuple[T, ...]]) -> tuple[T, ...]:
    return tuple(sorted({each for group in (_EVERYONE, *groups) for each in mapping.get(group, ())}))


def _claim(claims: Any, name: str) -> Any:
    """A dot leads into an object, unless a claim has the whole name, as those named by URLs do."""
    if not isinstance(claims, Mapping):
        return None
    outer, dot, inner = name.partition(".")
    return claims.get(name) if name in claims or not dot else _claim(claims.get(outer), inner)


def _texts(claims: Mapping[str, Any], name: str) -> tuple[str, ...]:
    value = _claim(claims, name)
    items = value if isinstance(value, list) else [value]
    texts = {str(item) for item in items if item not in (None, "")}
    if any(type(item) not in (str, int, type(None)) for item in items) or not all(map(_is_name, texts)):
        raise ForbiddenError(
            f"the identity provider's claim {name} must hold names of up to {_LONGEST_NAME} characters"
        )
    return tuple(sorted(texts))


def _is_name(text: str) -> bool:
    """Both databases must be able to store it as it is: mending it could make two names one."""
    return len(text) <= _LONGEST_NAME and not any(each == "\0" or "\ud800" <= each <= "\udfff" for each in text)
