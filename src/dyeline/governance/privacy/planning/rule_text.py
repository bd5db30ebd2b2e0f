"""Reads rules from YAML. Every error names its line."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
import yaml

from dyeline.governance.privacy.planning.rules import Rules, Treatment, delay_of
from dyeline.model.errors import BadInputError, DyelineError, TooLargeError

LONGEST_TEXT = 500_000
_DEEPEST = 8
_LISTS = ("columns", "to_columns", "signatures")
_UNKNOWN = re.compile(r"Object contains unknown field `(.*)`", re.DOTALL)


class RuleText:
    def __init__(self, text: str) -> None:
        if len(text) > LONGEST_TEXT:
            raise TooLargeError(f"the rules are over {LONGEST_TEXT:,} characters long")
        self._lines: dict[str, int] = {}
        root = _composed(text.replace("\xa0", " "))
        if root is None or root.value == "":
            # A file that was cut short must not lift every rule that keeps something.
            raise _at_line(1, "there are no rules in it", "write {} to remove them all")
        self.rules = self._converted(self._plain(root, "$"))
        with self.at("$.purge_after"):
            delay_of(self.rules.purge_after)
        for place, rule in enumerate(self.rules.datasets):
            self._check(rule, f"$.datasets[{place}]")
        for place, link in enumerate(self.rules.links):
            if len(link.columns) != len(link.to_columns):
                raise self._error(f"$.links[{place}].to_columns", "a link needs as many to_columns as columns")

    @contextmanager
    def at(self, path: str) -> Iterator[None]:
        """Gives the line of this value, as in `$.datasets[0].tag`, to any error of the block."""
        try:
            yield
        except DyelineError as error:
            if error.exit_status != BadInputError.exit_status:
                raise
            raise self._error(path, error.message, error.hint) from None

    def _error(self, path: str, message: str, hint: str | None = None) -> BadInputError:
        while path not in self._lines and "." in path:
            path = path.rpartition(".")[0]
        return _at_line(self._lines.get(path, 1), message, hint)

    def _plain(self, node: yaml.Node, path: str) -> object:
        self._lines.setdefault(path, node.start_mark.line + 1)
        if isinstance(node, yaml.SequenceNode):
            return [self._plain(it, f"{path}[{place}]") for place, it in enumerate(node.value)]
        if isinstance(node, yaml.ScalarNode):
            return [node.value.strip()] if path.rpartition(".")[2] in _LISTS else node.value.strip()
        found = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _at_line(key.start_mark.line + 1, "a key must be a word")
            if (inner := f"{path}.{key.value}") in self._lines:
                raise _at_line(key.start_mark.line + 1, f"{key.value[:60]} is given twice")
            self._lines[inner] = key.start_mark.line + 1
            if value.value != "":
                found[key.value] = self._plain(value, inner)
        return found

    def _converted(self, plain: object) -> Rules:
        try:
            return msgspec.convert(plain, Rules, strict=False)
        except msgspec.ValidationError as error:
            message, _, path = str(error).partition(" - at `")
            path = path.rstrip("`") or "$"
            if unknown := _UNKNOWN.fullmatch(message):
                raise self._error(f"{path}.{unknown[1]}", f"{unknown[1][:60]!r} is no setting here") from None
            hint = "it is delete, anonymise, recompute, keep, manual or ignore" if path.endswith(".action") else None
            name = path.rpartition(".")[2].replace("$", "the rules")
            raise self._error(path, f"{name}: {message[:1].lower()}{message[1:200]}", hint) from None

    def _check(self, rule: Treatment, path: str) -> None:
        if not (rule.dataset or rule.tag or rule.namespace):
            raise self._error(path, "a rule needs a dataset, a tag or a namespace")
        if not (rule.action or rule.purge_after or rule.hand_off):
            raise self._error(path, "a rule needs an action, purge_after or hand_off")
        if rule.action in ("keep", "manual", "ignore") and not rule.reason:
            raise self._error(f"{path}.action", f"the action {rule.action} needs a reason")
        if rule.columns and (rule.action != "anonymise" or "*" in (rule.dataset or "*")):
            raise self._error(f"{path}.columns", "columns go only with the action anonymise, on one dataset")
        with self.at(f"{path}.purge_after"):
            delay_of(rule.purge_after or "never")


def _composed(text: str) -> yaml.Node | None:
    """An alias is refused before anything is built: a few lines of them can stand for billions of values."""
    try:
        depth = 0
        for event in yaml.parse(text, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            line = event.start_mark.line + 1 if event.start_mark else 1
            if isinstance(event, yaml.AliasEvent):
                raise _at_line(line, "aliases are not read", "write the value out, and quote one that starts with *")
            if depth > _DEEPEST:
                raise _at_line(line, "this is nested too deeply")
        node: yaml.Node | None = yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise _at_line(line, f"this is not YAML: {error.problem}") from None
    except yaml.reader.ReaderError as error:
        raise _at_line(text.count("\n", 0, error.position) + 1, "it holds a control character") from None
    return node


def _at_line(line: int, message: str, hint: str | None = None) -> BadInputError:
    return BadInputError(f"line {line}: {message}", hint=hint, line=line)
