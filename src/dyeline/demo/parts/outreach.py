"""A second real database, filled from the help desk's every night. An erasure has to follow these jobs."""

from hashlib import sha256

from dyeline.demo.parts import helpdesk
from dyeline.demo.parts.systems import AIRFLOW
from dyeline.demo.shapes import Dataset, Item, Job, Query, days
from dyeline.demo.stores import SqliteStore, Table

_PEOPLE = [(number, str(name), str(email)) for number, name, email, *_ in helpdesk.CONTACTS.rows]

_SURVEYS = Table(
    "survey_invitations",
    "invitee TEXT, sent_to TEXT",
    [(name, email.lower()) for _, name, email in _PEOPLE],
)
_AUDIENCE = Table(
    "lookalike_seeds",
    "match_key TEXT",
    [(sha256(email.lower().encode()).hexdigest(),) for _, _, email in _PEOPLE],
)
_EVERY_THIRD = list(enumerate(_PEOPLE, 1))[::3]
_CREDITS = Table(
    "credit_notes",
    "contact_id INTEGER, payee TEXT, cents INTEGER, issued_on DATE",
    [(number, name, 500, f"{2014 + number % 11}-03-01") for number, (_, name, _) in _EVERY_THIRD],
)
STORE = SqliteStore("outreach", (_SURVEYS, _AUDIENCE, _CREDITS))


def _dataset(store: SqliteStore, table: Table, owner: str, description: str) -> Dataset:
    return Dataset(store.stand_in, table.name, table.columns, owner, description)


def _nightly(name: str, table: Table, select: str, owner: str, description: str) -> Job:
    contacts = _dataset(helpdesk.STORE, helpdesk.CONTACTS, "team:support", "")
    return Job(AIRFLOW, name, Query(_dataset(STORE, table, owner, description), {"c": contacts}, select), days(7))


ITEMS: tuple[Item, ...] = (
    STORE,
    _nightly("invite_to_survey", _SURVEYS, "c.full_name; LOWER(c.email)", "team:support", "Who was asked to rate us."),
    _nightly("seed_lookalikes", _AUDIENCE, "SHA2(LOWER(c.email))", "team:marketing", "Hashed addresses, for adverts."),
    _nightly("issue_credits", _CREDITS, "c.id; c.full_name; 500; CURRENT_DATE", "team:finance", "Goodwill payments."),
)
