"""What the files of one document know of each other: their macros, labels and bibliographies."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import PurePosixPath

from fidelity.domains.latex import kinds
from fidelity.domains.latex.bibtex import keys_in
from fidelity.domains.latex.inlines import CITING, OPTIONS, REFERRING
from fidelity.domains.latex.macros import Macros
from fidelity.domains.latex.masking import GAP, Masked
from fidelity.syntax.patterns import Match, compiled
from fidelity.tree import Source, Value

_DECLARED_VERBATIM = compiled(
    r"\\(?:lstnewenvironment|DefineVerbatimEnvironment|newtcblisting|excludecomment)\s*+\{(\w{1,80})\}"
)
_KEYED = compiled(
    rf"\\(?:\\|(?:(?P<label>label)|(?P<reference>{REFERRING})|(?P<citation>{CITING})|(?P<item>bibitem)"
    r"|(?P<part>input|include|subfile)|(?P<database>bibliography|addbibresource))"
    rf"(?![a-zA-Z]){OPTIONS}{GAP}(?:\{{(?P<keys>[^{{}}]*+)\}})?)"
)
_STANDARD_CITATION = compiled(
    r"(?i:(?:no|paren|text|auto|foot|full|super|smart)?cite(?:al)?[pt]?|cite(?:author|year|yearpar|title|num))"
)
_LISTS_LABELS = compiled(r"[cC](?:page)?ref|labelcref")
_LABEL_OPTION = compiled(r"label\s*+=\s*+\{?([^\s,\]{}]++)")
_CLASS = compiled(r"\\documentclass(?:\[[^][]*+\])?+\s*+\{(?!subfiles|standalone)")
# These bring in labels, or make them, in ways that are not followed.
_UNKNOWN_LABELS = compiled(r"\\(?:externaldocument|(?:sub)?import|newtcbtheorem|InputIfFileExists)")
_SUPPLIED_BY_PACKAGES = {"LastPage", "TotPages", "lastpage"}
_COMPUTED = compiled(r"[\\#]")


class Project:
    def __init__(self, sources: Iterable[Source]) -> None:
        self._sources = list(sources)
        latex = [source for source in self._sources if source.format_name == "latex"]
        verbatim = frozenset(name for source in latex for name in _DECLARED_VERBATIM.findall(source.text))
        self.files = {source.index: Masked(source.text, verbatim) for source in latex}
        self.macros = Macros(file.text for file in self.files.values())
        #: All that the reading of a block depends on, beyond its own text.
        self.context = hash((verbatim, *self.macros.textual, *self.macros.shorthands.items()))
        self._uses = {
            index: [use for use in _KEYED.finditer(file.text) if use.lastgroup] for index, file in self.files.items()
        }

    @staticmethod
    def of(source: Source) -> Project:
        project = source.shared.get("latex")
        if not isinstance(project, Project):
            project = source.shared["latex"] = Project(source.siblings or [source])
        return project

    def check(self, source: Source) -> None:
        """Note each key once. A problem stands on its key, so one that the seed has is known wherever it moves."""
        noted = set()
        for code, message, key, use in self._faults(self._uses[source.index]):
            if (code, key) not in noted and not _COMPUTED.search(key):
                noted.add((code, key))
                source.problem(code, message, Value(kinds.KEY, key, *use.span()))

    def _faults(self, uses: Iterable[Match]) -> Iterator[tuple[str, str, str, Match]]:
        defined = set()
        for use in uses:
            if use["label"]:
                for key in _keys(use):
                    if key in defined:
                        yield "repeated-label", f"the label {key} is set twice", key, use
                    defined.add(key)
            elif use["reference"] and self._labels:
                for key in _keys(use):
                    if key not in self._labels:
                        yield "undefined-label", f"no label is named {key}", key, use
            elif use["citation"] and self._citable and _STANDARD_CITATION.fullmatch(use["citation"]):
                for key in _keys(use):
                    if key not in self._citable:
                        yield "undefined-citation", f"no entry has the key {key}", key, use

    def _all(self, sort: str) -> Iterator[str]:
        return (key for uses in self._uses.values() for use in uses if use[sort] for key in _keys(use))

    def _has(self, sort: str, format_name: str) -> bool:
        """Whether each file that is named by a command of that sort is in the document."""
        present = {_stem(each.name or "") for each in self._sources if each.format_name == format_name}
        return present.issuperset(map(_stem, self._all(sort)))

    @cached_property
    def _is_whole(self) -> bool:
        # `\input name`, with no braces, names a file that is not looked for.
        bare = any(use["part"] and use["keys"] is None for uses in self._uses.values() for use in uses)
        return not bare and self._has("part", "latex")

    @cached_property
    def _labels(self) -> set[str]:
        """All the labels, or none if the document cannot know them all."""
        texts = [file.text for file in self.files.values()]
        if not (any(map(_CLASS.search, texts)) and self._is_whole) or any(map(_UNKNOWN_LABELS.search, texts)):
            return set()
        labels = {*self._all("label"), *_SUPPLIED_BY_PACKAGES}
        labels.update(
            key for each in self._sources if each.index in self.files for key in _LABEL_OPTION.findall(each.text)
        )
        return set() if any(map(_COMPUTED.search, self._all("label"))) else labels

    @cached_property
    def _citable(self) -> set[str]:
        """All the keys, or none if a bibliography is missing."""
        databases = [each for each in self._sources if each.format_name == "bibtex"]
        items = set(self._all("item"))
        if not (databases or items) or not (self._is_whole and self._has("database", "bibtex")):
            return set()
        return {"*", *items, *(key for each in databases for key in keys_in(each.text))}


def _keys(use: Match) -> list[str]:
    written = (use["keys"] or "").replace("\0", "")
    is_list = use["citation"] or use["database"] or _LISTS_LABELS.fullmatch(use["reference"] or "")
    return [key for each in (written.split(",") if is_list else [written]) if (key := " ".join(each.split()))]


def _stem(name: str) -> str:
    return PurePosixPath(name).name.removesuffix(".tex").removesuffix(".bib")
