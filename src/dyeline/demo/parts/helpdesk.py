"""The help desk's own database. Its people are invented, and their numbers are ones kept for fiction."""

from itertools import product

from dyeline.demo.shapes import Item, Request
from dyeline.demo.stores import SqliteStore, Table

_PEOPLE = tuple(
    product(("Alice", "Bruno", "Carmen", "David", "Elena", "Farid"), ("Archer", "Becker", "Costa", "Dunn", "Evans"))
)
_STAFF = tuple(product(("Grace", "Hugo", "Irene"), ("Fisher", "Novak")))
_PLACES = (
    ("Leeds", "West Yorkshire", "United Kingdom"),
    ("Lyon", "Rhône", "France"),
    ("Porto", "Norte", "Portugal"),
    ("Graz", "Styria", "Austria"),
)
_COMPLAINTS = (
    ("Parcel is late", "It was due on Monday. Please write to {email} when it ships."),
    ("Wrong size", "I ordered a medium and got a small. How do I send it back?"),
    ("Charged twice", "My statement shows the same order two times."),
    ("Cannot sign in", "The link to reset my password never reached {email}, not even as spam."),
)


def _email(person: tuple[str, str], domain: str = "example.org") -> str:
    return f"{'.'.join(person).lower()}@{domain}"


def _rows(people: tuple[tuple[str, str], ...], domain: str, exchange: str) -> list[tuple[object, ...]]:
    return [
        (number, " ".join(person), _email(person, domain), f"{exchange}{number:03}", *_home(number))
        for number, person in enumerate(people, 1)
    ]


def _home(number: int) -> tuple[str, ...]:
    return f"{number} Example Street", *_PLACES[number % len(_PLACES)]


def _ticket(number: int) -> tuple[object, ...]:
    contact = number % len(_PEOPLE)
    subject, body = _COMPLAINTS[number % len(_COMPLAINTS)]
    text = body.format(email=_email(_PEOPLE[contact]))
    return number, contact + 1, number % len(_STAFF) + 1, subject, text, "solved" if number % 7 else "open"


_PERSON = "id INTEGER PRIMARY KEY, full_name TEXT, email TEXT UNIQUE, phone TEXT"
_HOME = "street TEXT, city TEXT, state TEXT, country TEXT"

CONTACTS = Table("contacts", f"{_PERSON}, {_HOME}", _rows(_PEOPLE, "example.org", "+44 20 7946 0"))
AGENTS = Table("agents", f"{_PERSON}, {_HOME}", _rows(_STAFF, "example.com", "+44 113 496 0"))
TICKETS = Table(
    "tickets",
    "id INTEGER PRIMARY KEY, contact_id INTEGER REFERENCES contacts (id), agent_id INTEGER REFERENCES agents (id),"
    "subject TEXT, body TEXT, status TEXT",
    [_ticket(number) for number in range(1, 76)],
)

STORE = SqliteStore("helpdesk", (CONTACTS, AGENTS, TICKETS))

ITEMS: tuple[Item, ...] = (
    STORE,
    Request("PATCH", "assets/{contacts}", {"owners": ["team:support"], "description": "Who has asked for help."}),
    Request("PATCH", "assets/{tickets}", {"owners": ["team:support"], "description": "One row for each request."}),
)
