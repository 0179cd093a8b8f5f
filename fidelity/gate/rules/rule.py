"""One rule: how it is written, and what it matches."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from fnmatch import translate
from functools import lru_cache
from typing import Any, get_args

from fidelity.align import ChangeKind, Severity
from fidelity.align.places import SEPARATOR
from fidelity.align.subjects import Words
from fidelity.errors import PolicyError
from fidelity.gate.keys import refuse_unknown
from fidelity.gate.rules.parts import Part
from fidelity.gate.rules.values import Side, Wanted
from fidelity.tree import Problem
from fidelity.tree.decoding import composed

KEYS = ("kind", "path", "severity", "before", "after", "count", "code")


@dataclass(frozen=True, eq=False, kw_only=True)
class Rule:
    #: As it was given, in plain JSON.
    data: dict[str, Any]
    expected: bool
    kinds: tuple[str, ...] | None
    severities: tuple[str, ...] | None
    path: str | None
    before: Wanted | None
    after: Wanted | None
    code: str | None
    count: int | None
    #: Whether it holds for a file of this name. None stands for every file.
    scope: Callable[[str], bool] | None = None

    @property
    def has_values(self) -> bool:
        return self.before is not None or self.after is not None

    def covers(self, problem: Problem) -> bool:
        file = problem.span.file if problem.span else ""
        return self.code is not None and _glob(self.code)(problem.code) is not None and self._holds_in(file)

    def matches(self, part: Part) -> bool:
        """A run matches as one only if the rule spells it out: `Rent*` must not cover `Rent … Salary`."""
        if not self.is_for(part.change.kind):
            return False
        if part.is_run and not (self.path in part.paths or (self.path is None and self.has_values)):
            return False
        if not self.reaches(part):
            return False
        return not self.has_values or self._has_values_of(part)

    def _has_values_of(self, part: Part) -> bool:
        given = [(side, each) for side, each in enumerate((self.before, self.after)) if each is not None]
        after = self.after.text if self.after else ""
        # White space at either end is permitted only by a rule that shows it.
        if after and after == after.strip() and part.change.kind == "corrupted" and part.changes_its_edges:
            return False
        if isinstance(part.subject, Words) and part.change.kind == "corrupted":
            # All but a plain quotation is left to the tiler, which sees the words around.
            side, only = given[0]
            if len(given) == 1 and only.is_figure:
                text = part.subject.candidate if side else part.subject.seed
                is_lone = len(text.words) == 1 + text.verbatim
                return is_lone and only.fits(Side(text.words[0], exact=text.verbatim))
            return all(each.text == part.sides[side].text for side, each in given)
        if not all(each.fits(part.sides[side]) for side, each in given):
            return False
        if self.after is None or self.path in part.paths:
            return True
        return all(mark.shown in self.after.text for mark in part.unquoted) or self.after.fits(Side(part.markup))

    def reaches(self, part: Part) -> bool:
        """Whether its file, path and severity are right. The members of a run share that of the whole."""
        if self.severities is not None and {part.severity, part.change.severity}.isdisjoint(self.severities):
            return False
        if not self._holds_in(part.file):
            return False
        if self.path is None:
            return True
        fits = _glob(self.path.removeprefix(part.file + SEPARATOR) if SEPARATOR in self.path else self.path)
        return any(map(fits, part.paths))

    def is_for(self, kind: str) -> bool:
        return self.code is None and (self.kinds is None or kind in self.kinds)

    def _holds_in(self, file: str) -> bool:
        return self.scope is None or self.scope(file)


@lru_cache(maxsize=4096)
def _glob(pattern: str) -> Callable[[str], object]:
    """Brackets are common in paths, so they stand for themselves."""
    return re.compile(translate(pattern.replace("[", "[[]"))).match


def read_rule(given: object, where: str, *, expected: bool) -> Rule:
    if not isinstance(given, Mapping) or not given:
        example = '{"kind": "corrupted", "before": "1200", "after": "1350"}'
        raise PolicyError(f"{where} must be a mapping with some of {', '.join(KEYS)}, as {example}; not {given!r}")
    refuse_unknown(given, KEYS, where)
    if "code" in given and (others := given.keys() - {"code", "count"}):
        raise PolicyError(f"{where} is for a problem, which has no {min(others)}; give changes a rule of their own")
    data = dict(given)
    for key in data.keys() & {"before", "after"}:
        data[key] = _text(data[key], f"{key} in {where}")
    for key in data.keys() & {"path", "code"}:
        if not isinstance(data[key], str) or not data[key]:
            raise PolicyError(f"{key} in {where} must be text, in which * stands for any; not {data[key]!r}")
    count = data.get("count", 1 if expected else None)
    if "count" in data and (type(count) is not int or count < 0):
        raise PolicyError(f"count in {where} must be a whole number, 0 or more, not {count!r}")
    return Rule(
        data=data,
        expected=expected,
        kinds=_choices(data, "kind", get_args(ChangeKind), where),
        severities=_choices(data, "severity", get_args(Severity), where),
        path=composed(data["path"]) if "path" in data else None,
        before=Wanted(data["before"]) if "before" in data else None,
        after=Wanted(data["after"], is_text=isinstance(given["after"], str)) if "after" in data else None,
        code=data.get("code"),
        count=count,
    )


def _choices(data: dict[str, Any], key: str, known: tuple[str, ...], where: str) -> tuple[str, ...] | None:
    if key not in data:
        return None
    is_list = isinstance(data[key], list | tuple | set | frozenset)
    chosen = list(data[key]) if is_list else [data[key]]
    if not chosen or any(each not in known for each in chosen):
        raise PolicyError(f"{key} in {where} must be one or a list of {', '.join(known)}; not {data[key]!r}")
    chosen = [each for each in known if each in chosen]
    if is_list:
        data[key] = chosen
    return tuple(chosen)


def _text(value: object, where: str) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float | Decimal):
        return format(Decimal(str(value) if isinstance(value, float) else value), "f")
    if isinstance(value, date | time):
        return value.isoformat()
    raise PolicyError(f"{where} must be text, a number or a date, not {type(value).__name__}")
