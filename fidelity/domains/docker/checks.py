"""Problems between instructions: one that is in no stage, and a stage that does not exist."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fidelity.domains.docker import kinds
from fidelity.syntax.patterns import compiled
from fidelity.tree import RAW, Node, Source

UNDEFINED_STAGE = "undefined-stage"
MISSING_FROM = "missing-from"

# An image has a tag, a digest or a registry, unless it is one of the few that are often copied from as they are.
_STAGE_NAME = compiled(r"(?!(?:scratch|alpine|busybox|composer|docker|nginx)$)[\w-]++")


def check_stages(source: Source, records: Sequence[Node]) -> None:
    for node in records:
        if node.kind is kinds.STAGE or node.kind is RAW:
            break
        if node.kind is not kinds.PARAGRAPH and not (node.name or "").startswith("ARG "):
            source.problem(MISSING_FROM, "no FROM comes before this instruction", node)
            break
    stages = [node for node in records if node.kind is kinds.STAGE]
    known = {child.meaning for stage in stages for child in stage.children if child.kind is kinds.STAGE_NAME}
    known.update(map(str, range(len(stages) - 1)))
    for node in records:
        if node.name in ("COPY", "RUN") and source.text.find("from=", node.start, node.end) >= 0:
            for name in _origins(node):
                if name not in known and _STAGE_NAME.fullmatch(name):
                    source.problem(UNDEFINED_STAGE, f"there is no stage {name} to take files from", node)


def _origins(instruction: Node) -> Iterator[str]:
    for flag in instruction.children:
        if flag.name == "--from":
            yield flag.meaning
        elif flag.name == "--mount":
            yield from (option.meaning for option in flag.children if option.name == "from")
