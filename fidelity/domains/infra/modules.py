"""A document's files as modules: which of them are one heap of records, and what each declares."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import cast

from fidelity.domains.infra.files import File
from fidelity.domains.infra.kinds import BLOCK, CONFIGURATION, EXPRESSION, SCOPE
from fidelity.syntax.patterns import compiled
from fidelity.tree import RAW, Group, Node, Source, Value

_MODULE_FILE = compiled(r"(?!\.|(?:.*_)?override\.\w++\Z).*\.(?:tf|tofu)")
_LOADED_VALUES = compiled(r"(?:/terraform|\.auto)\.tfvars\Z")
# A syntax error is one problem, and does not make what it declares undeclared too.
_BROKEN_DECLARATION = compiled(r'(variable ++"?+)?+([\w-]++)')
_UNDEFINED = {"var": "undefined-variable", "local": "undefined-local"}


class Configuration(Group):
    """A root, whose scopes are named from `folder`. The records that are in none belong at the path `home`."""

    __slots__ = ("folder", "home")

    def __init__(self, nodes: Sequence[Node], folder: str, home: str) -> None:
        super().__init__(CONFIGURATION, nodes)
        self.folder, self.home = folder, home


def read_configuration(source: Source) -> Group:
    """A file's tree. The first call reads all the document's files, since each may use what another declares."""
    if "roots" not in source.shared:
        readable = [each for each in source.siblings if each.format_name == source.format_name]
        source.shared["roots"] = _roots([File(each) for each in readable or [source]])
    return cast("dict[int, Group]", source.shared["roots"])[source.index]


def _roots(files: Sequence[File]) -> dict[int, Group]:
    scopes: dict[tuple[str, str], list[File]] = {}
    for file, scope in zip(files, _scopes(files), strict=True):
        scopes.setdefault(scope, []).append(file)
    common = posixpath.commonpath([folder for folder, _ in scopes])
    home = _path(*next(iter(scopes))) if len(scopes) == 1 else common
    declared = {scope: _declared(members) for scope, members in scopes.items()}
    roots: dict[int, Group] = {}
    for (folder, name), members in scopes.items():
        _check_uses(members, declared[folder, name], declared.get((folder, ""), set()))
        path = _path(folder, name)
        for file in members:
            nodes = file.records + file.remarks
            if nodes and path != home:
                nodes = [Group(SCOPE, nodes, 0, len(file.source.text), posixpath.relpath(path, common))]
            roots[file.source.index] = Configuration(nodes, common, home)
    return roots


def _path(folder: str, name: str) -> str:
    return posixpath.join(folder, name) if name else folder


def _scopes(files: Sequence[File]) -> Iterator[tuple[str, str]]:
    """Each file's folder, and what it is there: part of the module (""), of another heap, or only itself."""
    names = [(file.source.name or "main.tf").replace("\\", "/").lstrip("/") for file in files]
    paths = [posixpath.normpath(f"/{name}") for name in names]
    known = set(paths)
    # Where two of these set one variable the later wins, and so it matters which file says what.
    settings = Counter(
        (posixpath.dirname(path), node.name)
        for file, path in zip(files, paths, strict=True)
        if _LOADED_VALUES.search(path)
        for node in file.records
    )
    disjoint = all(count == 1 for count in settings.values())
    for path in paths:
        folder, name = posixpath.split(path)
        # OpenTofu does not read `main.tf` if there is a `main.tofu`.
        shadowed = path.endswith(".tf") and path.removesuffix("tf") + "tofu" in known
        if _MODULE_FILE.fullmatch(name.lower()) and not shadowed:
            name = ""
        elif name.endswith(".pkr.hcl"):
            name = "pkr.hcl"
        elif disjoint and _LOADED_VALUES.search(path):
            name = "tfvars"
        yield folder, name


def _declared(files: Sequence[File]) -> set[str]:
    """The addresses in a scope. Notes each that it repeats, once."""
    names: set[str] = set()
    repeated = set()
    for file in files:
        for node in file.records:
            if node.kind is RAW and (broken := _BROKEN_DECLARATION.match(node.meaning)):
                names.add(f"{'var' if broken[1] else 'local'}.{broken[2]}")
            if node.name is None:
                continue
            if node.name in names and node.name not in repeated and _is_unique(node):
                repeated.add(node.name)
                file.source.problem("repeated-declaration", f"{node.name[:60]} is declared again", node)
            names.add(node.name)
            if node.name == "variables":  # Packer's short form
                names.update(f"var.{member.name}" for member in node.children)
    return names


def _is_unique(node: Node) -> bool:
    name = node.name or ""
    return node.kind.name != BLOCK.name or ("." in name and '"' not in name and not name.startswith("provider."))


def _check_uses(files: Sequence[File], own: set[str], module: set[str]) -> None:
    noted = set()
    for file in files:
        for name, offset in file.uses.items():
            if name not in own and name not in module and name not in noted:
                noted.add(name)
                # The problem belongs to the name, so that it is the seed's wherever the name is used now.
                about = Value(EXPRESSION, name, offset, offset)
                code = _UNDEFINED[name.partition(".")[0]]
                file.source.problem(code, f"{name[:60]} is not declared", about, (offset, offset + len(name)))
