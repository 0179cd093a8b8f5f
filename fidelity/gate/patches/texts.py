"""A file as lines that can be searched and spliced, and that keep their own bytes."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from fidelity.errors import PatchError
from fidelity.gate.patches.encodings import Encoding
from fidelity.render.wording import printable
from fidelity.tree.decoding import composed, is_binary, mended

BOM = "\ufeff"
LINE_END = re.compile(r"(\r\n|\r|\n)")
#: What is left of a line when it is compared.
Trim = Callable[[str], str]
# Each search is a scan in C, of the lines, or for a replacement of the characters, which count a quarter.
_MOST_SCANNED = 5_000_000_000


def key_of(line: str) -> str:
    """What a line says, however it was saved."""
    return line if line.isascii() else composed(mended(line.lstrip(BOM)))


def _code(lines: Iterable[str]) -> str:
    """A character for each line, so that `str.find` can look for a run of lines."""
    return "".join([chr(hash(line) & 0xFFFF) for line in lines])


class Text:
    def __init__(self, name: str | None, content: str | bytes) -> None:
        self.name = name
        self.encoding = None
        if isinstance(content, bytes):
            self.encoding = Encoding(content)
            try:
                text = self.encoding.read(content)
                is_text = self.encoding.write(text) == content and not is_binary(content)
            except UnicodeError:
                is_text = False
            if not is_text:
                raise PatchError(f"{printable(name or 'The document')} is not text that a patch can change safely.")
            content = text
        self.bom = BOM if content.startswith(BOM) else ""
        pieces = LINE_END.split(content.removeprefix(BOM))
        self.lines, self.ends = pieces[::2], [*pieces[1::2], ""]
        if not self.lines[-1]:
            del self.lines[-1], self.ends[-1]
        self.keys = [self.key_of(line) for line in self.lines]
        #: Each line's number before the patch, or 0 for a new line.
        self.numbers = list(range(1, len(self.lines) + 1))
        kinds = Counter(pieces[1::2])
        self.usual_end: str = max(kinds, key=kinds.__getitem__, default="\n")
        #: Whether `diff`, for which a lone CR ends no line, would number the lines as they now stand.
        self.is_numbered_plainly = "\r" not in kinds or len(kinds) == 1
        self.blocks_applied: set[tuple[str, ...]] = set()
        self._codes: dict[Trim, str] = {}
        self._flat: str | None = None
        self._bookmark = (0, 0)
        self._scanned = 0

    def key_of(self, line: str) -> str:
        return line if line.isascii() else key_of(self.encoding.meaning(line) if self.encoding else line)

    def content(self) -> str | bytes:
        text = self.bom + "".join(map(str.__add__, self.lines, self.ends))
        return self.encoding.write(text) if self.encoding else text

    def flat(self) -> str:
        """The keys as one text, with `\\n` between them."""
        if self._flat is None:
            self._flat = "\n".join(self.keys) + "\n" * bool(self.ends and self.ends[-1])
            self._bookmark = (0, 0)
        self.count_scan(len(self._flat) // 4)
        return self._flat

    def count_scan(self, length: int) -> None:
        self._scanned += length
        if self._scanned > _MOST_SCANNED:
            raise PatchError("The patch has too many hunks for a file of this size. Send it in parts.")

    def keep_flat(self, flat: str, offset: int, index: int) -> None:
        """Spares joining and counting every line again after a splice. The line `index` starts at `offset`."""
        self._flat, self._bookmark = flat, (offset, index)

    def line_at(self, offset: int) -> int:
        """The index of the line at an offset of the flat text."""
        flat, (known, index) = self._flat or self.flat(), self._bookmark
        return index + flat.count("\n", known, offset) - flat.count("\n", offset, known)

    def places(self, keys: Sequence[str], trim: Trim, start: int, stop: int) -> Iterator[int]:
        """Each index from `start` to before `stop` at which these lines stand."""
        if trim not in self._codes:
            self._codes[trim] = _code(map(trim, self.keys))
        wanted = list(map(trim, keys))
        code, needle = self._codes[trim], _code(wanted)
        self.count_scan(max(0, stop - start))
        while (start := code.find(needle, start, stop + len(needle) - 1)) >= 0:
            if list(map(trim, self.keys[start : start + len(wanted)])) == wanted:
                yield start
            start += 1

    def splice(self, start: int, stop: int, lines: list[str], ends: list[str], numbers: list[int]) -> None:
        keys = [self.key_of(line) for line in lines]
        self.lines[start:stop], self.ends[start:stop] = lines, ends
        self.keys[start:stop], self.numbers[start:stop] = keys, numbers
        for trim, code in self._codes.items():
            self._codes[trim] = code[:start] + _code(map(trim, keys)) + code[stop:]
        self._flat = None
        self.is_numbered_plainly = False
