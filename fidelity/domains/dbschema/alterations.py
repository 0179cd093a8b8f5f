"""What is done to a table after it is made: ALTER TABLE and CREATE INDEX."""

from __future__ import annotations

from fidelity.domains.dbschema import kinds
from fidelity.domains.dbschema.constraints import Constraint, opens_constraint, read_columns, read_options
from fidelity.domains.dbschema.effects import mentions
from fidelity.domains.dbschema.elements import Elements
from fidelity.domains.dbschema.kinds import Effects, Key, Statement
from fidelity.domains.dbschema.words import Words
from fidelity.tree import Node, Value


def read_alteration(words: Words, elements: Elements, start: int, end: int) -> Statement:
    children: list[Node] = []
    for flag in (("if", "exists"), ("only",)):
        if words.accept(*flag):
            children.append(words.value(kinds.OPTION, words.index - len(flag)))
    name, table = words.table(kinds.ON_TABLE)
    children.append(name.changed(name="table name"))
    keys: list[Key] = []
    actions: list[Node] = []
    writes: set[str] = set()
    removes = []
    while True:
        first = words.index
        words.skip()
        words.skip_to((",",))
        last, words.index = words.index, first
        if words.accept("rename", "to") or words.accept("rename", "as"):
            removes.append(table)
            writes.add(words.qualified()[1])
            words.index = first
        verb = words.peek()
        if verb in ("drop", "rename", "change") or (verb == "alter" and "type" in words.words[first:last]):
            writes.add(kinds.DEPENDENCIES)
        _action(words, elements, last, actions, keys)
        if verb != "add" or actions[-1].kind.family != "constraint":
            writes.add(f"owner {table}" if verb == "owner" else table)
        words.index = last
        if not words.accept(","):
            break
    only_adds = not writes
    writes.update(f"{part.shown} on {table}" for node in actions for part in node.children if part.kind is kinds.NAME)
    effects = Effects(
        table,
        name.meaning,
        removes=removes,
        keys=keys,
        reads=(
            table,
            f"rows {table}",
            *(() if only_adds else (kinds.DEPENDENCIES, *mentions(words, columns=False))),
        ),
        writes=writes,
        constraints=actions if only_adds else (),
        parents=mentions(words, columns=False) if "inherit" in words.words else (),
    )
    hint = str(actions[0].key or actions[0].meaning[:40])
    return Statement(kinds.ALTERATION, children + actions, start, end, f"alter table {name.meaning}", effects, hint)


def _action(words: Words, elements: Elements, last: int, actions: list[Node], keys: list[Key]) -> None:
    """A column or a constraint is read as in a table, and any other action as its words."""
    first, verb = words.index, words.peek()
    words.index += 1
    words.accept("column")
    flags = words.index
    if not words.accept("if", "not", "exists"):
        words.accept("if", "exists")
    # CHANGE gives the old name first.
    words.index += verb == "change"
    if verb in ("add", "modify", "change") and words.index < last and words.peek() not in ("(", "partition"):
        text, start = words.written(words.index, last), words.tokens[words.index].start()
        if not opens_constraint(text):
            meaning = " ".join([verb, *words.spelled(flags)])
            actions.append(
                Value(kinds.CLAUSE, words.written(first), words.tokens[first].start(), words.end, meaning=meaning)
            )
            elements.add(text, start, actions, keys)
            return
        if verb == "add" and words.index == first + 1 and "(" in words.words[first:last]:
            elements.add(text, start, actions, keys)
            return
    words.index = first
    actions += words.clauses(kinds.PLAIN_CLAUSE if verb == "owner" else kinds.CLAUSE, last)


def read_index(words: Words, start: int, end: int) -> Statement:
    """The cursor stands after INDEX."""
    sort = words.words[1]
    parts: list[Node] = [Value(kinds.ATTRIBUTE, sort)] if sort in ("fulltext", "spatial") else []
    flags: list[Node] = []
    for flag in (("concurrently",), ("if", "not", "exists")):
        if words.accept(*flag):
            flags.append(words.value(kinds.OPTION, words.index - len(flag)))
    name = key = ""
    if words.peek() != "on":
        first = words.index
        name, key = words.qualified()
        parts.append(Value(kinds.NAME, words.as_name(first, name)))
    parts += read_options(words, until="on")
    words.expect("on")
    if words.accept("only"):
        flags.append(words.value(kinds.OPTION, words.index - 1))
    on, table = words.table(kinds.ON_TABLE)
    parts += read_options(words, until="(")
    columns = read_columns(words, kinds.COLUMNS, parts)
    parts += read_options(words, until="")
    unique = sort == "unique"
    twin = Constraint(kinds.UNIQUE if unique else kinds.INDEX, parts, name, columns, "", ()).node(start, end)
    effects = Effects(
        table,
        on.meaning,
        keys=[Key(twin, columns)] if unique else (),
        reads=(table, f"rows {table}", *mentions(words, columns=False)),
        writes=(key,) if key else (),
        # Only in MySQL is an index the same as a key of the table.
        constraints=[twin] if words.dialect.name == "mysql" and not flags else (),
    )
    kind = kinds.CREATE_UNIQUE_INDEX if unique else kinds.CREATE_INDEX
    return Statement(kind, [on, *flags, *parts], start, end, f"index {name or 'on ' + on.meaning}", effects)
