"""Starts `gatehouse` under the wheel's name, which is the command that `uvx NAME` looks for."""

import os
import signal
import subprocess
import sys
from pathlib import Path


def main() -> None:
    beside = Path(sys.argv[0]).resolve().parent
    if sys.platform == "win32":
        # Windows has no exec. The program gets Ctrl-C from the console, and may need time to finish.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call([str(beside / "gatehouse.exe"), *sys.argv[1:]]))
    program = beside / "gatehouse"
    os.execv(program, [str(program), *sys.argv[1:]])
