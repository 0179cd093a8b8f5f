"""The sorts of node in a listing."""

from fidelity.tree import Kind

LISTING = Kind("listing", "essential")
ENTRY = Kind("entry", "essential", record=True)
NAME = Kind("name", "essential")
MODE = Kind("mode", "essential")
SIZE = Kind("size", "essential")
USAGE = Kind("disk usage", "essential")
TARGET = Kind("target", "essential")
OWNER = Kind("owner")
GROUP = Kind("group")
MODIFIED = Kind("modified")
OBJECT = Kind("object")
#: A comment on an entry's own line.
NOTE = Kind("comment", "remark")
INODE = Kind("inode", "remark")
BLOCKS = Kind("blocks", "remark")
LINKS = Kind("links", "remark")
#: The character by which `ls` says that a file has an access list or other attributes.
ACCESS = Kind("access mark", "remark")

# These four are made only where two listings differ in them.
TYPE = Kind("type", "essential")
OWN_LINE = Kind("own line", "remark")
PRECISION = Kind("exact sizes")
COLUMN = Kind("column")

#: What says how a disk stores the files, and not what they are.
BOOKKEEPING = (INODE, BLOCKS, LINKS, ACCESS)
#: What a listing gives for all of its files, or for none.
COLUMNS = (MODE, SIZE, USAGE, OWNER, GROUP, MODIFIED, OBJECT, *BOOKKEEPING[:3])
