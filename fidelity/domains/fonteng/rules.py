"""Rules of substitution and of positioning."""

from __future__ import annotations

import re

from fidelity.domains.fonteng.words import INTEGER, KEYWORDS, PART, SPELLED_OUT, part, value_record, words_of
from fidelity.syntax.patterns import Match, compiled
from fidelity.syntax.tokens import UnreadableError
from fidelity.tree import Group, Kind, Node, Number, Value, Verbatim, canonical_number

RULE = Kind("rule", "essential")
# Rules of one of these sorts make one lookup, which the compiler sorts.
SINGLE = Kind("rule", "essential")
LIGATURE = Kind("rule", "essential")
TYPE = Kind("type", "essential")

RULE_HEAD = compiled(
    r"(?:(ignore|enum(?:erate)?)\s++)?+(substitute|sub|reversesub|rsub|position|pos)(?![^\s\[@\\])\s*+"
    r"(?:(base|ligature|mark|cursive)(?![^\s\[@\\])\s*+(?=[^<]*+<\s*+anchor\b))?+"
)
# Most rules are a few names, and then one more or a number. They need no tokens.
_GLYPH = r"(?!by\b)(?:@|\\?+[A-Za-z_])[\w.-]*+"
_GLYPHS = rf"\s++(?P<glyphs>{_GLYPH}(?:\s++{_GLYPH})*+)\s++"
_PLAIN = compiled(
    rf"(?:sub(?:stitute)?+|pos(?:ition)?+){_GLYPHS}(?:by\s++(?P<by>{_GLYPH})|(?P<value>{INTEGER.pattern}))",
    re.ASCII,
)
_GLYPH_OR_CLASS = compiled(r"(\[[^]]*+\]|[^\s']++)( ')?+")
_REPLACEMENT = compiled(r"(?<![^\s\]'])(?:by|from)(?![^\s\[@\\])")
_VALUE = compiled(r"[<(]|(?<![^\s\]'])-?[0-9]")


def plain_rule(text: str, start: int, end: int) -> Node | None:
    """As `read_rule` reads it, if it is of the plainest form, with no keyword for a name. It has no fault."""
    found = _PLAIN.fullmatch(text, start, end)
    if found is None:
        return None
    written, by, value = found.groups()
    if (text[start] == "s") != (value is None):
        return None
    words = written.replace("\\", "").split()
    if not KEYWORDS.isdisjoint(words):
        return None
    glyphs = " ".join(words)
    first, last = found.span(1)
    subject = Verbatim(PART, glyphs, first, last, "glyphs", shown=written)
    if value:
        amount = Number(PART, value, end - len(value), end, "value", canonical_number(value))
        return Group(RULE, (subject, amount), start, end, key="pos " + glyphs)
    if (new := by.lstrip("\\")) in KEYWORDS:
        return None
    replacement = Verbatim(PART, new, end - len(by), end, "by", shown=by)
    return Group(_kind(glyphs, new), (subject, replacement), start, end, key="sub " + glyphs)


def _kind(glyphs: str, by: str) -> Kind:
    if "@" in glyphs or "[" in glyphs or "'" in glyphs or " " in by or by == "NULL":
        return RULE
    return LIGATURE if " " in glyphs else SINGLE


def read_rule(text: str, head: Match, end: int, scope: str) -> Node:
    """The glyphs that it applies to, what it does to them, and its type unless that follows from the two."""
    start, middle = head.span()
    keywords = " ".join([SPELLED_OUT.get(word, word) for word in head.groups() if word])
    positions = head[2][0] == "p"
    outcome = (_VALUE if positions else _REPLACEMENT).search(text, middle, end)
    split = outcome.start() if outcome else end
    glyphs = words_of(text[middle:split])
    if not glyphs or not (outcome or head[1] == "ignore" or "'" in glyphs):
        raise UnreadableError("the rule needs glyphs, and " + ("a value" if positions else "'by' or 'from'"))
    children = [part(text, middle, split, "glyphs", glyphs)]
    pattern, kind = children[0].meaning, RULE
    if outcome and positions:
        words = value_record(words_of(text[split:end]), scope)
        children.append(part(text, split, end, "anchors" if head[3] else "value", words))
    elif outcome:
        if not (words := words_of(text[outcome.end() : end])):
            raise UnreadableError(f"expected glyphs after '{outcome[0]}'")
        children.append(part(text, outcome.end(), end, outcome[0], words))
        if keywords == "substitute" and outcome[0] == "by":
            kind = _kind(pattern, children[1].meaning)
    if not outcome or keywords not in ("substitute", "position"):
        children.insert(0, Value(TYPE, keywords, start, start + len(head[0].rstrip())))
    called = pattern.replace(" '", "'").replace("[ ", "[").replace(" ]", "]")
    return Group(kind, children, start, end, key=f"{'pos' if positions else 'sub'} {called}")


def fault_of(rule: Node) -> str | None:
    """Why no lookup can hold the rule, as far as its own words show."""
    parts = {child.name: child.meaning for child in rule.children}
    glyphs, by = parts["glyphs"], parts.get("by", "")
    if (by or "value" in parts) and " lookup " in " ".join(parts.values()):
        return "a rule that calls a lookup takes no replacement or value"
    if not by:
        return None
    items = _GLYPH_OR_CLASS.findall(glyphs)
    old = [item for item, mark in items if mark] or [item for item, _ in items]
    new = [item for item, _ in _GLYPH_OR_CLASS.findall(by)]
    if "by" in new:
        return "the rule has two replacements"
    if parts.get(None) == "reversesub" and (len(old) + len(new) > 2 or by == "NULL"):
        return "a reverse substitution replaces one glyph by one"
    if len(old) > 1 and len(new) > 1:
        return "several glyphs cannot be replaced by several"
    # Ranges and named classes are not counted out.
    if len(old) == len(new) == 1 and by[0] == "[" and {"@", "-"}.isdisjoint(old[0] + by):
        had, has = (len(each.strip("[]").split()) for each in (old[0], by))
        if has not in (1, had):
            return f"{has} glyphs cannot replace {had}"
    return None
