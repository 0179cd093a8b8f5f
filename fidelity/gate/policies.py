"""What a candidate is held to: the caller's keywords on top of a policy file, whose sections hold for some files."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypedDict

from fidelity.errors import FidelityError, FidelityWarning, PolicyError
from fidelity.gate.keys import refuse_unknown
from fidelity.gate.policy_files import POLICY_VERSION, check_pattern, file_pattern, read_policy_file
from fidelity.gate.rules import Rule, read_rule
from fidelity.gate.thresholds import read_thresholds
from fidelity.gate.validators import Validator, read_validator
from fidelity.options import Options, as_options
from fidelity.reading import domain_named
from fidelity.verdict import THRESHOLDS

_TERMS = ("allow", "expect", *THRESHOLDS, "validators", "options")


class Settings(TypedDict, total=False):
    """The keywords of every function that takes a policy."""

    allow: Sequence[Mapping[str, Any]] | None
    expect: Sequence[Mapping[str, Any]] | None
    min_score: float | None
    min_retention: float | None
    max_deletion: float | None
    max_corruption: float | None
    max_addition: float | None
    validators: Sequence[Callable[[Path], object] | str | Sequence[str] | Mapping[str, Any]] | None
    options: Options | Mapping[str, Any] | None
    policy: str | os.PathLike[str] | Mapping[str, Any] | None


@dataclass(frozen=True, eq=False)
class Terms:
    """What the keywords say, or the top of a policy file, or one of its sections."""

    rules: tuple[Rule, ...] = ()
    thresholds: dict[str, float] = field(default_factory=dict)
    validators: tuple[Validator, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)
    domain: str | None = None
    #: A section's, as written.
    patterns: tuple[str, ...] = ()

    @property
    def expects(self) -> bool:
        """Whether some edit must be made. A count of 0 only forbids."""
        return any(rule.expected and rule.count != 0 for rule in self.rules)

    @cached_property
    def validating(self) -> Terms:
        """The validators alone, which can only make a policy stricter."""
        return Terms(validators=self.validators)


@dataclass(frozen=True)
class Policy:
    #: The caller's, which holds over any in the policy file.
    domain: str | None
    given: Terms
    top: Terms = field(default_factory=Terms)
    sections: tuple[Terms, ...] = ()
    #: The folder of the policy file.
    root: Path | None = None

    @property
    def options(self) -> Options:
        """Those that hold for files in no section."""
        return self.reading(())[1] or Options()

    @property
    def expects(self) -> bool:
        return any(terms.expects for terms in self.layers(self.sections))

    def for_reading(self) -> Policy:
        """The same domains and options, with nothing allowed, expected or validated."""
        top, *sections, given = (
            replace(terms, rules=(), thresholds={}, validators=()) for terms in self.layers(self.sections)
        )
        return replace(self, given=given, top=top, sections=tuple(sections))

    def layers(self, sections: Sequence[Terms]) -> list[Terms]:
        """Each overrides those before it."""
        return [self.top, *sections, self.given]

    def reading(self, sections: Sequence[Terms]) -> tuple[str | None, Options | None]:
        """The domain and the options for a file in these sections."""
        layers = self.layers(sections)
        domain = self.domain or next((terms.domain for terms in reversed(layers) if terms.domain), None)
        options = {name: value for terms in layers for name, value in terms.options.items()}
        return domain, Options(**options) if options else None

    def sections_for(self, name: str, folder: Path | None) -> tuple[Terms, ...]:
        """Patterns start at the policy's folder. For a file outside it, they may start anywhere."""
        if not self.sections:
            return ()
        # Through a linked folder, a file has two paths, and a pattern may be written for either.
        folders = [""] if folder is None else [os.path.realpath(folder), os.path.abspath(folder)]
        paths = {Path(each, name) for each in folders}
        inside = [path.relative_to(self.root) for path in paths if self.root and path.is_relative_to(self.root)]
        texts = [path.as_posix() for path in inside or paths]
        return tuple(
            section
            for section in self.sections
            if any(file_pattern(each, bool(inside))(text) for each in section.patterns for text in texts)
        )


