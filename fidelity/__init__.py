"""What did this edit do to my document?

`score(seed, candidate)` reports retention, deletion and corruption, with every change located.
Only the names in `__all__` are public.
"""

from fidelity.errors import (
    DomainError,
    FidelityError,
    FidelityWarning,
    LimitError,
    MissingExtraError,
    OptionError,
    SourceError,
)
from fidelity.options import Options
from fidelity.reading import parse
from fidelity.registry import DomainInfo, list_domains, register
from fidelity.report import Change, Report
from fidelity.scoring import score
from fidelity.tree import (
    Column,
    Document,
    Domain,
    Format,
    Group,
    Heading,
    Inherited,
    Kind,
    Mark,
    Node,
    Number,
    Problem,
    Reference,
    Source,
    Span,
    Table,
    Text,
    Value,
    Verbatim,
)

__version__ = "0.1.0"

__all__ = [
    "Change",
    "Column",
    "Document",
    "Domain",
    "DomainError",
    "DomainInfo",
    "FidelityError",
    "FidelityWarning",
    "Format",
    "Group",
    "Heading",
    "Inherited",
    "Kind",
    "LimitError",
    "Mark",
    "MissingExtraError",
    "Node",
    "Number",
    "OptionError",
    "Options",
    "Problem",
    "Reference",
    "Report",
    "Source",
    "SourceError",
    "Span",
    "Table",
    "Text",
    "Value",
    "Verbatim",
    "list_domains",
    "parse",
    "register",
    "score",
]
