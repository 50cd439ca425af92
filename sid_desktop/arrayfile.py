"""Dataclasses of arrays to and from NumPy's npz format, which is read without pickle."""

import io
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar, get_args, get_origin

import numpy as np

Model = TypeVar("Model")
_LARGE = 50_000  # arrays of more values are stored in half precision


def pack(model: object) -> bytes:
    """The same model always gives the same bytes."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, array in _flatten(model, ""):
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as member:
                np.save(member, np.ascontiguousarray(array, np.float16) if array.size > _LARGE else array)
    return file.getvalue()


def unpack(kind: type[Model], data: bytes) -> Model:
    with np.load(io.BytesIO(data)) as arrays:
        return _assemble(kind, arrays, "")


def _flatten(value: Any, name: str) -> Iterator[tuple[str, np.ndarray]]:
    if is_dataclass(value):
        for field in fields(value):
            yield from _flatten(getattr(value, field.name), f"{name}{field.name}.")
    elif isinstance(value, tuple):
        for number, item in enumerate(value):
            yield from _flatten(item, f"{name}{number}.")
    else:
        yield name[:-1], np.asarray(value)


def _assemble(kind: Any, arrays: Mapping[str, np.ndarray], name: str) -> Any:
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(*(_assemble(field.type, arrays, f"{name}{field.name}.") for field in fields(kind)))
    if get_origin(kind) is tuple:
        numbers = {key.removeprefix(name).split(".")[0] for key in arrays if key.startswith(name)}
        return tuple(_assemble(get_args(kind)[0], arrays, f"{name}{n}.") for n in range(len(numbers)))
    array = arrays[name[:-1]]
    return np.ascontiguousarray(array, np.float32) if array.ndim else array.item()
