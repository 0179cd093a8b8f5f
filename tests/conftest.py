import pytest


def pytest_addoption(parser):
    parser.addoption("--update", action="store_true", help="rewrite the golden trees and the table of built-in domains")


@pytest.fixture
def golden(request):
    """Compares a text with the file that holds it, which `--update` rewrites."""

    def compare(path, text):
        if request.config.getoption("--update"):
            path.write_text(text, "utf-8", newline="\n")
        assert path.read_text("utf-8") == text, f"{path.name} is stale; run pytest --update and read the diff"

    return compare
