"""Writing a file whole or not at all."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from sid_desktop.errors import SidError


def refuse_inputs(output: Path, inputs: Iterable[Path]) -> None:
    """Keeps an output from replacing an input, or a file in an input folder, under any of its names."""
    if not output.exists():
        return
    target = Path(os.path.realpath(output))
    for source in inputs:
        with suppress(OSError):  # an input that is not there cannot be lost
            if any(place.samefile(source) for place in (target, *target.parents, *output.absolute().parents)):
                raise SidError(
                    f"{output} is an input, and writing to it would destroy it. Choose another file."
                )


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A new owner-only file that takes the place of `path` once the block has finished."""
    with drafting(path) as draft, draft.open("w+b") as file:
        yield file


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """As `replacing`, for writers that want a file's name."""
    try:
        if path.exists() and not path.is_file():
            raise SidError(f"Cannot write {path}: it is not an ordinary file.")
        target = Path(os.path.realpath(path))
        descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=".sid-", suffix=".part")
        os.close(descriptor)
        draft = Path(name)
        try:
            yield draft
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise SidError(f"Cannot write {path}: {error.strerror or error}.") from error
