"""Policies, and a small shop for them to guard."""

from dyeline.model.segments import segment
from tests.support.events import column_lineage, dataset, run, schema

EXAMPLE = """\
permit (principal, action == Action::"read", resource) unless { resource.tags.contains("sensitive") };

@mask("hash")
permit (principal, action == Action::"read", resource)
when { resource.tags.contains("pii") && principal.roles.contains("analyst") };

@unmask
permit (principal, action == Action::"read", resource)
when { resource.tags.contains("pii") && principal.roles.contains("support") };

forbid (principal, action == Action::"read", resource)
when { resource.tags.contains("region.eu") && principal.region != "eu" };
"""

USERS, CONTACTS = "shop.core.users", "shop.marts.contacts"
PEOPLE = {
    "scientist-us": {"roles": ["scientist"], "region": "us"},
    "analyst-eu": {"roles": ["analyst"], "region": "eu"},
    "support-eu": {"roles": ["support"], "region": "eu"},
}


def send_policy(api, name, text, **parameters):
    """The response, whatever it is."""
    headers = api.headers | {"Content-Type": "text/plain"}
    return api.http.put(f"/api/v1/policies/{segment(name)}", content=text, params=parameters, headers=headers)


def put_policy(api, name, text, **parameters):
    response = send_policy(api, name, text, **parameters)
    assert response.is_success, response.text
    return response.json()


def guarded_shop(api):
    """USERS, whose `email` is personal and EU-only; CONTACTS, which copies it as `address`; PEOPLE; and EXAMPLE.

    Gives the two assets' ids, by name.
    """
    users = dataset(USERS, schema=schema(id="integer", email="text", country="text", plan="text", joined="date"))
    contacts = dataset(
        CONTACTS,
        schema=schema(id="integer", address="text"),
        columnLineage=column_lineage(id=f"{USERS}.id", address=f"{USERS}.email"),
    )
    api.send(run("copy_contacts", 1, [users], [contacts]))
    ids = {name: api.asset(name)["id"] for name in (USERS, CONTACTS)}
    for tag in ("pii.email", "region.eu"):
        api.call("PUT", f"assets/{ids[USERS]}/tags/{tag}", column="email")
    for user, attributes in PEOPLE.items():
        api.call("PUT", f"users/{user}", attributes)
    put_policy(api, "example", EXAMPLE)
    return ids
