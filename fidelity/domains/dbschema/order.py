"""Find the statements whose order differs on the two sides, and matters.

Both sides are run through in thought. They do the same if each statement finds the same settings,
and all that it reads or writes was last written by the same statement.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence

from fidelity.domains.dbschema import kinds
from fidelity.domains.dbschema.checks import key_names
from fidelity.domains.dbschema.kinds import Effects, Statement
from fidelity.domains.dbschema.session import Session
from fidelity.domains.dbschema.spelling import BARE_NAME, plain
from fidelity.syntax.patterns import compiled
from fidelity.tree import Group, Node, walk

#: A statement that both sides have, with what it has in common with its partner.
_Entry = tuple[Hashable, Statement]
#: For each thing that a statement depends on: the state that it finds, and the index of the statement that left it so.
_Findings = dict[str, tuple[Hashable, int]]

_SESSION = " session"
_NAMES = compiled(rf'"[^"]++"|{BARE_NAME.pattern}')
_CALLED = compiled(r"([^\W\d][\w$]*+)\"?(?= \()|(?:\( '|:: )([^' ]++(?: \. \S++)?)|[\w$]++")


def with_order(seed: Node, candidate: Node, *, checks_references: bool) -> tuple[Node, Node]:
    """The roots, in which such statements stand in a group that is ordered."""
    old, new = _common(seed, candidate)
    if [identity for identity, _ in old] == [identity for identity, _ in new]:
        return seed, candidate
    involved: set[Hashable] = set()
    for before, after in _runs(old, new):
        found = _misplaced(before, after, checks_references)
        orders = [[identity for identity, _ in side if identity in found] for side in (before, after)]
        # Among identical statements, those found may not show the difference by themselves.
        involved |= {identity for identity, _ in before} if found and orders[0] == orders[1] else found
    if not involved:
        return seed, candidate
    return _grouped(seed, old, involved), _grouped(candidate, new, involved)


def _common(seed: Node, candidate: Node) -> tuple[list[_Entry], list[_Entry]]:
    """The statements that are the same on both sides, or were edited and kept their key."""
    sides = [[node for node in root.children if isinstance(node, Statement)] for root in (seed, candidate)]
    shared = {node.digest for node in sides[0]} & {node.digest for node in sides[1]}
    old, new = ([(node.digest if node.digest in shared else node.key, node) for node in side] for side in sides)
    counts = [Counter(identity for identity, _ in side) for side in (old, new)]
    kept = {each for each, count in counts[0].items() if count == counts[1][each] and (count == 1 or each in shared)}
    return [entry for entry in old if entry[0] in kept], [entry for entry in new if entry[0] in kept]


def _runs(old: Sequence[_Entry], new: Sequence[_Entry]) -> Iterator[tuple[list[_Entry], list[_Entry]]]:
    """The statements that share a file on both sides. Files with no numbers have no order."""
    parts = [{identity: node.part for identity, node in side} for side in (old, new)]
    runs: dict[tuple[int, int], tuple[list[_Entry], list[_Entry]]] = {}
    for index, side in enumerate((old, new)):
        for identity, node in side:
            if node.part == parts[index][identity]:
                runs.setdefault((parts[0][identity], parts[1][identity]), ([], []))[index].append((identity, node))
    for before, after in runs.values():
        counts = [Counter(identity for identity, _ in side) for side in (before, after)]
        yield (
            [entry for entry in before if counts[0][entry[0]] == counts[1][entry[0]]],
            [entry for entry in after if counts[0][entry[0]] == counts[1][entry[0]]],
        )


def _misplaced(old: Sequence[_Entry], new: Sequence[_Entry], checks_references: bool) -> set[Hashable]:
    """The statements that find another state, and those that left it so."""
    involved: set[Hashable] = set()
    before, after = _replay(old, checks_references), _replay(new, checks_references)
    for identity, found in before.items():
        sides = found, after[identity]
        # An edit to the statement may have changed what it depends on.
        names = sorted(found[0].keys() & after[identity][0].keys())
        states = [[tuple(each[name][0] for name in names) for each in side] for side in sides]
        if Counter(states[0]) == Counter(states[1]):
            continue
        involved.add(identity)
        for name in names:
            counts = [Counter(each[name][0] for each in side) for side in sides]
            for entries, side in zip((old, new), sides, strict=True):
                culprits = (
                    index for state, index in (each[name] for each in side) if counts[0][state] != counts[1][state]
                )
                involved.update(entries[index][0] for index in culprits if index >= 0)
    return involved


def _replay(entries: Sequence[_Entry], checks_references: bool) -> dict[Hashable, list[_Findings]]:
    session = Session(checks_references=checks_references)
    parents: dict[str, set[str]] = defaultdict(set)
    for _, statement in entries:
        for key in statement.effects.keys:
            if key.target:
                parents[plain(statement.effects.table)].add(plain(key.target))
        if statement.kind is kinds.STATEMENT and statement.effects.creates:
            parents[plain(statement.effects.table)].update(statement.effects.reads)
    made = _last_made(entries)
    written: _Findings = {}
    triggered = {f"rows {node.effects.table}" for _, node in entries if node.effects.fires}
    findings: dict[Hashable, list[_Findings]] = defaultdict(list)
    barriers, last_setting = 0, -1
    for index, (identity, statement) in enumerate(entries):
        effects = statement.effects
        writes = set(map(plain, effects.writes))
        if not effects.fires and not triggered.isdisjoint(effects.writes):
            writes.add(kinds.ANY_ROWS)
        writes.update(_unseen_writes(effects, session, made, index))
        reads = {plain(name) for name in _reads(statement, session, parents)}
        found = {name: written.get(name, (None, -1)) for name in reads | writes}
        found[_SESSION] = (barriers, 0 if effects.settings else session.digest), last_setting
        findings[identity].append(found)
        provided = [name for key in effects.keys if not key.target for name in key_names(effects.table, key)]
        for name in [*writes, *(() if effects.creates else provided)]:
            written[plain(name)] = identity, index
        if effects.barrier or effects.settings:
            barriers += effects.barrier
            last_setting = index
            session.apply(effects.settings)
    findings[_SESSION].append({_SESSION: (session.digest, last_setting)})
    return findings


def _last_made(entries: Sequence[_Entry]) -> dict[str, int]:
    """The index of the last statement that creates each object. A trigger goes by its name alone too."""
    made = {}
    for index, (_, statement) in enumerate(entries):
        if statement.kind is not kinds.ALTERATION and not statement.effects.removes:
            for name in map(plain, statement.effects.writes):
                made[name] = made[name.partition(" on ")[0]] = index
    return made


def _unseen_writes(effects: Effects, session: Session, made: Mapping[str, int], index: int) -> Iterator[str]:
    """A migration or a file of data works on a database whose keys and views it does not show."""
    # A dump drops each object only to create it anew.
    if any(made.get(plain(name), -1) < index for name in effects.removes):
        yield kinds.DEPENDENCIES
    if session.needs_rows and f"rows {effects.table}" in effects.writes and plain(effects.table) not in made:
        yield kinds.ANY_ROWS


def _reads(statement: Statement, session: Session, parents: Mapping[str, Collection[str]]) -> Iterator[str]:
    effects = statement.effects
    yield from effects.reads
    yield from effects.parents
    if statement.kind is kinds.TABLE or effects.constraints:
        yield from _named_in(statement)
    if session.needs_tables:
        for key in effects.keys:
            if key.target:
                yield from (key.target, key_names(key.target, key)[0])
                if not effects.creates:
                    yield f"rows {key.target}"
        for name in effects.removes:
            yield from parents.get(plain(name), ())
    if f"rows {effects.table}" in effects.writes:
        yield kinds.DEPENDENCIES
        if session.needs_rows:
            yield from (f"rows {parent}" for parent in parents.get(plain(effects.table), ()))


def _named_in(statement: Statement) -> Iterator[str]:
    """The types, functions and sequences that a table's columns and constraints use."""
    for node in walk(statement):
        if node.kind is kinds.TYPE and "'" not in node.meaning:
            yield from _NAMES.findall(node.meaning)
        elif node.kind in (kinds.DEFAULT, kinds.CONDITION, kinds.ATTRIBUTE):
            for match in _CALLED.finditer(node.meaning):
                yield from BARE_NAME.findall(match[1] or match[2] or "")


def _grouped(root: Node, entries: Sequence[_Entry], involved: Collection[Hashable]) -> Node:
    members = [node for identity, node in entries if identity in involved]
    taken = set(map(id, members))
    rest = [node for node in root.children if id(node) not in taken]
    return root.changed(children=[Group(kinds.SEQUENCE, members, key="order", title=""), *rest])
