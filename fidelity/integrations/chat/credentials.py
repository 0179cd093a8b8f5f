"""A server's address and key, and the secrets in them."""

from __future__ import annotations

import re
from base64 import b64encode
from contextlib import suppress
from urllib.parse import SplitResult, unquote, urlsplit

from fidelity.errors import HarnessError

_SECRET_PARAMETER = re.compile("key|token|secret|sig|code|pass|auth", re.IGNORECASE)


def checked_key(given: object) -> str:
    if not isinstance(given, str) or not re.fullmatch("[ -~]*", given.strip()):
        raise HarnessError("the API key must be one line of ASCII text; copy it again")
    return given.strip()


def checked_url(given: object) -> SplitResult:
    with suppress(ValueError):
        url = urlsplit(text := str(given).strip())
        # An @ further on means that a password has an unescaped / or #, and its start would pass for the host.
        is_clear = text.isprintable() and "@" not in url.path + url.query + url.fragment
        if url.scheme in ("http", "https") and url.hostname and url.port != 0 and is_clear:
            return url
    # The URL may hold a password, so it is not quoted.
    raise HarnessError("the base URL must look like http://127.0.0.1:8000/v1, with any password in it percent-encoded")


def login_of(url: SplitResult) -> str:
    if not (url.username or url.password):
        return ""
    return b64encode(unquote(f"{url.username}:{url.password or ''}").encode()).decode()


def secrets_of(key: str, url: SplitResult) -> tuple[str, ...]:
    parameters = (each.partition("=") for each in url.query.split("&"))
    written = [url.password or url.username or "", *(v for name, _, v in parameters if _SECRET_PARAMETER.search(name))]
    found = {key, login_of(url), *written, *map(unquote, written)}
    # To hide a stand-in such as "x" would only garble the text.
    return tuple(sorted((each for each in found if len(each) > 3), key=lambda each: (-len(each), each)))
