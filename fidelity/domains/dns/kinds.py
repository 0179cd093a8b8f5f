"""The sorts of node in a zone."""

from fidelity.tree import Kind

ZONE = Kind("zone")
#: Its children are its owner, TTL, class and type, and then its data.
RECORD = Kind("record", record=True)
INCLUDE = Kind("include", record=True)
OWNER = Kind("name", "essential")
TTL = Kind("TTL", "essential")
CLASS = Kind("class")
TYPE = Kind("type", "essential")
DATA = Kind("data", "essential")
#: A domain name in a record's data.
HOST = Kind("host", "essential", family="data")
ORIGIN = Kind("$ORIGIN")
#: A `$TTL` or an `$ORIGIN` that no record depends on.
UNUSED = Kind("directive", "remark", optional=True)
#: As a record, with its range as the last child.
GENERATE = Kind("generate", record=True)
RANGE = Kind("range", "essential")
