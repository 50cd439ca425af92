"""FFmpeg's demuxers, confined to the one open file that they are given."""

import io
import mmap
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, BinaryIO

import av
from av.container import InputContainer

from sid_desktop.errors import SidError

# Tags may be in any encoding. PyAV 18 has to be told so, and PyAV 19 no longer takes the argument.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__.startswith("18.") else {}
_OGG_PAGE = b"OggS\0"
_OGG_FIRST_PAGE = _OGG_PAGE + b"\x02" + bytes(8)  # the flag of a stream's beginning, and no samples yet


class Part(io.RawIOBase):
    """A range of a file's bytes, with a position of its own, so that several can be read in turn."""

    def __init__(self, file: BinaryIO, start: int, end: int) -> None:
        self.name = getattr(file, "name", "")  # FFmpeg knows headerless formats by their suffix
        self.size = end - start
        self._file, self._start, self._position = file, start, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(offset + (0, self._position, self.size)[whence], 0)
        return self._position

    def read(self, size: int = -1) -> bytes:
        if (left := self.size - self._position) <= 0:
            return b""
        self._file.seek(self._start + self._position)
        data = self._file.read(left if size < 0 else min(size, left))
        self._position += len(data)
        return data


def links(file: BinaryIO) -> list[Part]:
    """The whole file, or each link of a chained Ogg, since FFmpeg stops at one that changes the format."""
    if not (size := file.seek(0, io.SEEK_END)):
        raise SidError("It is empty.")
    starts = [0]
    file.seek(0)
    if file.read(len(_OGG_PAGE)) == _OGG_PAGE and not isinstance(file, io.BytesIO):
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            for page in [found.start() for found in re.finditer(re.escape(_OGG_FIRST_PAGE), data)]:
                previous = data.rfind(_OGG_PAGE, 0, page)
                # The streams of one link begin on consecutive pages.
                if page and data[previous : previous + len(_OGG_FIRST_PAGE)] != _OGG_FIRST_PAGE:
                    starts.append(page)
    return [Part(file, start, end) for start, end in pairwise([*starts, size])]


@contextmanager
def open_container(part: Part, format: str | None = None) -> Iterator[InputContainer]:
    options = {"protocol_whitelist": "none"}  # so a playlist can open neither a URL nor another file
    try:
        with av.open(part, "r", format, container_options=options, **_ANY_TAGS) as container:
            yield container
    except av.FFmpegError as error:
        raise SidError("It is not an audio or video file, or it is damaged.") from error
