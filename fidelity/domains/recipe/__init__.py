"""Recipes, in plain text, Markdown or Cooklang.

Content: ingredients with their quantities and the part of the recipe that they are for; steps in their order, with
the quantities, temperatures and times in them; any other text, as prose.
Ignored: the order of the ingredients in a list, how an amount or a unit is spelled, wrapping, bullets, bold type
and ruled lines. The numbers of entries are checked, not compared.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from fidelity.domains.recipe import kinds
from fidelity.domains.recipe.blocks import INGREDIENTS, STEPS
from fidelity.domains.recipe.cooklang import read_cooklang
from fidelity.domains.recipe.entries import read_alike
from fidelity.domains.recipe.typed import parts_entries, read_typed
from fidelity.options import Options
from fidelity.syntax.outline import PLAIN_LINES, rewrapped
from fidelity.syntax.reconciling import file_by_file
from fidelity.syntax.sections import mark_strays
from fidelity.syntax.sniffing import HEAD
from fidelity.tree import Domain, Format, Node, Side, Source

_HEADING = r"[#*=\- ]{{0,8}}(?i:{})\b[^\n.]{{0,30}}\n"
_MEASURED = (
    r"[-*•]? *+[0-9¼-¾][0-9¼-¾/., ]{0,6}(?i:k?g|ml|cups?|tb?sp|t(?:ea|able)spoons?|oz|ounces?|lbs?|pounds?|grams?)\b"
)
_TYPED = (
    rf"\A{PLAIN_LINES}(?:Ingredient 1: \S|{_HEADING.format(INGREDIENTS)}(?>(?:.*+\n){{0,16}}?{_MEASURED})"
    rf"(?:.*+\n){{1,80}}?(?:{_HEADING.format(STEPS)}|(?:Step )?1[.:)] ))"
)
_COOKLANG = (
    rf"\A(?>{PLAIN_LINES}[^\n`\"{{<|]{{0,400}}?(?<!\S)@\w[^\n@{{]{{0,40}}\{{[0-9][0-9/. ]{{0,8}}%[A-Za-z ]{{1,12}}\}})"
)


def _is_typed(source: Source) -> bool:
    if source.name is None:
        return re.match(_TYPED, source.text[:HEAD]) is not None
    return source.name.lower().endswith((".txt", ".md")) and not re.match(_COOKLANG, source.text[:HEAD])


def _reconcile(seed: Side, candidate: Side, options: Options) -> tuple[Node, Node, Sequence[str]]:
    def reconcile(old: Node, new: Node) -> tuple[Node, Node]:
        old, new = read_alike(*rewrapped(old, new, options, read_typed, parts_entries))
        return mark_strays(old, new, lambda node: not node.kind.loose, kinds.INGREDIENT)

    return *file_by_file(seed.root, candidate.root, reconcile), ()


DOMAIN = Domain(
    "recipe",
    [
        Format("text", read_typed, (".txt",), pattern=_TYPED, sniff=_is_typed),
        Format("cooklang", read_cooklang, (".cook",), pattern=_COOKLANG),
    ],
    aliases=("recipes", "cooklang"),
    summary="recipes in plain text, Markdown and Cooklang",
    reconcile=_reconcile,
)
