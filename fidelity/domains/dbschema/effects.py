"""What the statements that are kept as tokens do, as far as their order depends on it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from fidelity.domains.dbschema.kinds import ANY_ROWS, DEPENDENCIES, Effects
from fidelity.domains.dbschema.spelling import BARE_NAME, plain
from fidelity.domains.dbschema.words import NAMES, Words
from fidelity.syntax.tokens import word_set

_OBJECTS = word_set("table view index sequence type domain function procedure aggregate trigger rule policy event")
#: What these bring is not named by the statements that use it.
_SURROUNDINGS = word_set("extension schema database language role user operator cast collation")
_OF_A_TABLE = ("trigger", "rule", "policy")
_BEFORE_OBJECT = word_set("references by partition inherit type :: to index constraint of trigger .")
#: A statement with one of these may depend on the rows of any table.
QUERYING = word_set("select join using cascade nextval currval lastval last_insert_id last_insert_rowid")
_AROUND_SEQUENCE = word_set("select setval pg_catalog pg_get_serial_sequence public true false")
_SCOPES = word_set("set session local pragma")
_LOOKAHEAD = 24
_BARRIER = Effects(barrier=True)


def mentions(words: Words, *, columns: bool = True) -> set[str]:
    """Whatever may name an object, from the cursor on. Without `columns`, not what more likely names a column."""
    found: set[str] = set()
    written, sorts = words.words, words.sorts
    for index in range(words.index if columns else 0, len(written)):
        sort = sorts[index]
        if sort in ("word", "quoted"):
            if columns or _names_an_object(written, index):
                found.add(written[index].lower() if sort == "word" else plain(written[index]))
        elif sort == "dollar" or (sort == "string" and written[index - 1] in ("(", "as")):
            # A sequence in `nextval('...')`, or the body of a function.
            found.update(BARE_NAME.findall(written[index].lower().replace("$", " ")))
    return found


def _names_an_object(words: Sequence[str], index: int) -> bool:
    is_type = index > 1 and words[index - 2] in ("add", "column", "exists")
    return is_type or words[index - 1] in _BEFORE_OBJECT or words[index + 1 : index + 2] == ["("]


def describe(words: Words) -> tuple[str, Effects]:
    """A statement's title and its effects. The cursor is left after the name of its object, if it has one."""
    verb = words.peek()
    reads = mentions(words)
    if verb in ("create", "alter", "drop"):
        return _of_object(words, verb, reads)
    opening = words.spelled(0, min(len(words.words), 8))
    title = " ".join(opening[: next((i for i, word in enumerate(opening) if word in ("=", "(", "is", ",")), 4) or 4])
    title = title.replace(" . ", ".").replace("@ ", "@")
    if verb in ("set", "pragma"):
        settings = list(_settings(words))
        if any(name in ("search_path", "schema", "password") for name, _ in settings):
            return title, _BARRIER
        own = [name[1:] for name, value in settings if name.startswith("@") and not value.startswith("@@")]
        return title, Effects(settings=settings, reads=reads if own else (), writes=own)
    if verb in ("lock", "unlock"):
        return title, Effects(settings=[("lock", " ".join(sorted(reads)) if verb == "lock" else "")], reads=reads)
    if verb in ("begin", "start", "commit", "end"):
        return title, Effects(settings=[("transaction", "open" if verb in ("begin", "start") else "")])
    if verb in ("comment", "grant", "revoke"):
        return title, _of_annotation(words, verb, reads)
    if verb == "select" and "setval" in reads:
        reads |= set(map(_owner, reads))
        return title, Effects(reads=reads, writes=[f"rows {name}" for name in reads - _AROUND_SEQUENCE])
    if verb in ("insert", "replace", "update", "delete", "truncate", "copy"):
        words.index = 1
        while words.peek() in ("into", "from", "table", "only", "ignore", "or", "replace", "delayed"):
            words.index += 1
        table = words.qualified()[1]
        changed = reads if verb == "truncate" and "," in words.words else [table]
        writes = [f"rows {each}" for each in changed]
        if reads & QUERYING or (verb == "update" and ("from" in reads or words.peek() != "set")):
            writes.append(ANY_ROWS)
        return title, Effects(table, reads=[*reads, ANY_ROWS], writes=writes)
    return title, _BARRIER


def _owner(name: str) -> str:
    """The table of a sequence that PostgreSQL named after a serial column: `users` for `users_id_seq`."""
    return name.rsplit("_", 2)[0] if name.endswith("_seq") else name


