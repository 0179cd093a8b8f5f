"""`fidelity git`, with the real git."""

import hashlib
import json
import os
import shlex
import subprocess
import sys

import pytest
from gate.test_git_setup import BOOKS, DAMAGED, REFORMATTED, RENT, WATER, Repository

from fidelity.cli import main

APPEND_ONLY = ("--allow", "kind=added")
ANY_CHANGE = ("--allow", "path=*")
NEW_RENT = ("--expect", "kind=corrupted,before=1200,after=1020")
AMOUNT = ("corrupted", "$1,200.00", "$1,020.00")


@pytest.fixture
def empty(tmp_path, monkeypatch):
    return Repository(tmp_path, monkeypatch)


@pytest.fixture
def repo(empty):
    empty.commit({"books.ledger": BOOKS, "docs/notes.md": "# Notes\n\nPay the rent.\n"})
    return empty


@pytest.fixture
def judged(capsys):
    """The status, and by name each file's error, or the change or else the kind of each of its violations."""

    def told(result):
        if result["error"]:
            return result["error"]
        changes = [(each["kind"], each["before"], each["after"]) for each in result["verdict"]["report"]["changes"]]
        violations = result["verdict"]["violations"]
        return [changes[each["change"]] if each["kind"] == "change" else each["kind"] for each in violations]

    def command(*words):
        status = main(["git", "--format", "json", *words])
        output, errors = capsys.readouterr()
        return status, {each["name"]: told(each) for each in json.loads(output)["results"]} if output else errors

    return command


def test_each_changed_file_has_its_verdict(repo, judged):
    assert judged() == (0, {})
    repo.write({"books.ledger": DAMAGED, "docs/notes.md": "Notes\n=====\n\nPay the\nrent.\n"})
    assert judged() == (1, {"books.ledger": [AMOUNT], "docs/notes.md": []})
    assert judged("--", "docs") == (0, {"docs/notes.md": []})
    assert judged("--", ":!books.ledger") == (0, {"docs/notes.md": []})


def test_the_text_says_what_happened_to_each_file(repo, capsys):
    repo.write({"books.ledger": None, "2024.ledger": DAMAGED, "docs/notes.md": None, "port.json": '{"port": 80}'})
    assert main(["git"]) == 1
    output = capsys.readouterr().out
    for words in ("2024.ledger (renamed from books.ledger)", "docs/notes.md (deleted)", "port.json (new)"):
        assert words in output


def test_the_repository_is_left_as_it_was(repo, judged):
    def snapshot():
        return {path: path.read_bytes() for path in repo.top.rglob("*") if path.is_file()}

    repo.git("update-index", "--split-index")
    repo.write({"books.ledger": DAMAGED, "new.md": "New."})
    before = snapshot()
    assert judged()[0] == 1
    assert snapshot() == before


def test_staged_is_the_index_alone(repo, judged):
    repo.stage({"books.ledger": DAMAGED})
    repo.write({"books.ledger": BOOKS, "new.md": "New."})
    assert judged("--staged") == (1, {"books.ledger": [AMOUNT]})
    assert judged() == (0, {"new.md": []})


def test_revisions_and_ranges(repo, judged):
    repo.git("switch", "--create", "topic")
    repo.commit({"books.ledger": BOOKS + WATER})
    repo.git("switch", "main")
    repo.commit({"books.ledger": DAMAGED})
    repo.write({"broken.json": "{"})
    assert judged("main...topic", *APPEND_ONLY) == (0, {"books.ledger": []})
    assert judged("main..topic", *APPEND_ONLY) == (1, {"books.ledger": [("corrupted", "$1,020.00", "$1,200.00")]})
    assert judged("HEAD~..") == judged("HEAD~", "--", "books.ledger") == (1, {"books.ledger": [AMOUNT]})


@pytest.mark.parametrize(
    ("words", "error"),
    [
        (["nowhere"], "unknown revision 'nowhere'"),
        (["books.ledger"], "put -- before a path"),
        (["HEAD:books.ledger"], "unknown revision"),
        (["HEAD..--output=written"], "unknown revision '--output=written'"),
        (["--output=written"], "unrecognized arguments"),
        (["--staged", "HEAD..HEAD"], "not with a range"),
        (["--", "book.ledger"], "'book.ledger' did not match"),
        (["HEAD..HEAD", "--", "book.ledger"], "'book.ledger' did not match"),
        (["--domain", "nonsense"], "nonsense"),
    ],
)
def test_mistakes_are_errors(repo, judged, words, error):
    repo.write({"books.ledger": DAMAGED})
    status, message = judged(*words)
    assert status == 2 and error in str(message)
    assert not (repo.top / "written").exists()


