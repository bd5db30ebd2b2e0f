"""Whose row it is, going by names: the person's, or that of someone else who only names them.

In doubt it is someone else's. Blanking one column too few can be put right, and deleting one row too many cannot.
"""

import re
from enum import IntEnum
from functools import lru_cache
from typing import Literal

from dyeline.governance.catalog.classification.rules import vocabulary
from dyeline.governance.catalog.classification.subjects import subject_of
from dyeline.governance.catalog.classification.words import words_of
from dyeline.governance.privacy.planning.atlas import Atlas
from dyeline.governance.privacy.planning.datasets import HASH_WORDS, Dataset, Reference, words_in


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SUBJECTS = _words(
    """customer client user member patient student pupil subscriber buyer shopper purchaser guest passenger rider
    applicant candidate person consumer donor visitor player tenant borrower policyholder attendee participant"""
)
_STAFF = _words(
    """agent rep representative salesperson employee staff personnel worker contractor manager supervisor assignee
    assigned approver reviewer teacher instructor tutor professor driver courier doctor physician nurse clinician
    practitioner prescriber surgeon dentist lawyer attorney officer technician engineer admin teller cashier clerk
    coach pilot operator advisor adviser mentor boss moderator"""
)
_MAKERS = _words("by owner sender creator")
_OTHERS = _STAFF | _MAKERS
_OTHERS |= _words(
    """referrer referred referral referring inviter invitee invited sponsor emergency spouse partner parent mother
    father guardian kin friend dependent beneficiary guarantor witness recipient receiver seller payee gift
    cc bcc to from reply"""
)
# What staff handle on others' behalf, unlike their own payslips and logins.
_TRADE = _words(
    """order invoice payment purchase transaction transfer refund shipment booking reservation subscription ticket trip
    ride visit appointment admission encounter prescription claim loan rental sale complaint parcel call case deal"""
)
_FORMS = HASH_WORDS | _words(
    "email mail address phone number primary main raw clean normalized normalised lower lowercase upper lc norm"
)
_ACCOUNTS = _words("user account person")
_SECOND = re.compile(r"[2-9]$")
_LAST_PART = re.compile(r"([^./]*)(\.(csv|tsv|parquet|orc|avro|jsonl?|gz))*/?$", re.IGNORECASE)


class Claim(IntEnum):
    """How strongly a column's name claims to be about the row's own subject, from the strongest."""

    PLAIN = 0  # email
    SUBJECT = 1  # customer_email
    NAMESAKE = 2  # agent_id, in agent_shifts
    UNCLEAR = 3  # billing_email
    OTHER = 4  # referred_by_email


def claim_of(dataset: Dataset, column: str) -> Claim:
    return _claim(dataset.columns.get(column, column), table_words(dataset.name.name))


@lru_cache(maxsize=65_536)
def _claim(column: str, table: frozenset[str]) -> Claim:
    words = words_in(column) - vocabulary().keys
    if (words & _OTHERS) - table:
        return Claim.OTHER
    if words <= _FORMS:
        return Claim.UNCLEAR if _SECOND.search(column) and words.isdisjoint(HASH_WORDS) else Claim.PLAIN
    if words - _FORMS <= _SUBJECTS:
        return Claim.SUBJECT
    return Claim.NAMESAKE if words - _FORMS <= table else Claim.UNCLEAR


@lru_cache(maxsize=65_536)
def table_words(name: str) -> frozenset[str]:
    """Without what it is grouped by: `orders_by_agent` are not agents."""
    last = _LAST_PART.search(name[-200:])
    words = words_of(last[1] if last else name)
    return frozenset(words[: words.index("by")] if "by" in words else words)


def is_of_people(dataset: Dataset) -> bool:
    named = _kind(dataset.name.name)
    return named == "person" or (named != "dealing" and _kind(dataset.name.name, *dataset.columns.values()) == "person")


def is_bare_key(dataset: Dataset, column: str) -> bool:
    return dataset.words(column) <= vocabulary().keys


def is_named_as_its_key(dataset: Dataset, column: str, of: Dataset) -> bool:
    """As `id` and `customer_id` are for `customers`."""
    words, keys = dataset.words(column), vocabulary().keys
    return not words.isdisjoint(keys) and words - keys <= table_words(of.name.name)


def identifies_another(dataset: Dataset, column: str, peers: list[str]) -> bool:
    """Whether an identifier in this column stands in someone else's row. `peers` hold identifiers of its kind."""
    claim = claim_of(dataset, column)
    if _kind(dataset.name.name) == "organisation" and dataset.primary and not is_of_people(dataset):
        return True
    for peer in peers:
        rival = claim_of(dataset, peer)
        if rival < claim or (rival == claim == Claim.OTHER and (dataset.words(peer) ^ dataset.words(column)) - _FORMS):
            return True
    return plays_a_role(dataset, column)


def plays_a_role(dataset: Dataset, column: str) -> bool:
    """Whether the column names a role, in rows that have another subject."""
    words = dataset.words(column)
    if words.isdisjoint(_OTHERS):
        return False
    if claim_of(dataset, column) != Claim.OTHER:
        return not is_of_people(dataset) and _has_subject_column(dataset, column)
    is_handled = not words.isdisjoint(_STAFF | _MAKERS) and _is_impersonal(dataset)
    has_address = any(claim_of(dataset, it) < Claim.OTHER for it in dataset.addresses)
    return is_handled or has_address or _lists_others(dataset, column) or _has_subject_column(dataset, column)


