"""Fetching pinned files from the Hugging Face Hub."""

import hashlib
from collections.abc import Generator, Mapping
from contextlib import closing
from pathlib import Path

from sid_desktop.errors import SidError
from sid_desktop.files import replacing
from sid_desktop.neural.catalogue import Pin
from sid_desktop.neural.runtime import NOT_INSTALLED
from sid_desktop.paths import APP
from sid_desktop.progress import Progress, silent

CONNECT_SECONDS, STALL_SECONDS = 4, 15


class _Refused(Exception):
    """The hub is there, and this file is not to be had."""


def download(files: Mapping[Path, Pin], what: str, progress: Progress = silent, whole: bool = True) -> None:
    """Puts each file in its place, unless it is there. Progress is in bytes. What arrives stays.

    Where the files are of use without each other (`whole` is false), one refusal does not stop the rest.
    """
    wanted = {path: pin for path, pin in files.items() if not _holds(path, pin)}
    done, total, refusals = 0, sum(pin.size for pin in wanted.values()), list[str]()

    def overall(received: float, _: float) -> None:
        progress(done + received, total)

    for path, pin in wanted.items():
        try:
            _fetch(path, pin, what, overall)
        except _Refused as refusal:
            refusals.append(f"{refusal} for {pin.repository}")
            if whole:
                break
        done += pin.size
    if refusals:
        part = "" if whole or len(refusals) == len(files) else "all of "
        raise SidError(f"Cannot download {part}{what}: {', and '.join(refusals)}.")


def _holds(path: Path, pin: Pin) -> bool:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == pin.sha256
    except OSError:
        return False


def _fetch(path: Path, pin: Pin, what: str, progress: Progress) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SidError(f"Cannot keep {what} in {path.parent}: {error.strerror}.") from error
    digest, done = hashlib.sha256(), 0
    progress(done, pin.size)
    with replacing(path) as file, closing(_received_chunks(pin, what)) as chunks:
        for chunk in chunks:
            digest.update(chunk)
            if (done := done + len(chunk)) > pin.size:
                break
            file.write(chunk)
            progress(done, pin.size)
        if digest.hexdigest() != pin.sha256:
            raise _Refused("a file with the wrong checksum was sent")


def _received_chunks(pin: Pin, what: str) -> Generator[bytes, None, None]:
    try:
        from huggingface_hub import get_session, hf_hub_url
    except ImportError as error:
        raise SidError(NOT_INSTALLED) from error

    # `hf_hub_download` would describe this machine in its headers, and reads a file of any length.
    url, headers = hf_hub_url(pin.repository, pin.name, revision=pin.revision), {"User-Agent": APP}
    timeout = CONNECT_SECONDS, STALL_SECONDS, STALL_SECONDS, STALL_SECONDS  # then read, write and pool
    try:
        with get_session().stream("GET", url, headers=headers, timeout=timeout) as response:
            if response.status_code != 200:
                raise _Refused(f"the hub answered {response.status_code} {response.reason_phrase}")
            yield from response.iter_bytes()
    except _Refused:
        raise
    except Exception as error:  # the hub's HTTP library, and so its errors, change between its releases
        cause = " ".join(str(error).split()).rstrip(".") or type(error).__name__
        raise SidError(f"Cannot download {what}: {cause}.") from error
