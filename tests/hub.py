"""A stand-in for the model hub on the loopback interface."""

import hashlib
import threading
from contextlib import contextmanager, suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from sid_desktop.neural.catalogue import RECOGNITION, WHISPER


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append((self.path, {name.lower(): value for name, value in self.headers.items()}))
        redirecting = not self.path.startswith("/storage")  # as the real hub does for large files
        body = hub.files.get(self.path.rpartition("/")[2])
        self.send_response(302 if redirecting else 403 if body is None else 200)
        self.send_header("Location", f"/storage{self.path}")
        self.send_header(
            "Content-Length", str(0 if redirecting or not body else len(body) + hub.missing_bytes)
        )
        self.end_headers()
        if body and not redirecting:
            with suppress(ConnectionError):
                self.wfile.write(body)
            if hub.stalls:
                hub.closing.wait()

    def log_message(self, *arguments):
        pass


@contextmanager
def local_hub(speaker=None, segmentation=None, whisper=None):
    """Serves these bytes and pins the downloads to them, and refuses the rest. `whisper` is by name."""
    constants = pytest.importorskip("huggingface_hub.constants")
    with HTTPServer(("127.0.0.1", 0), Handler) as hub, pytest.MonkeyPatch.context() as monkeypatch:
        hub.requests, hub.files, hub.missing_bytes = [], {}, 0
        hub.stalls, hub.closing = False, threading.Event()
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.removeprefix(constants.ENDPOINT)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", f"http://127.0.0.1:{hub.server_port}{template}"
        )
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")

        def serve(pin, name, body):
            hub.files[name] = body
            return replace(pin, name=name, size=len(body), sha256=hashlib.sha256(body).hexdigest())

        for kind, body in {"speaker": speaker, "segmentation": segmentation}.items():
            if body:
                monkeypatch.setitem(RECOGNITION, kind, serve(RECOGNITION[kind], kind, body))
        if whisper:
            base = WHISPER["base"]
            files = tuple(serve(base.files[0], name, body) for name, body in whisper.items())
            monkeypatch.setitem(WHISPER, "base", replace(base, files=files))
        thread = threading.Thread(target=hub.serve_forever, args=[0.01])
        thread.start()
        try:
            yield hub
        finally:
            hub.closing.set()
            hub.shutdown()
            thread.join()


def serving(networks_folder, *kinds):
    """A hub with these of the real networks."""
    files = {kind: (networks_folder / f"{kind}.onnx").read_bytes() for kind in kinds if kind != "whisper"}
    if "whisper" in kinds:
        files["whisper"] = {file.name: file.read_bytes() for file in (networks_folder / "whisper").iterdir()}
    return local_hub(**files)
