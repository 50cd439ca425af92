"""ONNX sessions, for which onnxruntime is loaded only when one is opened."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from sid_desktop.errors import SidError

MOST_BYTES = 200_000_000
NOT_INSTALLED = 'Better recognition needs this project\'s "neural" extra installed.'


def runtime_installed() -> bool:
    return find_spec("onnxruntime") is not None


def open_session(path: Path, what: str) -> Any:
    """`what` names the network that was expected, for the errors."""
    onnxruntime = import_runtime()
    if not path.is_file():
        raise SidError(f"There is no {what} at {path}.")
    if path.stat().st_size > MOST_BYTES:
        raise SidError(f"{path} is far too large to be the {what}.")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # idle pool threads spin
    options.log_severity_level = 4
    try:
        return onnxruntime.InferenceSession(path.read_bytes(), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise not_that_network(path, what, error) from error


def not_that_network(path: Path, what: str, cause: object) -> SidError:
    return SidError(f"{path} is not a {what} in ONNX form: {str(cause).strip().rstrip('.')}.")


def import_failure(error: Exception, library: str, not_installed: str) -> SidError:
    """Tells a library that is absent from one that is there and cannot be loaded."""
    if isinstance(error, ModuleNotFoundError) and error.name == library:
        return SidError(not_installed)
    cure = (
        " It needs Microsoft's Visual C++ Redistributable (MSVCP140.dll)." if sys.platform == "win32" else ""
    )
    return SidError(f"{library} is installed, but cannot be loaded: {str(error).rstrip('. ')}.{cure}")


def import_runtime() -> ModuleType:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import; it reports home by default
    try:
        import onnxruntime
    except ImportError as error:
        raise import_failure(error, "onnxruntime", NOT_INSTALLED) from error
    onnxruntime.disable_telemetry_events()  # for a caller who had loaded it already
    return onnxruntime
