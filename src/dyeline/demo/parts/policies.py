"""The starter set of policies, and a few people for it to decide about."""

from pathlib import Path

from dyeline.demo.shapes import Item, Request

STARTER = Path(__file__).parent.parent / "starter"
"""What `dyeline policy init` writes out."""

_USERS = {
    "analyst-eu": {"roles": ["analyst"], "groups": ["analytics"], "region": "eu"},
    "officer-eu": {"roles": ["privacy-officer"], "groups": ["legal"], "region": "eu"},
    "scientist-us": {"roles": ["scientist"], "groups": ["data-science"], "region": "us"},
    "support-eu": {"roles": ["support"], "groups": ["help-desk"], "region": "eu"},
}
_POLICIES = {path.stem: path.read_text(encoding="utf-8") for path in sorted(STARTER.glob("*.cedar"))}

ITEMS: tuple[Item, ...] = (
    *(Request("PUT", f"users/{user}", attributes) for user, attributes in _USERS.items()),
    Request("POST", "policy-versions", {"policies": _POLICIES, "note": "The starter set"}),
)