def _lists_others(dataset: Dataset, column: str) -> bool:
    """A copy of the staff list has their names beside `employee_id`, and no other key."""
    has_key = any(
        is_named_as_its_key(dataset, it, dataset) or it in dataset.primary for it in dataset.columns if it != column
    )
    is_named = not _SUBJECTS.isdisjoint(table_words(dataset.name.name) - {"person"})
    return is_of_people(dataset) and (has_key or is_named or dataset.words(column).isdisjoint(("employee", "staff")))


class Ownership:
    """What each foreign key means for the rows of its child."""

    def __init__(self, atlas: Atlas) -> None:
        self._atlas = atlas

    def role(self, key: Reference) -> Literal["own", "perhaps", "mention"]:
        child, parent = self._atlas[key.child], self._atlas[key.parent]
        if child.logical == parent.logical:
            return "mention"
        if key.role:
            return key.role
        if _kind(child.name.name) == "organisation" and not is_of_people(child):
            return "mention"
        if not _has_subjects(parent):
            return "mention" if is_of_people(child) or self._has_nearer_parent(key) else "own"
        if is_of_people(child):
            return self._between_people(key, child, parent)
        rivals = (self._claim(it) for it in self._to_people(key.child) if it != key)
        claim = self._claim(key)
        if any(it < claim or it == claim == Claim.OTHER for it in rivals):
            return "mention"
        return "mention" if self._is_in_a_role(key, child, parent) else "own"

    def owner_of(self, child: int) -> Reference | None:
        """The one key that says whose each row is, if those people can be told apart by their addresses."""
        owners = [it for it in self._to_people(child) if self.role(it) == "own"]
        return owners[0] if len(owners) == 1 and self._atlas[owners[0].parent].addresses else None

    def _to_people(self, child: int) -> list[Reference]:
        return [it for it in self._atlas.parents.get(child, ()) if _has_subjects(self._atlas[it.parent])]

    def _claim(self, key: Reference) -> Claim:
        claim = max(claim_of(self._atlas[key.child], it) for it in key.columns[-1:])
        return max(claim, Claim.UNCLEAR) if _is_staff(self._atlas[key.parent]) else claim

    def _between_people(self, key: Reference, child: Dataset, parent: Dataset) -> Literal["own", "perhaps", "mention"]:
        """A second table about the same people, or one about others."""
        if set(key.columns) == set(child.primary):
            return "own"
        words = child.words(key.columns[-1]) - vocabulary().keys
        if not words <= table_words(parent.name.name) or (words & _OTHERS) - table_words(child.name.name):
            return "mention"
        if subject_of(child.name.name, ()).head in ((), subject_of(parent.name.name, ()).head):
            return "own"
        is_unclear = _kind(child.name.name) is None or not words.isdisjoint(_ACCOUNTS)
        return "perhaps" if is_unclear and not child.addresses else "mention"

    def _is_in_a_role(self, key: Reference, child: Dataset, parent: Dataset) -> bool:
        column = key.columns[-1]
        roles = child.words(column) & _OTHERS
        if not roles and not _is_staff(parent):
            return False
        if roles - table_words(parent.name.name) - table_words(child.name.name) - _MAKERS:
            return True
        if _is_staff(parent) and roles & _MAKERS:
            return True
        has_address = any(claim_of(child, it) <= Claim.SUBJECT for it in child.addresses)
        return _is_impersonal(child) or has_address or _has_subject_column(child, column)

    def _has_nearer_parent(self, key: Reference) -> bool:
        """An order's line is the order's, and not that of the gift card that paid for it."""
        words = table_words(self._atlas[key.child].name.name)
        named = [
            it.parent
            for it in self._atlas.parents[key.child]
            if words & table_words(self._atlas[it.parent].name.name) - vocabulary().table_affixes
            and it.parent != key.child
            and self._to_people(it.parent)
        ]
        return bool(named) and key.parent not in named


@lru_cache(maxsize=65_536)
def _kind(table: str, *columns: str) -> str | None:
    return subject_of(table, [words_of(it) for it in columns]).kind


def _has_subjects(dataset: Dataset) -> bool:
    is_unnamed = _kind(dataset.name.name) in (None, "credited")
    return is_of_people(dataset) or (is_unnamed and any(claim_of(dataset, it) == 0 for it in dataset.addresses))


def _is_staff(dataset: Dataset) -> bool:
    return not _STAFF.isdisjoint(subject_of(dataset.name.name, ()).head)


def _is_impersonal(dataset: Dataset) -> bool:
    is_trade = not _TRADE.isdisjoint(table_words(dataset.name.name))
    return is_trade or _kind(dataset.name.name) in ("thing", "organisation", "machine")


def _has_subject_column(dataset: Dataset, besides: str) -> bool:
    return any(claim_of(dataset, it) == Claim.SUBJECT for it in dataset.columns if it != besides)
