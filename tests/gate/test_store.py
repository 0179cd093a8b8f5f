"""Checkpoints come back byte for byte, and a step that fails at any point leaves the old files or the new."""

import errno
import itertools
import os
import shutil
import sqlite3
import stat
import tempfile
from contextlib import closing, suppress

import pytest

import fidelity
from fidelity.cli import main
from fidelity.gate.steps import checkpoints, system
from fidelity.gate.steps.checkpoints import read_checkpoints

ALL = [{"path": "*"}]

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


@pytest.fixture(autouse=True)
def scratch(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("scratch")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.fixture(params=["exchange", "hard links", "renames alone"])
def file_system(request, monkeypatch):
    if request.param != "exchange":
        monkeypatch.setattr(system, "exchange", lambda *_: False)
    if request.param == "renames alone":
        monkeypatch.setattr(system, "hard_link", lambda *_: False)


def state_of(folder):
    return {
        path.relative_to(folder).as_posix(): (
            path.lstat().st_mode,
            os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes(),
        )
        for path in folder.rglob("*")
        if ".fidelity" not in path.parts
    }


def make_folder(path):
    (path / "old").mkdir(parents=True)
    for name in ("a.txt", "old/b.txt", "z.txt"):
        (path / name).write_text(f"This is {name}.\n")
    (path / "old" / "b.txt").chmod(0o640)
    return path


def edit(folder):
    shutil.rmtree(folder / "old")
    (folder / "new").mkdir()
    for name in ("a.txt", "new/c.txt", "z.txt"):
        (folder / name).write_text(f"Now {name}.\n")


def step_on(folder, **keywords):
    with fidelity.guard(folder, "text", allow=ALL, **keywords) as step:
        edit(step.path)


def write(path, content, **keywords):
    with fidelity.guard(path, allow=ALL, **keywords) as step:
        step.path.write_bytes(content)


def kinds(path):
    return [each.kind for each in read_checkpoints(path)]


def query(folder, statement):
    with closing(sqlite3.connect(folder / ".fidelity" / "checkpoints.sqlite")) as database, database:
        return database.execute(statement).fetchall()


@pytest.fixture
def note(tmp_path):
    path = tmp_path / "note.txt"
    path.write_bytes(b"Zero.\n")
    write(path, b"One.\n", label="first")
    return path


def test_every_state_comes_back(note):
    contents = [b"Zero.\n", b"One.\n", "By hand.\r\n".encode("utf-16"), b"caf\xe9", b"Unsaved"]
    note.write_bytes(contents[2])
    write(note, contents[3])
    note.write_bytes(contents[4])
    for number, content in enumerate(contents):
        assert fidelity.restore(note, number) == 5 + number
        assert note.read_bytes() == content
    assert kinds(note) == ["seed", "step", "outside", "step", "outside", *["restore"] * 5]
    assert fidelity.restore(note, 4) == 9
    assert query(note.parent, "SELECT count(*) FROM contents WHERE data = CAST('Zero.' || char(10) AS BLOB)") == [(1,)]


def test_a_folder_comes_back_with_its_modes_links_and_kinds(tmp_path, file_system):
    folder = make_folder(tmp_path / "docs")
    (folder / "link").symlink_to("../elsewhere")
    (folder / "old").chmod(0o750)
    before = state_of(folder)
    step_on(folder)
    (folder / "a.txt").unlink()
    (folder / "a.txt" / "deep").mkdir(parents=True)
    (folder / "a.txt" / "deep").chmod(0o550)
    (folder / "old").write_text("A file now.\n")
    (folder / "link").unlink()
    (folder / "link").symlink_to("new")
    (folder / "z.txt").chmod(0o400)
    after = state_of(folder)
    fidelity.restore(folder, 0)
    assert state_of(folder) == before
    fidelity.restore(folder, 2)
    assert state_of(folder) == after


def test_a_deleted_file_comes_back(note):
    note.unlink()
    fidelity.restore(note, 1)
    assert note.read_bytes() == b"One.\n"


def test_a_deleted_folder_comes_back_from_a_store_outside_it(tmp_path):
    folder = make_folder(tmp_path / "docs")
    folder.chmod(0o750)
    before = state_of(tmp_path)
    step_on(folder, store=tmp_path / ".fidelity")
    shutil.rmtree(folder)
    fidelity.restore(folder, 0, store=tmp_path / ".fidelity")
    assert state_of(tmp_path) == before


def test_the_store_moves_with_its_folder_and_is_private(tmp_path):
    folder = make_folder(tmp_path / "docs")
    before = state_of(folder)
    step_on(folder)
    moved = folder.rename(tmp_path / "what?#%")
    fidelity.restore(moved, 0)
    assert state_of(moved) == before
    store = moved / ".fidelity"
    assert (store / ".gitignore").read_text() == "*\n"
    assert [stat.S_IMODE(path.stat().st_mode) for path in (store, store / "checkpoints.sqlite")] == [0o700, 0o600]


@pytest.mark.parametrize("step", [2, -1, "0", True, 2**70])
def test_a_step_that_is_not_there_is_refused(note, step):
    with pytest.raises(fidelity.StoreError, match="its steps are 0 to 1"):
        fidelity.restore(note, step)


@pytest.mark.parametrize(
    ("statement", "told"),
    [
        ("PRAGMA user_version = 2", "format version 2.*upgrade"),
        ("PRAGMA application_id = 7", "another program's"),
        ("UPDATE contents SET data = CAST('Rot' AS BLOB) WHERE length(data) = 6", "does not match its digest"),
        ("DELETE FROM contents", "is missing"),
    ],
)
def test_a_store_that_cannot_be_trusted_is_refused(note, statement, told):
    query(note.parent, statement)
    with pytest.raises(fidelity.StoreError, match=told):
        fidelity.restore(note, 0)
    assert note.read_bytes() == b"One.\n"


def test_a_ruined_store_is_found_before_the_agent_runs(note):
    (note.parent / ".fidelity" / "checkpoints.sqlite").write_bytes(b"not a database" * 99)
    with pytest.raises(fidelity.StoreError, match="move it away"):
        fidelity.retry(note, lambda step: pytest.fail("the agent ran"))


def before_call(patch, number, action):
    """Do something just before one of the calls by which a step changes the disk. The list says if it came to that."""
    calls, done = itertools.count(), []

    def watched(function):
        def call(*arguments, **keywords):
            is_scratch = str(arguments[0]).startswith(tempfile.tempdir) or "dir_fd" in keywords
            is_idle = function.__name__ == "unlink" and not os.path.lexists(arguments[0])
            if not is_scratch and not is_idle and next(calls) == number:
                done.append(number)
                action()
            return function(*arguments, **keywords)

        return call

    for name in ("replace", "rename", "link", "unlink", "mkdir", "rmdir", "fsync"):
        patch.setattr(os, name, watched(getattr(os, name)))
    patch.setattr(system, "exchange", watched(system.exchange))
    return done


def states(tmp_path):
    old = state_of(make_folder(tmp_path / "sample"))
    edit(tmp_path / "sample")
    return old, state_of(tmp_path / "sample")


@pytest.mark.parametrize("file_system", ["exchange", "renames alone"], indirect=True)
def test_a_write_may_fail_at_any_point(tmp_path, file_system):
    def fail():
        raise OSError(errno.ENOSPC, "No space left on device")

    old, new = states(tmp_path)
    failures = 0
    for number in itertools.count():
        folder = make_folder(tmp_path / str(number))
        with pytest.MonkeyPatch.context() as patch:
            done = before_call(patch, number, fail)
            try:
                step_on(folder)
            except fidelity.StoreError as error:
                failures += 1
                assert state_of(folder) == old
                assert (error.kept / "z.txt").read_text() == "Now z.txt.\n"
                assert "step" not in kinds(folder)
            else:
                assert kinds(folder) == ["seed", "step"]
                assert {name: each for name, each in state_of(folder).items() if ".fidelity-" not in name} == new
        if not done:
            break
    assert failures > 10


def test_a_step_that_cannot_be_taken_back_at_once_is_taken_back_later(tmp_path):
    def replace(source, target):
        if broken or source.name.endswith(".new"):
            broken.append(source)
            raise OSError(errno.EROFS, "Read-only file system")
        os.rename(source, target)

    folder, broken = make_folder(tmp_path / "docs"), []
    old = state_of(folder)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(fidelity.StoreError, match="may be half written"):
        patch.setattr(os, "replace", replace)
        step_on(folder)
    assert state_of(folder) != old
    assert kinds(folder) == ["seed"]
    assert state_of(folder) == old


def killed_at(number, folder):
    """Whether the step got as far as that call, where its process died."""
    if not (child := os.fork()):
        try:
            before_call(pytest.MonkeyPatch(), number, lambda: os._exit(9))
            step_on(folder)
        finally:
            os._exit(0)
    return os.waitpid(child, 0)[1] != 0


@pytest.mark.parametrize("file_system", ["exchange", "hard links"], indirect=True)
def test_the_process_may_die_at_any_point(tmp_path, scratch, file_system):
    old, new = states(tmp_path)
    step_on(make_folder(tmp_path / "warm"))
    outcomes = []
    while killed_at(len(outcomes), folder := make_folder(tmp_path / str(len(outcomes)))):
        outcomes.append("step" in kinds(folder))
        assert state_of(folder) == (new if outcomes[-1] else old)
        assert os.listdir(scratch) == []
    assert outcomes == sorted(outcomes)
    assert set(outcomes) == {False, True}


@pytest.fixture
def half_written(tmp_path):
    folder = make_folder(tmp_path / "docs")
    if not (child := os.fork()):
        try:
            system.exchange = lambda _, target: target.name == "z.txt" and os._exit(9)
            step_on(folder)
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    assert [(folder / name).read_text() for name in ("a.txt", "z.txt")] == ["Now a.txt.\n", "This is z.txt.\n"]
    return folder


def test_recovery_leaves_what_someone_changed_since(half_written):
    (half_written / "a.txt").write_text("Mine.\n")
    with fidelity.guard(half_written / "z.txt"):
        pass
    assert sorted(state_of(half_written)) == ["a.txt", "old", "old/b.txt", "z.txt"]
    assert (half_written / "a.txt").read_text() == "Mine.\n"


def score_leaves_alone(folder):
    def everything():
        return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}

    before = everything()
    assert main(["score", str(folder), str(folder)]) == 0
    return everything() == before


