"""`fidelity apply`."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from fidelity.cli.documents import document_at
from fidelity.cli.flags import AddCommand, Outcome, UsageError
from fidelity.errors import PatchError, SourceError
from fidelity.options import DEFAULTS


def add_commands(command: AddCommand) -> None:
    apply = command("apply", help="apply a model's patch, all of it or none")
    apply.set_defaults(run=_apply)
    apply.add_argument("path", metavar="PATH", help="the file or folder to change")
    apply.add_argument("patch", metavar="PATCH", help="a file, or - for standard input")


def _apply(arguments: Namespace) -> Outcome:
    from fidelity.gate.patches.applying import patch_in_place
    from fidelity.render.wording import printable

    if arguments.path in ("", "-"):
        raise UsageError("PATH must name the file or folder to change; only PATCH may be -")
    patch = _read(document_at(arguments.patch, DEFAULTS))
    try:
        outcomes = patch_in_place(Path(arguments.path), patch)
    except PatchError as refusal:
        return 1, [*str(refusal).split("\n"), "Nothing was changed."]
    return 0, [f"{outcome} {printable(name)}" for name, outcome in outcomes.items()]


def _read(patch: Path | bytes) -> bytes:
    if isinstance(patch, bytes):
        return patch
    try:
        with patch.open("rb") as stream:
            return stream.read(DEFAULTS.max_bytes + 1)
    except OSError as error:
        raise SourceError(f"cannot read the patch {patch}: {error.strerror}; name a file, or -") from error
