"""Tables, names and statements: what is the same, and what is not."""

import tracemalloc

import pytest
from support import FIXTURES, assert_intact, codes, edited, only_change, summary

import fidelity
from fidelity.detection import likely_domains

LIBRARY, SHOP, TRAILS = (
    (FIXTURES / "dbschema" / f"{name}.sql").read_text("utf-8") for name in ("library", "shop", "trails")
)
# A first statement that shows the dialect.
OPENINGS = {
    "sql": "",
    "postgresql": "SET client_encoding = 'UTF8';\n",
    "mysql": "/*!40101 SET NAMES utf8 */;\n",
    "sqlite": "PRAGMA page_size = 4096;\n",
}


def script(dialect, text):
    """A text that ends with no semicolon is the inside of a table."""
    return OPENINGS[dialect] + (text if text.endswith(";") else f"CREATE TABLE t ({text});")


SAME = [
    ("mysql", "a INT NOT NULL, b INT, PRIMARY KEY (a)", "a INT PRIMARY KEY, b INT"),
    ("postgresql", "a int PRIMARY KEY", "CREATE TABLE t (a int NOT NULL); ALTER TABLE t ADD PRIMARY KEY (a);"),
    ("sql", "a INT NOT NULL", "a   integer\n not null"),
    ("sql", "a DECIMAL(5,2), b CHARACTER VARYING (9)", "a numeric(5, 2), b varchar(9)"),
    ("sql", "a INT NULL DEFAULT NULL", "a INT"),
    ("sql", "a INT DEFAULT 1 NOT NULL", "a INT NOT NULL DEFAULT (1)"),
    ("sql", '"a" INT, `B` INT', "a INT, B INT"),
    (
        "sql",
        "a INT DEFAULT 1, b DATE DEFAULT DATE '2030-01-01'",
        "\na INT\nDEFAULT 1,\nb DATE\nDEFAULT DATE '2030-01-01'\n",
    ),
    ("sqlite", "a INTEGER PRIMARY KEY AUTOINCREMENT", '"a" INTEGER, PRIMARY KEY("a" AUTOINCREMENT)'),
    (
        "sql",
        "SELECT count(*) N, x.a b FROM (SELECT 1) x JOIN u Y ON true LEFT JOIN v USING (c) ORDER BY 1, b;",
        "select count(*) as N, x.a as b from (select 1) as x inner join u as Y on true"
        " left outer join v using (c) order by 1 asc, b asc;",
    ),
    ("sql", "SELECT a FROM UNNEST(b) FOR UPDATE SKIP LOCKED;", "select a from unnest(b) for update skip locked;"),
    ("sql", "SELECT 1 WHERE b = 'x;\ny' AND c;", "select 1 where b = 'x;\ny' and c;"),
    ("sql", "-- migrate:up\nDROP TABLE t;", "--  migrate:up\n\nDROP TABLE t;"),
    (
        "postgresql",
        "CREATE TRIGGER g AFTER INSERT ON t EXECUTE PROCEDURE f();",
        "CREATE TRIGGER g AFTER INSERT ON t EXECUTE FUNCTION f();",
    ),
    (
        "postgresql",
        "BEGIN; TRUNCATE t; ALTER TABLE t RENAME a TO b; ALTER TABLE t ALTER b TYPE text; COMMIT;",
        "START TRANSACTION; TRUNCATE TABLE t; ALTER TABLE t RENAME COLUMN a TO b;"
        "ALTER TABLE t ALTER COLUMN b SET DATA TYPE text; COMMIT WORK;",
    ),
    ("mysql", "ALTER TABLE t DROP KEY i, DROP KEY j;", "ALTER TABLE t\nDROP INDEX i,\nDROP INDEX j;"),
    ("mysql", "DELIMITER //\nDO 1//\nDELIMITER ;\nDELIMITER $$\nDO 2$$\nDELIMITER ;", "DO 1; DO 2;"),
    ("sql", "a INT PRIMARY KEY, b INT UNIQUE", "a INT, b INT, UNIQUE (b), PRIMARY KEY (a ASC)"),
    ("sql", "a INT CONSTRAINT c CHECK (a != 0)", 'a INT, CONSTRAINT c CHECK (("a" <> 0))'),
    (
        "sql",
        "a INT UNIQUE, b INT REFERENCES t (a)",
        "a INT UNIQUE, b INT, FOREIGN KEY (b) REFERENCES t (a) ON DELETE NO ACTION",
    ),
    ("sql", "a INT PRIMARY KEY, -- the key\nb INT", "a INT, -- the key\nb INT,\nPRIMARY KEY (a)"),
    ("sql", "key VARCHAR(9), index INT", "key varchar (9), index integer"),
    ("sql", "CREATE TABLE t (a INT);", "CREATE TABLE t (a INT);;"),
    ("postgresql", "CREATE TABLE Users (Id int4);", 'CREATE TABLE "users" (id integer);'),
    ("postgresql", "a timestamptz(3) DEFAULT now()", "a timestamp(3) with time zone DEFAULT CURRENT_TIMESTAMP"),
    ("postgresql", "a varchar(9) DEFAULT 'x'", "a character varying(9) DEFAULT 'x'::character varying"),
    (
        "postgresql",
        "a int PRIMARY KEY, b int UNIQUE",
        "a int CONSTRAINT t_pkey PRIMARY KEY, b int CONSTRAINT t_b_key UNIQUE",
    ),
    ("postgresql", "CREATE INDEX i ON t (a);", "create index i on t using btree (a asc);"),
    ("postgresql", "CREATE SEQUENCE s START 5 CACHE 2;", "CREATE SEQUENCE s CACHE 2 START WITH 5;"),
    ("postgresql", "COMMENT ON TABLE t IS 'it''s';", "comment on table T is $q$it's$q$;"),
    ("postgresql", "DO $$ BEGIN PERFORM 1; END $$;", "do $body$\nbegin\n  perform 1;\nend\n$body$;"),
    (
        "postgresql",
        "CREATE FUNCTION f() RETURNS int AS $$SELECT 1$$ LANGUAGE sql;",
        "CREATE FUNCTION f() RETURNS integer LANGUAGE SQL AS $$ select 1 $$;",
    ),
    ("postgresql", "\\restrict abc\nSELECT 1;", "\\restrict xyz\nSELECT 1;"),
    ("mysql", "`Id` INT DEFAULT '0', b BOOL DEFAULT TRUE", "Id INTEGER DEFAULT 0, b TINYINT(1) DEFAULT 1"),
    ("mysql", "a INT, KEY k (A), UNIQUE KEY u (a)", "a INT, CONSTRAINT u UNIQUE (a), INDEX `k` (`a`)"),
    ("mysql", r"a TEXT COMMENT 'it\'s'", 'a TEXT COMMENT "it\'s"'),
    (
        "mysql",
        "CREATE TABLE t (a INT) ENGINE=InnoDB DEFAULT CHARSET=utf8;",
        "CREATE TABLE t (a INT) CHARACTER SET utf8, ENGINE innodb;",
    ),
    (
        "mysql",
        "CREATE VIEW v AS SELECT COUNT(*) AS n FROM `Log` WHERE `status` > 0;",
        "create view v as select count(*) as n from Log where STATUS>0;",
    ),
    (
        "mysql",
        "DELIMITER //\nCREATE PROCEDURE p() BEGIN DO 1; END//\nDELIMITER ;",
        "DELIMITER $$\nCREATE PROCEDURE p() BEGIN DO 1; END;\n$$\nDELIMITER ;",
    ),
    (
        "postgresql",
        "a text CHECK (lower(a)::name::text > (1 + 2)::text)",
        "a text CHECK (CAST(CAST(lower(a) AS name) AS text) > CAST((1 + 2) AS text))",
    ),
    (
        "postgresql",
        "ALTER TABLE t DROP a, ALTER b SET NOT NULL;",
        "ALTER TABLE t DROP COLUMN a, ALTER COLUMN b SET NOT NULL;",
    ),
    ("mysql", "a INT(11), b INT(10) UNSIGNED", "a INT, b INT UNSIGNED"),
    ("mysql", "a INT, b INT AS (a + 1) STORED", "a INT, b INT GENERATED ALWAYS AS ((`a` + 1)) STORED"),
    ("mysql", "ALTER TABLE t ADD COLUMN b INT NULL;", "alter table `t` add `b` integer;"),
    ("mysql", "INSERT INTO t (a, b) VALUES (1, NULL);", "insert `t` (`a`,`B`) value (1,null);"),
    ("sqlite", 'CREATE TABLE "Users" ([Id] INT, `b` TEXT);', "CREATE TABLE Users (Id INTEGER, b text);"),
    (
        "sqlite",
        "CREATE TABLE t (a INT PRIMARY KEY) WITHOUT ROWID;",
        "CREATE TABLE t (a INTEGER PRIMARY KEY) WITHOUT ROWID;",
    ),
]

