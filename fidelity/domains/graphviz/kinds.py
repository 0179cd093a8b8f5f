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

NODE = Kind("node", record=True)
EDGE = Kind("edge", record=True)
ENDS = Kind("ends", "essential")
EDGE_ORDER = Kind("edge order")

ATTRIBUTE = Kind("attribute")
LABEL = Kind("label", "essential", family="attribute")
ATTACHMENT = Kind("attachment", "essential", family="attribute")
OVERRIDDEN = Kind("overridden attribute", "remark")

HTML = Kind("HTML label", "essential", ordered=True, family="attribute")
TAG = Kind("tag")
TEXT = Kind("text", "essential")
