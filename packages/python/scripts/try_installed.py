"""For .ci/python-package: runs a chat loop on another interpreter, and times its first prompt.

usage: try_installed.py PYTHON CHAT_LOOP
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from local_server import local_server
from support.loopback import serving
from support.model import ScriptedModel

RUNS = 5
FIRST_PROMPT = """
from turnlog import Turnlog
question = {"role": "user", "content": "Hi"}
prompt = Turnlog().conversation("timed").build_context(budget=8000, append={"messages": [question]})
print(prompt.tokens, flush=True)
"""


def check_chat(command: list[str], environment: dict[str, str], model: ScriptedModel) -> None:
    """A second process must remember what the first was told."""
    model.will("Hello, Zoë.", "Noted.", "Zoë.")
    printed = [
        subprocess.check_output(command, input=typed, env=environment, encoding="utf-8")
        for typed in ("I am Zoë.\nI like tea.\n", "Who am I?\n")
    ]
    heard = [message["content"] for message in model.requests[-1]["messages"]]
    expected = ["I am Zoë.", "Hello, Zoë.", "I like tea.", "Noted.", "Who am I?"]
    if printed != ["Hello, Zoë.\nNoted.\n", "Zoë.\n"] or heard != expected:
        sys.exit(f"The chat loop printed {printed}, and the model was sent {heard}.")


def milliseconds_to_first_line(command: list[str], environment: dict[str, str]) -> float:
    start = time.perf_counter()
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        os.write(process.stdin.fileno(), b"Hi\n")
        if not process.stdout.readline():
            sys.exit("The program printed nothing.")
        elapsed = time.perf_counter() - start
        process.communicate()
    return elapsed * 1000


def main() -> None:
    python, chat_loop = sys.argv[1:]
    model = ScriptedModel()
    with (
        tempfile.TemporaryDirectory() as folder,
        local_server(Path(folder)) as url,
        serving(model.handle) as model_url,
    ):
        environment = {
            "PATH": os.environ["PATH"],
            "PYTHONUTF8": "1",
            "TURNLOG_URL": url,
            "OPENAI_BASE_URL": f"{model_url}/v1",
            "OPENAI_API_KEY": "none",
        }
        check_chat([python, chat_loop], environment, model)
        print(f"  The chat loop ran. From the start of a process, as the median of {RUNS}:")
        timed = {"first prompt": ["-c", FIRST_PROMPT], "first reply, with the openai package": [chat_loop]}
        for goal, arguments in timed.items():
            times = [milliseconds_to_first_line([python, *arguments], environment) for _ in range(RUNS)]
            print(f"  {statistics.median(times):6.0f} ms to the {goal}")


if __name__ == "__main__":
    main()
