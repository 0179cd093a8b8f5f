"""The kinds of node in a graph's tree."""

from fidelity.tree import Kind

GRAPHS = Kind("graphs")
GRAPH = Kind("graph")
TYPE = Kind("type", "essential")
STRICT = Kind("strict", "essential")
NAME = Kind("name", family="id")
ID = Kind("id", "essential")

# Essential, so that a node that moves from one to another is critical.
CLUSTER = Kind("cluster", "essential", family="subgraph")
SUBGRAPH = Kind("subgraph")
MEMBER = Kind("member")

# Essential, so that a label that passes from one to another is critical.
NODE = Kind("node", "essential", record=True)
EDGE = Kind("edge", "essential", record=True)
ENDS = Kind("ends", "essential")
EDGE_ORDER = Kind("edge order")
NODE_ORDER = Kind("node order", "remark")

SETTINGS = Kind("settings")
ATTRIBUTE = Kind("attribute")
LABEL = Kind("label", "essential", family="attribute")
ATTACHMENT = Kind("attachment", "essential", family="attribute")
OVERRIDDEN = Kind("overridden attribute", "remark")

HTML = Kind("HTML label", "essential", ordered=True, family="attribute")
TAG = Kind("tag")
TEXT = Kind("text", "essential")
