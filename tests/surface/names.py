"""The public names of the Python API, a line for each."""

import ast
import inspect
import re
import typing
from importlib import import_module
from textwrap import dedent

MODULES = [
    "fidelity",
    "fidelity.testing",
    *(f"fidelity.integrations.{name}" for name in ("chat", "delegate52", "inspect_ai", "promptfoo")),
]
# The library makes these, and the caller only reads them.
NOT_CONSTRUCTED = {
    *("Change", "Checkpoint", "Document", "DomainInfo", "FormatInfo", "History", "Node", "PairResult", "Problem"),
    *("Reply", "Report", "Source", "Span", "Step", "Verdict", "Violation"),
}
# What the aligner and the built-in domains use of the tree. docs/stability.md names them too.
PRIVATE = {
    "Node": {"changed", "digest", "essential", "linked", "moved", "scale", "shift", "with_children"},
    "Value": {"form"},
    "Text": {"extents"},
    "Kind": {"essential_unit", "unit"},
    "Domain": {"reconcile"},
    "Source": {"line_starts"},
}


def python_names():
    for module in map(import_module, MODULES):
        for name in module.__all__:
            value, path = getattr(module, name), f"{module.__name__}.{name}"
            yield from _class(path, value) if inspect.isclass(value) else [path + _signature(value)]


def _class(path, cls):
    bases = [base for base in cls.__mro__[1:] if base.__module__.startswith("fidelity")]
    if issubclass(cls, BaseException):
        yield f"{path} derives from {', '.join(base.__name__ for base in cls.__bases__)}"
    else:
        private = PRIVATE.get(cls.__name__, ())
        yield path + ("" if cls.__name__ in NOT_CONSTRUCTED else _signature(cls, private))
        yield from (f"{path} derives from {base.__name__}" for base in bases[:1])
    hidden = PRIVATE.get(cls.__name__, set()).union(*map(_members, bases))
    for name in sorted(_members(cls) - hidden):
        member = inspect.getattr_static(cls, name, None)
        member = member.__wrapped__ if type(member).__name__ == "Twin" else member
        yield f"{path}.{name}" + (_signature(member, {"self"}) if inspect.isfunction(member) else _choices(cls, name))


def _members(cls):
    names = {*vars(cls), *vars(cls).get("__annotations__", ())}
    if inspect.isfunction(init := vars(cls).get("__init__")) and not hasattr(cls, "__slots__"):
        nodes = ast.walk(ast.parse(dedent(inspect.getsource(init))))
        names |= {node.attr for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)}
    return {name for name in names if not name.startswith("_") or name in ("__bool__", "__call__")}


def _choices(cls, name):
    annotation = vars(import_module(cls.__module__)).get(vars(cls).get("__annotations__", {}).get(name))
    return f": {' | '.join(typing.get_args(annotation))}" if typing.get_origin(annotation) is typing.Literal else ""


def _signature(function, left_out=()):
    """Without annotations, which name private aliases, and with the keywords of a policy spelled out."""
    parameters = []
    for each in inspect.signature(function).parameters.values():
        if each.kind is each.VAR_KEYWORD and re.search(r"Unpack\[.*Settings\]", str(each.annotation)):
            keywords = import_module("fidelity.gate.policies").Settings.__annotations__
            parameters += [inspect.Parameter(name, each.KEYWORD_ONLY, default=None) for name in keywords]
        elif each.name not in left_out:
            parameters.append(each.replace(annotation=each.empty))
    return str(inspect.Signature(parameters))
