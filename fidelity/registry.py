"""The table of domains. Listing and detecting them imports no parser."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from fidelity.builtin import BUILT_IN
from fidelity.errors import DomainError
from fidelity.tree import Domain

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ENTRY_POINTS = "fidelity.domains"
_LONGEST_NAME = 40


@dataclass(frozen=True, slots=True)
class FormatInfo:
    name: str
    suffixes: tuple[str, ...]
    _pattern: str | None = field(default=None, repr=False)
    _generic: bool = field(default=False, repr=False)


@dataclass(frozen=True, slots=True)
class DomainInfo:
    """What `list_domains` tells of a domain."""

    name: str
    aliases: tuple[str, ...]
    summary: str
    formats: tuple[FormatInfo, ...]


def describe(domain: Domain) -> tuple[Any, ...]:
    """A domain as plain data, which is how `builtin.py` holds it."""
    formats = tuple((each.name, tuple(each.suffixes), each.pattern, each.generic) for each in domain.formats)
    return domain.name, tuple(domain.aliases), domain.summary, formats


_lock = threading.RLock()
_infos: dict[str, DomainInfo] = {}
_loaders: dict[str, Callable[[], Domain]] = {}
_broken_plugins: dict[str, str] = {}


def _add(description: tuple[Any, ...], load: Callable[[], Domain]) -> None:
    name, aliases, summary, formats = description
    _infos[name] = DomainInfo(name, aliases, summary, tuple(FormatInfo(*each) for each in formats))
    _loaders.update(dict.fromkeys((each.lower() for each in (name, *aliases)), load))


@cache
def _load_built_in(name: str) -> Domain:
    domain: Domain = import_module(f"fidelity.domains.{name}").DOMAIN
    return domain


for _description in BUILT_IN:
    _add(_description, partial(_load_built_in, _description[0]))
_BUILT_IN_NAMES = frozenset(_loaders)


def register(domain: Domain) -> None:
    """Add a domain. One that was registered under the same name is replaced; a built-in one cannot be."""
    if not isinstance(domain, Domain):
        raise DomainError(f"register takes a fidelity.Domain, not {type(domain).__name__}")
    with _lock:
        for name in map(str.lower, (domain.name, *domain.aliases)):
            if name in _BUILT_IN_NAMES or (name in _loaders and _loaders[name]().name != domain.name):
                raise DomainError(f"the name {name!r} is taken by the domain {_loaders[name]().name}; choose another")
        _add(describe(domain), lambda: domain)


def list_domains() -> list[DomainInfo]:
    """The names, aliases and formats of all domains, plugins included."""
    with _lock:
        _load_plugins()
        return sorted(_infos.values(), key=lambda info: info.name)


def get_domain(name: str) -> Domain:
    if not isinstance(name, str):
        raise DomainError(f"domain must be a name, not {type(name).__name__}; add your own with fidelity.register")
    wanted = name.lower()
    if wanted not in _loaders:
        with _lock:
            _load_plugins()
    if wanted in _loaders:
        return _loaders[wanted]()
    if wanted in _broken_plugins:
        raise DomainError(f"the plugin for {name!r} does not load: {_broken_plugins[wanted]}")
    if "\n" in name or len(name) > _LONGEST_NAME:
        raise DomainError(f"{name[:_LONGEST_NAME]!r}… is no domain's name; the order is seed, candidate, domain")
    from difflib import get_close_matches

    guess = "".join(f" Did you mean {close!r}?" for close in get_close_matches(wanted, list(_loaders), 1))
    raise DomainError(f"unknown domain {name!r}.{guess} The domains are {', '.join(sorted(_infos))}")


@cache
def _load_plugins() -> None:
    # Imported here, since it takes longer than all the rest of `import fidelity`.
    from importlib.metadata import entry_points

    for entry in sorted(entry_points(group=ENTRY_POINTS), key=lambda entry: entry.name):
        _load_plugin(entry)


def _load_plugin(entry: EntryPoint) -> None:
    try:
        domain = entry.load()
        if getattr(domain, "name", None) not in _infos or domain.name in _BUILT_IN_NAMES:
            register(domain)
    except Exception as error:  # one broken plugin must not stop the other domains
        _broken_plugins[entry.name.lower()] = f"{type(error).__name__}: {error}"
