"""Grants, drift and plans, for people."""

from collections.abc import Sequence

from dyeline.cli.output import counted, facts, say, table, warn
from dyeline.model.answers.enforcement import GrantDriftPage, GrantPlan, GrantProbe, GrantsApplied, GrantSync


def show_syncs(syncs: Sequence[GrantSync]) -> None:
    rows = ([it["source"], it["mode"], len(it["mapped"]), it["synced_at"], _drift(it), it["error"]] for it in syncs)
    table(("source", "mode", "roles", "synced", "drift", "error"), rows, "No source's grants are synced")


def show_sync(sync: GrantSync) -> None:
    exempt = [role for role, user in sync["roles"].items() if user is None]
    mapped = sync["mapped"] | {role: user for role, user in sync["roles"].items() if user}
    facts(
        [
            ("source", sync["source"]),
            ("mode", sync["mode"]),
            ("second login", "set" * sync["has_login"]),
            ("roles", [role if role == user else f"{role}={user}" for role, user in mapped.items()]),
            ("exempt", exempt),
            ("synced", sync["synced_at"]),
            ("next sync", sync["next_at"]),
            ("drift", _drift(sync)),
            ("probe", sync["probe"] and _tally(sync["probe"])),
            ("error", sync["error"]),
        ]
    )
    for note in sync["notes"]:
        say(note)


def show_drift(page: GrantDriftPage) -> None:
    for it in page["items"]:
        columns = f" ({', '.join(it['columns'])})" * bool(it["columns"])
        say(f"{it['kind']}: {it['name']}{columns}: {it['summary']}")
        say(*(f"    {line}" for sql in it["sql"] for line in f"{sql};".splitlines()), *_because(it["reason"]), "")
    if page["synced_at"]:
        say(f"{counted(len(page['items']), 'difference')}, as of {page['synced_at']}")
    else:
        warn("these grants have not been synced; run `dyeline grants sync`")
    if page["error"]:
        warn(f"the last sync failed: {page['error']}")


def show_plan(plan: GrantPlan) -> None:
    for step in plan["steps"]:
        changes = f"; CHANGES UNMAPPED ROLES: {', '.join(step['affects'])}" * bool(step["affects"])
        say(_comment(step["purpose"] + changes), f"{step['sql']};", "")
    _show_caveats(plan)
    say(
        f"-- {counted(len(plan['steps']), 'step')}, with the digest {plan['digest']}"
        if plan["steps"]
        else "-- Nothing to do"
    )


def show_applied(applied: GrantsApplied) -> None:
    _show_caveats(applied["plan"])
    say(f"Applied {counted(len(applied['plan']['steps']), 'step')}. Probe: {_tally(applied['probe'])}")
    unpassed = (it for it in applied["probe"]["findings"] if it["outcome"] != "passed")
    rows = ([it["outcome"], it["role"], it["name"], it["check"], it["detail"]] for it in unpassed)
    table(("outcome", "role", "table", "check", "detail"), rows)
    say(f"Drift: {_drift(applied['sync'])}")


def _show_caveats(plan: GrantPlan) -> None:
    for it in plan["obstacles"]:
        say(_comment(f"Not mended, for {it['role']} on {it['name']}: {it['reason']}"))
    for note in plan["notes"]:
        say(_comment(note))


def _comment(text: str) -> str:
    """A name can hold a line break, after which it would be SQL."""
    return f"-- {' '.join(text.splitlines())}"


def _because(reason: str | None) -> list[str]:
    return [f"    {_comment(reason)}"] if reason else []


def _drift(sync: GrantSync) -> str:
    found = ", ".join(f"{count:,} {kind}" for kind, count in sync["drift"].items() if count)
    return found or "none" * bool(sync["synced_at"])


def _tally(probe: GrantProbe) -> str:
    return f"{probe['passed']:,} passed, {probe['failed']:,} failed, {probe['untested']:,} untested"
