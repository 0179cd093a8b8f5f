"""CoNLL-U treebanks. A word's number is only a label, so a head is compared by the word that it names."""

from fidelity.domains.treebank.sentences import read_conllu
from fidelity.tree import Domain, Format

_FIRST_WORD = r"^1\t(?:[^\t\n]++\t){5}(?:[0-9]++|_)\t(?:[a-zA-Z][^\t\n]*+|_)\t(?:_|[0-9.]++:[^\t\n]++)\t[^\t\n]++$"

DOMAIN = Domain(
    "treebank",
    [Format("conllu", read_conllu, (".conllu",), pattern=_FIRST_WORD)],
    aliases=("conllu", "conll-u"),
    summary="CoNLL-U treebanks",
)