def make_policy(domain: str | None, settings: Settings) -> Policy:
    """Reads and checks all of it at once, so that a fault shows before any work is done."""
    refuse_unknown(settings, (*_TERMS, "policy"), "the keywords")
    if domain is not None:
        domain_named(domain)
    given = _terms({key: value for key, value in settings.items() if value is not None}, "", None)
    source = settings.get("policy")
    if source is None:
        policy = Policy(domain, given)
    elif isinstance(source, Mapping):
        policy = _from_data(domain, given, source, "the policy", None)
    elif isinstance(source, str | os.PathLike):
        path = Path(source)
        policy = _from_data(domain, given, read_policy_file(path), str(path), Path(os.path.realpath(path.parent)))
    else:
        raise PolicyError(f"policy must be the path of a TOML file, or its data; not {type(source).__name__}")
    layers = policy.layers(policy.sections)
    if any(terms.thresholds for terms in layers) and not any(terms.rules for terms in layers):
        advice = 'a threshold permits nothing by itself; to go by thresholds alone, allow {"path": "*"}'
        warnings.warn(advice, FidelityWarning, stacklevel=3)
    return policy


def _from_data(domain: str | None, given: Terms, data: Mapping[str, Any], name: str, root: Path | None) -> Policy:
    version = data.get("version", POLICY_VERSION)
    if type(version) is not int or version < 1:
        raise PolicyError(f"the version of {name} must be a whole number, as version = {POLICY_VERSION}")
    if version > POLICY_VERSION:
        raise PolicyError(f"{name} has version {version!r}, and this release reads {POLICY_VERSION}; upgrade fidelity")
    refuse_unknown(data, ("version", "domain", *_TERMS, "files"), name)
    sections = []
    for number, section in enumerate(_listed(data, "files", f" of {name}"), 1):
        where = f"section {number} of {name}"
        patterns = section.get("pattern") if isinstance(section, Mapping) else None
        if isinstance(section, Mapping):
            refuse_unknown(section, ("pattern", "domain", *_TERMS), where)
        patterns = [patterns] if isinstance(patterns, str) else patterns
        if not (isinstance(patterns, list | tuple) and patterns and all(isinstance(p, str) and p for p in patterns)):
            raise PolicyError(f'{where} needs a pattern, or a list of them, as pattern = "*.ledger"')
        for pattern in patterns:
            check_pattern(pattern, where)
        sections.append(_terms(section, f" of {where}", root, tuple(patterns)))
    return Policy(domain, given, _terms(data, f" of {name}", root), tuple(sections), root)


def _terms(data: Mapping[str, Any], of: str, root: Path | None, patterns: tuple[str, ...] = ()) -> Terms:
    rules = [
        read_rule(rule, f"{key} rule {number}{of}", expected=key == "expect")
        for key in ("expect", "allow")
        for number, rule in enumerate(_listed(data, key, of), 1)
    ]
    validators = [
        read_validator(each, f"validator {number}{of}", root)
        for number, each in enumerate(_listed(data, "validators", of), 1)
    ]
    domain, options = data.get("domain"), data.get("options", {})
    try:
        if domain is not None:
            domain_named(str(domain))
        checked = as_options(options)
    except FidelityError as error:
        if not of:
            raise
        raise PolicyError(f"in{of.removeprefix(' of')}: {error}") from error
    names = options if isinstance(options, Mapping) else [each.name for each in fields(Options)]
    chosen = {name: getattr(checked, name) for name in names}
    return Terms(tuple(rules), read_thresholds(data, of), tuple(validators), chosen, domain, patterns)


def _listed(data: Mapping[str, Any], key: str, of: str) -> Sequence[Any]:
    items = data.get(key, ())
    if not isinstance(items, list | tuple):
        raise PolicyError(f"{key}{of} must be a list, not {type(items).__name__}; put it in [ ]")
    return items
