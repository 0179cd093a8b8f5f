"""All that the pages show and `test_examples.py` does not run: why not, and what covers it."""

import re

#: A pattern for the start of a command, the reason, and a script or a test that does the same.
NOT_RUN = [
    (r"python3? -m venv |(\.|source) \S+/activate|(\S+/)?pip install ", "installs", ".ci/check-install"),
    (r"(\w+=\S+ )?(\.venv/bin/)?pytest\b", "is this suite", ".ci/run"),
    (r"python tests/benchmarks/evidence ", "takes minutes, and needs the peers", "tests/test_evidence.py"),
    (
        r"dask |fidelity batch .* --scheduler ",
        "needs a fixed port",
        "tests/harness/test_batch_command.py::test_a_cluster_writes_the_same_log_without_the_files",
    ),
    (
        r"fidelity delegate52 ",
        "needs a checkout of DELEGATE-52",
        "tests/harness/test_delegate52.py::test_a_real_checkout_logs_the_scores_that_rescoring_gives",
    ),
    (r"inspect ", "needs a provider's model", "tests/harness/test_inspect.py::test_the_documented_task_and_commands"),
    (
        r"\w+=.* promptfoo eval",
        "needs promptfoo",
        "tests/harness/test_promptfoo.py::test_the_documented_configuration_in_promptfoo",
    ),
]

#: Files that need an installation or another program, and the test that takes each from its page and runs it.
FILES_RUN_BY = {
    ("docs/add-a-domain.md", "fidelity_hosts.py"): "tests/test_plugin.py::test_it_conforms",
    ("docs/add-a-domain.md", "pyproject.toml"): "tests/test_plugin.py::test_the_command_line_finds_it",
    ("docs/add-a-domain.md", "fixtures/office.hosts"): "tests/test_plugin.py::test_it_conforms",
    ("docs/add-a-domain.md", "test_hosts.py"): "tests/test_plugin.py::test_it_conforms",
    ("docs/delegate52.md", "measure.py"): "tests/harness/test_delegate52.py::test_the_documented_program",
    ("docs/inspect.md", "tidy.py"): "tests/harness/test_inspect.py::test_the_documented_task_and_commands",
}


def is_run(command):
    return not any(re.match(pattern, command) for pattern, _, _ in NOT_RUN)


def is_diagram(block):
    return block.language == "text" and "─►" in block.text
