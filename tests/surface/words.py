"""The fixed words that policies, logs and scripts hold: codes, variables, and the names of domains and extras."""

import re
import tomllib
from functools import cache

from support import ROOT

import fidelity
from fidelity.harness.logs import MISMATCHES
from fidelity.registry import ENTRY_POINTS

PACKAGE = ROOT / "fidelity"
BEYOND_SCORING = ("gate", "harness", "integrations", "render", "cli", "testing")
CODE = re.compile(r"[a-z*]+(?:-[a-z*]+)*")
FAMILY = re.compile(
    r'f?"(?:(?:undefined|repeated|missing|misplaced|unclosed|unmatched|bad|wrong)-[^" ]+|[a-z-]+-mismatch)"'
)
PAGES_WITH_CODES = ("batches", "delegate52", "relays", "replies", "strategies")


@cache
def _sources():
    paths = (path for path in sorted(PACKAGE.rglob("*.py")) if "samples" not in path.parts)
    return {path.relative_to(PACKAGE).parts: path.read_text("utf-8") for path in paths}


def problem_codes():
    """A code is what `problem` is given first, a hyphenated word before a message, or one of a family. `*` varies."""
    sources = [text for parts, text in _sources().items() if parts[0] not in BEYOND_SCORING]
    constants = dict(re.findall(r'(?m)^(_?[A-Z_]+) = "([a-z-]+)"$', "\n".join(sources)))
    found = set()
    for text in sources:
        for given in re.findall(r'[pP]roblem\(\s*(?:\w+\.)?(f?"[^" ]+"|[A-Z_]+),', text):
            found.add(constants.get(given) or _word(given))
        found |= set(map(_word, re.findall(r'[(=,]\s*(f?"[a-z]+(?:-[a-z]+)+"),\s*(?:f?"[^"\n]* |message\b)', text)))
        found |= set(map(_word, FAMILY.findall(text)))
    return sorted(f"problem {code}" for code in found if code and CODE.fullmatch(code))


def _word(literal):
    return re.sub(r"\{.*?\}", "*", literal.removeprefix("f").strip('"'))


def log_codes():
    """The problems of replies, and the error codes and flags of logs: those that are raised, and those in the docs."""
    text = "\n".join(text for parts, text in _sources().items() if parts[0] in BEYOND_SCORING)
    raised = re.findall(r'(?:failure|PairError|RequestError|\.note)\(\s*"([a-z-]+)"', text)
    pages = "\n\n".join((ROOT / "docs" / f"{name}.md").read_text("utf-8") for name in PAGES_WITH_CODES)
    rows = "".join(re.findall(r"(?m)^\| `?(?:code|error_code|flags?)`? \|.*\n((?:\|.*\n)+)", pages))
    documented = re.findall(r"`([a-z][a-z-]*)`", " ".join(row.split("|")[1] for row in rows.splitlines()))
    return sorted({f"code {code}" for code in (*raised, *documented, *MISMATCHES) if f'"{code}"' in text})


def variables():
    text = "\n".join(_sources().values())
    names = re.findall(r'environ\.get\("([A-Z_]+)"', text) + re.findall(r'"(FIDELITY_[A-Z]+)":', text)
    return sorted({f"variable {name}" for name in names})


def domains():
    built_in = {path.stem for path in (PACKAGE / "domains").iterdir()}
    for domain in (each for each in fidelity.list_domains() if each.name in built_in):
        aliases = f" (also {', '.join(domain.aliases)})" if domain.aliases else ""
        yield f"domain {domain.name}{aliases}: {', '.join(each.name for each in domain.formats)}"


def packaging():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    yield from (f"extra {name}" for name in project["optional-dependencies"] if name not in ("test", "dev"))
    yield from (f"script {name}" for name in project["scripts"])
    yield f"entry point group {ENTRY_POINTS}"
    hooks = re.findall(r"id: (\S+)", (ROOT / ".pre-commit-hooks.yaml").read_text("utf-8"))
    yield from (f"pre-commit hook {name}" for name in hooks)
    yield from (f"environment {path.parent.name}" for path in sorted(PACKAGE.glob("harness/samples/*/sample.json")))
