"""What the reports are made from."""

from __future__ import annotations

from typing import NamedTuple

from fidelity.render.wording import Folders
from fidelity.verdict import Verdict


class Result(NamedTuple):
    """One document, compared with its seed."""

    #: What the user calls the document, such as its path.
    name: str
    verdict: Verdict
    folders: Folders = Folders()
    #: False where no policy was asked for: the verdict is that of no rules, and the words are "intact" or not.
    gated: bool = True


class Failure(NamedTuple):
    """One of several documents, which could not be compared."""

    name: str
    error: str
