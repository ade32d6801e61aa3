"""Reading users' text files, and writing results without harming another file.

A command runs inside `guarded`, and calls `will_write` for its outputs before anything else. Every
reader calls `will_read`, so a clash is refused when the input is opened, before the work on it.
"""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from io import BytesIO, TextIOWrapper
from pathlib import Path
from tempfile import TemporaryDirectory

from combexact import limits
from combexact.errors import InputError

PathLike = str | os.PathLike[str]

_outputs: ContextVar[list[PathLike]] = ContextVar("outputs")
_THEOREM_CERTIFICATE = re.compile(
    rb'{\s*"format": "combexact-certificate",\s*"version": \d+,\s*"theorem":'
)


@contextmanager
def guarded() -> Iterator[None]:
    """The run of one command, which may neither read its outputs nor write one twice."""
    installed = _outputs.set([])
    try:
        yield
    finally:
        _outputs.reset(installed)


def will_write(path: PathLike) -> None:
    """Declare an output of the command, unless it cannot be written or is declared already."""
    if os.path.isdir(path):
        raise InputError(f"cannot write {path}: it is a folder")
    if not os.path.isdir(os.path.dirname(os.path.realpath(path))):
        raise InputError(f"cannot write {path}: its folder does not exist")
    _refuse_output_at(path, "also writes")
    _outputs.get().append(path)


def will_read(path: PathLike) -> None:
    """Refuse to go on if the command would later write over this file."""
    _refuse_output_at(path, "reads")


def _refuse_output_at(path: PathLike, use: str) -> None:
    for output in _outputs.get([]):
        if _is_same_file(output, path):
            alias = f", as {path}" * (Path(path) != Path(output))
            raise InputError(
                f"cannot write {output}: this command {use} that file{alias}; choose another name"
            )


def _is_same_file(output: PathLike, other: PathLike) -> bool:
    """Through links of either kind. A device or a pipe has nothing to lose."""
    if not os.path.exists(output):
        return len({os.path.normcase(os.path.realpath(x)) for x in (output, other)}) == 1
    return os.path.isfile(output) and os.path.exists(other) and os.path.samefile(output, other)


def certificate_beside(claim_file: PathLike) -> Path:
    """Where a saved theorem's certificate goes. Nobody named it, so it replaces only its like."""
    if Path(claim_file).suffix != ".toml":
        raise InputError(f"the name of a claim file ends in .toml; got {claim_file}")
    path = Path(claim_file).with_suffix(".json")
    if os.path.lexists(path) and not (
        path.is_file() and _THEOREM_CERTIFICATE.match(_head(path, 200))
    ):
        raise InputError(
            f"cannot save {claim_file}: its certificate would replace {path}, which is not the "
            "certificate of a theorem; choose another name"
        )
    return path


def read_text(path: PathLike, most_bytes: int) -> str:
    """The text of a UTF-8 file, with or without a byte-order mark. A pipe may have no end."""
    will_read(path)
    content = _head(path, most_bytes + 1)
    limits.check(path, len(content), most_bytes, "bytes")
    try:
        return TextIOWrapper(BytesIO(content), "utf-8-sig").read()
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it again as UTF-8") from None


def _head(path: PathLike, size: int) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read(size)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None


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
