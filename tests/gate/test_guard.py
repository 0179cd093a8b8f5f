"""A guarded step writes what passed, all of it, and nothing else."""

import os
import pickle
import stat
import subprocess
import tempfile
import threading

import pytest

import fidelity

OLD = "# Report\n\nRevenue was 1200 in the spring.\n\nCosts were 800.\n"
NEW = OLD.replace("1200", "1350")
EDIT = [{"kind": "corrupted", "before": "1200", "after": "1350"}]
ALL = [{"path": "*"}]


@pytest.fixture(autouse=True)
def scratch(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("scratch")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.fixture
def report(tmp_path):
    path = tmp_path / "report.md"
    path.write_text(OLD)
    return path


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / "docs"
    (path / "part").mkdir(parents=True)
    (path / "report.md").write_text(OLD)
    (path / "part" / "notes.md").write_text("Some notes.\n")
    return path


def mode_of(path):
    return stat.S_IMODE(path.lstat().st_mode)


def names_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if ".fidelity" not in path.parts)


def test_the_intended_edit_replaces_the_original(report, scratch):
    with fidelity.guard(report, expect=EDIT) as step:
        assert (step.path.name, step.attempt, step.feedback, step.verdict) == ("report.md", 1, "", None)
        step.path.write_text(NEW)
        assert report.read_text() == OLD
    assert step.verdict.passed
    assert report.read_text() == NEW
    assert names_in(report.parent) == ["report.md"]
    assert names_in(scratch) == []


@pytest.mark.parametrize("text", [OLD, NEW.replace("800", "900"), ""], ids=["not made", "a second figure", "emptied"])
def test_any_other_edit_is_rejected_and_kept(report, text):
    with pytest.raises(fidelity.RejectedError) as caught, fidelity.guard(report, allow=EDIT, expect=EDIT) as step:
        step.path.write_text(text)
    error = pickle.loads(pickle.dumps(caught.value))
    assert report.read_text() == OLD
    assert not step.verdict.passed
    assert error.kept.read_text() == text
    assert error.kept.parent.with_suffix(".txt").read_text() == error.verdict.feedback() + "\n"


def test_a_step_that_changes_no_byte_stores_nothing(report):
    with fidelity.guard(report) as step:
        step.path.write_text(OLD)
        step.path.chmod(0o700)
    assert os.listdir(report.parent) == ["report.md"]


@pytest.mark.parametrize("kind", [ValueError, KeyboardInterrupt])
def test_an_exception_applies_nothing_and_loses_nothing(report, kind):
    with pytest.raises(kind) as caught, fidelity.guard(report, allow=ALL) as step:
        step.path.write_text(NEW)
        raise kind("no more")
    kept = report.parent / ".fidelity" / "kept" / "1" / "report.md"
    assert (report.read_text(), kept.read_text()) == (OLD, NEW)
    assert str(kept) in caught.value.__notes__[0]


@pytest.mark.parametrize("text", [NEW, OLD, "Rejected too.\n"])
def test_an_original_that_someone_changed_is_left_to_them(report, text):
    with pytest.raises(fidelity.ConflictError) as caught, fidelity.guard(report, allow=EDIT) as step:
        step.path.write_text(text)
        report.write_text("Theirs.\n")
    assert report.read_text() == "Theirs.\n"
    assert pickle.loads(pickle.dumps(caught.value)).kept.read_text() == text
    before = report.parent / ".fidelity" / "kept" / "1.original" / "report.md"
    assert before.read_text() == OLD
    assert str(before) in caught.value.__notes__[1]


def test_a_change_to_any_file_of_a_folder_is_a_conflict(folder):
    with pytest.raises(fidelity.ConflictError), fidelity.guard(folder, allow=ALL) as step:
        (step.path / "report.md").write_text(NEW)
        (folder / "theirs.md").write_text("Theirs.\n")
    assert (folder / "report.md").read_text() == OLD


def test_a_deleted_original_is_not_made_again(report):
    with pytest.raises(fidelity.ConflictError) as caught, fidelity.guard(report, allow=ALL) as step:
        step.path.write_text(NEW)
        report.unlink()
    assert not report.exists()
    assert caught.value.kept.read_text() == NEW


def test_of_two_writers_one_wins(report):
    both, outcomes = threading.Barrier(2), {}

    def write(text):
        try:
            with fidelity.guard(report, allow=ALL) as step:
                step.path.write_text(text)
                both.wait(60)
            outcomes["won"] = text
        except fidelity.ConflictError as error:
            outcomes["lost"] = error.kept.read_text()

    threads = [threading.Thread(target=write, args=[text]) for text in ("One.\n", "Two.\n")]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(outcomes.values()) == ["One.\n", "Two.\n"]
    assert report.read_text() == outcomes["won"]


