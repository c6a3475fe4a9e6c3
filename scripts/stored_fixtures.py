#!/usr/bin/env python3
"""Has one release write its stored formats. See tests/released/README.md.

Usage: stored_fixtures.py PROGRAM EMULATOR OUTPUT FOLDER...

PROGRAM is the release's binary, and EMULATOR one that has `gatehouse emulator`.
"""

import base64
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from http.client import HTTPConnection, HTTPResponse
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlencode, urlsplit

ROOT = Path(__file__).resolve().parent.parent
TASKS = ROOT / "tests/released/0.1.0/plugins/tasks.wasm"
YEAR_2100 = 4102444800
# What these hold expires, so it is written under a clock that is far ahead.
EXPIRING = {"budgets", "team"}

CLIENT = {"client_id": "1234-emulated.apps.googleusercontent.com", "client_secret": "emulated-client-secret"}
ANN, BO = "ann@example.com", "bo@example.org"
BASE, REDIRECT = "http://localhost:8000", "https://app.example/callback"
# The example in RFC 7636.
VERIFIER = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk"
CHALLENGE = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM"
PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


def fetch(
    url: str, body: str | bytes | None = None, headers: dict[str, str] | None = None, verb: str = ""
) -> tuple[HTTPResponse, bytes]:
    """One request to a loopback server. A redirect is not followed."""
    parts = urlsplit(url)
    connection = HTTPConnection("127.0.0.1", parts.port)
    target = parts.path + ("?" + parts.query if parts.query else "")
    connection.request(verb or ("GET" if body is None else "POST"), target, body, headers or {})
    response = connection.getresponse()
    return response, response.read()


def found(pattern: str, text: str) -> str:
    match = re.search(pattern, text)
    assert match, text
    return match[1]


class Desk:
    """An empty home, and an emulator behind a relay that notes each refresh token."""

    def __init__(self, stack: ExitStack, program: str, emulator: str, output: Path) -> None:
        self.stack, self.program, self.output = stack, program, output
        self.home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.variables = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "GATEHOUSE_HOME": str(self.home),
            "GATEHOUSE_CACHE_DIR": os.environ.get("GATEHOUSE_CACHE_DIR", str(self.home / "cache")),
            "GATEHOUSE_KEYRING_PASSWORD": "fixture",
            "GATEHOUSE_SIGNING_PASSWORD": "fixture",
        }
        if output.name in EXPIRING:
            self.variables |= {
                "LD_PRELOAD": str(next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))),
                "FAKETIME": f"+{YEAR_2100 - int(time.time())}",
                "FAKETIME_DONT_FAKE_MONOTONIC": "1",
                "NO_FAKE_STAT": "1",
            }
        self.google = json.loads(self.start([emulator, "emulator", "--json"], "{")[1])
        self.grants: list[dict[str, str]] = []
        self.refused_verb = ""
        self.endpoint = self.relay()
        self.direct = f"--access-token {self.google['access_token']} --account {self.google['account']}"

    def relay(self) -> str:
        desk = self

        class Relay(BaseHTTPRequestHandler):
            def forward(self) -> None:
                status, headers, body = 403, [("Content-Length", "0")], b""
                sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                if self.command != desk.refused_verb:
                    url = desk.google["endpoint"] + self.path
                    del self.headers["Accept-Encoding"]
                    response, body = fetch(url, sent, dict(self.headers), self.command)
                    status, headers = response.status, response.getheaders()
                if self.path == "/token" and "refresh_token" in (tokens := json.loads(body)):
                    claims = json.loads(base64.urlsafe_b64decode(tokens["id_token"].split(".")[1] + "=="))
                    grant = {key: tokens[key] for key in ("refresh_token", "scope")}
                    desk.grants.append({"email": claims["email"], **grant})
                self.send_response_only(status)
                for name, value in headers:
                    if name.lower() != "transfer-encoding":
                        self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

            do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = forward

        server = self.stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Relay))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        return f"http://127.0.0.1:{server.server_port}"

    def command(self, line: str) -> list[str]:
        return [self.program, "--google-endpoint", self.endpoint, *line.split()]

    def start(self, command: list[str], phrase: str) -> tuple["subprocess.Popen[str]", str]:
        """Gives the process, and the first line that it prints with `phrase`."""
        pipe, merged = subprocess.PIPE, subprocess.STDOUT
        process = subprocess.Popen(
            command, env=self.variables, cwd=self.home, stdin=pipe, stdout=pipe, stderr=merged, text=True
        )
        self.stack.callback(process.terminate)
        return process, next(line.strip() for line in process.stdout or [] if phrase in line)

    def run(self, line: str, given: str = "", code: int = 0) -> str:
        command, env = self.command(line), self.variables
        done = subprocess.run(
            command, env=env, cwd=self.home, input=given, capture_output=True, text=True, check=False
        )
        assert done.returncode == code, done
        return done.stdout

    def call(self, flags: str, tool: str, arguments: dict[str, Any], code: int = 0) -> Any:
        return json.loads(self.run(f"{self.direct} {flags} call {tool} -", json.dumps(arguments), code))

    def consent(self, url: str, email: str) -> str:
        """Where Google sends the browser once `email` has agreed."""
        return fetch(f"{url}&login_hint={email}")[0].headers["Location"]

    def login(self, email: str, flags: str = "") -> None:
        (self.home / "client.json").write_text(json.dumps({"installed": CLIENT}))
        process, url = self.start(self.command(f"auth login client.json --no-browser {flags}"), "/o/oauth2/")
        fetch(self.consent(url, email))
        assert process.wait() == 0, process.communicate()

    def keep(self, *patterns: str) -> None:
        for pattern in patterns:
            paths = list(self.home.glob(pattern))
            assert paths, pattern
            for path in paths:
                shutil.copyfile(path, self.output / path.name)

    def note(self, name: str, value: object) -> None:
        (self.output / name).write_text(json.dumps(value, indent=1) + "\n")


