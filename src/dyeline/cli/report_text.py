"""The privacy reports, for people."""

from dyeline.cli.output import counted, facts, say, table
from dyeline.model.answers import privacy_reports as reports
from dyeline.model.answers.catalog import Page

_HIDDEN = "Assets that you may not see are left out."


def print_map(found: reports.DataMap) -> None:
    say(f"Personal data is in {counted(found['assets'], 'asset')}. No source can erase from {found['not_erasable']:,}.")
    parts = found["by_namespace"], found["by_tag"], found["by_region"], found["by_owner"]
    for heading, groups in zip(("namespace", "tag", "region", "owner"), parts, strict=True):
        if groups:
            say("")
        rows = ((it["value"] or "(none)", it["assets"], it["not_erasable"]) for it in groups)
        table((heading, "assets", "not erasable"), rows)
    if found["hidden"]:
        say(_HIDDEN)


def print_assets(page: Page[reports.PersonalAsset]) -> None:
    rows = ((it["name"], it["namespace"], it["erasure"], it["tags"] + it["regions"]) for it in page["items"])
    table(("name", "namespace", "erasure", "tags"), rows, "No asset is tagged as personal data.")


def print_activities(page: Page[reports.ProcessingActivity]) -> None:
    rows = (
        (it["name"], it["legal_basis"], it["domains"] + it["tags"] + [asset["name"] for asset in it["assets"]])
        for it in page["items"]
    )
    table(("name", "legal basis", "covers"), rows, "No activities.")


def print_processing(report: reports.ProcessingReport) -> None:
    for record in report["activities"]:
        _print_record(record)
        say("")
    say(f"Personal data that no activity covers: {counted(report['uncovered_total'], 'asset')}")
    if report["uncovered"]:
        print_assets({"items": report["uncovered"], "next": None})
    if len(report["uncovered"]) < report["uncovered_total"]:
        say("The list is cut: --csv has them all.")
    if report["hidden"]:
        say(_HIDDEN)


def print_phi(page: Page[reports.PhiAccess]) -> None:
    rows = (
        (it["user"], it["table"], it["columns"], it["effect"], it["purpose"], it["reads"], it["last_at"][:10])
        for it in page["items"]
    )
    table(("user", "table", "columns", "effect", "purpose", "reads", "last"), rows, "No reads are recorded.")


def print_accounting(found: reports.DisclosureAccounting) -> None:
    say(f"{counted(len(found['disclosures']), 'disclosure')} from {found['since']} to {found['until']}")
    rows = (
        (it["date"], it["recipient"], it["address"], it["description"], it["purpose"], it["id"])
        for it in found["disclosures"]
    )
    table(("date", "recipient", "address", "description", "purpose", "id"), rows)


def print_recorded(recorded: reports.DisclosuresRecorded) -> None:
    say(f"Recorded {counted(recorded['added'], 'disclosure')}; {recorded['known']:,} known already")


def print_provenance(pack: reports.ProvenancePack) -> None:
    names = {it["id"]: it["name"] for it in (pack["asset"], *pack["upstream"])}
    say(f"{pack['asset']['name']}, as of {pack['as_of']}", "")
    assets = (
        (it["name"], it["namespace"], -it["depth"], "source" * (it["id"] in pack["sources"])) for it in pack["upstream"]
    )
    table(("upstream", "namespace", "hops", ""), assets, "Nothing is known upstream.")
    say("")
    table(("job", "code", "last run", "state"), map(_job_row, pack["jobs"]), "No jobs.")
    say("")
    acts = ((it["at"][:10], it["actor"], it["action"], names[it["asset"]]) for it in pack["approvals"])
    table(("date", "by", "action", "asset"), acts, "No certifications or approvals.")
    say("", *(f"Note: {it}" for it in pack["omissions"]), "--json prints the signed pack, with its SQL.")


def _job_row(job: reports.ProvenanceJob) -> tuple[object, ...]:
    last = (job["runs"][0]["started_at"], job["runs"][0]["state"]) if job["runs"] else (None, None)
    return job["name"], job["code"] and job["code"]["version"], *last


def _print_record(record: reports.ProcessingRecord) -> None:
    unruled = [f"no rule for {counted(record['without_retention'], 'asset')}"] * bool(record["without_retention"])
    say(record["name"])
    facts(
        [
            ("controller", record["controller"]),
            ("officer", record["officer"]),
            ("purposes", record["purposes"]),
            ("legal basis", record["legal_basis"]),
            ("data subjects", record["data_subjects"]),
            ("data categories", record["data_categories"]),
            ("systems", [it["namespace"] for it in record["systems"]]),
            ("recipients", record["recipients"]),
            ("downstream", [it["namespace"] for it in record["downstream"]]),
            ("transfers", [f"{it['to']} ({it['safeguards']})" for it in record["transfers"]]),
            ("retention", [it["summary"] for it in record["retention"]] + unruled),
            ("retention note", record["retention_note"]),
            ("security", record["security_measures"]),
        ]
    )
