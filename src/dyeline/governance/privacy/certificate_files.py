"""A certificate as a page to print, and the checking of either form with no server."""

import base64
import json
import re
from collections.abc import Iterable
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

from dyeline.governance.privacy.signing import Notary, canonical, is_genuine
from dyeline.model.answers.certificates import Certificate, CertifiedDataset
from dyeline.model.errors import BadInputError

_SEAL = re.compile(r"(.*<!-- dyeline certificate ([\w+/=]+)) (\w+) -->\s*", re.DOTALL)
_MEANINGS = {
    "purged": "Removed, and what is left was examined.",
    "hidden": "No query returns it, but the store's history still holds it, until the date that is given.",
    "waiting": "Asked for, and still readable.",
    "held": "Kept, for the legal reason that is given.",
    "manual": "Left to a person. Dyeline has not seen it gone.",
    "not_covered": "Dyeline could not reach the rows, or could not verify them.",
}


def page_of(certificate: Certificate, notary: Notary) -> str:
    """The page carries the JSON, and is signed as a whole, so that what is printed is what was certified."""
    datasets = certificate["datasets"]
    approval = " on ".join(filter(None, (certificate["approved_by"], _time(certificate["approved_at"]))))
    particulars = {
        "Request": certificate["request"],
        "Person (keyed hash)": ", ".join(certificate["subject"]),
        "Received": _time(certificate["received_at"]),
        "Due": _time(certificate["due_at"]),
        "Approved by": approval,
        "Plan": certificate["plan"] or "",
        "Issued": f"{_time(certificate['issued_at'])}, as revision {certificate['revision']}",
    }
    states = {it["state"] for it in datasets}
    meanings = {_label(state): text for state, text in _MEANINGS.items() if state in states}
    page = Template(files(__package__).joinpath("certificate.html").read_text(encoding="utf-8")).substitute(
        standing="complete" if certificate["complete"] else "incomplete",
        verdict=escape(verdict_of(certificate)),
        particulars=_definitions(particulars),
        datasets="\n".join(map(_row, datasets)),
        gaps=_section("Where there may be other copies", certificate["gaps"]),
        left_out=_section("Left out", certificate["left_out"]),
        meanings=_definitions(meanings),
        proof=_definitions({"Public key": certificate["public_key"], "Signature": certificate["signature"]}),
    )
    page = f"{page}<!-- dyeline certificate {base64.b64encode(json.dumps(certificate).encode()).decode()}"
    # In ASCII, so that saving it in another encoding does not alter it.
    page = page.encode("ascii", "xmlcharrefreplace").decode()
    return f"{page} {notary.signature_of(page.encode())} -->\n"


def verdict_of(certificate: Certificate) -> str:
    states = [it["state"] for it in certificate["datasets"]]
    counts = ", ".join(f"{states.count(state)} {_label(state).lower()}" for state in _MEANINGS if state in states)
    summary = f"Datasets: {counts}." if states else "The person was found in no dataset."
    return f"The erasure is {'complete' if certificate['complete'] else 'not complete'}. {summary}"


def genuine_certificate(text: str, public_key: str | None) -> Certificate | None:
    """None if it was altered, or signed by another key. Without `public_key`, it is the one that the file names."""
    sealed = _SEAL.fullmatch(text.replace("\r\n", "\n")) if "<!-- dyeline certificate " in text else None
    try:
        found = json.loads(base64.b64decode(sealed[2]) if sealed else text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError):
        found = None
    if not (isinstance(found, dict) and {"signature", "public_key"} & found.keys() and "datasets" in found):
        if "<!-- dyeline certificate " in text:
            return None
        raise BadInputError("that is not a certificate of erasure", hint="`dyeline certificate get` prints one")
    key = public_key.lower() if public_key else found.get("public_key")
    is_intact = is_genuine(canonical(found), found.get("signature"), key)
    certificate: Any = found
    return certificate if is_intact and (not sealed or is_genuine(sealed[1].encode(), sealed[3], key)) else None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A field that is given twice would show a reader one value and the check another. This spoils the signature."""
    found = dict(pairs)
    return found if len(found) == len(pairs) else {**found, "has a repeated field": True}


def _row(dataset: CertifiedDataset) -> str:
    name = escape(dataset["name"] or "(not shown to this reader)")
    notes = [
        dataset["reason"],
        dataset["verified_at"] and f"Verified {_time(dataset['verified_at'])}",
        dataset["examined"] and f"Examined: {'; '.join(dataset['examined'])}",
        dataset["not_examined"] and f"Not examined: {'; '.join(dataset['not_examined'])}",
    ]
    until = f"<small>until {_time(dataset['until'])}</small>" if dataset["until"] else ""
    cells = (
        f"{name}<small>{escape(dataset['namespace'] or '')}</small>",
        dataset["action"],
        "unknown" if dataset["rows"] is None else f"{dataset['rows']:,}",
        f"<strong>{_label(dataset['state'])}</strong>{until}",
        _list(note for note in notes if isinstance(note, str) and note),
    )
    return f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"


def _label(state: str) -> str:
    return state.replace("_", " ").capitalize()


def _time(time: str | None) -> str:
    return f"{time[:10]} {time[11:16]} UTC" if time else ""


def _section(title: str, items: list[str]) -> str:
    return f"<h2>{title}</h2>{_list(items)}" if items else ""


def _list(items: Iterable[str]) -> str:
    return f"<ul>{''.join(f'<li>{escape(item)}</li>' for item in items)}</ul>"


def _definitions(pairs: dict[str, str]) -> str:
    return f"<dl>{''.join(f'<dt>{name}</dt><dd>{escape(text)}</dd>' for name, text in pairs.items() if text)}</dl>"
