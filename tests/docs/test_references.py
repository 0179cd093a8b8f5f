"""What the prose points to exists: pages, headings, commands, flags and arguments."""

import functools
import inspect
import io
import pkgutil
import re
from contextlib import redirect_stdout, suppress
from urllib.parse import unquote

import pytest
from docs.pages import PAGES, text_of, tokens_of
from support import ROOT

import fidelity
import fidelity.syntax
import fidelity.testing
from fidelity.cli import main

MANUAL = [page for page in PAGES if page.count("/") < 2]
FLAG = re.compile(r"(?<![\w-])--?[a-z][\w-]*")
#: These name the flags of the tests and the benchmarks too.
FOR_DEVELOPERS = {"docs/architecture.md", "docs/evidence.md", "docs/performance.md"}
#: Flags of git, pre-commit and DELEGATE-52, which the prose names apart from their commands.
FLAGS_OF_OTHERS = {"--all-files", "--dir-diff", "--ext-diff", "--input_path", "--skip_distractor"}


@functools.cache
def parsed(path):
    return tokens_of(path.read_text("utf-8"))


def inlines(page, kind):
    return [child for token in parsed(ROOT / page) for child in token.children or () if child.type == kind]


def anchors(path):
    """As GitHub makes them of the headings."""
    found, tokens = [], parsed(path)
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            title = "".join(child.content for child in tokens[index + 1].children)
            found.append(re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-"))
    return {f"{name}-{count}" if (count := found[:index].count(name)) else name for index, name in enumerate(found)}


def help_of(*command):
    with redirect_stdout(io.StringIO()) as output, suppress(SystemExit):
        main([*command, "--help"])
    return output.getvalue()


@functools.cache
def flags_by_command():
    """From the start of each entry in the command's help."""
    found = {}
    for command in re.findall(r"(?m)^    (\S+)", help_of()):
        entries = re.findall(r"(?m)^  (-\S+(?: \S+)*)", help_of(command))
        found[command] = set(FLAG.findall(" ".join(entries)))
    return found


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for link in inlines(page, "link_open"):
        target = unquote(link.attrs["href"])
        if not re.match(r"https?:", target):
            name, _, anchor = target.partition("#")
            path = ((ROOT / page).parent / name).resolve() if name else ROOT / page
            assert path.exists(), target
            assert not anchor or anchor in anchors(path), target


def test_the_readme_links_to_each_page_of_the_manual():
    linked = {link.attrs["href"].partition("#")[0] for link in inlines("README.md", "link_open")}
    assert set(MANUAL) - linked == {"README.md"}


@pytest.mark.parametrize("page", MANUAL)
def test_commands_in_the_prose_have_those_flags(page):
    for span in inlines(page, "code_inline"):
        if command := re.match(r"(?:exec )?fidelity ([a-z][\w-]*)", span.content):
            ours = span.content.partition(" -- ")[0]
            assert set(FLAG.findall(ours)) <= flags_by_command()[command[1]], span.content


@pytest.mark.parametrize("page", sorted(set(MANUAL) - FOR_DEVELOPERS))
def test_flags_in_the_prose_exist(page):
    flags = {flag[0] for span in inlines(page, "code_inline") if (flag := re.match(r"--[a-z][\w-]*", span.content))}
    assert flags - FLAGS_OF_OTHERS <= set().union(*flags_by_command().values())


def test_each_command_and_long_flag_is_in_the_manual():
    words = set(FLAG.findall("".join(map(text_of, MANUAL))))
    for command, flags in flags_by_command().items():
        assert f"`{command}`" in text_of("docs/cli.md")
        assert {flag for flag in flags if flag.startswith("--")} - words <= {"--help"}, command


@pytest.mark.parametrize("page", MANUAL)
def test_signatures_have_the_real_arguments_and_defaults(page):
    functions = {name: getattr(module, name) for module in (fidelity, fidelity.testing) for name in module.__all__}
    for span in inlines(page, "code_inline"):
        # A `*` tells a signature from a call.
        shown = re.fullmatch(r"(?:fidelity\.)?(\w+)\((.*\*, .*)\)", span.content)
        if shown and shown[1] in functions:
            real = inspect.signature(functions[shown[1]])
            bare = real.replace(
                parameters=[each.replace(annotation=each.empty) for each in real.parameters.values()],
                return_annotation=real.empty,
            )
            start, rest_is_left_out, _ = shown[2].partition("...")
            assert str(bare).replace(".0,", ",").startswith(f"({start}" if rest_is_left_out else f"({start})"), bare


def test_the_table_of_shared_readers_lists_them_all():
    _, table = text_of("docs/add-a-domain.md").split("| reader | for |")
    listed = {name.partition(".")[0] for row in table.splitlines()[2:] for name in row.split("|")[1].split("`")[1::2]}
    assert listed == {module.name for module in pkgutil.iter_modules(fidelity.syntax.__path__)}
