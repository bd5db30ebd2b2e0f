"""Policies, their changes and their verdicts, in words."""

from rich.text import Text

from dyeline.cli.output import counted, plain, say, table
from dyeline.model.answers.policies import (
    AccessShift,
    AppliedPolicies,
    ColumnVerdict,
    ExplainedAccess,
    PolicyDetail,
    PolicyDifference,
    PolicyOutcome,
    PolicyPreview,
    PolicyTestReport,
    PolicyVersion,
    PolicyVersionDetail,
    UserVerdicts,
)

_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def show_policies(policies: list[PolicyDetail]) -> None:
    rows = ([it["name"], it["version"], it["description"]] for it in policies)
    table(("policy", "version", "begins"), rows, "No policies, so every read is denied")


def show_history(versions: list[PolicyVersion]) -> None:
    rows = ([it["version"], f"{it['at'][:16]}Z", it["actor"], it["policies"], it["note"]] for it in versions)
    table(("version", "at", "by", "changed", "note"), rows, "No versions")


def show_version(version: PolicyVersionDetail) -> None:
    show_history([version])
    _show_differences(version["differences"])


def show_tests(report: PolicyTestReport) -> None:
    for case in report["cases"]:
        if case["failure"]:
            say(plain(f"{case['file']}:{case['line']}: {case['name']}", "red"), plain(f"  {case['failure']}"))
    total = counted(len(report["cases"]), "test case")
    say(f"{report['failed']} of {total} failed" if report["failed"] else f"{total} passed")


def show_applied(result: AppliedPolicies) -> None:
    _show_differences(result["differences"])
    if result["kept"]:
        say(f"Kept, though not in the folder: {', '.join(result['kept'])}. --prune removes them")
    if result["tests"]["cases"]:
        show_tests(result["tests"])
    if result["preview"] and result["differences"]:
        _show_preview(result["preview"])
    changed = len(result["differences"])
    count = "1 policy" if changed == 1 else f"{changed} policies"
    if result["tests"]["failed"]:
        say("Nothing was changed")
    elif not changed:
        say(f"Nothing to change: version {result['version']} is the same")
    else:
        say(f"Changed {count}: this is version {result['version']}" if result["applied"] else f"Would change {count}")


def show_access(access: ExplainedAccess) -> None:
    about = [*access["roles"], *access["groups"], access["region"]]
    say(plain(f"{access['user'] or 'This token'} ({', '.join(filter(None, about)) or 'no attributes'})", "bold"))
    rows = ([it["column"], _verdict(it), it["reason"], it["policies"]] for it in access["columns"])
    table(("column", "verdict", "why", "policies"), rows, "No column is known, so every read is denied")
    for condition in access["row_filters"]:
        say(plain(f"Only rows where {condition}"))


def show_readers(users: list[UserVerdicts]) -> None:
    rows = []
    for user in users:
        alike: dict[tuple[str, str], list[str]] = {}
        for column in user["columns"]:
            why = ", ".join(column["policies"]) or column["reason"]
            alike.setdefault((_verdict(column) + _rows(column, user["row_filters"]), why), []).append(column["column"])
        rows += [[user["user"], verdict, columns, why] for (verdict, why), columns in alike.items()]
    table(("user", "verdict", "columns", "by"), rows, "No user or no column is known, so every read is denied")


def _show_differences(differences: list[PolicyDifference]) -> None:
    for difference in differences:
        lines = (difference["diff"] or f"{difference['name']}: only its last line break differs").split("\n")
        say(*(plain(line, _STYLES.get(line[:1], "")) for line in lines), Text())


def _show_preview(preview: PolicyPreview) -> None:
    for shift in preview["shifts"]:
        say(*_shift(shift))
    gaining, losing = (counted(count, "user") for count in (preview["users_gaining"], preview["users_losing"]))
    say(f"{'At least ' if preview['truncated'] else ''}{gaining} would gain access, and {losing} would lose some")
    for caveat in preview["caveats"]:
        say(plain(f"Note: {caveat}", "yellow"))


def _shift(shift: AccessShift) -> list[Text]:
    before, after = (_verdict(it) + _rows(it, it["row_filters"]) for it in (shift["before"], shift["after"]))
    purpose = f", for the purpose {shift['purpose']}" if shift["purpose"] else ""
    columns = [f"{it['name']}.{it['column']}" for it in shift["columns"]]
    return [
        plain(f"{shift['direction']}: {before} → {after}{purpose}", "bold"),
        plain(f"  {_some(shift['users'], shift['user_count'], 'user')}"),
        plain(f"  {_some(columns, shift['column_count'], 'sensitive column' if shift['sensitive'] else 'column')}"),
    ]


def _some(names: list[str], count: int, noun: str) -> str:
    return f"{counted(count, noun)}: {', '.join(names)}{', …' if count > len(names) else ''}"


def _verdict(found: ColumnVerdict | PolicyOutcome) -> str:
    return f"mask ({found['mask']})" if found["mask"] else found["effect"]


def _rows(found: ColumnVerdict | PolicyOutcome, filters: list[str]) -> str:
    conditions = " AND ".join(filters if len(filters) == 1 else (f"({it})" for it in filters))
    return f" where {conditions}" if filters and found["effect"] != "deny" else ""
