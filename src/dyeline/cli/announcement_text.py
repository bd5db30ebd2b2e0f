"""Who was told of a planned change, for people."""

from dyeline.cli.output import plain, say, table
from dyeline.model.answers.impact import Announcement, Recipient

_CAVEATS = {
    "restricted": "The asset is restricted, and an owner who may not see it is not told",
    "hidden": "The owners of what you may not see are told too",
    "truncated": "There is more, whose owners are not told; raise --limit",
}


def print_announcement(told: Announcement) -> None:
    say(plain(f"{'Posted' if told['posted'] else 'Already posted today'}: {told['summary']}", "bold"), "")
    rows = ([it["owner"], it["assets"], _how(it), it["email"] or it["chat"] or "none known"] for it in told["owners"])
    table(("owner", "assets", "told by", "contact"), rows, "No owner is known to be affected")
    if told["unowned"]:
        say("", plain("These have no owner to tell", "yellow"))
        table(("asset", "kind"), ([it["name"], it["kind"]] for it in told["unowned"]))
    for field, caveat in _CAVEATS.items():
        if told.get(field):
            say("", caveat)


def _how(recipient: Recipient) -> str:
    return "inbox and destination" if recipient["has_destination"] else "inbox only"
