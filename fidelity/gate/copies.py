"""Validators see a scratch copy of the candidate, so that what they write or break is lost with it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from fidelity.gate.files import leads_out
from fidelity.gate.pairs import Pair
from fidelity.gate.validators import Validator
from fidelity.render.wording import printable
from fidelity.tree import Document
from fidelity.tree.decoding import as_bytes
from fidelity.verdict import Violation

#: Writes the candidate into an empty folder, and returns its path there.
LayOut = Callable[[Path], Path]


def copier(pair: Pair, candidate: Document, on_disk: Path | None) -> LayOut:
    def write(scratch: Path) -> Path:
        from fidelity.gate.steps.snapshots import Entry, lay_out, take_snapshot

        if on_disk is not None and (on_disk.is_dir() or on_disk.is_file()):
            snapshot = take_snapshot(on_disk, pair.policy.options)
        else:
            files = {name or _name_for_text(pair, candidate): content for name, content in pair.candidate.items()}
            if stray := next(filter(leads_out, files), None):
                raise ValueError(f"the name {stray!r} leads out of the folder")
            snapshot = {name: Entry("file", as_bytes(content), 0o644) for name, content in files.items()}
        lay_out(snapshot, scratch)
        return scratch if pair.is_folder else scratch / next(name for name in snapshot)

    return write


def faults(validator: Validator, lay_out: LayOut, names: Sequence[str]) -> Iterator[Violation]:
    """`names` are the files to validate. An empty one stands for the whole candidate."""
    import tempfile

    from fidelity.gate.steps.system import remove_tree

    scratch = Path(tempfile.mkdtemp(prefix="fidelity-")).resolve()
    try:
        try:
            path = lay_out(scratch)
        except (OSError, ValueError) as error:
            yield Violation(kind="validator", message=printable(f"The files could not be laid out to check: {error}"))
            return
        for name in names:
            if (fault := validator.fault(path / name)) is not None:
                message = fault.replace(str(scratch / "_")[:-1], "").replace(str(scratch), ".")
                yield Violation(kind="validator", message=f"{printable(name)}: {message}" if name else message)
    finally:
        remove_tree(scratch)


def _name_for_text(pair: Pair, candidate: Document) -> str:
    """The seed's name, or one that shows the format, which many programs go by."""
    if len(pair.seed) == 1 and (name := next(iter(pair.seed))):
        return name
    suffixes = (suffix for file in candidate._files for suffix in file.format.suffixes)
    return "document" + next((suffix for suffix in suffixes if suffix.startswith(".")), "")
