"""Wires single sign-on from the settings."""

from typing import TYPE_CHECKING

from dyeline.auth.sessions import Sessions
from dyeline.model.errors import BadInputError
from dyeline.server.settings import Settings
from dyeline.store.database import Database

if TYPE_CHECKING:
    from dyeline.auth.oidc.flow import SingleSignOn


def configured_sign_on(settings: Settings, records: Database, sessions: Sessions) -> "SingleSignOn | None":
    """None if no provider is set. Raises if the settings are half done, but does not call the provider."""
    if not (settings.oidc_issuer or settings.oidc_client_id):
        return None
    if not (settings.oidc_issuer and settings.oidc_client_id):
        raise BadInputError("single sign-on needs both of the settings oidc_issuer and oidc_client_id")
    if not settings.oidc_group_scopes:
        raise BadInputError(
            "single sign-on would admit nobody, since the setting oidc_group_scopes is empty",
            hint="write it like 'analysts=read;platform=admin', or '*=read' for all whom the provider signs in",
        )
    # Imported here because every in-process command builds the application, and none signs anyone in.
    from dyeline.auth.oidc.flow import SingleSignOn
    from dyeline.auth.oidc.provider import Provider, Registration
    from dyeline.auth.oidc.rules import Rules

    registration = Registration(
        settings.oidc_issuer, settings.oidc_client_id, settings.oidc_client_secret, settings.oidc_request_scopes
    )
    groups_claim = None if settings.oidc_groups_claim == "none" else settings.oidc_groups_claim
    rules = Rules(
        settings.oidc_user_claim,
        groups_claim,
        settings.oidc_region_claim,
        settings.oidc_group_scopes,
        settings.oidc_group_roles,
    )
    return SingleSignOn(Provider(registration), rules, records, sessions)
