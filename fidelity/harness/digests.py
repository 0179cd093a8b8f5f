"""Digests that are the same in any process. Logs hold them, so to change one is to keep old logs from resuming."""

from __future__ import annotations

import json
from hashlib import sha256

from fidelity.tree.decoding import as_bytes


def digest(*data: object) -> str:
    return digest_of_content(json.dumps(data, default=repr))


def digest_of_content(content: str | bytes) -> str:
    return sha256(as_bytes(content)).hexdigest()[:16]
