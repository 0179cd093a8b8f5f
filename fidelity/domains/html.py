"""HTML pages, fragments and templates, and XHTML: https://html.spec.whatwg.org/

Content: the elements that a browser builds, their attributes and text, comments, the doctype, scripts and styles.
Ignored: optional tags, the case and spelling of markup, the order of attributes and classes, and white space that
is not rendered.
"""

from fidelity.tree import Domain, Format, Group, Source


def _read(source: Source) -> Group:
    from fidelity.syntax.html.builder import read_html

    return read_html(source, is_xml=source.format_name == "xhtml")


_PROLOG = r"\A(?:\s++|<\?xml[^>]*+>|<!--(?:[^-]++|-(?!->))*+-->|\{[%#][^}]*+\})*+"
_PAGE = r"<(?:!doctype\s++html|html|head>\s*+<(?:meta|title|link))[\s>]"
# Other vocabularies have some of these tags too, so what follows must show that they are HTML's.
_FRAGMENT = (
    r"<(?![^>]*?xmlns)(?:(?:div|span|p|h[1-6]|ul|ol|dl|li|tr|nav|main|blockquote|fieldset|button|label|img)[\s>]"
    r"|(?:table|section|article|aside|header|footer|body|figure|form|a|link|meta|script|style|input|select)"
    r"(?:\s[^>]*?\b(?:class|href|src|action|method|charset)=|\b[^>]*+>\s*+<(?:div|h[1-6]|p|t[rhb]|nav|img|label|input)))"
)
# Markdown may open with HTML too, but then has its own syntax, or bare text after a blank line.
_NO_MARKDOWN = r"(?!(?s:.*?)(?:>\n\n++[^\s<{]|^#{1,6} |^```|\]\((?:http|[./#])))"

DOMAIN = Domain(
    "html",
    [
        Format("html", _read, (".html", ".htm", ".shtml"), pattern=f"{_PROLOG}(?i:{_PAGE}|{_FRAGMENT}{_NO_MARKDOWN})"),
        Format("xhtml", _read, (".xhtml", ".xht")),
    ],
    aliases=("html5", "htm", "xhtml"),
    summary="web pages, fragments and templates in HTML or XHTML",
)
