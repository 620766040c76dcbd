"""Runs the checkout's built server on loopback, for the generator and the tests."""

import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[3]
COMMAND = CHECKOUT / "dist/apps/cli/src/main.js"


@contextmanager
def local_server(folder: Path, port: int = 0) -> Iterator[str]:
    """Gives the URL of a server whose database and log are in `folder`."""
    if not COMMAND.exists():
        raise SystemExit("The server is not built. Run: npm run build")
    # The developer's own settings could name a real database or model.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("TURNLOG_")}
    flags = ["--json", "--port", str(port), "--database", str(folder / "turnlog.db")]
    log_path = folder / "server.log"
    with (
        log_path.open("a") as log,
        subprocess.Popen(
            ["node", COMMAND, "serve", *flags],
            stdout=subprocess.PIPE,
            stderr=log,
            env=environment,
            cwd=folder,
        ) as server,
    ):
        try:
            line = server.stdout.readline() if server.stdout else b""
            if not line:
                raise RuntimeError(f"The server did not start:\n{log_path.read_text()}")
            yield json.loads(line)["url"]
        finally:
            server.kill()
