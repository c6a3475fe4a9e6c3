#!/usr/bin/env python3
"""Does a new user's first jobs with a built program, against its own emulator, on any system.

Usage: smoke.py [wine] PROGRAM
It runs the demo, a stdio session, file transfers, setup, an undo and the self-test.
"""

import base64
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

PROGRAM = [*sys.argv[1:-1], str(Path(sys.argv[-1]).resolve())]
IS_WINDOWS = PROGRAM[-1].endswith(".exe")
CONTENT = "line\r\nZoë\n\x1a".encode() + bytes(range(256))


def run(*arguments: str, code: int = 0) -> str:
    done = subprocess.run(
        [*PROGRAM, *arguments],
        check=False,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=900,
    )
    assert done.returncode == code, f"{arguments} exited with {done.returncode}:\n{done.stdout}{done.stderr}"
    return done.stdout


@contextmanager
def started(*command: str) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as child:
        try:
            yield child
        finally:
            child.kill()


class Session:
    """An MCP client on stdio."""

    def __init__(self, server: "subprocess.Popen[str]") -> None:
        self.server = server
        client = {"name": "smoke", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        self.instructions = self.request("initialize", hello)["instructions"]
        self.send({"method": "notifications/initialized"})

    def send(self, message: dict[str, Any]) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.server.stdin, flush=True)

    def request(self, method: str, params: dict[str, Any]) -> Any:
        assert self.server.stdout
        self.send({"id": 1, "method": method, "params": params})
        return json.loads(self.server.stdout.readline())["result"]

    def attempt(self, name: str, /, **arguments: object) -> Any:
        return self.request("tools/call", {"name": name, "arguments": arguments})

    def call(self, name: str, /, **arguments: object) -> Any:
        result = self.attempt(name, **arguments)
        assert not result["isError"], result
        return result["structuredContent"]["stdout"]

    def end(self) -> None:
        assert self.server.stdin
        self.server.stdin.close()
        assert self.server.wait(timeout=60) == 0


def demo() -> None:
    for tool, arguments, expected in [
        ("gmail_search", {"query": "is:unread"}, "subject"),
        ("drive_search", {"query": "courtyard"}, "Courtyard budget"),
        ("docs_get", {"document_id": "demo-meeting-notes"}, "text"),
        ("sheets_read_range", {"spreadsheet_id": "demo-budget", "range": "A1:C3"}, "values"),
        ("calendar_events", {"days": 7}, "summary"),
    ]:
        assert expected in run("--demo", "call", tool, json.dumps(arguments)), tool


def files(session: Session) -> None:
    folder = session.call("drive_create_folder", name="Smoke")["file"]["id"]
    encoded = base64.b64encode(CONTENT).decode()
    file = session.call("drive_create_file", name="Zoë.bin", parent=folder, data_base64=encoded)["file"]["id"]

    saved = session.call("drive_download_file", file_id=file, dest_path="new/Zoë.bin")
    assert Path("My Files/new/Zoë.bin").read_bytes() == CONTENT
    assert "\\\\?\\" not in session.instructions + saved["path"], saved
    # The model passes back the path that it was shown.
    copy = session.call("drive_create_file", path=saved["path"])["file"]["id"]
    session.call("drive_download_file", file_id=copy, dest_path="new")
    assert Path("My Files/new/Zoë (1).bin").read_bytes() == CONTENT

    refused = ["../outside.bin", "new/Zoë.bin"]
    if IS_WINDOWS:
        refused += ["..\\outside.bin", "new/Zoë.bin:stream", "NUL", "new/Zoë.bin.", "C:\\outside.bin"]
    for path in refused:
        assert session.attempt("drive_download_file", file_id=file, dest_path=path)["isError"], path
    assert sorted(os.listdir("My Files/new")) == ["Zoë (1).bin", "Zoë.bin"]

    session.call("drive_sync_folder", folder_id=folder, folder_path="synced")
    session.call("drive_update_content", file_id=file, content="newer")
    Path("My Files/synced/local.txt").write_text("mine")
    session.call("drive_sync_folder", folder_id=folder, folder_path="synced")
    assert Path("My Files/synced/Zoë.bin").read_text() == "newer"
    assert "local.txt" in json.dumps(session.call("drive_search", query="local.txt"))


def undo(session: Session, google: list[str]) -> None:
    cell = {"spreadsheet_id": "demo-budget", "range": "A1"}
    before = session.call("sheets_read_range", **cell)["values"]
    session.call("sheets_update_range", **cell, values_json='[["changed"]]')
    assert session.call("sheets_read_range", **cell)["values"] == [["changed"]]
    run(*google, "undo", json.loads(run(*google, "changes", "--json"))["changes"][-1]["id"], "--yes")
    assert session.call("sheets_read_range", **cell)["values"] == before
    assert "sheets_update_range" in run(*google, "audit")


def setup() -> None:
    config = Path("client.json")
    config.write_bytes(b'\xef\xbb\xbf{\r\n  "mcpServers": {"other": {"command": "other"}}\r\n}\r\n')
    run("setup", "claude-desktop", "--demo", "--write", "--file", str(config))
    servers = json.loads(config.read_text(encoding="utf-8-sig"))["mcpServers"]
    assert servers["other"] == {"command": "other"}
    entry = servers["gatehouse"]
    with started(*PROGRAM[:-1], entry["command"], *entry["args"]) as server:
        session = Session(server)
        assert "Courtyard" in json.dumps(session.attempt("drive_search", query="courtyard"))
        session.end()


def main() -> None:
    demo()
    print("demo ok", flush=True)
    os.mkdir("My Files")
    with started(*PROGRAM, "emulator") as emulator:
        assert emulator.stdout
        google = emulator.stdout.readline().split()
        with started(*PROGRAM, *google, "--allow-write", "--file-root", "My Files") as server:
            session = Session(server)
            assert len(session.request("tools/list", {})["tools"]) > 100
            files(session)
            print("files ok", flush=True)
            undo(session, google)
            print("undo ok", flush=True)
            session.end()
            print("stdio ok", flush=True)
    setup()
    print("setup ok", flush=True)
    run("--demo", "selftest", "--all")
    print("selftest ok")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        drive = "Z:" if PROGRAM[0] == "wine" else ""
        os.environ["GATEHOUSE_HOME"] = drive + str(Path(scratch, "home"))
        os.chdir(scratch)
        main()