def test_a_reader_says_that_it_recovered(half_written, capsys):
    assert not score_leaves_alone(half_written)
    assert capsys.readouterr().err.count("was interrupted") == 1
    assert sorted(os.listdir(half_written / ".fidelity")) == [".gitignore", "checkpoints.sqlite", "kept", "lock"]


def test_a_store_that_was_copied_here_moves_no_file_until_it_is_asked_to(half_written, tmp_path):
    copy = shutil.copytree(half_written, tmp_path / "download")
    assert score_leaves_alone(copy)
    assert kinds(copy) == ["seed"]
    assert state_of(copy) == states(tmp_path)[0]


def test_a_reader_leaves_another_users_store_alone(half_written, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: half_written.stat().st_uid + 1)
    assert score_leaves_alone(half_written)


def test_a_reader_does_not_open_a_store_at_rest(note, capsys):
    (note.parent / ".fidelity" / "checkpoints.sqlite").write_bytes(b"")
    (note.parent / ".fidelity" / "lock").unlink()
    assert score_leaves_alone(note.parent)
    assert capsys.readouterr().err == ""


def test_a_reader_gives_up_on_a_writer_that_is_stopped(half_written, monkeypatch, capsys):
    monkeypatch.setattr(checkpoints, "_PATIENCE", 0.05)
    with system.locked(half_written / ".fidelity" / "lock"):
        assert score_leaves_alone(half_written)
    assert "another process is using it" in capsys.readouterr().err


