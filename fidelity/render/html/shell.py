"""What every page has: its head, its style, its script, and the policy that forbids all else."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from importlib.resources import files

from fidelity.render.html.escaping import plain


def page(title: str, body: Iterable[str], skip: tuple[str, str] | None = None) -> str:
    """`body` is markup. `skip` is the id that the first link leads to, and that link's words."""
    style, script = _asset("page.css"), _asset("page.js")
    policy = (
        f"default-src 'none'; style-src '{_digest(style)}'; script-src '{_digest(script)}'; "
        "base-uri 'none'; form-action 'none'"
    )
    parts = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{plain(title)}</title>",
        f"<style>{style}</style>\n</head>\n<body>",
        f'<a class="skip" href="#{skip[0]}">{plain(skip[1])}</a>' if skip else "",
        "<main>",
        *body,
        f"</main>\n<script>{script}</script>\n</body>\n</html>\n",
    ]
    # As ASCII, it survives a shell or an editor that saves it in another encoding than it declares.
    return "\n".join(filter(None, parts)).encode("ascii", "xmlcharrefreplace").decode()


@cache
def _asset(name: str) -> str:
    return files("fidelity.render.html").joinpath(name).read_text("ascii")


def _digest(text: str) -> str:
    return "sha256-" + b64encode(sha256(text.encode()).digest()).decode()
