"""A document shows its domain by its name, and most by their content."""

import io
import zipfile

import pytest
from fuzz import DOCUMENTS
from support import FIXTURES

import fidelity

RECIPE = "## Ingredients\n\n- 250 ml water\n\n## Steps\n\n1. Boil.\n"
LISTING = "100644 120 src/a.py\n100644 300 src/b.py\n100755 48 run.sh\n"


@pytest.mark.parametrize(
    ("name", "text", "domain"),
    [
        ("Dockerfile.dev", "RUN make\n", "docker"),
        ("build/Makefile.inc", "A = b\n", "makefile"),
        ("Dockerfile.py", "a = 1\n", "python"),
        ("dockerfile.go", "package main\n", "text"),
        ("Dockerfile.txt", "FROM debian\nRUN make\n", "docker"),
        ("files.txt", LISTING, "filesystem"),
        (None, RECIPE, "recipe"),
        ("tea.md", RECIPE, "markdown"),
        (None, RECIPE + "\n```\nif hot:\n    wait\n```\n", "markdown"),
        ("notes.txt", "Pears and/or plums.\n", "text"),
        (None, '<p align="center">Logo</p>\n\n## Install\n\nRun it.\n', "markdown"),
    ],
)
def test_by_name_and_content(name, text, domain):
    assert fidelity.parse({name: text} if name else text).domain == domain


@pytest.mark.parametrize("path", DOCUMENTS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_fixture_shows_its_domain_by_its_name(path):
    only_by_request = {(domain, ".md"): "markdown" for domain in ("earncall", "foodmenu", "jobboard", "recipe", "word")}
    only_by_request["fiction", ".txt"] = "text"
    assert fidelity.parse(path).domain == only_by_request.get((path.parent.name, path.suffix), path.parent.name)


def test_a_package_is_known_by_its_members_in_any_order():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as new, zipfile.ZipFile(FIXTURES / "word" / "minutes.docx") as old:
        new.writestr("docProps/thumbnail.jpeg", bytes(500) + b"xl/" * 5000)
        for name in old.namelist():
            new.writestr(name, old.read(name))
    assert fidelity.parse(data.getvalue()).domain == "word"


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.html", '<meta charset="{}"><p>Да, конечно</p>', "koi8-r"),
        ("a.po", 'msgid ""\nmsgstr "Content-Type: text/plain; charset={}\\n"\n\nmsgid "a"\nmsgstr "Да"\n', "cp1251"),
    ],
)
def test_a_declared_charset_is_used(name, text, encoding):
    text = text.format(encoding)
    assert fidelity.score({name: text}, {name: text.encode(encoding)}).intact


def test_a_charset_that_a_text_only_mentions_is_not_used():
    text = '# Café\n\nUse `<meta charset="iso-8859-7">`.\n'
    assert fidelity.score(text, text.encode("cp1252"), "markdown").intact


def test_a_here_document_does_not_make_a_shell_script_python():
    script = "#!/usr/bin/env bash\npython - <<'END'\nfrom os import getcwd\nprint(getcwd())\nEND\n"
    assert fidelity.parse({"check": script}).domain == "text"


def test_a_binary_file_of_no_known_format_is_named_with_the_remedy():
    with pytest.raises(fidelity.DomainError, match=r"scan\.pdf is binary.*convert it to text"):
        fidelity.parse({"scan.pdf": b"%PDF-1.7\n" + bytes(range(32)) * 20})


def test_data_that_is_given_as_a_mapping_is_told_how_to_be_given():
    with pytest.raises(fidelity.SourceError, match=r"port must be str or bytes.*json\.dumps"):
        fidelity.parse({"port": 80})
