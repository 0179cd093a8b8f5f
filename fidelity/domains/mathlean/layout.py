"""What line breaks and indentation say, as marks among the tokens.

Lean notes the column at which a block's first step starts. A later line at that column starts the next step, one to
the left of it ends the block, and one to the right goes on with the step. Two layouts with the same marks are the same.
"""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass

from fidelity.domains.mathlean.tokens import BRACKETS, CLOSING, INFIX, Tokens
from fidelity.syntax.tokens import word_set
from fidelity.tree import Source

OPEN, NEXT, CLOSE, BREAK, DEDENT = "⇥↵⇤⏎⇠"

LETS = frozenset(("let", "have", "letI", "haveI", "let_fun", "suffices"))
_ALWAYS_OPEN = {"by": "tactics", "decreasing_by": "tactics", "do": "do", "calc": "calc", "where": "fields"}
#: Tactics, and elements of a `do` block, that a block follows.
_COMBINATORS = word_set(
    "· try finally repeat repeat' all_goals any_goals focus with_reducible fail_if_success stop unhygienic"
)
_BEFORE_TACTIC = frozenset(("<;>", ";", "←"))
_CHOICES = frozenset(("first", "solve"))
_WITH_PATTERNS = frozenset(("rcases", "obtain", "rintro", "ext", "case", "let", "cases", "induction", "match"))
#: A line that starts with one of these starts a block, if it does not go on with one. That covers combinators
#: which a file declares for itself.
_STEP_WORDS = word_set(
    "· simp simp_all simpa dsimp rw rwa exact apply refine intro intros rintro obtain rcases cases induction "
    "constructor omega linarith nlinarith norm_num ring_nf aesop decide unfold subst exfalso contradiction assumption "
    "return for unless"
)
#: No step ends in one of these. `simp at *`, `Type*` and `rintro -` do end one.
_UNFINISHED = INFIX.difference("*-+%<>/^") | {"/--"}
#: No step starts with one of these.
_CLAUSES = INFIX.difference("¬∀∃↑⇑←-*") | {"then", "else", "catch", "termination_by", "decreasing_by"}
_SEQUENCES = ("tactics", "do")
#: Frames that leave no block in the tree.
_FLAT = ("bracket", "let", "braces")
#: Without one of these, a single line has no marks.
_SIGNIFICANT = frozenset((*_ALWAYS_OPEN, *LETS, "|"))
_TERM_BEFORE = frozenset(("then", "else", "from", "using", "exact", "only", "with", "at", "in", ";", *BRACKETS))
_TRIGGERS = word_set("; :: := ← return with if then else | =>").union(BRACKETS, _ALWAYS_OPEN, LETS, _COMBINATORS)
#: Where a token stands matters only if it starts a line or a block, is one of the first, or follows one of the second.
_PLACED = frozenset((*CLOSING, "deriving", "else", "|", "/--"))
_WATCHED = frozenset((*CLOSING, "/--", ";"))


@dataclass(slots=True)
class _Frame:
    """An open block or bracket.

    language: "tactics" or "do" where the steps are such.
    head: the first word of the current step.
    conditions: how many `if` terms in it still lack their `else`.
    assigns: the step has had a `:=` or a `←`.
    """

    sort: str
    column: int
    opener: str = ""
    language: str = ""
    head: str = ""
    conditions: int = 0
    assigns: bool = False

    @property
    def takes_fallback(self) -> bool:
        """A bar here is that of `let some x ← f | return`."""
        return self.sort == "do" and self.assigns and self.head in ("let", "let_expr")


def marks_of(source: Source, tokens: Tokens, first: int, stop: int, opens: str = "") -> list[tuple[int, str]]:
    """The marks in a run of tokens, each with the index that it precedes. Blocks that last to the end are left open.

    `opens` is the sort of block that the first token starts.
    """
    if (
        opens
        or not _SIGNIFICANT.isdisjoint(tokens.plains[first:stop])
        or "\n" in "".join(tokens.gaps[first + 1 : stop])
    ):
        return _Layout(source, tokens, opens).marks(first, stop)
    return []


