"""Answers about signing in."""

from typing_extensions import TypedDict

from dyeline.model.viewer import Scope


class ViewerCard(TypedDict):
    name: str
    user: str | None
    scopes: list[Scope]
    groups: list[str]


class SessionState(TypedDict):
    viewer: ViewerCard | None
    csrf: str | None
    oidc: str | None


class SignInLink(TypedDict):
    url: str
    expires_at: str