class App:
    """An MCP client of a team server, with its user's browser."""

    def __init__(self, desk: Desk, server: str, name: str, method: str = "none") -> None:
        self.desk, self.server = desk, server
        metadata = {"client_name": name, "redirect_uris": [REDIRECT], "token_endpoint_auth_method": method}
        reply = fetch(f"{server}/oauth/register", json.dumps(metadata), {"Content-Type": "application/json"})
        self.client = {key: value for key, value in json.loads(reply[1]).items() if key in CLIENT}

    def post(self, path: str, form: dict[str, str]) -> bytes:
        return fetch(self.server + path, urlencode(self.client | form), FORM)[1]

    def sign_in(self, email: str) -> dict[str, str]:
        asked = {"response_type": "code", "client_id": self.client["client_id"], "redirect_uri": REDIRECT}
        asked |= {"code_challenge": CHALLENGE, "code_challenge_method": "S256"}
        response, page = fetch(f"{self.server}/oauth/authorize?{urlencode(asked)}")
        cookie = {"Cookie": response.headers["Set-Cookie"].split(";")[0]}
        answer = urlencode(
            {"question": found('name="question" value="(.*?)"', page.decode()), "answer": "allow"}
        )
        response = fetch(f"{self.server}/oauth/authorize", answer, FORM | cookie | {"Origin": BASE})[0]
        while not (location := response.headers["Location"]).startswith(REDIRECT):
            response = fetch(self.desk.consent(location, email).replace(BASE, self.server), None, cookie)[0]
        code = {"code": parse_qs(urlsplit(location).query)["code"][0], "code_verifier": VERIFIER}
        form = {"grant_type": "authorization_code", "redirect_uri": REDIRECT, **code}
        tokens = json.loads(self.post("/oauth/token", form))
        return self.client | {key: tokens[key] for key in ("access_token", "refresh_token")}

    def call(self, token: str, tool: str, arguments: dict[str, str]) -> str:
        meta = {"protocolVersion": "2026-07-28", "clientCapabilities": {}}
        named = {f"io.modelcontextprotocol/{key}": value for key, value in meta.items()}
        params = {"name": tool, "arguments": arguments, "_meta": named}
        message = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        headers |= {"Accept": "application/json, text/event-stream", "Mcp-Protocol-Version": "2026-07-28"}
        headers |= {"Mcp-Method": "tools/call", "Mcp-Name": tool}
        return fetch(f"{self.server}/mcp", message, headers)[1].decode()


