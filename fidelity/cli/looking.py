"""`fidelity parse` and `fidelity domains`."""

from __future__ import annotations

from argparse import Namespace

import fidelity
from fidelity.cli.documents import DOCUMENT, document_at
from fidelity.cli.flags import AddCommand, Outcome, add_domain_flag, add_reading_flags, options_of


def add_commands(command: AddCommand) -> None:
    parse = command("parse", help="show a document's tree")
    parse.set_defaults(run=_parse)
    parse.add_argument("document", metavar="DOCUMENT", help=DOCUMENT)
    add_domain_flag(parse)
    add_reading_flags(parse)

    command("domains", help="list the domains and their formats").set_defaults(run=_domains)


def _parse(arguments: Namespace) -> Outcome:
    from fidelity.render.outline import to_outline

    options = options_of(arguments)
    document = fidelity.parse(document_at(arguments.document, options), arguments.domain, options=options)
    return 0, list(to_outline(document))


def _domains(_: Namespace) -> Outcome:
    import textwrap

    lines = []
    wrapper = textwrap.TextWrapper(100, " " * 16, " " * 16, break_on_hyphens=False)
    for domain in fidelity.list_domains():
        aliases = f" (also: {', '.join(domain.aliases)})" if domain.aliases else ""
        formats = (
            f"{each.name} ({' '.join(each.suffixes)})" if each.suffixes else each.name for each in domain.formats
        )
        lines += [f"{domain.name:<13} {domain.summary}{aliases}", *wrapper.wrap(", ".join(formats))]
    return 0, lines
