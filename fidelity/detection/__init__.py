"""Which domain a document is in, and which format each file is in."""

from fidelity.detection.domains import MIXED, TEXT, detect_domain, is_known_file_name, likely_domains
from fidelity.detection.formats import choose_format

__all__ = ["MIXED", "TEXT", "choose_format", "detect_domain", "is_known_file_name", "likely_domains"]