def test_no_repository_and_no_git(empty, judged, tmp_path, monkeypatch):
    (tmp_path / "outside").mkdir()
    monkeypatch.chdir(tmp_path / "outside")
    status, message = judged()
    assert status == 2 and "not a git repository" in message
    monkeypatch.setenv("PATH", "")
    assert judged() == (2, "fidelity: error: cannot find git; install it, or put it on the PATH\n")


def test_a_new_file_passes_unless_it_has_problems(empty, judged):
    unbalanced = RENT.replace("Checking", "Checking  $-1.00")
    empty.write({"good.ledger": BOOKS, "bad.ledger": unbalanced, "empty.md": "", "image.bin": b"\0\1"})
    empty.write({".gitignore": "ignored.json\n", "ignored.json": "{"})
    expected = {"good.ledger": [], "bad.ledger": ["problem"], "empty.md": [], "image.bin": [], ".gitignore": []}
    assert judged("--allow", "kind=moved", "--min-score", "0.9") == (1, expected)
    assert judged("--staged") == (0, {})
    empty.stage({})
    assert judged("--staged") == (1, expected)


def test_a_validator_sees_the_staged_content_of_a_new_file(repo, judged):
    script = "import sys; sys.exit('Rent' not in open(sys.argv[1]).read())"
    validator = ("--validator", shlex.join([sys.executable, "-c", script, "{path}"]))
    repo.stage({"more.ledger": WATER})
    repo.write({"more.ledger": RENT})
    assert judged("--staged", *validator) == (1, {"more.ledger": ["validator"]})
    (repo.top / "link").symlink_to("more.ledger")
    assert judged(*validator) == (0, {"more.ledger": [], "link": []})


@pytest.mark.parametrize("left", [None, ""], ids=["deleted", "emptied"])
def test_a_lost_document_is_a_deletion(repo, judged, left):
    repo.write({"books.ledger": left})
    status, results = judged(*APPEND_ONLY, "--", "books.ledger")
    assert status == 1 and {kind for kind, *_ in results["books.ledger"]} == {"deleted"}


def test_an_empty_file_is_not_a_new_one(repo, judged):
    repo.commit({"empty.ledger": ""})
    repo.write({"empty.ledger": RENT})
    assert judged()[0] == 1
    assert judged(*APPEND_ONLY) == (0, {"empty.ledger": []})


@pytest.mark.parametrize("content", [BOOKS, REFORMATTED], ids=["git sees it", "git does not"])
def test_renames_are_followed(repo, judged, content):
    repo.write({"books.ledger": None, "old/2024.ledger": content})
    assert judged() == (0, {"old/2024.ledger": []})
    repo.stage({"old/2024.ledger": content.replace("1,200", "1,020")})
    assert repo.git("status", "--short").startswith("R") == (content == BOOKS)
    for paths in ([], ["old"], ["books.ledger"]):
        found = judged("--allow", "kind=deleted", "--", *paths)
        assert found == (1, {"old/2024.ledger": [AMOUNT]})


def test_a_file_that_keeps_its_name_is_followed_whatever_it_holds(repo, judged):
    repo.write({"docs/notes.md": None, "notes.md": "Something else.\n"})
    status, results = judged()
    assert (status, list(results)) == (1, ["notes.md"])


def test_expect_is_for_one_file(repo, judged):
    assert judged(*NEW_RENT) == (1, {"no file has changed": ["missing"]})
    repo.write({"books.ledger": DAMAGED})
    assert judged(*NEW_RENT) == (0, {"books.ledger": []})
    repo.write({"new.md": "New."})
    status, message = judged(*NEW_RENT)
    assert status == 2 and "fidelity git -- PATH" in message
    assert judged(*NEW_RENT, "--", "books.ledger") == (0, {"books.ledger": []})


@pytest.mark.parametrize(("name", "old", "new"), [("data.bin", b"\0\1", b"\0\2"), ("run", "go 1\n", "go 2\n")])
def test_a_file_of_no_evident_domain_is_still_compared(repo, judged, name, old, new):
    repo.commit({name: old})
    repo.write({name: new})
    assert judged()[0] == 1


