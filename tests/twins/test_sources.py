"""What the C sources say of the Python code is so."""

import re
from ast import literal_eval
from functools import reduce
from importlib import import_module

from support import ROOT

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
