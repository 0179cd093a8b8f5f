"""The settings that a script has made so far."""

from __future__ import annotations

from collections.abc import Iterable


class Session:
    """`digest` is equal for equal settings. The user's variables do not count, since dumps save settings in them."""

    def __init__(self, *, checks_references: bool) -> None:
        self.digest = 0
        self._checks_references = checks_references
        self._values: dict[str, str] = {}

    def apply(self, settings: Iterable[tuple[str, str]]) -> None:
        values = self._values
        for name, value in settings:
            if value.startswith("@"):
                value = values.get(value.removeprefix("@@"), "")
            if not name.startswith("@"):
                self.digest ^= hash((name, values.get(name, ""))) ^ hash((name, value))
            values[name] = value

    @property
    def needs_tables(self) -> bool:
        """Whether a foreign key is refused unless its table exists."""
        return self._checks_references and self._values.get("foreign_key_checks") not in ("0", "off", "false")

    @property
    def needs_rows(self) -> bool:
        """Whether a row is refused unless the one that it refers to exists."""
        return self.needs_tables or self._values.get("foreign_keys") in ("1", "on", "true", "yes")
