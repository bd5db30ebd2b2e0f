"""The text and the name of a policy or a file of test cases, as they are kept."""

import re

from dyeline.ingestion.bodies import as_utf8
from dyeline.model.answers.policies import PolicyProblem
from dyeline.model.errors import BadInputError, TooLargeError

LONGEST_TEXT = 256_000

_NAME = re.compile(r"\w[\w .:@+-]{0,99}")


def policy_named(name: str) -> str:
    if not _NAME.fullmatch(name):
        hint = "use up to 100 letters, digits, spaces, dots, _ and -, starting with a letter or a digit"
        raise BadInputError(f"{name[:100]!r} cannot be a policy's name", hint=hint, field="name")
    return name


def decoded(name: str, data: bytes) -> str:
    """No other encoding is guessed at: a wrong guess would change whom a policy means."""
    if len(data) > 4 * LONGEST_TEXT:
        raise TooLargeError(f"{name} is over {LONGEST_TEXT:,} characters long", hint="split it")
    try:
        return normalised(as_utf8(data).decode())
    except UnicodeDecodeError as error:
        before = normalised(error.object[: error.start].decode())
        raise refusal([problem_at(name, before, len(before), 1, "this is not UTF-8; save the file as UTF-8")]) from None


def normalised(text: str) -> str:
    """A checkout on Windows makes no new version."""
    return re.sub(r"\r\n?", "\n", text).replace("\n\ufeff", "\n").removeprefix("\ufeff").rstrip("\x1a")


def problem_at(name: str, text: str, start: int, length: int, message: str) -> PolicyProblem:
    line, column = text.count("\n", 0, start) + 1, start - text.rfind("\n", 0, start)
    return {"file": name, "line": line, "column": column, "length": length, "message": message}


def refusal(problems: list[PolicyProblem]) -> BadInputError:
    lines = (f"{it['file']}, line {it['line']}, column {it['column']}: {it['message']}" for it in problems)
    return BadInputError("\n".join(lines), problems=problems)
