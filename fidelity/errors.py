"""What the library raises and warns of."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pathlib import Path


class FidelityError(Exception):
    """The base of every error that this library raises."""


class SourceError(FidelityError):
    """A document is missing, empty or unreadable."""


class LimitError(SourceError):
    """A document is past one of the limits in `Options`."""

    def __init__(self, limit: str, value: int) -> None:
        super().__init__(limit, value)
        self.limit = limit
        self.value = value

    def __str__(self) -> str:
        flag = "--" + self.limit.replace("_", "-")
        return f"past the limit {self.limit}={self.value}; raise it with Options({self.limit}=...) or {flag}"


class DomainError(FidelityError):
    """A domain is unknown, ambiguous or badly declared."""


class OptionError(FidelityError):
    """An option is unknown, or it or an argument has a value that makes no sense."""


class MissingExtraError(FidelityError):
    """A format or an option needs a package that is not installed."""

    def __init__(self, what: str, extra: str) -> None:
        super().__init__(what, extra)

    def __str__(self) -> str:
        what, extra = self.args
        return f'{what} needs the "{extra}" extra; in fidelity\'s checkout, run: pip install ".[{extra}]"'


class PolicyError(FidelityError):
    """A policy has an unknown key or a value that makes no sense, or its validator cannot be started."""


class ConflictError(FidelityError):
    """Someone else changed a file while it was being edited, so nothing was written."""

    #: Where the work of a guarded step was kept, if there was any.
    kept: Path | None = None


class StoreError(FidelityError):
    """A step cannot be written, or what was stored is damaged, is of a later version, or lacks the step asked for."""

    #: Where the work of a guarded step was kept, if there was any.
    kept: Path | None = None


class RejectedError(FidelityError):
    """A guarded step did not pass, so the original is as it was. `kept` is the path of the attempt."""

    def __init__(self, verdict: Any, kept: Path) -> None:
        super().__init__(verdict, kept)
        self.verdict = verdict
        self.kept = kept

    def __str__(self) -> str:
        return f"{self.verdict.feedback()}\nThe attempt is kept at {self.kept}"


class PatchError(FidelityError):
    """A patch was refused, and none of it was applied. The message tells a model how to mend it."""


class HarnessError(FidelityError):
    """A batch, a relay or a summary cannot go on: a setting, a log or an environment is not as it must be."""


class FidelityWarning(UserWarning):
    """The score was computed, but probably not as the caller meant."""
