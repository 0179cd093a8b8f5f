"""Keep keys out of all that a relay writes."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

_MASK = "[secret]"
_NAME_OF_A_KEY = re.compile(r"(?i)(?:key|token|secret|password|passwd|credential|authorization)s?(?![a-z])")
_KEY_PREFIXES = ("sk-", "hf_", "ghp_", "github_pat_", "xai-", "gsk_", "AIza")
_KEY_WITHIN = re.compile(r"(?:\bBearer +|://[^\s/:@]*+:(?=[^\s/@]++@))([^\s@\"']+)")


def keys_among(settings: Iterable[tuple[str, str]]) -> list[str]:
    """The values that look like keys, by themselves or by their names. `MAX_TOKENS` and `KEY_FILE` hold none."""
    keys = []
    for name, value in settings:
        if _NAME_OF_A_KEY.search(name) or value.startswith(_KEY_PREFIXES):
            keys.append(value)
        keys += _KEY_WITHIN.findall(value)
    return [key for key in keys if not (key.isdecimal() and len(key) < 12) and not os.path.exists(key)]


def without_keys(message: str, keys: Iterable[str]) -> str:
    """The first 200 words of a server's message, less each word that has eight characters of a key.

    A server may quote a key in part, or escaped. A document must lose no more than the key, and so has a `Scrubber`.
    """
    parts = [part for key in keys for part in key.split()]
    pieces = {part[at : at + 8] for part in parts for at in range(max(len(part) - 7, 1))}
    words = message.split(maxsplit=200)[:200]
    return " ".join(_MASK if any(piece in word for piece in pieces) else word for word in words)


def _is_dummy(key: str) -> bool:
    """Such as `x`, `EMPTY` or `ollama`, which a local server takes, and which any text may hold."""
    return len(key) < (8 if key.isalpha() or key.isdecimal() else 6)


class Scrubber:
    def __init__(self, keys: Iterable[str]) -> None:
        real = {key.strip() for key in keys if not _is_dummy(key.strip())}
        # A key that holds another goes first.
        self._keys = sorted(real | {json.dumps(key)[1:-1] for key in real}, key=lambda key: (-len(key), key))

    @classmethod
    def of(cls, delegate: object) -> Scrubber:
        own = getattr(delegate, "secrets", None) or ()
        own = [own] if isinstance(own, str) else [key for key in own if isinstance(key, str)]
        return cls([*own, *keys_among(os.environ.items())])

    def sparing(self, texts: Iterable[str | bytes]) -> Scrubber:
        """Without the keys that are words of these, whose masking would be scored as damage."""
        whole = "\n".join(text if isinstance(text, str) else text.decode("utf-8", "replace") for text in texts)
        return Scrubber(key for key in self._keys if key not in whole)

    def __call__(self, data: Any) -> Any:
        """Text, bytes, or lists and mappings of them."""
        if isinstance(data, str):
            for key in self._keys:
                data = data.replace(key, _MASK)
        elif isinstance(data, bytes):
            for key in self._keys:
                for encoding in ("utf-8", "utf-16-le"):
                    data = data.replace(key.encode(encoding, "surrogatepass"), _MASK.encode(encoding))
        elif isinstance(data, Mapping):
            return {self(name): self(value) for name, value in data.items()}
        elif isinstance(data, list | tuple):
            return [self(value) for value in data]
        return data
