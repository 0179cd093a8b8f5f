"""The order of statements, and constraints that are added later. SQLite and sqlglot are the references."""

import sqlite3
from contextlib import closing
from itertools import permutations

import pytest
import sqlglot
from support import FIXTURES, assert_intact, codes, nodes, summary

import fidelity

POSTGRESQL = "SET client_encoding = 'UTF8';"
MYSQL = "/*!40101 SET NAMES utf8 */;"
SQLITE = "PRAGMA page_size = 4096;"
PARENT = "CREATE TABLE parent (id INT PRIMARY KEY, name TEXT);"
CHILD = "CREATE TABLE child (id INT, FOREIGN KEY (id) REFERENCES parent (id));"
OTHER = "CREATE TABLE other (parent TEXT DEFAULT 'parent');"
LOOSE = "CREATE TABLE child (id INT);"
ADD_KEY = "ALTER TABLE child ADD FOREIGN KEY (id) REFERENCES parent (id);"
VIEW = "CREATE VIEW names AS SELECT name FROM parent;"
ROW = "INSERT INTO parent VALUES (1, 'a');"
CHILD_ROW = "INSERT INTO child VALUES (1);"


def lines(*statements):
    return "\n".join(statements)


@pytest.mark.parametrize(
    ("before", "first", "second"),
    [
        ("", PARENT, OTHER),
        (SQLITE, PARENT, CHILD),
        ("SET FOREIGN_KEY_CHECKS = 0;", PARENT, CHILD),
        (PARENT, ROW, CHILD),
        (PARENT, VIEW, ROW),
        (PARENT, "CREATE INDEX a ON parent (id);", "CREATE INDEX b ON parent (name);"),
        (PARENT, "COMMENT ON TABLE parent IS 'a';", "COMMENT ON COLUMN parent.id IS 'b';"),
        ("", "DROP TABLE IF EXISTS parent;" + PARENT, "DROP TABLE IF EXISTS other;" + OTHER),
        ("", "ALTER TABLE t ADD a INT;", "ALTER TABLE u ADD a INT;"),
        ("", "SELECT pg_catalog.setval('a_id_seq', 1);", "SELECT pg_catalog.setval('b_id_seq', 1);"),
        (PARENT + OTHER, ROW, "INSERT INTO other VALUES ('a');"),
        ("SET FOREIGN_KEY_CHECKS = 0;", ROW, CHILD_ROW),
    ],
)
def test_statements_that_may_change_places(before, first, second):
    assert_intact(lines(before, first, second), lines(before, second, first), "dbschema")


@pytest.mark.parametrize(
    ("before", "first", "second"),
    [
        ("", PARENT, CHILD),
        (POSTGRESQL, PARENT, CHILD),
        (MYSQL, PARENT, CHILD),
        (SQLITE, PARENT, VIEW),
        ("", PARENT, ROW),
        ("", PARENT, "CREATE INDEX a ON parent (id);"),
        ("", PARENT, "ALTER TABLE parent ADD UNIQUE (name);"),
        ("", PARENT, "COMMENT ON COLUMN parent.id IS 'a';"),
        ("", PARENT, "GRANT SELECT ON parent TO reader;"),
        ("", PARENT, "CREATE TABLE heir () INHERITS (parent);"),
        ("", "DROP TABLE IF EXISTS parent;", PARENT),
        ("", "CREATE TYPE mood AS ENUM ('a');", "CREATE TABLE t (m public.mood[]);"),
        ("", "CREATE SEQUENCE s;", "CREATE TABLE t (a INT DEFAULT nextval('public.s'));"),
        ("", "CREATE FUNCTION f(int) RETURNS bool RETURN true;", "CREATE TABLE t (a INT CHECK (f(a)));"),
        ("", "CREATE FUNCTION f(int) RETURNS int RETURN 1;", "CREATE INDEX i ON t (f(a));"),
        ("", "CREATE EXTENSION citext;", OTHER),
        ("", "CREATE DATABASE d;", "USE d;"),
        ("", "CREATE EXTENSION cube;", "CREATE EXTENSION earthdistance;"),
        ("", "CREATE SCHEMA s;", "CREATE EXTENSION cube SCHEMA s;"),
        ("", "CREATE TYPE e AS ENUM ('a');", "ALTER TABLE t ADD COLUMN IF NOT EXISTS a e;"),
        ("", "CREATE TYPE \"My Type\" AS ENUM ('a');", 'CREATE TABLE t (a "My Type");'),
        ("", "CREATE TABLE t (id serial);", "ALTER SEQUENCE t_id_seq RESTART 5;"),
        ("", "INSERT INTO t DEFAULT VALUES;", "SELECT setval('t_id_seq', 9);"),
        (SQLITE, ROW, "INSERT INTO child VALUES (last_insert_rowid());"),
        (SQLITE, "UPDATE t SET a = u.b FROM u;", "UPDATE u SET b = 1;"),
        ("-- +goose Up", OTHER, "-- +goose Down"),
        # The keys, views and types of these tables are not in the script.
        ("", ROW, CHILD_ROW),
        ("", "DELETE FROM child;", "DELETE FROM parent;"),
        ("", "DROP TABLE child;", "DROP TABLE parent;"),
        ("", "DROP VIEW v;", "ALTER TABLE t DROP a;"),
        ("", "ALTER TABLE t ALTER a TYPE text;", "DROP TYPE e;"),
        ("", "ALTER TYPE e ADD VALUE 'x';", "UPDATE t SET a = 'x';"),
        ("", "USE d;", OTHER),
        ("", "SET search_path = s;", OTHER),
        ("", "SET FOREIGN_KEY_CHECKS = 0;", CHILD),
        ("", "SET @a = 1;", "INSERT INTO t VALUES (@a);"),
        ("", "BEGIN;", "COMMIT;"),
        ("BEGIN;", OTHER, "ROLLBACK;"),
        ("", "GRANT ALL ON t TO a;", "REVOKE ALL ON t FROM a;"),
        ("", "ALTER TABLE t ADD a INT;", "ALTER TABLE t ADD b INT;"),
        ("", "ALTER TABLE t RENAME TO parent;", VIEW),
        ("", "DROP TRIGGER IF EXISTS g;", "CREATE TRIGGER g AFTER INSERT ON t BEGIN SELECT 1; END;"),
        (PARENT, "DELETE FROM parent;", ROW),
        (PARENT, ROW, "CREATE TRIGGER g AFTER INSERT ON parent BEGIN SELECT 1; END;"),
        (PARENT + CHILD, ROW, CHILD_ROW),
        (PARENT + CHILD, "DROP TABLE child;", "DROP TABLE parent;"),
        (PARENT + VIEW, ROW, "CREATE TABLE kept AS SELECT * FROM names;"),
        (
            PARENT + OTHER + "CREATE TRIGGER g AFTER INSERT ON parent BEGIN DELETE FROM other; END;",
            ROW,
            "INSERT INTO other VALUES ('a');",
        ),
        (LOOSE + "CREATE TABLE parent (id INT);", "ALTER TABLE parent ADD PRIMARY KEY (id);", ADD_KEY),
    ],
)
def test_statements_that_may_not(before, first, second):
    scripts = lines(before, first, second), lines(before, second, first)
    for seed, candidate in (scripts, scripts[::-1]):
        report = fidelity.score(seed, candidate, "dbschema")
        assert [(change.kind, change.severity) for change in report.changes] == [("moved", "critical")]