def _of_object(words: Words, verb: str, reads: set[str]) -> tuple[str, Effects]:
    known = (i for i, word in enumerate(words.words[:_LOOKAHEAD]) if word in _OBJECTS or word in _SURROUNDINGS)
    index = next(known, 0)
    sort = words.words[index]
    words.index = index + 1
    if not words.accept("if", "exists"):
        words.accept("if", "not", "exists")
    if not index or not words.peek() or words.sorts[words.index] not in NAMES:
        return " ".join(words.words[:3]), _BARRIER
    name, key = words.qualified()
    title = f"{sort} {name}" if verb == "create" else f"{verb} {sort} {name}"
    after_name = words.index
    if sort in _SURROUNDINGS:
        if verb == "alter" and "owner" in reads:
            return title, Effects(reads=reads, writes=[f"owner {key}"])
        if verb != "create":
            return title, _BARRIER
        # One extension may need another without naming it.
        writes = [key, "all extensions"] if sort == "extension" else [key]
        return title, Effects(settings=[(title, "created")], reads=reads, writes=writes)
    names = [key]
    table = ""
    if (
        sort in _OF_A_TABLE
        and (on := "to" if sort == "rule" and verb == "create" else "on") in words.words[after_name:]
    ):
        words.index = words.words.index(on, after_name) + 1
        table = words.qualified()[1]
        names = [f"{key} on {table}"]
    while verb == "drop" and words.accept(","):
        names.append(words.qualified()[1])
    if verb == "alter" and words.words[-3:-1] == ["rename", "to"]:
        names.append(plain(words.words[-1]))
    words.index = after_name
    if verb == "alter" and words.words[-3:-1] == ["owner", "to"]:
        return title, Effects(reads=reads, writes=[f"owner {key}"])
    if table:
        # PostgreSQL fires triggers by their names, and the others by their age.
        rows = f"rows {table}"
        writes = names if words.dialect.name == "postgresql" else [*names, rows]
        return title, Effects(table if verb == "create" else "", reads=[*reads, rows], writes=writes, fires=True)
    if verb == "create" and (sort == "table" or "materialized" in words.words[:index]):
        writes = [*names, ANY_ROWS] if "as" in reads else names
        return title, Effects(key, name, True, reads=reads, writes=writes, parents=reads)
    if verb == "create" and sort == "view":
        return title, Effects(key, name, True, reads=reads, writes=names)
    if verb == "alter" and sort != "sequence":
        names.append(DEPENDENCIES)
    elif verb == "alter" and "owned" not in reads:
        reads.add(_owner(key))
    return title, Effects(removes=names if verb == "drop" else (), reads=reads, writes=names)


def _of_annotation(words: Words, verb: str, reads: set[str]) -> Effects:
    """A description or a privilege needs its object, and replaces or adds to the one before."""
    written = words.words
    end = next((index for index, word in enumerate(written) if word in ("is", "to", "from")), 0)
    if "on" not in written[:end] or "all" in written[written.index("on") : end] or "*" in written:
        return _BARRIER
    target = [plain(word) for word in written[written.index("on") + 1 : end]]
    if verb != "comment":
        names = [word for word, after in pairwise([*target, ","]) if after in (",", "(")]
        return Effects(reads=reads, writes=[f"privileges {name}" for name in names])
    if "on" in target[1:]:
        reads.add(f"{target[1]} on {target[-1]}")
    if target[:1] == ["column"] and len(target) > 3:
        reads = {target[-3]}
    return Effects(reads=reads, writes=[f"comment {' '.join(target)}"])


def _settings(words: Words) -> Iterator[tuple[str, str]]:
    """Each variable and its value. A user's variable keeps its `@`, and so does a value that names a variable."""
    spelled = words.spelled(0, len(words.words))
    assignments = " ".join(spelled).split(" , ") if words.dialect.name != "postgresql" else [" ".join(spelled)]
    for assignment in assignments:
        parts = [word for word in assignment.replace("session . ", "").split(" ") if word not in _SCOPES]
        middle = next((index for index, word in enumerate(parts) if word in ("=", ":=", "to")), None)
        name, value = (parts[:1], parts[1:]) if middle is None else (parts[:middle], parts[middle + 1 :])
        yield "".join(name).removeprefix("@@"), "".join(value) or "on"