def test_from_a_subfolder_of_a_linked_worktree(repo, judged, tmp_path, monkeypatch):
    repo.git("worktree", "add", tmp_path / "linked")
    repo.top = tmp_path / "linked"
    monkeypatch.chdir(repo.top / "docs")
    repo.write({"books.ledger": DAMAGED, "docs/new.md": "New.", "top.md": "Top."})
    assert judged() == (1, {"../books.ledger": [AMOUNT], "new.md": [], "../top.md": []})
    assert judged("--", ".") == (0, {"new.md": []})


def test_odd_names(repo, judged):
    names = ["--staged", "a b.ledger", 'a"\n\t.ledger', "é.ledger", os.fsdecode(b"\xff.ledger"), ":*.ledger"]
    repo.commit(dict.fromkeys(names, BOOKS))
    repo.write(dict.fromkeys(names, DAMAGED))
    assert judged("--domain", "ledger") == (1, {name: [AMOUNT] for name in names})
    assert judged("--domain", "ledger", "--", "--staged") == (1, {"--staged": [AMOUNT]})


def test_line_ends_that_git_converts_are_no_change(repo, judged):
    repo.git("config", "core.autocrlf", "true")
    repo.git("config", "core.safecrlf", "true")
    repo.write({"books.ledger": BOOKS.replace("\n", "\r\n"), "new.md": "One.\nTwo.\r\n"})
    assert judged() == (0, {"new.md": []})


def test_a_filtered_file_is_compared_as_it_is_checked_out(repo, judged):
    repo.git("config", "filter.pack.clean", "gzip -n")
    repo.git("config", "filter.pack.smudge", "gzip -d")
    repo.commit({".gitattributes": "packed.ledger filter=pack\n", "packed.ledger": BOOKS})
    repo.stage({"packed.ledger": DAMAGED})
    assert judged() == judged("--staged") == (1, {"packed.ledger": [AMOUNT]})
    repo.git("config", "filter.pack.smudge", "false")
    repo.git("config", "filter.pack.required", "true")
    assert judged(*ANY_CHANGE)[0] == 2


def test_lfs_pointers_stand_for_their_content(repo, judged):
    """The pointer and the store are as in the Git LFS specification."""

    def stored(text):
        digest = hashlib.sha256(text.encode()).hexdigest()
        pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize {len(text)}\n"
        return pointer, {f".git/lfs/objects/{digest[:2]}/{digest[2:4]}/{digest}": text}

    (old, old_object), (new, new_object) = stored(BOOKS), stored(DAMAGED)
    repo.commit({"large.ledger": old})
    repo.stage({"large.ledger": new} | new_object)
    status, results = judged(*ANY_CHANGE)
    assert status == 2 and "git lfs fetch" in results["large.ledger"]
    repo.write(old_object)
    assert judged() == (1, {"large.ledger": [AMOUNT]})


@pytest.mark.parametrize("flags", [[], ["--staged"]])
def test_a_file_past_the_limit_is_trouble_and_the_rest_is_reported(repo, judged, flags):
    repo.commit({"moved.txt": "Large. " * 100})
    repo.git("mv", "moved.txt", "docs")
    repo.stage({"books.ledger": DAMAGED, "large.txt": "Huge. " * 100})
    status, results = judged("--max-bytes", "500", *flags)
    assert (status, results["books.ledger"], results["docs/moved.txt"]) == (2, [AMOUNT], [])
    assert "max_bytes=500" in results["large.txt"]
    assert judged("--max-bytes", "500", *flags, "--", "docs")[0] == 0
    assert judged("--max-bytes", "500", *NEW_RENT, *flags, "--", "docs")[0] == 2


def test_files_that_git_must_not_read(repo, judged):
    repo.write({"books.ledger": None, "large.txt": "Huge. " * 100, "new.md": "New."})
    os.mkfifo(repo.top / "books.ledger")
    status, results = judged("--max-bytes", "500")
    assert (status, results["books.ledger"], results["new.md"]) == (2, "not a regular file", [])
    assert "max_bytes=500" in results["large.txt"]
    assert judged("--max-bytes", "500", "--", "large.txt")[0] == 2
    assert "max_files=1" in judged("--max-files", "1")[1]


def test_links_are_not_followed_and_a_mode_is_no_content(repo, judged, tmp_path):
    (tmp_path / "copy.ledger").write_text(BOOKS)
    repo.write({"books.ledger": None})
    for name in ("books.ledger", "link.json"):
        (repo.top / name).symlink_to(tmp_path / "copy.ledger")
    (repo.top / "docs/notes.md").chmod(0o755)
    status, results = judged()
    assert (status, results["link.json"], results["docs/notes.md"]) == (1, [], [])
    assert results["books.ledger"]


