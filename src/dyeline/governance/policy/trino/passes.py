"""A pass stands for a token under /trino/ and nowhere else.

When a request fails, Trino shows its address to the user whose query it was. A bearer token there would let them ask
for decisions, and reverse tokenised values, in anyone's name.
"""

import hmac

from dyeline.auth.tokens import Tokens, holders
from dyeline.model.errors import UnauthenticatedError
from dyeline.model.viewer import Viewer
from dyeline.store.keys import Keys
from dyeline.store.store import Store

PASS_PREFIX = "trino_"


def new_pass(actor: Viewer, name: str, tokens: Tokens, keys: Keys) -> tuple[str, str]:
    """The id of a new token, whose own secret nobody learns, and the pass for it."""
    token, _ = tokens.create(actor, name, ["decide"])
    return token.id, _pass_for(token.id, keys)


def holder_of(text: str, store: Store) -> Viewer:
    token_id = text.removeprefix(PASS_PREFIX).partition("_")[0]
    if hmac.compare_digest(text.encode(), _pass_for(token_id, store.keys).encode()):
        with store.records.read() as tx:
            if viewer := holders(tx, [token_id]).get(token_id):
                return viewer
    raise UnauthenticatedError("the pass is not known, or was revoked", hint="`dyeline trino config` makes another")


def _pass_for(token_id: str, keys: Keys) -> str:
    return f"{PASS_PREFIX}{token_id}_{hmac.digest(keys.derive('trino passes'), token_id.encode(), 'sha256').hex()}"
