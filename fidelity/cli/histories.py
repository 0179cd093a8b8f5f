"""`fidelity history`."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from fidelity.cli.flags import AddCommand, Outcome
from fidelity.cli.output import as_json, wants_colour
from fidelity.render.wording import LISTED, Folders, folder_of


def add_commands(command: AddCommand) -> None:
    history = command(
        "history",
        help="show what each guarded step did, and which step made each change",
        description="Compare each checkpoint with the one before and with the seed. Exits 0, or 2 on an error.",
    )
    history.set_defaults(run=_history)
    history.add_argument("path", metavar="PATH", help="the file or folder that was guarded")
    history.add_argument("--format", choices=("text", "json", "markdown", "html"), default="text", help="default: text")
    history.add_argument("--all", action="store_true", help="list every change, however many")
    history.add_argument("--store", metavar="FOLDER", help="where the checkpoints are, if the steps named a store")


def _history(arguments: Namespace) -> Outcome:
    from fidelity.gate.histories import history

    found = history(arguments.path, store=arguments.store)
    if arguments.format == "json":
        return 0, [as_json(found.to_dict())]
    if arguments.format == "html":
        from fidelity.render.html import to_html

        return 0, [to_html(found)]
    from fidelity.render.timeline import to_markdown, to_text

    folder = folder_of(Path(arguments.path))
    folders, listed = Folders(folder, folder), None if arguments.all else LISTED
    if arguments.format == "markdown":
        return 0, [to_markdown(found, folders, listed=listed)]
    return 0, [to_text(found, folders, colour=wants_colour(), listed=listed)]
