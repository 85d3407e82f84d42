"""Runs cells on evcxr through Jupyter's own client, and tells whether each ran to its end."""

import queue
import re
import time
from pathlib import Path
from typing import Any

from jupyter_client.blocking.client import BlockingKernelClient
from jupyter_client.manager import KernelManager

Json = dict[str, Any]

# evcxr reports success after a panic or a top-level `?`, and only writes to stderr. But it also forgets
# the variables that such a cell defined. So each cell defines this one, and `:vars` tells its fate.
WITNESS = "course_cell_finished"
COMMANDS_AND_COMMENTS = re.compile(r"(?:[ \t]*(?::.*|//.*|#!\[.*|)(?:\n|\Z))*")
CARGO_PROGRESS = re.compile(r"^ *Compiling \S+ v\d.*\n", re.MULTILINE)
COLOURS = re.compile(r"\x1b\[[0-9;]*m")


class CellFailed(Exception):
    """The cell did not run to its end; the message says how."""


def with_witness(source: str, first: str) -> str:
    """Defines the witness after evcxr's `:commands`, which must come first, and moves no line."""
    header = COMMANDS_AND_COMMENTS.match(source + "\n")
    start = header.end() if header else 0
    return f"{(source + chr(10))[:start]}{first}let {WITNESS} = (); {source[start:]}"


def keep(outputs: list[Json], kind: str, content: Json) -> None:
    """Adds a kernel message to a cell's outputs, in the notebook format."""
    if kind == "stream":
        text = CARGO_PROGRESS.sub("", content["text"])
        if outputs and outputs[-1].get("name") == content["name"]:
            outputs[-1]["text"] += text
        elif text:
            outputs.append({"output_type": kind, "name": content["name"], "text": text})
    elif kind in ("execute_result", "display_data"):
        outputs.append({"output_type": kind, "data": dict(sorted(content["data"].items())), "metadata": {}})
    elif kind == "error":
        outputs.append({"output_type": kind, **{k: content[k] for k in ("ename", "evalue", "traceback")}})


class Kernel:
    def __init__(
        self, manager: KernelManager, client: BlockingKernelClient, timeout: float, sent: Path
    ) -> None:
        """`sent` gets all code as it is sent, by which `cells.sh` knows a cell that it has compiled."""
        self.manager, self.client, self.timeout, self.sent = manager, client, timeout, sent

    def execute(self, code: str, outputs: list[Json]) -> None:
        with self.sent.open("a", encoding="utf-8") as sent:
            print(ascii(code), file=sent)
        request = self.client.execute(code, allow_stdin=False)
        deadline = time.monotonic() + self.timeout
        while time.monotonic() < deadline:
            try:
                message = self.client.get_iopub_msg(timeout=0.5)
            except queue.Empty:
                if not self.manager.is_alive():
                    raise CellFailed("the kernel died") from None
                continue
            keep(outputs, message["msg_type"], message["content"])
            idle = message["content"].get("execution_state") == "idle"
            if idle and message["parent_header"].get("msg_id") == request:
                return
        raise CellFailed(f"still running after {self.timeout:g} s")

    def drain(self, outputs: list[Json]) -> None:
        """Collects the end of stderr, which evcxr forwards on a thread of its own."""
        deadline = time.monotonic() + 5
        while time.monotonic() < deadline:
            try:
                message = self.client.get_iopub_msg(timeout=1)
            except queue.Empty:
                return
            keep(outputs, message["msg_type"], message["content"])

    def run_cell(self, source: str, outputs: list[Json], first: str = "") -> None:
        """Runs `source`, after the statements `first`."""
        self.execute(with_witness(source, first), outputs)
        errors = [line for output in outputs for line in output.get("traceback", [])]
        if errors:
            text = COLOURS.sub("", "\n".join(errors)).replace(f"{first}let {WITNESS} = (); ", "")
            raise CellFailed(
                ("crashed" if "Subprocess terminated" in text else "does not compile") + f"\n{text}"
            )
        later: list[Json] = []
        self.execute(":vars", later)
        for output in later:
            if output["output_type"] == "stream":
                keep(outputs, "stream", output)
        if not any(WITNESS in output.get("data", {}).get("text/plain", "") for output in later):
            self.drain(outputs)
            text = "".join(output["text"] for output in outputs if output.get("name") == "stderr")
            how = "panicked" if "panicked at" in text else "returned an error"
            raise CellFailed(f"{how}\n{text.split('stack backtrace:')[0].strip()}")