def test_what_is_written_is_what_was_judged(report):
    def meddle(*_):
        step.path.write_text("Written after the snapshot.\n")
        return True

    with fidelity.guard(report, allow=EDIT, validators=[meddle]) as step:
        step.path.write_text(NEW)
    assert report.read_text() == NEW


@pytest.mark.parametrize("mode", [0o444, 0o600, 0o755, 0o2750])
def test_the_mode_survives_and_the_copy_is_writable(report, mode):
    report.chmod(mode)
    with fidelity.guard(report, allow=EDIT) as step:
        assert mode_of(step.path) & 0o600 == 0o600
        step.path.write_text(NEW)
        step.path.chmod(0o777)
    assert (report.read_text(), mode_of(report)) == (NEW, mode)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root may give a file away")
def test_the_owner_survives(report):
    os.chown(report, 1234, 5678)
    with fidelity.guard(report, allow=EDIT) as step:
        step.path.write_text(NEW)
    assert (report.stat().st_uid, report.stat().st_gid) == (1234, 5678)


def test_a_folder_gets_its_edits_and_keeps_the_rest(folder):
    odd = os.fsdecode(b'-a "b"\n\xff.md')
    for litter in (".git/HEAD", "gone/__pycache__/a.pyc", "gone/a.md", "empty/a.md"):
        (folder / litter).parent.mkdir(parents=True, exist_ok=True)
        (folder / litter).write_text("Text.\n")
    os.mkfifo(folder / "pipe")
    inode = (folder / "part" / "notes.md").stat().st_ino
    with fidelity.guard(folder, allow=ALL) as step:
        assert not {".git", "pipe", "gone/__pycache__"} & set(names_in(step.path))
        (step.path / "report.md").write_text(NEW)
        for name in ("gone", "empty"):
            (step.path / name / "a.md").unlink()
            (step.path / name).rmdir()
        for name in ("new", ".git"):
            (step.path / name).mkdir()
            (step.path / name / odd).write_text("New.\n")
        (step.path / "new" / odd).chmod(0o4755)
    left = [".git", ".git/HEAD", "gone", "gone/__pycache__", "gone/__pycache__/a.pyc", "new", f"new/{odd}"]
    assert names_in(folder) == [*left, "part", "part/notes.md", "pipe", "report.md"]
    assert mode_of(folder / "new" / odd) == 0o755
    assert (folder / "part" / "notes.md").stat().st_ino == inode


def test_a_guarded_link_stays_a_link(report):
    link = report.with_name("current.md")
    link.symlink_to(report.name)
    with fidelity.guard(link, allow=EDIT) as step:
        assert step.path.name == "current.md"
        step.path.write_text(NEW)
    assert link.is_symlink()
    assert report.read_text() == NEW


@pytest.mark.parametrize("target", ["report.md", "{}/report.md", "../docs/report.md", "part/../report.md"])
def test_a_link_to_the_original_leads_to_the_copy(folder, target):
    (folder / "link.md").symlink_to(target.format(folder))
    with fidelity.guard(folder, allow=ALL) as step:
        (step.path / "link.md").write_text(NEW)
        assert (folder / "report.md").read_text() == OLD
    assert (folder / "report.md").read_text() == NEW
    assert os.readlink(folder / "link.md") == target.format(folder)


@pytest.mark.parametrize("target", ["../report.md", "{}", "here/../report.md"])
def test_no_link_leads_a_write_out(folder, report, target):
    (folder / "here").symlink_to(".")
    (folder / "link.md").symlink_to(target.format(report))
    with pytest.raises(fidelity.RejectedError, match="is a link to"), fidelity.guard(folder, allow=ALL) as step:
        (step.path / "link.md").write_text(NEW)
    assert report.read_text() == OLD


def turn_into(path, make):
    path.unlink()
    make(path)


@pytest.mark.parametrize(
    ("edit", "told"),
    [
        (lambda copy: (copy / "new.md").symlink_to("report.md"), "new.md is a new link"),
        (lambda copy: os.mkfifo(copy / "pipe"), "pipe is a pipe"),
        (lambda copy: turn_into(copy / "report.md", os.mkfifo), "report.md is a pipe"),
        (lambda copy: turn_into(copy / "report.md", os.mkdir), "was a file and is now a folder"),
        (lambda copy: copy.rename(copy.with_name("other")), "docs was deleted or renamed"),
        (lambda copy: (copy / "large.md").write_text("word " * 200), "past the limit max_bytes=500"),
    ],
)
def test_what_no_report_shows_fails_under_any_policy(folder, edit, told):
    before = names_in(folder)
    with (
        pytest.raises(fidelity.RejectedError, match=told) as caught,
        fidelity.guard(folder, allow=ALL, options={"max_bytes": 500}) as step,
    ):
        edit(step.path)
    assert names_in(folder) == before
    assert caught.value.kept.exists()


