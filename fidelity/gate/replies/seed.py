"""What the seed tells about a reply: the names to expect, and which lines are content."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property
from itertools import accumulate, pairwise

from fidelity.gate.replies.markers import markers_in, words_in
from fidelity.options import Options
from fidelity.sources import Input, files_of
from fidelity.tree import Document
from fidelity.tree.decoding import decode, is_binary

_WORD = re.compile(r"\w++")
_TAG = re.compile(r"<([\w-]++)")
_FENCES = ("```", "~~~")


class Seed:
    """It is false if no seed was given, or one with no text."""

    def __init__(self, given: Input | Document | None) -> None:
        if isinstance(given, Document):
            texts = {file.source.name or "": file.source.text if file.has_lines else "" for file in given._files}
        else:
            files = [] if given is None else files_of(given, Options())
            texts = {name or "": "" if is_binary(content) else decode(content) for name, content in files}
        #: Each file's stripped lines, but for blank ones. Bare text has the name "".
        self.files = {name: list(filter(None, map(str.strip, text.split("\n")))) for name, text in texts.items()}
        self.lines = Counter(line for lines in self.files.values() for line in lines)
        self.text = "\n".join(texts.values())

    def __bool__(self) -> bool:
        return bool(self.lines)

    @cached_property
    def _sizes(self) -> dict[str, int]:
        sizes = {name: sum(map(len, lines)) for name, lines in self.files.items()}
        return sizes | {"": sum(sizes.values())}

    def size_of(self, name: str) -> int:
        """The characters in a file's stripped lines, or in those of all files if none has this name."""
        return self._sizes.get(name, self._sizes[""])

    @cached_property
    def _places(self) -> dict[str, tuple[str, int]]:
        return {line: (name, index) for name, lines in self.files.items() for index, line in enumerate(lines)}

    @cached_property
    def _offsets(self) -> dict[str, list[int]]:
        return {name: list(accumulate(map(len, lines), initial=0)) for name, lines in self.files.items()}

    def between(self, name: str, first: str, last: str) -> tuple[int, list[str]] | None:
        """How many characters stand between two lines of a file, and the first of those lines. "" is its edge."""
        if first or last:
            name = self._places[first or last][0]
        elif len(self.files) == 1:
            (name,) = self.files
        if name not in self.files or (last and self._places[last][0] != name):
            return None
        start = self._places[first][1] + 1 if first else 0
        end = self._places[last][1] if last else len(self.files[name])
        if end < start:
            return None
        return self._offsets[name][end] - self._offsets[name][start], self.files[name][start : min(end, start + 20)]

    @cached_property
    def _markers(self) -> frozenset[str]:
        return frozenset(words_in(marker) for line in self.lines for marker, _ in markers_in(line))

    def has_marker(self, words: str) -> bool:
        return words in self._markers

    @cached_property
    def neighbours(self) -> frozenset[tuple[str, str]]:
        """Each line with the next. "" stands before a file's first line and after its last."""
        return frozenset(pair for lines in self.files.values() for pair in pairwise(["", *lines, ""]))

    def ends_with(self, line: str) -> bool:
        return bool(line) and (line, "") in self.neighbours

    def begins_with(self, line: str) -> bool:
        return bool(line) and ("", line) in self.neighbours

    @cached_property
    def has_fences(self) -> bool:
        return any(line.startswith(_FENCES) for line in self.lines)

    @cached_property
    def prose(self) -> frozenset[str]:
        """The lines that stand outside the seed's own fences."""
        found = set()
        for lines in self.files.values():
            fence = ""
            for line in lines:
                if fence:
                    fence = "" if line.startswith(fence) and not line.strip(fence[0]) else fence
                elif line.startswith(_FENCES):
                    fence = line[: len(line) - len(line.lstrip(line[0]))]
                else:
                    found.add(line)
        return frozenset(found)

    @cached_property
    def leads(self) -> frozenset[str]:
        """The lines that stand just above the seed's own blocks."""
        pairs = self.neighbours if self.has_fences else ()
        return frozenset(above for above, line in pairs if line.startswith(_FENCES) and above in self.prose)

    @cached_property
    def open_fences(self) -> bool:
        return any(sum(line.startswith("```") for line in lines) % 2 for lines in self.files.values())

    @cached_property
    def _spaced(self) -> str:
        return " ".join(self.text.split())

    def has_phrases(self, text: str) -> bool:
        """Whether the seed has most of a text, four words at a time. Each call reads the whole seed."""
        words = text.split()[:32]
        phrases = [" ".join(words[at : at + 4]) for at in range(0, max(len(words) - 3, 1), 4)]
        return len(words) > 2 and 2 * sum(phrase in self._spaced for phrase in phrases) >= len(phrases)

    @cached_property
    def has_diff(self) -> bool:
        return any(line.startswith(("@@ ", "diff --git ", "+++ ", "<<<<<<< ", "*** Begin")) for line in self.lines)

    @cached_property
    def tags(self) -> frozenset[str]:
        return frozenset(_TAG.findall(self.text))

    @cached_property
    def words(self) -> frozenset[str]:
        return words_of(self.text)

    @cached_property
    def _by_base_name(self) -> dict[str, str]:
        bases = [(name.rpartition("/")[2].lower(), name) for name in self.files if name]
        counts = Counter(base for base, _ in bases)
        return {base: name for base, name in bases if counts[base] == 1}

    def name_for(self, name: str) -> str:
        """The seed's file that a name means, with or without its folder; else ""."""
        return name if name in self.files else self._by_base_name.get(name.lower(), "")

    @cached_property
    def _owners(self) -> dict[str, str | None]:
        owners: dict[str, str | None] = {}
        for name, lines in self.files.items():
            for piece in words_of("\n".join(lines)).union(lines):
                owners[piece] = None if piece in owners else name
        return owners

    def file_like(self, lines: frozenset[str]) -> str:
        """The file that these lines clearly come from, by the words and lines that only it has; else ""."""
        pieces = words_of("\n".join(lines)) | lines
        votes = Counter(filter(None, map(self._owners.get, pieces)))
        if not votes or 3 * sum(piece in self._owners for piece in pieces) < len(pieces):
            return ""
        ((name, count),) = votes.most_common(1)
        return name if 4 * count >= 3 * votes.total() else ""


def words_of(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text))
