"""Starts real servers on loopback, and stops them again."""

import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[3]
SHOP = REPOSITORY / "tests/serve/shop.policy"


def is_ready(port: int, path: str) -> bool:
    connection = HTTPConnection("127.0.0.1", port, timeout=5)
    try:
        connection.request("GET", path)
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()


@contextmanager
def running(command: list[str], health: str, env: Mapping[str, str] = {}) -> Iterator[str]:
    """Gives the server's URL once `health` answers. `PORT` in the command is a free port."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [word.replace("PORT", str(port)) for word in command]
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(command, stdout=log, stderr=log, env={**os.environ, **env}) as process,
    ):
        try:
            deadline = time.monotonic() + 300
            while not is_ready(port, health):
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise RuntimeError(f"{command[0]} did not start:\n{log.read().decode()}")
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


@contextmanager
def hedgerow(policy: Path, *flags: str, token: str = "") -> Iterator[str]:
    program = os.environ.get("HEDGEROW", "hedgerow")
    command = [program, "serve", "-p", str(policy), "--listen", "127.0.0.1:PORT", *flags]
    with running(command, "/healthz", {"HEDGEROW_SERVE_TOKEN": token}) as url:
        yield url
