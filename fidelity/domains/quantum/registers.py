"""The check that each register is declared before it is used, and is large enough."""

from __future__ import annotations

import re
from collections.abc import Sequence

from fidelity.domains.quantum.statements import (
    BIT,
    BLOCK,
    DECLARATION,
    IDENTIFIER,
    INCLUDE,
    NAME,
    OPERATION,
    QUBIT,
    SIZE,
)
from fidelity.syntax.patterns import compiled
from fidelity.tree import RAW, Node, Source

_REGISTER = compiled(rf"({IDENTIFIER})(?:\[([0-9]{{1,18}})\]\Z)?")
_COMPARED_REGISTER = compiled(rf"\(\s*+({IDENTIFIER})\s*+(?:\[[0-9]++\]\s*+)?+==\s*+[0-9]++\s*+\)")
_LIBRARIES = ("qelib1.inc", "stdgates.inc")


def check_registers(source: Source, statements: Sequence[Node]) -> None:
    # A file that we cannot see may declare any register.
    if len(source.siblings) < 2 and all(
        node.meaning in _LIBRARIES for node in statements if node.kind is INCLUDE and node.name == "include"
    ):
        _check_scope(source, statements, {}, set(), is_global=True)


def _check_scope(
    source: Source, nodes: Sequence[Node], sizes: dict[str, int | None], reported: set[str], *, is_global: bool = False
) -> None:
    """`sizes` has each name in scope, with its size where that is a plain number. It is left as it was."""
    outer: dict[str, int | None] = {}
    added = []
    sound: set[str] = set()
    for node in nodes:
        if node.kind is OPERATION:
            for operand in node.children:
                if operand.meaning not in sound and operand.kind in (QUBIT, BIT):
                    sound.add(operand.meaning)
                    _check_operand(source, node, operand, sizes, reported)
        elif node.kind is DECLARATION or node.kind is NAME:
            name = node.meaning or str(node.key)
            if name not in sizes:
                added.append(name)
            elif name not in outer:
                outer[name] = sizes[name]
            size = "".join([field.meaning for field in node.children if field.kind is SIZE])
            sizes[name] = int(size) if size.isdecimal() and len(size) < 19 else None
        elif node.kind is BLOCK:
            # Within a block, a condition may name a loop's variable, which `sizes` lacks.
            if is_global:
                _check_condition(source, node, sizes, reported)
            _check_scope(source, node.children, sizes, reported)
        elif node.kind is RAW:
            # It may be a declaration, and has its problem already.
            reported.update(re.findall(IDENTIFIER, node.meaning))
    sizes.update(outer)
    for name in added:
        del sizes[name]


def _check_condition(source: Source, block: Node, sizes: dict[str, int | None], reported: set[str]) -> None:
    """One such as `(c == 1)`, which is the only form in version 2."""
    if len(block.children) < 2 or block.children[0].meaning not in ("if", "while"):
        return
    condition = block.children[1]
    found = _COMPARED_REGISTER.fullmatch(source.text, condition.start, condition.end)
    if found and (name := found[1]) not in sizes and name not in reported:
        source.problem("undefined-register", f"{name} is not declared", condition)
        reported.add(name)


def _check_operand(
    source: Source, operation: Node, operand: Node, sizes: dict[str, int | None], reported: set[str]
) -> None:
    register = _REGISTER.match(operand.meaning)
    if register is None or (name := register[1]) in reported:
        return
    if name not in sizes:
        source.problem("undefined-register", f"{name} is not declared", operation)
        reported.add(name)
    elif register[2] and (size := sizes[name]) is not None and int(register[2]) >= size:
        source.problem("index-out-of-range", f"{operand.meaning} is past the end of {name}", operation)
        reported.add(name)
