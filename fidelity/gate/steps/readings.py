"""How a step read its document, so that the history reads it alike."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

from fidelity.options import Options, as_options, changed_options


class Reading(NamedTuple):
    #: None for a folder whose files were each read in their own domain.
    domain: str | None
    options: Options
    #: By name, the files to which a section of the policy gave a domain or options of their own.
    files: dict[str, Reading]

    def to_columns(self) -> dict[str, Any]:
        """As the store holds it."""
        files = {name: [each.domain, changed_options(each.options)] for name, each in self.files.items()}
        options = changed_options(self.options) | ({"files": files} if files else {})
        return {"domain": self.domain, "options": json.dumps(options)}

    @classmethod
    def from_columns(cls, domain: str | None, options: str) -> Reading:
        data = dict(json.loads(options))
        files = {name: cls(own, as_options(given), {}) for name, (own, given) in dict(data.pop("files", {})).items()}
        return cls(domain, as_options(data), files)
