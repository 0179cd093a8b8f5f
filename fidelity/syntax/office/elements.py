"""The elements of a part, by their local names. One that is missing is None, and has no children or attributes."""

from typing import TypeAlias

from lxml import etree

from fidelity.syntax.patterns import compiled

Element: TypeAlias = etree._Element

_WHOLE = compiled(r"-?[0-9]{1,15}")


def local(element: Element) -> str:
    """The name without its namespace, of which the transitional and the strict formats each have their own."""
    tag = element.tag
    return tag.rpartition("}")[2] if isinstance(tag, str) else ""


def children(element: Element | None, path: str = "*") -> list[Element]:
    """The elements at a path of local names, as `sheets/sheet`."""
    return [] if element is None else element.findall("/".join(f"{{*}}{step}" for step in path.split("/")))


def text_of(element: Element) -> str:
    return "".join(map(str, element.itertext()))


def is_on(element: Element | None, name: str, default: bool = False) -> bool:
    value = None if element is None else element.get(name)
    return default if value is None else value in ("1", "true", "on")


def whole(element: Element | None, name: str, default: int = 0) -> int:
    text = "" if element is None else element.get(name, "")
    return int(text) if _WHOLE.fullmatch(text) else default


def attribute(element: Element | None, name: str, default: str = "") -> str:
    """An attribute in the element's own namespace, as WordprocessingML has them, or in none."""
    if element is None:
        return default
    tag = str(element.tag)
    value = element.get(tag[: tag.find("}") + 1] + name)
    return element.get(name, default) if value is None else value


def child(element: Element | None, *path: str) -> Element | None:
    """The first element down a path of local names."""
    for step in path:
        if element is None:
            break
        element = next(element.iterchildren(f"{{*}}{step}"), None)
    return element


def value_of(element: Element | None, *path: str) -> str:
    return attribute(child(element, *path), "val")


def drop_fallbacks(root: Element) -> None:
    """Keep one of each set of alternatives, which say the same to other programs: the first not only for a Mac."""
    for alternatives in list(root.iter("{*}AlternateContent")):
        if len(alternatives) > 1 and alternatives[0].get("Requires") in ("ma", "mv", "mo"):
            del alternatives[0]
        del alternatives[1:]
