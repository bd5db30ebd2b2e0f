"""Each report as one table. What it leaves out is said in a last row, since a file has no other place for it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from dyeline.model.answers import privacy_reports as reports

Row = Mapping[str, object]

HIDDEN = "assets that its author may not see are left out"


class Sheet(NamedTuple):
    name: str
    headers: Sequence[str]
    rows: Sequence[Row]


def of_map(found: reports.DataMap) -> Sheet:
    groups = {
        "namespace": found["by_namespace"],
        "tag": found["by_tag"],
        "region": found["by_region"],
        "owner": found["by_owner"],
    }
    rows = ({"by": by, **group} for by, listed in groups.items() for group in listed)
    return _sheet("data-map", ("by", "value", "assets", "not_erasable"), rows, [HIDDEN] * found["hidden"])


def of_assets(assets: Iterable[reports.PersonalAsset], *, hidden: bool) -> Sheet:
    return _sheet("personal-data", tuple(reports.PersonalAsset.__annotations__), assets, [HIDDEN] * hidden)


def of_phi(accesses: Iterable[reports.PhiAccess]) -> Sheet:
    return _sheet("phi-access", tuple(reports.PhiAccess.__annotations__), accesses)


def of_accounting(found: reports.DisclosureAccounting) -> Sheet:
    return _sheet("disclosures", ("date", "recipient", "address", "description", "purpose"), found["disclosures"])


def of_processing(report: reports.ProcessingReport) -> Sheet:
    headers = ("activity", "controller", "officer", "purposes", "legal_basis", "data_subjects", "data_categories")
    filled = ("systems", "regions", "recipients", "downstream", "transfers", "retention", "security_measures")
    uncovered = (
        {"activity": "(none)", "data_categories": it["tags"], "systems": f"{it['namespace']} {it['name']}"}
        for it in report["uncovered"]
    )
    rows = [*map(_activity_row, report["activities"]), *uncovered]
    return _sheet("records-of-processing", headers + filled, rows, [HIDDEN] * report["hidden"])


def of_provenance(pack: reports.ProvenancePack) -> Sheet:
    headers = ("part", "name", "namespace", "at", "by", "state", "code_version", "detail")
    unsigned = f"as of {pack['as_of']}; only the JSON form is signed"
    return _sheet("provenance", headers, _provenance_rows(pack), [*pack["omissions"], unsigned])


def _activity_row(record: reports.ProcessingRecord) -> Row:
    retention = [f"{it['summary']} ({_assets(it['assets'])})" for it in record["retention"]]
    retention += [f"no rule ({_assets(record['without_retention'])})"] if record["without_retention"] else []
    return {
        **record,
        "activity": record["name"],
        "systems": [f"{it['namespace']} ({_assets(it['assets'])})" for it in record["systems"]],
        "downstream": [f"{it['namespace']} ({_assets(it['assets'])})" for it in record["downstream"]],
        "transfers": [f"{it['to']}: {it['safeguards']}" for it in record["transfers"]],
        "retention": list(filter(None, (record["retention_note"], *retention))),
    }


def _provenance_rows(pack: reports.ProvenancePack) -> Iterator[Row]:
    names = {it["id"]: it["name"] for it in (pack["asset"], *pack["upstream"])}
    yield {**pack["asset"], "part": "asset"}
    for node in pack["upstream"]:
        yield {**node, "part": "source" if node["id"] in pack["sources"] else "upstream"}
    for edge in pack["edges"]:
        name = f"{edge['from']['name']} -> {edge['to']['name']}"
        for it in edge["evidence"]:
            yield {
                "part": "edge",
                "name": name,
                "at": it["valid_from"],
                "by": it["source"]["name"],
                "detail": it["sql"],
            }
    for job in pack["jobs"]:
        yield {**job, "part": "job", "code_version": job["code"] and job["code"]["version"], "detail": job["sql"]}
        for run in job["runs"]:
            version = run["code"] and run["code"]["version"]
            yield {**job, **run, "part": "run", "at": run["started_at"], "code_version": version, "detail": run["id"]}
    for act in pack["approvals"]:
        detail = [f"{name}: {value}" for name, value in act["detail"].items()]
        yield {
            "part": "approval",
            "name": names[act["asset"]],
            "at": act["at"],
            "by": act["actor"],
            "state": act["action"],
            "detail": detail,
        }


def _assets(count: int) -> str:
    return f"{count:,} asset{'s' * (count != 1)}"


def _sheet(name: str, headers: Sequence[str], rows: Iterable[Row], notes: Iterable[str] = ()) -> Sheet:
    return Sheet(name, headers, [*rows, *({headers[0]: f"Note: {it}"} for it in notes)])
