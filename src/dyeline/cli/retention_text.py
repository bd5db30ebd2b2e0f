"""Legal holds, retention rules and their runs, for people."""

from dyeline.cli.output import counted, say, table
from dyeline.model.answers.catalog import Page
from dyeline.model.answers.retention import LegalHold, RetentionRule, RetentionRun, RetentionRunCard


def print_holds(page: Page[LegalHold]) -> None:
    rows = ((it["id"][:8], it["state"], held_by(it), _day(it["until"]), it["reason"]) for it in page["items"])
    table(("id", "state", "on", "until", "reason"), rows, "No holds.")


def held_by(hold: LegalHold) -> str:
    places = [it["name"] for it in hold["assets"]] + ["hidden assets"] * hold["hidden"]
    places += [f"the tag {hold['tag']}"] if hold["tag"] else []
    person = hold["identifier_kinds"] and f"a person (by {', '.join(hold['identifier_kinds'])})"
    return " in ".join(it for it in (person, ", ".join(places)) if it)


def print_rules(page: Page[RetentionRule]) -> None:
    rows = (
        (it["name"], _subject(it), it["summary"], _schedule(it), it["last_run"] and it["last_run"]["outcome"])
        for it in page["items"]
    )
    table(("name", "on", "rule", "next run", "last run"), rows, "No retention rules.")


def print_rule(rule: RetentionRule) -> None:
    name = rule["name"]
    say(f"{name}: in {_subject(rule)}, {rule['summary']}.")
    if rule["enabled"]:
        say(f"It is enabled. Next run: {_schedule(rule)}")
    else:
        say(f"It is disabled: `dyeline retention run {name} --dry-run` tries it, and `retention enable` starts it.")


def print_runs(page: Page[RetentionRunCard]) -> None:
    rows = (
        (it["id"], it["rule"], _minute(it["started_at"]), it["started_by"], it["outcome"] + " (dry)" * it["dry_run"])
        for it in page["items"]
    )
    table(("id", "rule", "started", "by", "outcome"), rows, "No runs.")


def print_run(run: RetentionRun) -> None:
    rows = (
        (it["asset"]["name"], it["state"], it["rows"], it["spared"] or None, _day(it["until"]), it["reason"])
        for it in run["datasets"]
    )
    table(("dataset", "state", "rows", "spared", "until", "reason"), rows, "It covers no dataset that you may see.")
    total = counted(sum(it["rows"] or 0 for it in run["datasets"]), "row")
    ending = "Nothing was changed." if run["dry_run"] else f"The run is {run['outcome']}."
    say(f"{total} from before {_minute(run['cutoff'])}. {ending}")
    if run["hidden"]:
        say("It also covers assets that you may not see.")


def _subject(rule: RetentionRule) -> str:
    return (
        f"assets tagged {rule['tag']}" if rule["tag"] else rule["asset"]["name"] if rule["asset"] else "a hidden asset"
    )


def _schedule(rule: RetentionRule) -> str:
    return _minute(rule["next_run_at"]) if rule["next_run_at"] else "by hand" if rule["enabled"] else "disabled"


def _day(moment: str | None) -> str | None:
    return moment and moment[:10]


def _minute(moment: str) -> str:
    return f"{moment[:16].replace('T', ' ')} UTC"
