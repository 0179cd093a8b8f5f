"""What did this edit do to my document?

`score(seed, candidate)` reports retention, deletion and corruption, with every change located.
Only the names in `__all__` are public. Each is loaded when it is first used.
"""

# Not from `typing`, which takes about as long to import as Python takes to start.
TYPE_CHECKING = False

if TYPE_CHECKING:
    from fidelity.errors import (
        ConflictError,
        DomainError,
        FidelityError,
        FidelityWarning,
        HarnessError,
        LimitError,
        MissingExtraError,
        OptionError,
        PatchError,
        PolicyError,
        RejectedError,
        SourceError,
        StoreError,
    )
    from fidelity.gate.checking import check
    from fidelity.gate.histories import history
    from fidelity.gate.patches.applying import apply_patch
    from fidelity.gate.replies import Reply, read_reply
    from fidelity.gate.steps.guarding import Step, guard, retry
    from fidelity.gate.steps.restoring import restore
    from fidelity.gate.stored import from_dict
    from fidelity.harness.batches.many import PairResult, score_many
    from fidelity.harness.delegates import Request, Response
    from fidelity.harness.relays.relaying import relay
    from fidelity.harness.summaries.summarizing import summarize
    from fidelity.options import Options
    from fidelity.reading import parse
    from fidelity.registry import DomainInfo, FormatInfo, list_domains, register
    from fidelity.render.html import to_html
    from fidelity.report import Change, Report
    from fidelity.scoring import score
    from fidelity.timeline import Checkpoint, History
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
    from fidelity.verdict import Verdict, Violation

__version__ = "0.1.0"

__all__ = [
    "Change",
    "Checkpoint",
    "Column",
    "ConflictError",
    "Document",
    "Domain",
    "DomainError",
    "DomainInfo",
    "FidelityError",
    "FidelityWarning",
    "Format",
    "FormatInfo",
    "Group",
    "HarnessError",
    "Heading",
    "History",
    "Inherited",
    "Kind",
    "LimitError",
    "Mark",
    "MissingExtraError",
    "Node",
    "Number",
    "OptionError",
    "Options",
    "PairResult",
    "PatchError",
    "PolicyError",
    "Problem",
    "Reference",
    "RejectedError",
    "Reply",
    "Report",
    "Request",
    "Response",
    "Source",
    "SourceError",
    "Span",
    "Step",
    "StoreError",
    "Table",
    "Text",
    "Value",
    "Verbatim",
    "Verdict",
    "Violation",
    "apply_patch",
    "check",
    "from_dict",
    "guard",
    "history",
    "list_domains",
    "parse",
    "read_reply",
    "register",
    "relay",
    "restore",
    "retry",
    "score",
    "score_many",
    "summarize",
    "to_html",
]

# Each stands after those that it imports, so that threads take their import locks in one order.
_HOMES = (
    "errors",
    "options",
    "tree",
    "registry",
    "reading",
    "report",
    "scoring",
    "timeline",
    "verdict",
    "gate.stored",
    "gate.replies",
    "gate.patches.applying",
    "gate.checking",
    "gate.histories",
    "gate.steps.guarding",
    "gate.steps.restoring",
    "render.html",
    "harness.delegates",
    "harness.batches.many",
    "harness.relays.relaying",
    "harness.summaries.summarizing",
)

# Hidden from type checkers, which would let any misspelt name through.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        modules = (import_module(f"{__name__}.{home}") for home in _HOMES)
        value = globals()[name] = next(getattr(module, name) for module in modules if hasattr(module, name))
        return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
