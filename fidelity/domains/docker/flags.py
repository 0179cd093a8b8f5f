"""The flags of an instruction, such as `--from=build`."""

from __future__ import annotations

from fidelity.domains.docker import kinds
from fidelity.syntax.patterns import compiled
from fidelity.tree import Group, Node, Value

_STAGE_NAME = compiled(r"[\w.-]++")
_MOUNT_OPTIONS = {"dst": "target", "destination": "target", "src": "source", "ro": "readonly", "rw": "readwrite"}


def read_flag(shown: str, unquoted: str, start: int, end: int) -> Node:
    name, equals, value = unquoted.partition("=")
    if name == "--mount" and (options := _mount_options(value)):
        return Group(kinds.FLAG, options, start, end, name)
    meaning = _origin(value) if name == "--from" else value if equals else "true"
    return Value(kinds.EXCLUSION if name == "--exclude" else kinds.FLAG, shown, start, end, name, meaning)


def _origin(name: str) -> str:
    """What files are taken from. Case counts in an image's tag, but not in a stage's name."""
    return name.lower() if _STAGE_NAME.fullmatch(name) else name


def _mount_options(mount: str) -> list[Node] | None:
    """The options of a mount, unless their order or their quoting may matter."""
    options: dict[str, Node] = {}
    for option in mount.split(","):
        key, equals, value = option.partition("=")
        key = _MOUNT_OPTIONS.get(key.lower(), key.lower())
        if key in options or '"' in option:
            return None
        meaning = _origin(value) if key == "from" else value if equals else "true"
        options[key] = Value(kinds.OPTION, option, name=key, meaning=meaning)
    return None if {"readonly", "readwrite"} <= options.keys() else list(options.values())
