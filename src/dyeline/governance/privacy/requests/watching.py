"""What time does to requests: deadlines near and pass, and exports expire."""

from dyeline.audit.trail import Act, record
from dyeline.governance.privacy.cases import Case
from dyeline.governance.privacy.requests.deadlines import day_of
from dyeline.governance.privacy.requests.register import by_deadline, forget_person
from dyeline.model.times import DAY
from dyeline.model.viewer import DYELINE
from dyeline.store.database import Database
from dyeline.store.notices import Notice, post

_WARNINGS = (0, DAY, 7 * DAY)
_EXPIRED = "SELECT request FROM privacy_exports WHERE expires_at <= :at"


def warn_of_deadlines(records: Database, at: int) -> None:
    """Each notice's key names its occasion, so it is posted once."""
    with records.read() as tx:
        notices = [notice for case in by_deadline(tx, only_open=True) if (notice := _warning(case, at))]
    if notices:
        with records.write() as tx:
            for notice in notices:
                post(tx, notice)


def destroy_expired_exports(records: Database, at: int) -> None:
    with records.read() as tx:
        if not tx.values(_EXPIRED, at=at):
            return
    with records.write() as tx:
        for case_id in tx.values(_EXPIRED, at=at):
            forget_person(tx, case_id)
            record(tx, DYELINE, Act("privacy.expire_export", case_id))


def _warning(case: Case, at: int) -> Notice | None:
    ahead = next((it for it in _WARNINGS if case.due_at - at < it), None)
    if ahead is None:
        return None
    summary = f"The request for {case.right} {case.id} {'is' if ahead else 'was'} due by the end of"
    summary += f" {day_of(case.due_at)}, and is {case.stage}"
    return Notice(f"privacy due {case.id} {case.due_at} {ahead}", "privacy.due", summary)
