"""Signing a browser in and out."""

from fastapi import APIRouter, Request, Response

from dyeline.auth.sessions import Session
from dyeline.model.answers.sessions import SessionState
from dyeline.model.errors import BadInputError
from dyeline.server.routes.calls import Body, Text, answer, done
from dyeline.server.runtime import Runtime

router = APIRouter(prefix="/api/v1/session", tags=["sign-in"])


class Credentials(Body):
    token: Text | None = None
    link: Text | None = None


@router.get("", response_model=SessionState)
def get_session(request: Request) -> Response:
    """Who this browser is signed in as, if anyone."""
    runtime: Runtime = request.app.state.runtime
    return answer(_state(runtime, runtime.browsers.session_of(request)))


@router.post("", response_model=SessionState)
def sign_in(request: Request, given: Credentials) -> Response:
    """Trades a token, or the code of a sign-in link, for a cookie."""
    runtime: Runtime = request.app.state.runtime
    runtime.browsers.require_own_origin(request)
    if given.token is not None and given.link is None:
        session = runtime.sessions.start(runtime.tokens.authenticate(given.token.strip()), "token")
    elif given.link is not None and given.token is None:
        session = runtime.sessions.start_by_link(given.link.strip())
    else:
        raise BadInputError("give either token or link")
    response = answer(_state(runtime, session))
    runtime.browsers.remember(request, response, session)
    return response


@router.delete("", status_code=204)
def sign_out(request: Request) -> Response:
    runtime: Runtime = request.app.state.runtime
    runtime.browsers.require_own_origin(request)
    if session := runtime.browsers.session_of(request):
        runtime.sessions.end(session)
    runtime.browsers.forget(request, response := done())
    return response


def _state(runtime: Runtime, session: Session | None) -> SessionState:
    provider = None
    if session is None:
        return {"viewer": None, "csrf": None, "oidc": provider}
    who = session.viewer
    return {
        "viewer": {"name": who.name, "user": who.user, "scopes": sorted(who.scopes), "groups": sorted(who.groups)},
        "csrf": session.csrf,
        "oidc": provider,
    }