DIFFERENT = [
    ("sqlite", "a TEXT NOT NULL, PRIMARY KEY (a)", "a TEXT PRIMARY KEY"),
    ("postgresql", "a int PRIMARY KEY", "a int NOT NULL PRIMARY KEY"),
    ("mysql", "Id INT, b INT, PRIMARY KEY (Id, b)", "Id INT NOT NULL, b INT NOT NULL, PRIMARY KEY (Id, b)"),
    ("sqlite", "a TEXT NOT NULL PRIMARY KEY", "a TEXT PRIMARY KEY"),
    ("sql", "a TEXT NOT NULL PRIMARY KEY", "a TEXT PRIMARY KEY"),
    ("mysql", "a INT NOT NULL PRIMARY KEY", "a INT NULL PRIMARY KEY"),
    ("mysql", "a INT NOT NULL, PRIMARY KEY (a)", "a INT DEFAULT NULL, PRIMARY KEY (a)"),
    ("postgresql", "a int NOT NULL UNIQUE", "a int UNIQUE"),
    ("postgresql", '"A" int NOT NULL, a int PRIMARY KEY', '"A" int, a int PRIMARY KEY'),
    ("postgresql", "a int NOT NULL", "a int NULL NOT NULL"),
    ("postgresql", "a int", "`a` int"),
    ("sqlite", "a INTEGER PRIMARY KEY AUTOINCREMENT", "a INTEGER AUTOINCREMENT PRIMARY KEY"),
    ("mysql", "SELECT a Total FROM t;", "SELECT a total FROM t;"),
    ("mysql", "SELECT 1 AS Total;", "SELECT 1 AS total;"),
    ("mysql", "SELECT x.a FROM t x;", "SELECT x.a FROM t X;"),
    ("mysql", "ALTER TABLE t RENAME COLUMN a TO b;", "ALTER TABLE t RENAME a TO b;"),
    ("sql", "SELECT CAST(a AS text);", "SELECT CAST(a text);"),
    ("sql", "SELECT a, b FROM t;", "SELECT a, AS b FROM t;"),
    ("sql", "SELECT INTERVAL '1' AS day;", "SELECT INTERVAL '1' day;"),
    ("sql", "SELECT a FROM t ORDER BY a DESC;", "SELECT a FROM t ORDER BY a;"),
    ("sql", "SELECT :UserId;", "SELECT :userid;"),
    ("postgresql", "SELECT %(UserId)s;", "SELECT %(userid)s;"),
    ("sql", "SELECT ${Limit};", "SELECT ${limit};"),
    ("sql", "a INT, b INT", "b INT, a INT"),
    ("sql", "a INT, b INT, PRIMARY KEY (a, b)", "a INT, b INT, PRIMARY KEY (b, a)"),
    ("sql", "a INT, b INT, UNIQUE (a, b)", "a INT UNIQUE, b INT UNIQUE"),
    ("sql", "a TEXT DEFAULT '0'", "a TEXT DEFAULT '00'"),
    ("sql", "a TEXT DEFAULT 'null'", "a TEXT DEFAULT NULL"),
    ("sql", "a TEXT DEFAULT 'New'", "a TEXT DEFAULT 'new'"),
    ("sql", "a TEXT DEFAULT 'a  b'", "a TEXT DEFAULT 'a b'"),
    ("sql", "a INT CHECK ((a > 1) OR (a < 0))", "a INT CHECK ((a > 1 OR a) < (0))"),
    ("sql", 'CREATE TABLE "Users" (a INT);', "CREATE TABLE Users (a INT);"),
    ("sql", "CREATE VIEW v AS SELECT a, b FROM t;", "CREATE VIEW v AS SELECT a b FROM t;"),
    ("sql", "CREATE VIEW v AS SELECT a FROM t;", "CREATE VIEW v AS SELECT a, FROM t;"),
    ("sql", "INSERT INTO t (a, b) VALUES (1, 2);", "INSERT INTO t (b, a) VALUES (1, 2);"),
    ("sql", "INSERT INTO t VALUES (1, 2);", "INSERT INTO t VALUES (2, 1);"),
    ("sql", "INSERT INTO t VALUES (1), (2);", "INSERT INTO t VALUES (2), (1);"),
    ("postgresql", 'CREATE TABLE "Users" (a int);', "CREATE TABLE users (a int);"),
    ("postgresql", 'CREATE TABLE "a.b" (a int);', "CREATE TABLE a.b (a int);"),
    ("postgresql", 'a "char"', "a char"),
    ("postgresql", "a float(10)", "a double precision"),
    ("postgresql", "a timestamp", "a timestamptz"),
    ("postgresql", "a numeric DEFAULT 1.0", "a numeric DEFAULT 1"),
    ("postgresql", "a char(3) DEFAULT 'abc'", "a char(3) DEFAULT 'abc'::char"),
    ("postgresql", "a some_domain DEFAULT NULL", "a some_domain"),
    ("postgresql", '"user" text CHECK ("user" <> \'\')', "\"user\" text CHECK (user <> '')"),
    ("postgresql", "a int CONSTRAINT mine PRIMARY KEY", "a int PRIMARY KEY"),
    ("postgresql", r"a text DEFAULT E'\n'", r"a text DEFAULT '\n'"),
    ("postgresql", "CREATE TYPE e AS ENUM ('a', 'b');", "CREATE TYPE e AS ENUM ('b', 'a');"),
    (
        "postgresql",
        "DO $$\nif x:\n  y()\n  z()\n$$ LANGUAGE plpython3u;",
        "DO $$\nif x:\n  y()\nz()\n$$ LANGUAGE plpython3u;",
    ),
    ("mysql", "CREATE TABLE Status (a INT);", "CREATE TABLE status (a INT);"),
    ("mysql", "DROP TABLE a, Status;", "DROP TABLE a, status;"),
    ("mysql", "CREATE VIEW v AS SELECT a FROM b x, User;", "CREATE VIEW v AS SELECT a FROM b x, user;"),
    ("mysql", "CREATE VIEW v AS SELECT a AS Year FROM t;", "CREATE VIEW v AS SELECT a AS year FROM t;"),
    ("mysql", "CREATE VIEW v AS SELECT a FROM `Order`;", "CREATE VIEW v AS SELECT a FROM `order`;"),
    ("mysql", "CREATE VIEW v AS SELECT `null` FROM t;", "CREATE VIEW v AS SELECT null FROM t;"),
    ("mysql", "a INT UNIQUE, b INT REFERENCES t (a)", "a INT UNIQUE, b INT, FOREIGN KEY (b) REFERENCES t (a)"),
    ("mysql", "a ENUM('x', 'y')", "a ENUM('y', 'x')"),
    ("mysql", "a INT DEFAULT 1 DEFAULT 2", "a INT DEFAULT 2 DEFAULT 1"),
    ("postgresql", "a real CHECK (CAST(1 + a AS int) > 0)", "a real CHECK (1 + a::int > 0)"),
    ("mysql", "a INT UNSIGNED", "a INT"),
    ("mysql", "a INT DEFAULT NULL NOT NULL", "a INT NOT NULL"),
    ("mysql", "`key` INT, UNIQUE (`key`)", "`key` INT, UNIQUE (key)"),
    ("postgresql", 'CREATE INDEX i ON "user" (a);', "CREATE INDEX i ON user (a);"),
    ("sqlite", "a TEXT DEFAULT (date('now'))", "a TEXT DEFAULT date('now')"),
    ("mysql", "a TINYINT(1)", "a TINYINT"),
    ("sqlite", "a INTEGER PRIMARY KEY", "a INT PRIMARY KEY"),
    ("sqlite", "a INTEGER PRIMARY KEY DESC", "a INTEGER, PRIMARY KEY (a DESC)"),
    ("sqlite", 'a TEXT DEFAULT "New"', 'a TEXT DEFAULT "new"'),
    ("sqlite", 'a TEXT CHECK (a IN ("x", "Y"))', 'a TEXT CHECK (a IN ("x", "y"))'),
    ("sqlite", 'INSERT INTO t VALUES ("Ab");', 'INSERT INTO t VALUES ("ab");'),
]


