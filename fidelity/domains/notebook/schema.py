"""The members that nbformat demands, and those that it refuses although they make no change here."""

from __future__ import annotations

from collections.abc import Mapping

from fidelity.domains.notebook.members import is_text
from fidelity.syntax import data
from fidelity.tree import Kind, Node

INVALID = "bad-notebook"

Named = Mapping[str, Node]

_OUTPUT_TYPES = ("execute_result", "display_data", "stream", "error")


def version_of(notebook: Named) -> str | None:
    """The major version, if it is one that can be read."""
    version = notebook["nbformat"].meaning if _has(notebook, "nbformat", data.NUMBER) else None
    return version if version in ("3", "4") else None


def notebook_fault(notebook: Named) -> str | None:
    version = version_of(notebook)
    required = {
        "nbformat of 3 or 4": version is not None,
        "nbformat_minor": version != "4" or _has(notebook, "nbformat_minor", data.NUMBER),
        "cells": _has(notebook, "worksheets" if version == "3" else "cells", data.ARRAY),
        "metadata": _has(notebook, "metadata", data.OBJECT),
    }
    return _lacking("the notebook", required)


def cell_fault(cell: Named, version: str) -> str | None:
    is_old = version == "3"
    sort = cell["cell_type"].meaning if "cell_type" in cell else None
    is_code = sort == "code"
    source = "input" if is_old and is_code else "source"
    required = {
        "known cell_type": sort in ("code", "markdown", "raw") or (is_old and sort == "heading"),
        source: source in cell and is_text(cell[source]),
        "metadata": is_old or _has(cell, "metadata", data.OBJECT),
        "outputs": not is_code or _has(cell, "outputs", data.ARRAY),
        "execution_count": is_old or not is_code or _is_counted(cell),
        "language": not (is_old and is_code) or _has(cell, "language", data.STRING),
    }
    if (fault := _lacking("the cell", required)) or is_old:
        return fault
    if not is_code:
        stray = next((name for name in ("outputs", "execution_count") if name in cell), None)
        return stray and f"a {sort} cell cannot have {stray}"
    faults = (_output_fault({part.name or "": part for part in output.children}) for output in cell["outputs"].children)
    return next(filter(None, faults), None)


def _output_fault(output: Named) -> str | None:
    sort = output["output_type"].meaning if "output_type" in output else None
    has_data = sort in ("execute_result", "display_data")
    required = {
        "known output_type": sort in _OUTPUT_TYPES,
        "name": sort != "stream" or "name" in output,
        "data": not has_data or _has(output, "data", data.OBJECT),
        "metadata": not has_data or _has(output, "metadata", data.OBJECT),
        "execution_count": sort != "execute_result" or _is_counted(output),
    }
    return _lacking("an output", required)


def _has(members: Named, name: str, *sorts: Kind) -> bool:
    return name in members and members[name].kind in sorts


def _is_counted(members: Named) -> bool:
    return _has(members, "execution_count", data.NUMBER, data.NULL)


def _lacking(subject: str, required: Mapping[str, bool]) -> str | None:
    missing = [name for name, found in required.items() if not found]
    return f"{subject} has no {' and no '.join(missing)}" if missing else None
