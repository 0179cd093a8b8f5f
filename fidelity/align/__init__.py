"""The aligner: it finds what differs between two trees, and knows no format."""

from fidelity.align.aligner import align
from fidelity.align.findings import ChangeKind, Finding
from fidelity.align.severity import Severity

__all__ = ["ChangeKind", "Finding", "Severity", "align"]
