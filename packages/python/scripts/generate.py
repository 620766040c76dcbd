"""Writes the package's models and methods from the OpenAPI document of the built server."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx

from codegen.api import Schema, read_operations
from codegen.methods import methods_module
from codegen.models import models_module
from codegen.params import params_module
from codegen.table import table_module
from local_server import CHECKOUT, local_server

PACKAGE = CHECKOUT / "packages/python/src/turnlog"
HEADER = "# Generated from the OpenAPI document by packages/python/scripts/generate.py. Do not edit.\n"


def generate(document: Schema) -> dict[Path, str]:
    operations = read_operations(document)
    components = document["components"]["schemas"]
    modules = {
        "models.py": models_module(operations, components),
        "params.py": params_module(operations, components),
        "_generated/__init__.py": "",
        "_generated/operations.py": table_module(operations, components),
        "_generated/blocking_methods.py": methods_module(operations, is_async=False),
        "_generated/async_methods.py": methods_module(operations, is_async=True),
    }
    return {PACKAGE / name: tidy(PACKAGE / name, HEADER + source) for name, source in modules.items()}


def tidy(path: Path, source: str) -> str:
    for command in (["check", "--fix-only", "--quiet"], ["format"]):
        ruff = [sys.executable, "-m", "ruff", *command, "--stdin-filename", str(path)]
        source = subprocess.check_output(ruff, input=source, encoding="utf-8", cwd=CHECKOUT)
    return source


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a file is stale")
    only_checks = parser.parse_args().check

    with tempfile.TemporaryDirectory() as folder, local_server(Path(folder)) as url:
        document = httpx.get(f"{url}/openapi.json", timeout=60).raise_for_status().json()
    files = generate(document)
    stale = [path for path, text in files.items() if not path.exists() or path.read_text("utf-8") != text]
    if only_checks and stale:
        names = ", ".join(str(path.relative_to(CHECKOUT)) for path in stale)
        sys.exit(f"The API has changed, and these are stale: {names}\nRun: .ci/python generate")
    for path in stale:
        path.write_text(files[path], "utf-8")
        print(f"Wrote {path.relative_to(CHECKOUT)}")


if __name__ == "__main__":
    main()
