"""The words that cannot be a name without quotes, and the synonyms of types."""

from __future__ import annotations

from fidelity.syntax.tokens import word_set

_EVERYWHERE = """all and as case check collate create default distinct else except foreign from group having in
intersect into is join limit not null on or order primary references select table then to union unique using when
where"""

# As `pg_get_keywords()` of version 15 lists them.
POSTGRESQL = word_set(f"""{_EVERYWHERE} analyse analyze any array asc asymmetric authorization binary both cast
collation column concurrently constraint cross current_catalog current_date current_role current_schema current_time
current_timestamp current_user deferrable desc do end false fetch for freeze full grant ilike initially inner isnull
lateral leading left like localtime localtimestamp natural notnull offset only outer overlaps placing returning right
session_user similar some symmetric tablesample trailing true user variadic verbose window with""")

# As `information_schema.keywords` of version 9 lists them.
MYSQL = word_set(f"""{_EVERYWHERE} accessible add alter analyze asc asensitive before between bigint binary blob both
by call cascade change char character column condition constraint continue convert cross cume_dist current_date
current_time current_timestamp current_user cursor database databases day_hour day_microsecond day_minute day_second
dec decimal declare delayed delete dense_rank desc describe deterministic distinctrow div double drop dual each elseif
empty enclosed escaped exists exit explain false fetch first_value float float4 float8 for force fulltext function
generated get grant grouping groups high_priority hour_microsecond hour_minute hour_second if ignore index infile inner
inout insensitive insert int int1 int2 int3 int4 int8 integer interval io_after_gtids io_before_gtids iterate
json_table key keys kill lag last_value lateral lead leading leave left library like linear lines load localtime
localtimestamp lock long longblob longtext loop low_priority match maxvalue mediumblob mediumint mediumtext middleint
minute_microsecond minute_second mod modifies natural no_write_to_binlog nth_value ntile numeric of optimize
optimizer_costs option optionally out outer outfile over partition percent_rank precision procedure purge range rank
read read_write reads real recursive regexp release rename repeat replace require resignal restrict return revoke right
rlike row row_number rows schema schemas second_microsecond sensitive separator set show signal smallint spatial
specific sql sql_big_result sql_calc_found_rows sql_small_result sqlexception sqlstate sqlwarning ssl starting stored
straight_join system terminated tinyblob tinyint tinytext trailing trigger true undo unlock unsigned update usage use
utc_date utc_time utc_timestamp values varbinary varchar varcharacter varying virtual while window with write xor
year_month zerofill""")

SQLITE = word_set(f"""{_EVERYWHERE} add alter autoincrement between commit deferrable delete drop escape exists index
insert isnull nothing notnull returning set transaction update values""")

#: Whether or not they are reserved, these mean something else in an expression once they are quoted.
SPECIAL = word_set("current_date current_time current_timestamp true false char bit")

COMMON_TYPES = {
    "int4": "integer",
    "int8": "bigint",
    "character": "char",
    "character varying": "varchar",
    "char varying": "varchar",
    "dec": "numeric",
    "decimal": "numeric",
    "bool": "boolean",
}
POSTGRESQL_TYPES = COMMON_TYPES | {
    "int2": "smallint",
    "serial2": "smallserial",
    "serial4": "serial",
    "serial8": "bigserial",
    "float4": "real",
    "float8": "double precision",
    "float": "double precision",
    "bit varying": "varbit",
    "timestamp without time zone": "timestamp",
    "timestamp with time zone": "timestamptz",
    "time without time zone": "time",
    "time with time zone": "timetz",
}
#: Types with the display width that they have if none is given.
MYSQL_WIDTHS = {
    f"{name}({width}){sign}": name + sign
    for name, widths in {
        "tinyint": (4, 3),
        "smallint": (6, 5),
        "mediumint": (9, 8),
        "integer": (11, 10),
        "bigint": (20, 20),
    }.items()
    for width, sign in zip(widths, ("", " unsigned"), strict=True)
}
MYSQL_TYPES = COMMON_TYPES | {
    "int1": "tinyint",
    "int2": "smallint",
    "int3": "mediumint",
    "bool": "tinyint(1)",
    "boolean": "tinyint(1)",
    "fixed": "numeric",
    "double precision": "double",
    "real": "double",
}
