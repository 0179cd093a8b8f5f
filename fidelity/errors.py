"""What the library raises and warns of."""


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
    """An option is unknown or has a value that makes no sense."""


class MissingExtraError(FidelityError):
    """A format or an option needs a package that is not installed."""

    def __init__(self, what: str, extra: str) -> None:
        super().__init__(what, extra)

    def __str__(self) -> str:
        what, extra = self.args
        return f'{what} needs the "{extra}" extra; in the project\'s folder, run: pip install ".[{extra}]"'


class PolicyError(FidelityError):
    """A policy has an unknown key or a value that makes no sense, or its validator cannot be started."""


class FidelityWarning(UserWarning):
    """The score was computed, but probably not as the caller meant."""