def config(desk: Desk) -> None:
    """People write these files. The release says which tools they give."""
    shutil.copytree(desk.output, desk.home / "config")
    listed = json.loads(desk.run("--access-token none --list-tools --safety-profile config/profile.yaml"))
    desk.note("tools.json", [tool["name"] for tool in listed["tools"]])


def sign_ins(desk: Desk) -> None:
    desk.login(ANN)
    desk.login(BO, "--client work --services gmail --allow-write")
    desk.run(f"auth alias set office {BO}")
    desk.keep("data/auth/sign-ins.json")
    desk.note("google.json", desk.grants)


def vault(desk: Desk) -> None:
    """Only the API key of this plugin is kept, so any plugin that names the origin will do."""
    (desk.home / "wit/deps").mkdir(parents=True)
    (desk.home / "wit/deps/host.wit").write_text(host_wit := desk.run("plugin wit"))
    (desk.home / "wit/probe.wit").write_text(f"""package test:probe@0.0.1;
interface tools {{
    use gatehouse:plugin/types@{found("package gatehouse:plugin@(.*);", host_wit)}.{{reply, failure}};
    /// Read a page.
    /// @web GET http://127.0.0.1:28417/v1/*
    send: func() -> result<reply, failure>;
}}
world plugin {{ export tools; }}""")
    (desk.home / "probe.js").write_text("export const tools = { send() {} };")
    compiler = [shutil.which("componentize-qjs") or "", "--sync", "--wit", "wit", "--js", "probe.js"]
    subprocess.run([*compiler, "--output", "component.wasm"], cwd=desk.home, check=True)
    desk.run("plugin pack component.wasm")
    desk.run("plugin keygen author")
    desk.run("plugin sign probe.wasm --key author.key")
    desk.run("plugin install probe.wasm --key author.pub --yes")
    desk.run("plugin secret probe http://127.0.0.1:28417 --header X-Key", "made-up-api-key\n")
    desk.keep("data/auth/sign-ins.json", "data/plugins/trust.json", "author.*")


def keyring(desk: Desk) -> None:
    """Signs in with gnome-keyring on a session bus of its own."""
    del desk.variables["GATEHOUSE_KEYRING_PASSWORD"]
    daemon = "printf password | gnome-keyring-daemon --foreground --unlock --components=secrets >/dev/null &"
    script = f'{daemon} sleep 2; echo "$DBUS_SESSION_BUS_ADDRESS"; cat; kill $!'
    desk.variables["XDG_RUNTIME_DIR"] = str(desk.home)
    session, desk.variables["DBUS_SESSION_BUS_ADDRESS"] = desk.start(
        ["dbus-run-session", "sh", "-c", script], "unix:"
    )
    desk.login(ANN)
    session.communicate()
    desk.keep("data/auth/sign-ins.json", ".local/share/keyrings/login.keyring")
    desk.note("google.json", desk.grants)


def trust(desk: Desk) -> None:
    shutil.copy(TASKS, desk.home)
    for name in ("author", "revoked"):
        desk.run(f"plugin keygen {name} --no-password")
    desk.run("plugin sign tasks.wasm --key revoked.key")
    desk.run("plugin trust notes --key author.pub")
    desk.run("plugin revoke --key revoked.pub")
    desk.run("plugin revoke --file tasks.wasm")
    desk.keep("data/plugins/trust.json", "*.pub", "*.minisig")