@pytest.mark.parametrize(("dialect", "first", "second"), SAME)
def test_same(dialect, first, second):
    assert_intact(script(dialect, first), script(dialect, second), "dbschema")


@pytest.mark.parametrize(("dialect", "first", "second"), DIFFERENT)
def test_different(dialect, first, second):
    report = fidelity.score(script(dialect, first), script(dialect, second), "dbschema")
    assert "critical" in [change.severity for change in report.changes] or report.changes[0].kind == "moved"
    assert not report.problems


@pytest.mark.parametrize(
    ("seed", "old", "new", "expected"),
    [
        (LIBRARY, "(120) NOT NULL", "(120)", ("members > email > nullability", "deleted", "critical")),
        (LIBRARY, "(120)", "(100)", ("members > email > type", "corrupted", "critical")),
        (LIBRARY, "DEFAULT 0", "DEFAULT 1", ("loans > fine > default", "corrupted", "critical")),
        (LIBRARY, " UNIQUE DEFAULT", " DEFAULT", ("members > unique (card)", "deleted", "critical")),
        (LIBRARY, "    card  bigint", "    cart  bigint", ("members > card > name", "corrupted", "critical")),
        (LIBRARY, " ON DELETE CASCADE", "", ("loans > foreign key (member_id) > on delete", "deleted", "critical")),
        (LIBRARY, "fine >= 0", "fine > 0", ("loans > check > condition", "corrupted", "critical")),
        (LIBRARY, "(member_id, isbn)", "(isbn)", ("loans > unique one_loan > columns", "corrupted", "critical")),
        (LIBRARY, "CREATE INDEX", "CREATE UNIQUE INDEX", ("index open_loans", "corrupted", "critical")),
        (LIBRARY, "'returned', ", "", ("type loan_state > value 2", "deleted", "critical")),
        (LIBRARY, "LEFT JOIN", "JOIN", ("view debts > clause 5 > words 1-2", "corrupted", "critical")),
        (LIBRARY, "RETURN NEW", "RETURN OLD", ("function tidy > clause 4", "corrupted", "critical")),
        (LIBRARY, "van@", "vat@", ("copy members > row 2 > email", "corrupted", "critical")),
        (LIBRARY, "in lower case", "in upper case", ("comment 2", "corrupted", "minor")),
        (SHOP, "(8,2) NOT NULL", "(8,2)", ("products > price > nullability", "deleted", "critical")),
        (SHOP, "PRIMARY KEY (`id`),", "", ("Orders > primary key", "deleted", "critical")),
        (SHOP, "ENGINE=InnoDB", "ENGINE=MyISAM", ("Orders > engine", "corrupted", "major")),
        (SHOP, "the till", "the tile", ("Orders > status > comment", "corrupted", "major")),
        (SHOP, "40101", "50101", ("set names utf8mb4 > version", "corrupted", "major")),
        (SHOP, "3.25", "3.75", ("insert into products > row 1 > price", "corrupted", "critical")),
        (TRAILS, "STRICT, ", "", ("trails > attribute 1", "deleted", "critical")),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_one_edit_is_one_change_at_its_line(seed, old, new, expected):
    change = only_change(seed, edited(seed, old, new), "dbschema")
    assert (change.path, change.kind, change.severity) == expected
    assert change.seed.line == change.seed.end_line == seed[: seed.index(old)].count("\n") + 1


@pytest.mark.parametrize(
    ("seed", "old", "new", "code"),
    [
        (LIBRARY, "REFERENCES members", "REFERENCES people", "undefined-table"),
        (LIBRARY, "REFERENCES members", 'REFERENCES "Members"', "undefined-table"),
        (LIBRARY, "members (id) ON", "members (uid) ON", "undefined-column"),
        (LIBRARY, '"order"', "order", "reserved-word"),
        (LIBRARY, "IDENTITY\n", "IDENTITY,\n", "syntax"),
        (LIBRARY, "'lost');", "'lost')", "syntax"),
        (LIBRARY, "\\.\n", "", "syntax"),
        (TRAILS, "INTEGER PRIMARY KEY", "INTEGER KEY", "syntax"),
        (TRAILS, "STRICT,", "STRICT", "syntax"),
        (SHOP, "utf8mb4 */", "utf8mb4", "syntax"),
        (SHOP, "DELIMITER ;;\n", "", "wrong-delimiter"),
        (SHOP, "DELIMITER ;\n", "", "wrong-delimiter"),
        (SHOP[: SHOP.index("ALTER TABLE")], "DELIMITER ;\n", "", "wrong-delimiter"),
        (SHOP, "TABLE `products` (", 'TABLE "products" (`n` int AUTO_INCREMENT,', "bad-quotes"),
        (SHOP, "ON UPDATE CASCADE", "ON UPDATE CASCADE ON UPDATE NO ACTION", "syntax"),
        (SHOP, "IF NEW.price <", "IF NEW.price '", "syntax"),
        (LIBRARY, " UNIQUE DEFAULT", " UNIQUE KEY DEFAULT", "syntax"),
        (LIBRARY, "SET client", "DELIMITER ;\nSET client", "syntax"),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_problems(seed, old, new, code):
    assert codes(fidelity.score(seed, edited(seed, old, new), "dbschema")) == [code]


@pytest.mark.parametrize(
    ("seed", "old", "new"),
    [
        (LIBRARY, "'returned'", "'returned"),
        (LIBRARY, '"Joined"', '"Joined'),
        (LIBRARY, "char(13)", "char(13"),
        (LIBRARY, "AS $$", "AS"),
        (LIBRARY, "building. */", "building."),
        (LIBRARY, "SET client", "Here is the schema:\n```sql\nSET client"),
        (SHOP, "'paid')", "'paid)"),
        (SHOP, "`status` enum", "`status enum"),
        (SHOP, "CONSTRAINT `sold`", "CONSTRANT `sold`"),
        (SHOP, "END ;;", "END"),
        (TRAILS, "END;", ""),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_a_syntax_error_does_not_cost_the_rest(seed, old, new):
    report = fidelity.score(seed, edited(seed, old, new), "dbschema")
    assert "syntax" in codes(report)
    assert report.retention > 0.9, summary(report)


def test_a_lost_comma_leaves_both_columns():
    report = fidelity.score(SHOP, edited(SHOP, "`title` text,", "`title` text"), "dbschema")
    assert [(problem.code, problem.span.line) for problem in report.problems] == [("syntax", 19)]
    assert not report.changes


def test_a_reply_round_the_script_costs_no_statement():
    report = fidelity.score(SHOP, f"Here's the schema:\n\n```sql\n{SHOP}```\nThat is all.", "dbschema")
    assert [kind for _, kind, _ in summary(report)] == ["added", "added"]


def test_prose_is_not_cut_into_tokens():
    text = SHOP + "word and word " * 20_000
    fidelity.parse(SHOP)
    tracemalloc.start()
    document = fidelity.parse(text, "dbschema")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert codes(document) == ["syntax"]
    assert peak < 40 * len(text)


def test_a_privilege_on_nothing_is_a_change():
    assert only_change(LIBRARY, edited(LIBRARY, "ON debts TO", "ON TO")).severity == "major"


def test_a_string_may_hold_statements():
    text = "INSERT INTO notes VALUES ('a;\nCREATE TABLE b (c INT); -- d\n', 1);\nDROP TABLE e;"
    document = fidelity.parse(text, "dbschema")
    assert [node.title for node in document.roots["<text>"].children] == ["insert into notes", "drop table e"]
    assert not document.problems


def test_a_file_cut_off_in_a_table():
    report = fidelity.score(SHOP, SHOP[: SHOP.index("`price` decimal")], "dbschema")
    assert report.deletion > 0.4 > 0.02 > report.corruption
    assert "syntax" in codes(report)


@pytest.mark.parametrize(
    ("text", "dialect"), [(LIBRARY, "postgresql"), (SHOP, "mysql"), (TRAILS, "sqlite")], ids=range(3)
)
def test_detection(text, dialect):
    document = fidelity.parse(text)
    assert (document.domain, *document.formats.values()) == ("dbschema", dialect)


@pytest.mark.parametrize(
    "text",
    [
        "# Schema\n\n```sql\nCREATE TABLE t (a INT);\n```\n",
        'db.execute("""\nCREATE TABLE t (a INT);\n""")\n',
        "Create table settings for the guests; then serve.\n",
    ],
)
def test_text_that_quotes_sql_is_not_claimed(text):
    assert "dbschema" not in likely_domains(None, text)
