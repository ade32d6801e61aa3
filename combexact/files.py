"""Reading users' text files, and writing results without harming an earlier file."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from combexact.errors import InputError

PathLike = str | os.PathLike[str]


def read_text(path: PathLike) -> str:
    """The text of a UTF-8 file, with or without a byte-order mark."""
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it again as UTF-8") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Give a draft to write, which takes the place of `path` only if the block succeeds."""
    try:
        if Path(path).is_char_device() or Path(path).is_fifo():
            yield Path(path)
            return
        target = Path(path).resolve()
        with TemporaryDirectory(dir=target.parent, prefix=".combexact-") as folder:
            draft = Path(folder, target.name)
            yield draft
            if target.is_file():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8 text in full or not at all."""
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


def check_writable(path: PathLike, *, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse, before long work, an output that has no folder or would replace an input."""
    target = Path(path).resolve()
    if os.path.isdir(target) or not os.path.isdir(target.parent):
        cause = "it is a folder" if os.path.isdir(target) else "its folder does not exist"
        raise InputError(f"cannot write {path}: {cause}")
    if any(target == Path(other).resolve() for other in inputs):
        raise InputError(f"cannot write {path}: this command also uses that file")
