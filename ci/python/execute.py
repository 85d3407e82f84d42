"""Runs one notebook on the course's kernel.

Usage: execute.py NOTEBOOK RESULT CELL_TIMEOUT_SECONDS [TESTS [try]], in the folder where it should run.
TESTS is the notebook's file in notebooks/tests; `try` also carries out its things to try. RESULT gets JSON:
each code cell's outputs and duration, the failure that stopped the run, if any, and the claims found false.
"""

import json
import os
import signal
import sys
import tempfile
import time
from datetime import datetime, timezone
from pathlib import Path

from evcxr import CellFailed, Json, Kernel
from jupyter_client.manager import KernelManager
from lesson import Lab, Tests


def run(notebook: Json, timeout: float, tests: Tests, tries: bool, scratch: str) -> Json:
    cells: list[Json] = []
    today = datetime.now(timezone.utc).date().isoformat()
    result: Json = {"cells": cells, "failure": None, "date": today, "false": [], "tried": 0}
    code = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    sources = [(cell.get("id", ""), "".join(cell["source"])) for cell in code]
    result["false"] += tests.gaps(notebook)
    manager = KernelManager(kernel_name="rust", connection_file=f"{scratch}/kernel.json")
    started = time.monotonic()
    sent = Path(scratch, "sent")
    sent.touch()
    manager.start_kernel(env={**os.environ, "COURSE_CELLS_SENT": str(sent)})
    client = manager.blocking_client()
    try:
        client.start_channels(hb=False)
        client.wait_for_ready(timeout=max(timeout, 300))
        result["start_seconds"] = time.monotonic() - started
        lab = Lab(Kernel(manager, client, timeout, sent), dict(sources), forgetful=tries)
        for name, source in sources:
            cells.append({"outputs": []})
            started = time.monotonic()
            try:
                output = lab.execute(source, cells[-1]["outputs"])
            finally:
                cells[-1]["seconds"] = time.monotonic() - started
            result["false"] += tests.false_claims(name, output, lab)
            if tries:
                result["tried"] += tests.carry_out(name, lab)
    except CellFailed as failure:
        result["failure"] = str(failure)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    return result


def main() -> None:
    notebook, result, timeout, *rest = sys.argv[1:]
    # The kernel has a process group of its own, so it must be stopped from here.
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, lambda number, _: sys.exit(128 + number))
    document = json.loads(Path(notebook).read_text(encoding="utf-8"))
    tests = Tests.load(Path(rest[0])) if rest else Tests()
    with tempfile.TemporaryDirectory() as scratch:
        outcome = run(document, float(timeout), tests, "try" in rest[1:], scratch)
    Path(result).write_text(json.dumps(outcome), encoding="utf-8")


if __name__ == "__main__":
    main()
