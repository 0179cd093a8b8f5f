"""What the C sources say of the Python code is so."""

import re
import shutil
import subprocess
import sys
from ast import literal_eval
from functools import reduce
from importlib import import_module
from pathlib import Path

from support import ROOT

import fidelity

NATIVE = ROOT / "native"
SOURCES = {path.relative_to(NATIVE): path.read_text("utf-8") for path in sorted(NATIVE.rglob("*.[ch]"))}


def test_repeated_constants_have_the_values_that_python_has():
    text = "".join(SOURCES.values())
    repeated = re.findall(r"^#define \w+ (.+) /\* = ([\w.]+)\.(\w+) \*/$", text, re.MULTILINE)
    assert len(repeated) == text.count("/* = ") > 0
    in_c = {(module, name): literal_eval(value) for value, module, name in repeated}
    assert in_c == {(module, name): getattr(import_module(f"fidelity.{module}"), name) for module, name in in_c}


def test_each_twin_lies_at_the_path_of_its_module_and_is_in_use():
    twins = [
        (".".join(("fidelity", *path.with_suffix("").parts)), name)
        for path, text in SOURCES.items()
        for name in re.findall(r'\{"([\w.]+)\(.*\)", \w+\}', text)
    ]
    assert twins
    for module, name in twins:
        twin = reduce(getattr, name.split("."), import_module(module))
        assert (type(twin).__name__, twin.__wrapped__.__module__) == ("Twin", module), name


def test_a_checkout_does_not_load_a_build_of_other_sources(tmp_path):
    shutil.copytree(NATIVE, tmp_path / "native")
    shutil.copytree(Path(fidelity.__file__).parent, tmp_path / "fidelity", ignore=shutil.ignore_patterns("domains"))
    command = [sys.executable, "-c", "from fidelity.tree.twins import COMPILED; print(COMPILED)"]
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == "True\n"
    with (tmp_path / "native/tree/words.c").open("a") as source:
        source.write("\n")
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == "False\n"
