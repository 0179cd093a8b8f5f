"""A domain whose files spell out a tree, so that the aligner can be tested with no format in the way.

A file has one record a line: `key: field=value field=value ...`. A field whose name starts with `!` is
essential and one with `#` a remark; a value that starts with `@` refers to the record of that label,
which is written `key@label:`.
"""

import fidelity
from fidelity import Domain, Format, Group, Kind, Reference, Value

RECORD = Kind("record", record=True)
KEY = Kind("key")
FIELDS = {"!": Kind("field", "essential"), "#": Kind("field", "remark")}
FIELD = Kind("field")


def reader(kind):
    def read(source):
        records, start = [], 0
        for line in source.text.splitlines():
            end = start + len(line)
            head, colon, rest = line.partition(":")
            if colon and all("=" in field for field in rest.split()):
                key, _, label = head.partition("@")
                fields = [Value(KEY, key)] if key else []
                for name, value in (field.split("=", 1) for field in rest.split()):
                    if value.startswith("@"):
                        fields.append(Reference(FIELD, value, name=name, target=value[1:]))
                    else:
                        fields.append(Value(FIELDS.get(name[:1], FIELD), value, name=name))
                records.append(Group(RECORD, fields, start, end, key=key or None, label=label or None))
            elif line.strip():
                records.append(source.raw(start, end, "not a record"))
            start = end + 1
        return Group(kind, records)

    return read


fidelity.register(Domain("toy-list", [Format("list", reader(Kind("list", ordered=True)))]))
fidelity.register(Domain("toy-bag", [Format("bag", reader(Kind("bag")))], files="pooled"))


def score(seed, candidate, domain="toy-list"):
    """Scores two lists of lines."""
    return fidelity.score("\n".join(seed), "\n".join(candidate), domain)
