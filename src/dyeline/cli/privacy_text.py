"""Privacy requests and their plans, in words."""

from collections.abc import Sequence

from dyeline.cli.output import counted, facts, say, table
from dyeline.model.answers.privacy import PrivacyDataset, PrivacyPlan, PrivacyRequest, PrivacyRequestCard

_DONE = ("purged", "held")


def print_plan(plan: PrivacyPlan) -> None:
    _print_steps(plan["datasets"])
    _print_reach(plan)
    for it in plan["requests"]:
        say(_mention(it))
    say(f"Digest: {plan['digest']}")
    flags = " --accept-review" if any(it["review"] for it in plan["datasets"]) else ""
    say(f"Nothing was changed. To run this plan, add --yes --plan {plan['digest']}{flags}")


def print_result(request: PrivacyRequest) -> None:
    """What became of an approval, or of asking for one."""
    _print_datasets(request)
    for it in request["others"]:
        say(_mention(it))
    say(_verdict(request))


def print_requests(requests: Sequence[PrivacyRequestCard]) -> None:
    rows = ((it["id"], it["right"], it["stage"], it["received_at"][:10], _due(it), it["opened_by"]) for it in requests)
    table(("id", "right", "stage", "received", "due", "opened by"), rows, "No requests")


def print_request(request: PrivacyRequest) -> None:
    kinds = ", ".join(request["identifier_kinds"]) + ("" if request["holds_identifiers"] else " (destroyed)")
    facts(
        [
            ("Request", f"{request['id']}, for {request['right']}"),
            ("Stage", request["stage"]),
            ("Received", request["received_at"][:10]),
            ("Due", _due(request)),
            ("Identifiers", kinds),
            ("Digest", request["digest"]),
            ("Watched until", request["lookback_until"]),
        ]
    )
    history = (
        (it["at"][:19], it["by"], it["what"], ": ".join(filter(None, (it["recipient"], it["text"]))))
        for it in request["history"]
    )
    say("")
    table(("at", "by", "what", "note"), history)
    say("")
    print_result(request)


def _print_datasets(request: PrivacyRequest) -> None:
    datasets = request["datasets"]
    if request["stage"] in ("unverified", "refused", "withdrawn"):
        return
    if request["right"] == "access":
        rows = ((_name(it), it["rows"], it["found_by"], _remarks(it)) for it in datasets)
        table(("dataset", "rows", "found by", "note"), rows)
    elif request["stage"] == "planned":
        _print_steps(datasets)
    else:
        states = ((_name(it), it["action"], it["rows"], _state(it), it["reason"]) for it in datasets)
        table(("dataset", "action", "rows", "state", "note"), states)
    _print_reach(request)


def _print_steps(datasets: Sequence[PrivacyDataset]) -> None:
    rows = (
        (_name(it), _action(it), "?" if it["rows"] is None else it["rows"], it["found_by"], _remarks(it))
        for it in datasets
    )
    table(("dataset", "action", "rows", "found by", "note"), rows)


def _print_reach(plan: PrivacyPlan | PrivacyRequest) -> None:
    datasets, gaps = plan["datasets"], plan["gaps"]
    if all(it["rows"] == 0 and not it["mentions"] for it in datasets):
        say(f"This person was not found in any dataset{' that could be searched' if gaps else ''}.")
    for gap in gaps:
        say(f"Gap: {gap}")
    for it in plan["left_out"]:
        say(f"Left out: {it}")


def _verdict(request: PrivacyRequest) -> str:
    id_, stage, datasets = request["id"], request["stage"], request["datasets"]
    if stage == "unverified":
        return f"Check who is asking, then run: dyeline privacy verify-identity {id_} --how TEXT"
    if stage == "planned":
        flags = " --accept-review" if any(it["review"] for it in datasets) else ""
        who = f"A second user with the privacy scope, other than {request['opened_by']},"
        return (
            f"The request {id_} awaits approval, and nothing has been changed. "
            f"{who if request['cannot_approve'] else 'To approve it, you'} must run:\n"
            f"  dyeline privacy approve {id_} --plan {request['digest']}{flags}"
        )
    if export := request["export"]:
        fetch = f"Until {export['expires_at'][:10]}: dyeline privacy export {id_} FILE.zip"
        return f"The request {id_} is {stage}. {fetch}"
    if stage == "incomplete" and request["right"] == "erasure":
        left = sum(it["state"] not in _DONE for it in datasets)
        why = (
            f"{left:,} of {counted(len(datasets), 'dataset')} neither purged nor held" if left else "the plan has gaps"
        )
        return f"The request {id_} is incomplete: {why}."
    return f"The request {id_} is {stage}."


def _mention(other: PrivacyRequestCard) -> str:
    received = other["received_at"][:10]
    return f"This person's request for {other['right']} {other['id']}, received on {received}, is {other['stage']}."


def _name(dataset: PrivacyDataset) -> str:
    asset = dataset["asset"]
    return asset["name"] if asset else "(hidden)"


def _action(dataset: PrivacyDataset) -> str:
    return f"{dataset['action']} {', '.join(dataset['columns'])}".strip()


def _state(dataset: PrivacyDataset) -> str:
    state = (dataset["state"] or "to do").replace("_", " ")
    return f"{state} until {dataset['until'][:10]}" if dataset["until"] else state


def _remarks(dataset: PrivacyDataset) -> str:
    review, mentions = dataset["review"], dataset["mentions"]
    referring = mentions and f"referred to by {counted(mentions, 'row')} of others"
    return "; ".join(it for it in (review and f"REVIEW: {review}", dataset["reason"], referring) if it)


def _due(request: PrivacyRequestCard) -> str:
    marks = [mark for mark, applies in (("extended", request["extended"]), ("overdue", request["overdue"])) if applies]
    return request["due_at"][:10] + (f" ({', '.join(marks)})" if marks else "")
