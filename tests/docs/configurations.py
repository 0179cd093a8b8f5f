"""The files that a program finds by their names. Each is read as that program would, and our part of it is run."""

import json
import re
import runpy
from pathlib import Path

import yaml
from junitparser import JUnitXml
from pre_commit.clientlib import load_config, load_manifest
from support import ROOT

import fidelity


def read_policy(path, terminal):
    assert fidelity.check("Words.", "Words.", "text", policy=path).passed


def read_hooks(path, terminal):
    published = {hook["id"]: hook for hook in load_manifest(str(ROOT / ".pre-commit-hooks.yaml"))}
    for repository in load_config(str(path))["repos"]:
        for hook in repository["hooks"]:
            terminal.run(" ".join([published[hook["id"]]["entry"], *hook["args"]]))


def read_gitlab_jobs(path, terminal):
    for job in yaml.safe_load(path.read_text()).values():
        for command in job["script"]:
            terminal.run(command)
        assert all(Path(name).is_file() for name in job["artifacts"]["paths"])
        assert JUnitXml.fromfile(job["artifacts"]["reports"]["junit"]).tests


def read_github_jobs(path, terminal):
    runner = Path.cwd().parent
    terminal.run(f'RUNNER_TEMP="{runner}"')
    for job in yaml.safe_load(path.read_text())["jobs"].values():
        for step in job["steps"]:
            if "run" in step:
                terminal.run(step["run"])
            elif step["uses"].startswith("actions/upload-artifact"):
                assert Path(step["with"]["path"].replace("${{ runner.temp }}", str(runner))).is_file()


def read_promptfoo_tests(path, terminal):
    """Each test's description says whether it passes."""
    configuration = yaml.safe_load(path.read_text())
    (prompt,) = configuration["prompts"]
    for test in configuration["tests"]:
        variables = configuration["defaultTest"]["vars"] | test["vars"]
        echo = variables[re.fullmatch(r"{{(\w+)}}", prompt)[1]]
        (assertion,) = test["assert"]
        get_assert = runpy.run_path(assertion["value"].removeprefix("file://"))["get_assert"]
        result = get_assert(echo, json.loads(json.dumps({"vars": variables, "config": assertion.get("config")})))
        assert result["pass"] == ("passes" in test["description"]), result


READERS = {
    "fidelity.toml": read_policy,
    ".pre-commit-config.yaml": read_hooks,
    ".gitlab-ci.yml": read_gitlab_jobs,
    ".github/workflows/documents.yml": read_github_jobs,
    "promptfooconfig.yaml": read_promptfoo_tests,
}
