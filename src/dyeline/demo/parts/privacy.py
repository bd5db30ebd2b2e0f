"""What the privacy officer has set up, and one request that awaits a second person's approval."""

from dyeline.demo.parts.consumers import SPENDING
from dyeline.demo.parts.systems import KAFKA, METASTORE, POSTGRES, SNOWFLAKE
from dyeline.demo.shapes import Item, Request

OFFICER = "officer-eu"

_RULES = """\
datasets:
  - {dataset: credit_notes, action: keep, reason: Tax law requires ten years}
""" + "".join(
    f'  - {{namespace: "{namespace}", action: ignore, reason: In the demo it exists only as events}}\n'
    for namespace in (POSTGRES, KAFKA, METASTORE, SNOWFLAKE, SPENDING.namespace)
)


def _person(address: str) -> list[dict[str, str]]:
    return [{"kind": "email", "value": address}]


_HOLD = {"identifiers": _person("carmen.dunn@example.org"), "reason": "Matter 17, a disputed charge"}
_RETENTION = {"asset": "{credit_notes}", "action": "delete", "after_days": 3653, "time_column": "issued_on"}
_ACTIVITY = {
    "controller": "Example Shop Ltd, privacy@example.org",
    "purposes": ["Answering customers' questions", "Asking how well they were answered"],
    "legal_basis": "legitimate_interests",
    "data_subjects": ["customers", "support agents"],
    "security_measures": "Access by role, with every decision recorded",
    "assets": ["{contacts}", "{agents}", "{tickets}", "{survey_invitations}"],
}
_ERASURE = {
    "identifiers": _person("bruno.becker@example.org"),
    "note": "Asked the help desk",
    "identity_check": "Replied from the address",
}

ITEMS: tuple[Item, ...] = (
    Request("PUT", "privacy/rules", {"text": _RULES}),
    Request("POST", "privacy/holds", _HOLD),
    Request("PUT", "privacy/retention/rules/old-credit-notes", _RETENTION),
    Request("PUT", "privacy/activities/Customer support", _ACTIVITY),
    Request("POST", "privacy/requests", _ERASURE, officer="support-eu"),
)