def _may_be_argument(word: str) -> bool:
    return word in BRACKETS or (word.lstrip("._`")[:1].isalnum() and word not in ("where", "with", "by"))


class _Layout:
    def __init__(self, source: Source, tokens: Tokens, opens: str) -> None:
        self._source = source
        self._tokens = tokens
        self._frames = [_Frame("bracket", -1)]
        self._marks: list[tuple[int, str]] = []
        #: The index that the next mark precedes.
        self._at = 0
        #: The sort of block that the next token starts.
        self._opens = opens

    def marks(self, first: int, stop: int) -> list[tuple[int, str]]:
        tokens, frames, before = self._tokens, self._frames, ""
        plains, gaps = tokens.plains, tokens.gaps
        for index in range(first, stop):
            word, is_first = plains[index], False
            if self._opens or word in _PLACED or before in _WATCHED or "\n" in gaps[index]:
                # The doc comment of a case belongs within it.
                if word == "/--" and self._following(index) == "|":
                    continue
                self._at = index - (word == "|" and index > first and plains[index - 1] == "/--")
                is_first = self._place(index, before)
                if is_first or before in ("/--", ";"):
                    frame = frames[-1]
                    frame.head, frame.conditions, frame.assigns = word, 0, False
            if word in _TRIGGERS:
                self._after(index, before, is_first=is_first or before in _BEFORE_TACTIC)
            before = word
        return self._marks

    def _following(self, index: int) -> str:
        return "".join(self._tokens.words[index + 1 : index + 2])

    def _column(self, index: int) -> int:
        lines, start = self._source.line_starts, self._tokens.starts[index]
        return start - lines[bisect_right(lines, start) - 1]

    def _mark(self, mark: str) -> None:
        self._marks.append((self._at, mark))

    def _follows(self, mark: str) -> bool:
        return self._marks[-1:] == [(self._at, mark)]

    def _place(self, index: int, before: str) -> bool:
        """Add the marks that come before the token. Say if it starts a step."""
        frames, word = self._frames, self._tokens.plains[index]
        opens, self._opens = self._opens, ""
        if word in CLOSING or word == "deriving":
            while frames[-1].sort != "bracket":
                self._pop(quietly=True)
            if len(frames) > 1 and word in CLOSING:
                frames.pop()
            return False
        column, is_bar = self._column(index), word == "|" and self._tokens.is_bar(index)
        if is_bar and (before in ("with", "fun", "", *_CHOICES) or opens == "fields"):
            self._push("cases", column, frames[-1].head)
        elif opens:
            outer = frames[-1]
            if (before in ("by", "·") and column <= max(outer.column, 0)) or (before == "=>" and not column):
                # The block is empty.
                self._mark(DEDENT)
            self._push(opens, column, before)
        elif before and "\n" in self._tokens.gaps[index]:
            return self._line(index, column, before, is_bar=is_bar)
        else:
            if before in CLOSING and column <= frames[-1].column and _may_be_argument(word):
                # An argument may not stand left of its block, though the bracket before it may.
                self._mark(DEDENT)
            return self._within_line(word, column, is_bar=is_bar)
        return True

    def _line(self, index: int, column: int, before: str, *, is_bar: bool) -> bool:
        frames, word = self._frames, self._tokens.plains[index]
        goes_on = before in _UNFINISHED
        is_clause = word in _CLAUSES
        is_calc_step = word == "_" and not goes_on and not self._following(index)[:1].isalnum()
        while (frame := frames[-1]).column >= column:
            if frame.column == column and frame.sort == "let":
                if goes_on or is_clause or is_bar:
                    break
            elif frame.column == column and (is_bar or frame.sort != "cases"):
                break
            if frame.sort == "calc" and (is_calc_step or goes_on):
                break
            # Fields must line up. A binder in braces, or the members of a set, need not.
            self._pop(quietly=frame.sort == "braces" and not frame.assigns)
        if is_bar:
            if frame.takes_fallback:
                return False
            if frame.sort != "cases":
                self._push("cases", column, frame.head)
                return True
        elif is_calc_step and frame.sort == "calc":
            # The second step need not start at the column of the first.
            frame.sort, frame.column = "calc steps", column
        elif goes_on or is_clause:
            return False
        elif frame.column != column:
            if before == "return":
                # Its value must start on its line.
                self._mark(BREAK)
            elif before == "at" and column <= self._column(index - 1):
                # A hypothesis must stand to the right of its `at`.
                self._mark(DEDENT)
            elif not column and len(frames) == 1 and before not in _TERM_BEFORE and _may_be_argument(word):
                # An argument may not stand as far left as its command.
                self._mark(DEDENT)
            if word not in _STEP_WORDS or before in _TERM_BEFORE or self._follows(CLOSE) or self._follows(BREAK):
                return False
            self._mark(BREAK)
            self._push(frame.language or "tactics", column, "")
            return True
        self._mark(BREAK if frame.sort == "braces" else NEXT)
        return True

    def _within_line(self, word: str, column: int, *, is_bar: bool) -> bool:
        """`|` and `else` end a block that is written on one line."""
        frames = self._frames
        frame = frames[-1]
        if word == "else" and frame.opener == "then" and not frame.conditions:
            self._pop()
        elif is_bar:
            ends_case = frame.sort != "cases" and frame.opener in ("=>", "|") and frames[-2].sort == "cases"
            if ends_case and frame.head not in _WITH_PATTERNS:
                self._pop()
            if frames[-1].sort == "cases":
                self._mark(NEXT)
                return True
            if frame.sort == "fields" and not frame.assigns:
                self._push("cases", column, "")
                return True
        return False

    def _after(self, index: int, before: str, *, is_first: bool) -> None:
        """Open what the token opens."""
        frame, word = self._frames[-1], self._tokens.plains[index]
        language = frame.language
        if word in BRACKETS:
            self._push("bracket", -1, word)
            if is_first and frame.sort == "tactics" and word in "({":
                self._opens = "tactics"
            elif word == "{":
                self._opens = "do" if before == "do" else "braces"
        elif word in _ALWAYS_OPEN:
            self._opens = _ALWAYS_OPEN[word]
        elif word in LETS or word == "return":
            if not (is_first and frame.sort in _SEQUENCES) and before not in ("if", "while"):
                self._push("let", self._column(index), word)
        elif word == ";" and frame.sort == "let":
            self._frames.pop()
        elif word == "with" and frame.sort == "braces" and self._following(index) != "|":
            self._frames.pop()
            self._opens = "braces"
        elif word in (":=", "←"):
            frame.assigns = True
        elif word == "::":
            # The fields start after the constructor's name.
            if frame.sort == "fields" and self._tokens.plains[index - 2] in ("where", "private", "protected", "/--"):
                self._pop()
                self._opens = "fields"
        elif word == "finally":
            # After `where`, it is followed by tactics.
            self._opens = language or "tactics"
        elif word == "if":
            frame.conditions += not (language and (is_first or before == "else"))
        elif word in ("then", "else"):
            if frame.conditions:
                frame.conditions -= word == "else"
            elif word == "then" or self._following(index) != "if" or "\n" in self._tokens.gaps[index + 1]:
                self._opens = language
        elif word == "|":
            if frame.takes_fallback or (frame.sort == "cases" and frame.opener in _CHOICES):
                self._opens = language
            elif before in ("tactic", "doElem", "conv") and frame.sort == "bracket":
                self._opens = "do" if before == "doElem" else "tactics"
        elif word == "=>" or (is_first and word in _COMBINATORS):
            self._opens = language

    def _push(self, sort: str, column: int, opener: str) -> None:
        language = sort if sort in _SEQUENCES else self._frames[-1].language if sort == "cases" else ""
        self._frames.append(_Frame(sort, column, opener, language))
        self._source.check_depth(len(self._frames))
        if sort not in _FLAT:
            if self._follows(CLOSE):
                # Two blocks in a row are not one.
                self._mark(DEDENT)
            self._mark(OPEN)

    def _pop(self, *, quietly: bool = False) -> None:
        sort = self._frames.pop().sort
        if sort not in _FLAT:
            self._mark(CLOSE)
        elif sort != "bracket" and not quietly:
            self._mark(BREAK if sort == "let" else DEDENT)