def test_a_table_moved_to_after_its_uses_is_one_change():
    uses = CHILD, OTHER, VIEW, ROW
    report = fidelity.score(lines(PARENT, *uses), lines(*uses, PARENT), "dbschema")
    assert summary(report) == [("parent", "moved", "critical")]
    assert codes(report) == ["used-before-defined"]


def test_the_blocks_of_a_dump_may_change_places():
    def block(name, body):
        return lines(
            f"-- Table {name}\n\nDROP TABLE IF EXISTS `{name}`;",
            "/*!40101 SET @saved = @@character_set_client */;\n/*!40101 SET character_set_client = utf8 */;",
            f"{body}\n/*!40101 SET character_set_client = @saved */;",
            f"LOCK TABLES `{name}` WRITE;\nINSERT INTO `{name}` (id) VALUES (1);\nUNLOCK TABLES;\n",
        )

    head = "/*!40014 SET @OLD=@@FOREIGN_KEY_CHECKS, FOREIGN_KEY_CHECKS=0 */;"
    blocks = block("child", CHILD), block("parent", PARENT)
    assert_intact(lines(head, *blocks), lines(head, *blocks[::-1]), "dbschema")
    assert not fidelity.score(lines(*blocks[::-1]), lines(*blocks), "dbschema").intact


@pytest.mark.parametrize(
    ("inline", "added"),
    [
        (lines(PARENT, CHILD), lines(LOOSE, PARENT, ADD_KEY)),
        (
            PARENT,
            "CREATE TABLE parent (id INT, name TEXT);"
            "ALTER TABLE ONLY parent ADD CONSTRAINT parent_pkey PRIMARY KEY (id);",
        ),
        (
            MYSQL + "CREATE TABLE t (a INT, b INT, UNIQUE KEY u (a), KEY k (b), KEY l (a, b));",
            MYSQL + "CREATE TABLE t (a INT, b INT);"
            "ALTER TABLE t ADD KEY k (b), ADD INDEX l (a, b); CREATE UNIQUE INDEX u ON t (a);",
        ),
    ],
)
def test_a_constraint_may_be_added_later(inline, added):
    assert_intact(inline, added, "dbschema")