def test_a_file_and_a_folder_change_places(repo, judged):
    repo.write({"books.ledger": None, "docs/notes.md": None})
    (repo.top / "docs").rmdir()
    repo.write({"books.ledger/2024.ledger": BOOKS, "docs": "Gone."})
    status, results = judged()
    assert (status, {name: bool(found) for name, found in results.items()}) == (
        1,
        {"books.ledger/2024.ledger": False, "docs": False, "docs/notes.md": True},
    )


def test_a_submodule_is_its_commit(repo, judged):
    repo.git("clone", ".", "part")
    assert judged() == (0, {})
    repo.commit({})
    repo.git("-C", "part", "commit", "--allow-empty", "--message=On")
    status, results = judged()
    assert (status, [kind for kind, *_ in results["part"]]) == (1, ["corrupted"])


def test_an_unmerged_file(repo, judged):
    repo.conflict()
    status, results = judged("--staged")
    assert status == 2 and "unmerged" in results["books.ledger"]
    assert judged()[0] == 1


def test_many_files_take_no_more_processes(repo, judged, monkeypatch):
    started, start = [], subprocess.Popen
    repo.commit({f"{number}.ledger": BOOKS for number in range(30)})
    monkeypatch.setattr(subprocess, "Popen", lambda *words, **keys: started.append(words) or start(*words, **keys))
    counts = []
    for files in (1, 30):
        repo.write({f"{number}.ledger": DAMAGED for number in range(files)})
        started.clear()
        assert len(judged()[1]) == files
        counts.append(len(started))
    assert counts[0] == counts[1] > 0


def test_the_policy_file_goes_by_paths_from_the_top(repo, judged, monkeypatch):
    policy = '[[files]]\npattern = "docs/*.ledger"\nallow = [{kind = "added"}]\n'
    repo.commit({"fidelity.toml": policy, "docs/books.ledger": BOOKS})
    repo.write({"books.ledger": BOOKS + WATER, "docs/books.ledger": BOOKS + WATER})
    monkeypatch.chdir("docs")
    status, results = judged()
    assert (status, results["books.ledger"], len(results["../books.ledger"])) == (1, [], 1)


def test_what_a_section_expects_is_asked_of_its_one_changed_file(repo, judged):
    repo.commit({"fidelity.toml": '[[files]]\npattern = "*.ledger"\nexpect = [{before = "1200", after = "1020"}]\n'})
    repo.write({"new.md": "New."})
    assert judged() == (1, {"no file has changed among *.ledger": ["missing"], "new.md": []})
    repo.write({"books.ledger": DAMAGED})
    assert judged() == (0, {"books.ledger": [], "new.md": []})


def test_a_count_of_none_is_asked_of_every_file(repo, judged):
    no_loss = (*ANY_CHANGE, "--expect", "kind=deleted,count=0")
    assert judged(*no_loss) == (0, {})
    repo.write({"books.ledger": DAMAGED, "docs/notes.md": "# Notes\n"})
    assert judged(*no_loss) == (1, {"books.ledger": [], "docs/notes.md": ["surplus"]})


def test_a_policy_outside_the_repository_is_for_its_files(repo, judged):
    (policy := repo.top.parent / "outside.toml").write_text('[[files]]\npattern = "docs/*"\nvalidators = ["false"]')
    repo.write({"books.ledger": None, "docs/books.ledger": BOOKS, "docs/notes.md": None})
    found = judged(*ANY_CHANGE, "--policy", str(policy))
    assert found == (1, {"docs/books.ledger": ["validator"], "docs/notes.md": []})


def test_only_a_changed_policy_gets_a_warning(repo, capsys):
    repo.commit({"data.bin": b"\0\1"})
    repo.write({"data.bin": b"\0\2", "fidelity.toml": 'allow = [{path = "*"}]'})
    assert main(["git"]) == 0
    (warning,) = capsys.readouterr().err.splitlines()
    assert "the policy fidelity.toml is among the changed files" in warning


def test_a_report_replaces_no_tracked_file(repo, judged):
    assert judged("--report", "json=books.ledger")[0] == 2
    assert (repo.top / "books.ledger").read_text() == BOOKS


@pytest.mark.parametrize("form", ["text", "markdown", "junit"])
def test_a_new_file_has_no_shares(repo, capsys, form):
    repo.write({"new.json": '{"port": 80'})
    assert main(["git", "--format", form]) == 1
    assert "%" not in capsys.readouterr().out