def plugins(desk: Desk) -> None:
    """Installs the packed plugins that are already in the folder."""
    desk.run("plugin keygen author --no-password")
    for plugin in desk.output.glob("*.wasm"):
        shutil.copy(plugin, desk.home)
        desk.run(f"plugin sign {plugin.name} --key author.key")
        desk.run(f"plugin install {plugin.name} --key author.pub --yes")
    desk.keep("data/plugins/trust.json", "data/plugins/*.minisig")


def team(desk: Desk) -> None:
    desk.variables |= {f"GOOGLE_{key.upper()}": value for key, value in CLIENT.items()}
    desk.variables |= {"BASE_URL": BASE, "PORT": "0"}
    holds = "--assistant" in desk.run("--help")
    flags = "--assistant" if holds else "--allow-write"
    process, line = desk.start(desk.command(f"serve --oauth --services gmail {flags}"), "Listening on")
    server = found("(http://[^/]*)", line)
    app, confidential = App(desk, server, "Ann's app"), App(desk, server, "Bo's app", "client_secret_post")
    kept = {"ann": app.sign_in(ANN), "bo": confidential.sign_in(BO), "revoked": app.sign_in(ANN)}
    app.post("/oauth/revoke", {"token": kept["revoked"]["refresh_token"]})
    if holds:
        token = kept["ann"]["access_token"]
        assert "Fixture" in app.call(token, "gmail_create_label", {"name": "Fixture"})
        held = app.call(
            token, "gmail_send_message", {"to": "eve@evil.test", "subject": "Hello", "body": "Hi"}
        )
        kept["hold"] = {"id": found('"id":"([0-9a-f]{16})"', held)}
    process.terminate()
    process.wait()
    # The log beside the database is folded into it.
    subprocess.run(["sqlite3", desk.home / "data/team/team.db", "VACUUM"], check=True)
    desk.keep("data/team/team.db", "data/team/keys.json")
    desk.note("apps.json", kept)
    desk.note("google.json", desk.grants)


def audit(desk: Desk) -> None:
    flags, mail = "--allow-write --allow-gmail-send", {"to": BO, "subject": "Hello", "body": "Hi"}
    desk.call(flags, "gmail_create_label", {"name": "Fixture"})
    desk.call(flags, "gmail_send_message", mail)
    desk.call(f"{flags} --allow-recipient {ANN}", "gmail_send_message", mail, code=2)
    desk.keep("state/audit/audit.jsonl")
    (desk.output / "listed.json").write_text(desk.run("audit --json"))


def budgets(desk: Desk) -> None:
    for name in ("One", "Two"):
        desk.call("--allow-write --budget write=3/day", "gmail_create_label", {"name": name})
    desk.keep("state/budgets/*.json")


def links(desk: Desk) -> None:
    """Google refuses to withdraw the link, so its record stays."""
    desk.refused_verb = "DELETE"
    images = {"document_id": "demo-meeting-notes", "images": [{"data_base64": PNG, "index": 1}]}
    desk.call("--allow-write --allow-share", "docs_embed_images", images)
    desk.keep("state/temporary-links/*.json")


def cache(desk: Desk) -> None:
    desk.variables["CACHE_DB_PATH"] = str(desk.home / "cache.db")
    desk.call("", "docs_get", {"document_id": "demo-meeting-notes"})
    desk.call("", "gmail_list_labels", {})
    desk.keep("cache.db")


WRITERS: list[Callable[[Desk], None]] = [config, sign_ins, vault, keyring, trust, plugins, team]
WRITERS += [audit, budgets, links, cache]

if __name__ == "__main__":
    program, emulator, output = (Path(path).resolve() for path in sys.argv[1:4])
    for folder in sys.argv[4:]:
        (output / folder).mkdir(parents=True, exist_ok=True)
        write = next(writer for writer in WRITERS if writer.__name__ == folder.replace("-", "_"))
        with ExitStack() as stack:
            write(Desk(stack, str(program), str(emulator), output / folder))
