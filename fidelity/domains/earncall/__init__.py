"""Transcripts of earnings calls: turns under `Name:`, `Name -- Title` or a name alone, in sections.

Content: each speaker's name and title, the paragraphs that follow, participants, sections, and any other text.
Ignored: wrapping, ruled lines, and the punctuation and bold type that make a name a label.
A speaker heads a turn and does not hold it, so a label that is lost or misread leaves all words in their place.
"""

from __future__ import annotations

from collections.abc import Sequence

from fidelity.domains.earncall.attribution import mark_misattributed
from fidelity.domains.earncall.transcript import firm_breaks, read_transcript
from fidelity.options import Options
from fidelity.syntax.bulletins import opening_with
from fidelity.syntax.prose import emphasised_alike, reconcile_wrapping
from fidelity.syntax.reconciling import file_by_file
from fidelity.syntax.wrapping import is_page, wrapped_alike
from fidelity.tree import Domain, Format, Node, Side


def _reconcile(seed: Side, candidate: Side, options: Options) -> tuple[Node, Node, Sequence[str]]:
    old, new = wrapped_alike(seed.root, candidate.root, options, read_transcript, firm_breaks)
    old, new, _ = reconcile_wrapping(seed._replace(root=old), candidate._replace(root=new), options)
    return *file_by_file(*emphasised_alike(old, new), mark_misattributed), ()


DOMAIN = Domain(
    "earncall",
    [
        Format(
            "transcript",
            read_transcript,
            (".txt",),
            pattern=r"\A(?=(?s:.*?)\b(?i:(?:earnings|results|quarter)\s++(?:\S++\s++){0,4}?(?:call|webcast)\b))"
            + opening_with(
                r"[ \t]*+(?:\*\*)?(?:(?:Operator|Moderator)(?:\*\*)?(?::|[ \t]*+(?:\[1\])?$)"
                r"|(?i:(?:company|corporate|call) participants):?(?:\*\*)?$"
                r"|[A-Z][\w.'-]*+(?: [A-Z][\w.'-]*+){1,3}(?:\*\*)?:.{0,200}?\b[Ww]elcome\b.{0,120}? (?i:earnings) )"
            ),
            sniff=is_page,
        )
    ],
    aliases=("earnings", "earnings-call"),
    summary="transcripts of earnings calls",
    reconcile=_reconcile,
)
