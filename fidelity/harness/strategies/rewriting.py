"""One request, whose reply holds the whole of every file."""

from __future__ import annotations

import re
from itertools import count, filterfalse
from pathlib import PurePosixPath
from typing import NamedTuple

from fidelity.gate.replies import read_reply
from fidelity.harness.delegates import Ask, Files, Request
from fidelity.harness.required import is_named, is_pattern, missing_from
from fidelity.harness.strategies.edits import Edit, elision_in, faults_of, faults_of_ending
from fidelity.harness.strategies.prompts import ended, with_prompt

_LAYOUT = """\
Reply with the whole text of each required file, changed or not, and with no other file. Your reply replaces the \
files above: whatever you leave out of it is gone.

Lay each file out like this, with its name right after the opening fence. If the file has backticks in it, make the \
fence longer than any run of them. Text outside the fences is ignored.

```name.ext
every line of the file
```"""
_NAMELESS = "A block of the reply has no file's name, and was left out. Put a name after each opening fence."
_LINES_IN_A_QUOTATION = 20
_PATH = re.compile(r"[\w./-]++")
_MOST_NAMES = 500


class _Reading(NamedTuple):
    #: Each text by its name, which may be empty.
    blocks: dict[str, str]
    guessed: frozenset[str]
    faults: dict[str, str]


def rewrite(request: Request, ask: Ask) -> Edit:
    response = ask(with_prompt(request, _LAYOUT))
    files, faults = _read(response.text, request) if response.files is None else (dict(response.files), {})
    return Edit(files, faults | faults_of_ending(response))


def _read(text: str, request: Request) -> Edit:
    inputs = request.files
    # The reader takes a word for a file's name more readily if the seed has that file.
    reading = _reading(text, {name: "" for name in request.required if not is_pattern(name)} | inputs)
    is_in_place = set(request.required) <= inputs.keys()
    if not is_in_place and ("ambiguous-reply" in reading.faults or missing_from(reading.blocks, request.required)):
        reading = _by_names_alone(text, request) or reading
    blocks, faults = reading.blocks, reading.faults
    # A fence cannot show whether a file has a last newline.
    copies = {
        name: old for name in blocks if isinstance(old := inputs.get(name), str) and ended(blocks[name]) == ended(old)
    }
    files: Files = {**blocks, **copies, **{name: old for name, old in inputs.items() if isinstance(old, bytes)}}
    # The reader calls a block after the input that it resembles, though the edit may have given it a new name.
    guessed = [
        name
        for name in blocks
        if name in reading.guessed and isinstance(files[name], str) and not _is_required(name, request)
    ]
    missing = missing_from(files.keys() - guessed, request.required)
    # Beside the result, a mere copy of an input is no rival to it.
    results = set(guessed) - copies.keys() or set(guessed)
    for name in guessed:
        content = files.pop(name)
        if name in results and len(missing) == len(results) == 1 and not is_pattern(missing[0]):
            files[missing[0]] = content
        elif name and name not in inputs:
            files[name] = content
        elif name in results and (missing or not name):
            files[_spare_name(next(iter(missing), ""), inputs | files)] = content
        elif name not in copies and blocks[name].count("\n") > _LINES_IN_A_QUOTATION:
            faults.setdefault("ambiguous-reply", _NAMELESS)
    return Edit(files, faults)


def _reading(text: str, seed: Files) -> _Reading:
    reply = read_reply(text, seed)
    blocks = reply.document if isinstance(reply.document, dict) else {"": reply.document} if reply.document else {}
    return _Reading(blocks, reply._guessed, faults_of(reply.problems))


def _by_names_alone(text: str, request: Request) -> _Reading | None:
    """The reading that goes by the reply's own names, if it is clear and whole.

    All parts of a split resemble the input, so with that as the seed they are rival versions of it, and one is kept.
    """
    patterns = [each for each in request.required if is_pattern(each) and any(map(str.isalnum, each))]
    words = dict.fromkeys(word.rstrip(".") for word in _PATH.findall(text))
    matches = [word for word in words if any(is_named(word, each) for each in patterns)][:_MOST_NAMES]
    names = [*request.files, *filterfalse(is_pattern, request.required), *matches]
    # The reader heeds a seed only if it has some text.
    blocks, guessed, faults = _reading(text, dict.fromkeys(names, "\ufffd"))
    if "ambiguous-reply" in faults or missing_from(blocks, request.required):
        return None
    # A marker that the input has too is content.
    faults.pop("elision", None)
    return _Reading(blocks, guessed, faults | elision_in({**blocks}, request.files))


def _is_required(name: str, request: Request) -> bool:
    return bool(name) and any(is_named(name, each) for each in request.required)


def _spare_name(required: str, taken: Files) -> str:
    """It has the suffix of what is required, since that tells the format."""
    suffix = PurePosixPath(required).suffix
    names = (f"unnamed-{number}{'' if is_pattern(suffix) else suffix}" for number in count(1))
    return next(name for name in names if name not in taken)