@pytest.mark.parametrize("checkpoint", ["{", "[]", "{}"])
def test_a_damaged_journal_stops_a_writer_and_warns_a_reader(half_written, checkpoint, capsys):
    query(half_written, f"UPDATE journal SET checkpoint = '{checkpoint}'")
    assert score_leaves_alone(half_written)
    assert "may be half written" in capsys.readouterr().err
    with pytest.raises(fidelity.StoreError, match="journal cannot be read"):
        fidelity.restore(half_written, 0)


def test_recovery_needs_no_staged_file(half_written, tmp_path):
    for path in list(half_written.rglob(".fidelity-*")):
        path.unlink()
    assert kinds(half_written) == ["seed"]
    assert state_of(half_written) == states(tmp_path)[0]


@pytest.mark.parametrize("how", ["in place", "by renaming"])
def test_another_writer_is_never_overwritten(tmp_path, how):
    """Whenever they write, their text is there in the end."""
    (tmp_path / "probe").touch()
    (tmp_path / "other").touch()
    if not system.exchange(tmp_path / "probe", tmp_path / "other"):
        pytest.skip("this file system has no atomic exchange")
    replace = os.replace

    def intrude():
        (note if how == "in place" else tmp_path / "theirs").write_bytes(b"Theirs.\n")
        if how == "by renaming":
            replace(tmp_path / "theirs", note)

    for number in itertools.count():
        note = tmp_path / f"{number}.txt"
        note.write_bytes(b"Zero.\n")
        with pytest.MonkeyPatch.context() as patch, suppress(fidelity.ConflictError):
            done = before_call(patch, number, intrude)
            write(note, b"Ours.\n")
        if not done:
            break
        assert note.read_bytes() == b"Theirs.\n"
    assert number > 4
