"""Dockerfiles and Containerfiles.

Content: parser directives, instructions in order with their flags and here-documents, and comments.
Ignored: the case of keywords, continuations, the order of flags, and quoting that Docker removes.

https://docs.docker.com/reference/dockerfile/
"""

from fidelity.domains.docker.stages import read_dockerfile
from fidelity.domains.docker.words import KEYWORDS
from fidelity.tree import Domain, Format

_NAMES = ("dockerfile", "containerfile", "dockerfile.", "containerfile.")
_PATTERN = (
    r"(?i)\A(?:[ \t]*+(?:#.*+|ARG (?:.*\\\n)*+.*+)?\n)*+FROM[ \t]++(?:--\S++ ++)?\S++(?: ++AS ++\S++)?"
    rf"(?:\s++#.*+)*+\s++(?:{KEYWORDS})[ \t]"
)

DOMAIN = Domain(
    "docker",
    [Format("dockerfile", read_dockerfile, _NAMES, pattern=_PATTERN)],
    aliases=("dockerfile", "containerfile"),
    summary="Dockerfiles and Containerfiles",
)
