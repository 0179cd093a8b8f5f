"""What line breaks and indentation say, as marks among the tokens.

Lean notes the column at which a block's first step starts. A later line at that column starts the next step, one to
the left of it ends the block, and one to the right goes on with the step. Two layouts with the same marks are the same.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from fidelity.domains.mathlean.tokens import BRACKETS, CLOSING, INFIX, Token, word_set
from fidelity.tree import Source

OPEN, NEXT, CLOSE, BREAK, DEDENT = (Token(word, "", -1, -1, 0, False) for word in ("⇥", "↵", "⇤", "⏎", "⇠"))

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
_SIGNIFICANT = frozenset((*_ALWAYS_OPEN, *LETS, *_STEP_WORDS, "|", "{"))
_TERM_BEFORE = frozenset(("then", "else", "from", "using", "exact", "only", "with", "at", "in", ";", *BRACKETS))
_TRIGGERS = frozenset(
    (*BRACKETS, *_ALWAYS_OPEN, *LETS, *_COMBINATORS, ";", ":=", "←", "return", "with", "if", "then", "else", "|", "=>")
)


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


def with_layout(source: Source, tokens: Sequence[Token], opens: str = "") -> Sequence[Token]:
    """The tokens with the marks among them. `opens` is the sort of block that the first one starts."""
    plain = {token.plain for token in tokens}
    if not opens and _SIGNIFICANT.isdisjoint(plain):
        return tokens
    return _Layout(source, opens).marked(tokens)


class _Layout:
    def __init__(self, source: Source, opens: str) -> None:
        self._source = source
        self._frames = [_Frame("bracket", -1)]
        self._out: list[Token] = []
        #: The sort of block that the next token starts.
        self._opens = opens

    def marked(self, tokens: Sequence[Token]) -> list[Token]:
        frames, before = self._frames, ""
        docs: list[Token] = []
        for index, token in enumerate(tokens):
            word = token.plain
            following = tokens[index + 1] if index + 1 < len(tokens) else token
            if word == "/--" and following.word == "|":
                docs.append(token)
                continue
            is_first = self._place(token, before, following)
            self._out += [*docs, token] if docs else (token,)
            docs.clear()
            frame = frames[-1]
            if is_first or before in ("/--", ";"):
                frame.head, frame.conditions, frame.assigns = word, 0, False
            if word in _TRIGGERS:
                self._after(token, before, following, is_first=is_first or before in _BEFORE_TACTIC)
            before = word
        while len(frames) > 1:
            self._pop(quietly=True)
        return self._out

    def _place(self, token: Token, before: str, following: Token) -> bool:
        """Add the marks that come before the token. Say if it starts a step."""
        frames, word, column = self._frames, token.plain, token.column
        opens, self._opens = self._opens, ""
        is_bar = token.word == "|" and following.word == following.plain
        if word in CLOSING or word == "deriving":
            while frames[-1].sort != "bracket":
                self._pop(quietly=True)
            if len(frames) > 1 and word in CLOSING:
                frames.pop()
            return False
        if is_bar and (before in ("with", "fun", "", *_CHOICES) or opens == "fields"):
            self._push("cases", column, frames[-1].head)
        elif opens:
            outer = frames[-1]
            if before in ("by", "·") and column <= max(outer.column, 0):
                # The block is empty.
                self._out.append(DEDENT)
            self._push(opens, column, before)
        elif token.starts_line and before:
            return self._line(token, before, following, is_bar=is_bar)
        else:
            if before in CLOSING and column <= frames[-1].column and (word in BRACKETS or word[0].isalnum()):
                # An argument may not stand left of its block, though the bracket before it may.
                self._out.append(DEDENT)
            return self._within_line(word, column, is_bar=is_bar)
        return True

    def _line(self, token: Token, before: str, following: Token, *, is_bar: bool) -> bool:
        frames, word, column = self._frames, token.plain, token.column
        goes_on = before in _UNFINISHED
        is_clause = word in _CLAUSES
        is_calc_step = word == "_" and not goes_on and not following.plain[0].isalnum()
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
                self._out.append(BREAK)
            if word not in _STEP_WORDS or before in _TERM_BEFORE or self._out[-1] in (CLOSE, BREAK):
                return False
            self._out.append(BREAK)
            self._push(frame.language or "tactics", column, "")
            return True
        self._out.append(BREAK if frame.sort == "braces" else NEXT)
        return True

    def _within_line(self, word: str, column: int, *, is_bar: bool) -> bool:
        """`|` and `else` end a block that is written on one line."""
        frames = self._frames
        frame = frames[-1]
        if word == "else" and frame.opener == "then" and not frame.conditions:
            self._pop()
        elif is_bar:
            if frame.opener in ("=>", "|") and frames[-2].sort == "cases" and frame.head not in _WITH_PATTERNS:
                self._pop()
            if frames[-1].sort == "cases":
                self._out.append(NEXT)
                return True
            if frame.sort == "fields" and not frame.assigns:
                self._push("cases", column, "")
                return True
        return False

    def _after(self, token: Token, before: str, following: Token, *, is_first: bool) -> None:
        """Open what the token opens."""
        frame, word = self._frames[-1], token.plain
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
                self._push("let", token.column, word)
        elif word == ";" and frame.sort == "let":
            self._frames.pop()
        elif word == "with" and frame.sort == "braces" and following.word != "|":
            self._frames.pop()
            self._opens = "braces"
        elif word in (":=", "←"):
            frame.assigns = True
        elif word == "finally":
            # After `where`, it is followed by tactics.
            self._opens = language or "tactics"
        elif word == "if":
            frame.conditions += not (language and (is_first or before == "else"))
        elif word in ("then", "else"):
            if frame.conditions:
                frame.conditions -= word == "else"
            elif word == "then" or following.plain != "if" or following.starts_line:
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
            # Two blocks in a row are not one.
            self._out += [DEDENT, OPEN] if self._out and self._out[-1] is CLOSE else [OPEN]

    def _pop(self, *, quietly: bool = False) -> None:
        sort = self._frames.pop().sort
        if sort not in _FLAT:
            self._out.append(CLOSE)
        elif sort != "bracket" and not quietly:
            self._out.append(BREAK if sort == "let" else DEDENT)
