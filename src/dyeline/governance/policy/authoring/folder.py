"""A folder of policies and their test cases."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from dyeline.governance.policy.authoring.texts import decoded, policy_named
from dyeline.model.errors import BadInputError, ConflictError

_POLICY, _TESTS = ".cedar", (".yaml", ".yml")


@dataclass(frozen=True, slots=True)
class PolicyFolder:
    policies: dict[str, str]  # by name, which is the file's without its ending
    tests: dict[str, str]  # by path


def read_folder(root: Path) -> PolicyFolder:
    found = PolicyFolder({}, {})
    try:
        for path in _files(root):
            name = path.relative_to(root).as_posix()
            if path.suffix.lower() in _TESTS:
                found.tests[name] = decoded(name, path.read_bytes())
            elif path.suffix.lower() == _POLICY:
                if policy_named(path.stem) in found.policies:
                    raise BadInputError(f"two files in {root} are named {path.name}", hint="rename one")
                found.policies[path.stem] = decoded(name, path.read_bytes())
    except OSError as error:
        raise BadInputError(f"cannot read {error.filename}: {error.strerror}") from None
    if not found.policies:
        raise BadInputError(f"{root} holds no {_POLICY} file", hint="`dyeline policy init FOLDER` writes a starter set")
    return found


def _files(root: Path) -> Iterator[Path]:
    """A part that cannot be read is an error: skipped, its policies would seem to have been removed."""
    for entry in sorted(os.scandir(root), key=lambda it: it.name):
        if not entry.name.startswith("."):
            yield from _files(Path(entry.path)) if entry.is_dir() else [Path(entry.path)]


def copy_folder(original: Path, root: Path) -> list[str]:
    """The names of its files. None is written if any would replace another."""
    sources = list(_files(original))
    if taken := [it.name for it in sources if os.path.lexists(root / it.name)]:
        raise ConflictError(f"{root} already holds {', '.join(taken)}", hint="name another folder")
    try:
        root.mkdir(parents=True, exist_ok=True)
        for source in sources:
            (root / source.name).write_bytes(source.read_bytes())
    except OSError as error:
        raise BadInputError(f"cannot write to {root}: {error.strerror}") from None
    return [it.name for it in sources]
