"""The temporary repository of the git tests."""

import os
import subprocess
import sysconfig

RENT = "2024/03/02 Rent\n    Expenses:Rent  $1,200.00\n    Assets:Checking\n"
FOOD = "\n2024/03/04 Corner Grocer\n    Expenses:Food  $20.55\n    Assets:Checking\n"
WATER = "\n2024/03/08 Water board\n    Expenses:Utilities  $48.10\n    Assets:Checking\n"
BOOKS = RENT + FOOD
DAMAGED = BOOKS.replace("1,200", "1,020")
#: The same books, with no line in common.
REFORMATTED = BOOKS.replace("/", "-").replace("    ", "\t")


class Repository:
    """A new repository as the working directory, with the user's git configuration shut out."""

    def __init__(self, tmp_path, monkeypatch):
        for name in list(os.environ):
            if name.startswith(("GIT_", "GITHUB_", "PRE_COMMIT")) or name == "SKIP":
                monkeypatch.delenv(name)
        settings = {
            "HOME": tmp_path,
            "XDG_CONFIG_HOME": tmp_path,
            "PRE_COMMIT_HOME": tmp_path / "pre-commit",
            "GIT_CONFIG_NOSYSTEM": 1,
            "GIT_CEILING_DIRECTORIES": tmp_path,
            "LC_ALL": "C.UTF-8",
            "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
        }
        for name, value in settings.items():
            monkeypatch.setenv(name, str(value))
        (tmp_path / ".gitconfig").write_text("[user]\nname = Ann\nemail = ann@example.com\n")
        self.top = tmp_path / "a: repository"
        self.top.mkdir()
        monkeypatch.chdir(self.top)
        self.git("init", "--initial-branch=main", "--template=")

    def run(self, *command):
        """The status, and all that was printed."""
        done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        return done.returncode, done.stdout.decode(errors="replace")

    def git(self, *words):
        status, output = self.run("git", *words)
        assert status == 0, output
        return output

    def write(self, files):
        """None deletes a file."""
        for name, content in files.items():
            path = self.top / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def stage(self, files):
        self.write(files)
        self.git("add", "--all")

    def commit(self, files):
        self.stage(files)
        self.git("commit", "--no-verify", "--message=Step")

    def conflict(self):
        """Leaves books.ledger unmerged."""
        self.git("switch", "--create", "other")
        self.commit({"books.ledger": DAMAGED})
        self.git("switch", "main")
        self.commit({"books.ledger": BOOKS.replace("1,200", "1,300")})
        assert self.run("git", "merge", "other")[0] == 1


def test_the_users_configuration_is_shut_out(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_PARAMETERS", "'core.autocrlf=true'")
    settings = Repository(tmp_path, monkeypatch).git("config", "--list", "--show-origin").splitlines()
    assert all(line.startswith((f"file:{tmp_path}", "file:.git/")) for line in settings), settings
