"""Reading a user's file, and writing one whole or not at all."""

import json
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..networks.errors import InputError, LimitError

MAX_FILE_BYTES = 100_000_000


def read_bytes(path: Path) -> bytes:
    """The content of a file. An error does not name the path: the caller's `located(path)` does."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read it ({error.strerror}); check the path") from None
    if len(data) > MAX_FILE_BYTES:
        raise LimitError(f"it is over the limit of {MAX_FILE_BYTES // 10**6} MB; split the model")
    return data


def read_text(path: Path, encoding_of_format: str | None = None) -> str:
    """The text of a Unicode file, or of one in the encoding that its format prescribes."""
    data = read_bytes(path)
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        if encoding_of_format:
            return data.decode(encoding_of_format)
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line} is not UTF-8 text; save the file as UTF-8") from None


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path]) -> None:
    """Refuse, before any work is done, outputs that would fail or overwrite something in use."""
    taken = [path.resolve() for path in inputs]
    for output in filter(None, outputs):
        target = output.resolve()
        if target.is_dir() or not target.parent.is_dir():
            cause = "it is a folder" if target.is_dir() else "its folder does not exist"
            raise InputError(f"{output}: cannot write it, as {cause}; choose another path")
        if any(_is_same_file(path, target) for path in taken):
            raise InputError(f"{output}: this run also uses that file; choose another output path")
        taken.append(target)


def _is_same_file(one: Path, other: Path) -> bool:
    """Whether two resolved paths are equal, or are hard links to one file."""
    return one == other or (one.exists() and other.exists() and one.samefile(other))


@contextmanager
def written(path: Path | str) -> Iterator[Path]:
    """Write a file atomically: the block writes to a draft, which then replaces `path`.

    The draft has the suffix of `path`, for writers that choose their format by it. If the block
    fails, `path` stays as it was.
    """
    target = Path(path)
    draft = None
    try:
        if target.exists() and not target.is_file():  # a pipe or a device cannot be replaced
            yield target
            return
        target = target.resolve()
        draft = target.with_name(f".{secrets.token_hex(6)}{target.suffix}")
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        os.replace(draft, target)
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = error.strerror or error
        raise InputError(f"{path}: cannot write it ({cause}); nothing was changed") from None
    finally:
        if draft is not None and draft.exists():
            draft.unlink()


def write_text(path: Path | str, text: str) -> None:
    with written(path) as draft:
        draft.write_text(text, encoding="utf-8")
