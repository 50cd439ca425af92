"""Dataclasses of arrays to and from NumPy's npz format, which is read without pickle."""

import io
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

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


def _flatten(model: Any, prefix: str) -> Iterator[tuple[str, np.ndarray]]:
    for field in fields(model):
        value = getattr(model, field.name)
        if is_dataclass(value):
            yield from _flatten(value, f"{prefix}{field.name}.")
        else:
            yield prefix + field.name, np.asarray(value)


def _assemble(kind: Any, arrays: Mapping[str, np.ndarray], prefix: str) -> Any:
    values = {}
    for field in fields(kind):
        if is_dataclass(field.type):
            values[field.name] = _assemble(field.type, arrays, f"{prefix}{field.name}.")
        else:
            array = arrays[prefix + field.name]
            values[field.name] = np.ascontiguousarray(array, np.float32) if array.ndim else array.item()
    return kind(**values)