@pytest.mark.parametrize("make", [lambda path: None, os.mkdir, os.mkfifo, lambda path: path.symlink_to("other.md")])
def test_a_copy_that_is_no_longer_a_file_fails(report, make):
    with pytest.raises(fidelity.RejectedError), fidelity.guard(report, allow=ALL) as step:
        step.path.with_name("other.md").write_text(OLD)
        turn_into(step.path, make)
    assert report.read_text() == OLD


@pytest.mark.parametrize("edit", [lambda copy: (copy / "new.md").touch(), lambda copy: (copy / ".nojekyll").unlink()])
def test_an_empty_file_is_a_change(folder, edit):
    (folder / ".nojekyll").touch()
    with pytest.raises(fidelity.RejectedError), fidelity.guard(folder) as step:
        edit(step.path)


def test_the_policy_sees_the_files_where_the_originals_lie(folder):
    (folder / "check.sh").write_text("#!/bin/sh\ngrep -q 1350 report.md\n")
    (folder / "check.sh").chmod(0o755)
    policy = folder.with_name("fidelity.toml")
    policy.write_text('[[files]]\npattern = "docs/report.md"\nallow = [{path = "*"}]\n')
    validators = [lambda path: subprocess.run(["./check.sh"], cwd=path).returncode == 0]
    with fidelity.guard(folder, policy=policy, validators=validators) as step:
        (step.path / "report.md").write_text(NEW)
    with pytest.raises(fidelity.RejectedError, match="notes"), fidelity.guard(folder, policy=policy) as step:
        (step.path / "part" / "notes.md").write_text("Other notes.\n")


def test_an_empty_original_can_be_filled(report):
    report.write_text("")
    with fidelity.guard(report, allow=ALL) as step:
        step.path.write_text(NEW)
    assert report.read_text() == NEW


def test_retry_starts_afresh_with_the_feedback(report):
    seen = []

    def edit(step):
        seen.append((step.attempt, step.feedback, step.path.read_text()))
        if step.attempt == 2:
            raise fidelity.PatchError("the text was not found")
        step.path.write_text(NEW if step.attempt == 3 else NEW.replace("800", "900"))

    assert fidelity.retry(report, edit, allow=EDIT, attempts=9).passed
    assert [(number, text) for number, _, text in seen] == [(1, OLD), (2, OLD), (3, OLD)]
    assert seen[0][1] == ""
    assert "800" in seen[1][1]
    assert seen[2][1] == "the text was not found"
    assert report.read_text() == NEW


def test_retry_returns_the_last_failure(report):
    def edit(step):
        raise fidelity.PatchError(f"no match in attempt {step.attempt}")

    verdict = fidelity.retry(report, edit, attempts=2)
    assert not verdict
    assert "no match in attempt 2" in verdict.feedback()


def test_an_edit_that_would_never_run_is_refused(report):
    async def edit(step):
        step.path.write_text(NEW)

    async def stream(step):
        yield step.path.write_text(NEW)

    def generate(step):
        yield step.path.write_text(NEW)

    for function, told in ((edit, "async"), (stream, "async"), (generate, "generator")):
        with pytest.raises(fidelity.OptionError, match=told):
            fidelity.retry(report, function)


@pytest.mark.parametrize(
    ("name", "keywords", "error"),
    [
        ("missing.md", {}, fidelity.SourceError),
        ("report.md", {"domain": "no-such"}, fidelity.DomainError),
        ("report.md", {"allow": [{"colour": "red"}]}, fidelity.PolicyError),
        ("report.md", {"options": {"max_bytes": 5}}, fidelity.LimitError),
        ("report.md", {"attempts": 0}, fidelity.OptionError),
        ("report.md", {"label": 1}, fidelity.OptionError),
        ("report.md", {"store": "report.md/store"}, fidelity.StoreError),
        (".", {"store": "store"}, fidelity.StoreError),
    ],
)
def test_a_mistake_is_refused_before_the_agent_runs(report, monkeypatch, name, keywords, error):
    monkeypatch.chdir(report.parent)
    with pytest.raises(error):
        fidelity.retry(name, lambda step: pytest.fail("the agent ran"), **keywords)
