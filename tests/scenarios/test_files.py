import errno

import pytest

from switchdiag.networks import InputError, LimitError
from switchdiag.scenarios import files


@pytest.mark.parametrize(
    ("fault", "seen"),
    [
        (OSError(errno.ENOSPC, "No space left"), InputError),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
def test_a_write_that_fails_leaves_the_old_file_and_no_other(tmp_path, fault, seen):
    path = tmp_path / "plan.txt"
    path.write_text("old")
    with pytest.raises(seen), files.written(path) as draft:
        draft.write_text("half")
        raise fault
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("plan.txt", "old")]


def test_writing_keeps_a_link_and_the_files_permissions(tmp_path):
    real, link = tmp_path / "real.txt", tmp_path / "link.txt"
    real.touch(mode=0o600)
    link.symlink_to(real)
    files.write_text(link, "new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )


def test_an_output_may_not_be_an_input_or_another_output(tmp_path):
    source, twin = tmp_path / "in.csv", tmp_path / "twin.csv"
    source.touch()
    twin.hardlink_to(source)
    for outputs in [source], [twin], [tmp_path / "a", None, tmp_path / "a"]:
        with pytest.raises(InputError, match="this run also uses that file"):
            files.check_outputs(outputs, [source])


def test_a_file_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 3)
    (tmp_path / "big").write_text("four")
    with pytest.raises(LimitError, match="over the limit"):
        files.read_text(tmp_path / "big")