@pytest.mark.parametrize(
    ("inline", "added"),
    [
        (lines(PARENT, CHILD), lines(PARENT, LOOSE, ADD_KEY.replace(";", " NOT VALID;"))),
        (lines(SQLITE, PARENT, CHILD), lines(SQLITE, PARENT, LOOSE, ADD_KEY)),
        (lines(PARENT, CHILD, CHILD_ROW, ROW), lines(PARENT, LOOSE, CHILD_ROW, ROW, ADD_KEY)),
        (
            "CREATE TABLE t (a INT UNIQUE); CREATE TABLE u (LIKE t INCLUDING ALL);",
            "CREATE TABLE t (a INT); CREATE TABLE u (LIKE t INCLUDING ALL); ALTER TABLE t ADD UNIQUE (a);",
        ),
        (
            "CREATE TABLE t (a INT UNIQUE); INSERT INTO t VALUES (1), (1) ON CONFLICT DO NOTHING;",
            "CREATE TABLE t (a INT); INSERT INTO t VALUES (1), (1) ON CONFLICT DO NOTHING;"
            "ALTER TABLE t ADD UNIQUE (a);",
        ),
        (
            POSTGRESQL + "CREATE TABLE t (a INT CONSTRAINT u UNIQUE);",
            POSTGRESQL + "CREATE TABLE t (a INT); CREATE UNIQUE INDEX u ON t (a);",
        ),
    ],
)
def test_unless_that_does_something_else(inline, added):
    assert not fidelity.score(inline, added, "dbschema").intact
    assert not fidelity.score(added, inline, "dbschema").intact


@pytest.mark.parametrize(
    ("seed", "candidate"),
    [(lines(LOOSE, PARENT, ADD_KEY), lines(CHILD, PARENT)), (lines(PARENT, CHILD), lines(LOOSE, ADD_KEY, PARENT))],
)
def test_a_key_declared_anew_before_its_target(seed, candidate):
    report = fidelity.score(seed, candidate, "dbschema")
    assert codes(report) == ["used-before-defined"]


def test_a_schema_written_out_does_not_part_a_table_from_its_key():
    dump = "CREATE TABLE public.t (a INT); ALTER TABLE ONLY public.t ADD CONSTRAINT t_pkey PRIMARY KEY (a);"
    report = fidelity.score("CREATE TABLE t (a INT PRIMARY KEY);", dump, "dbschema")
    assert summary(report) == [("t > table name", "corrupted", "critical")]


def test_a_schema_split_over_files():
    whole = lines(PARENT, ROW, CHILD)
    assert_intact(whole, {"child.sql": CHILD, "parent.sql": lines(PARENT, ROW)}, "dbschema")
    assert_intact(whole, {"1_parent.sql": lines(PARENT, ROW), "2_child.sql": CHILD}, "dbschema")
    assert not fidelity.score(whole, {"1_child.sql": CHILD, "2_parent.sql": lines(PARENT, ROW)}, "dbschema").intact


def test_settings_hold_in_the_next_file():
    head, tables = "SET FOREIGN_KEY_CHECKS = 0;", lines(CHILD, PARENT)
    assert_intact(lines(head, tables), {"1.sql": head, "2.sql": tables}, "dbschema")


def test_order_counts_within_each_of_several_files():
    seed = {"a.sql": lines(PARENT, VIEW), "b.sql": CHILD}
    assert [kind for _, kind, _ in summary(fidelity.score(seed, seed | {"a.sql": lines(VIEW, PARENT)}))] == ["moved"]


def built(text):
    with closing(sqlite3.connect(":memory:")) as database:
        try:
            database.executescript(text)
        except sqlite3.Error:
            return None
        return sorted(database.iterdump())


def test_an_order_that_is_intact_builds_the_same_database():
    statements = (
        "CREATE TABLE t (a INTEGER PRIMARY KEY AUTOINCREMENT, b TEXT);",
        "CREATE TABLE log (b TEXT);",
        "CREATE TRIGGER g AFTER INSERT ON t BEGIN INSERT INTO log VALUES (new.b); END;",
        "INSERT INTO t (b) VALUES ('x');",
        "CREATE INDEX i ON log (b);",
    )
    seed = fidelity.parse(lines(*statements), "dbschema")
    intact = [text for order in permutations(statements) if fidelity.score(seed, text := lines(*order)).intact]
    assert len(intact) > 1
    assert all(built(text) == built(lines(*statements)) is not None for text in intact)


def test_columns_are_those_that_sqlite_reads():
    text = (FIXTURES / "dbschema" / "trails.sql").read_text("utf-8")
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(text[: text.index("CREATE UNIQUE")].replace("STRICT, WITHOUT ROWID", ""))
        expected = [row[1:4] for name in ("walks", "trails") for row in database.execute(f"PRAGMA table_info({name})")]
    columns = [{part.kind.name: part.shown for part in node.children} for node in nodes(fidelity.parse(text), "column")]
    assert [(each["name"].strip('"'), each.get("type", ""), "nullability" in each) for each in columns] == expected


@pytest.mark.parametrize("dialect", ["postgres", "mysql"])
def test_what_sqlglot_writes_back_is_intact(dialect):
    text = lines(
        POSTGRESQL if dialect == "postgres" else "set foreign_key_checks=1;",
        "create table parent(id integer primary key,price numeric(6,2) not null default 0 check(price!=1));",
        "create table child(id int,foreign key(id) references parent(id) on delete cascade);",
        "create view dear as select id,max(price) as most from parent where price>9 group by id;",
        "insert into parent(id,price) values(1,2.50),(2,null);",
    )
    assert_intact(text, ";\n".join(sqlglot.transpile(text, dialect, pretty=True, identify=True)), "dbschema")
