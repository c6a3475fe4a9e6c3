#!/usr/bin/env python3
"""Builds the release archive and the Claude Desktop bundle for this machine."""

import argparse
import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def output(*command: str | Path) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def build() -> Path:
    messages = output("cargo", "build", "--release", "--locked", "--message-format=json-render-diagnostics")
    programs = [json.loads(line).get("executable") for line in messages.splitlines()]
    return Path(next(filter(None, programs)))


def manifest(version: str, program: str) -> str:
    fields = json.loads((ROOT / "packaging/manifest.json").read_text(encoding="utf-8"))
    fields["version"] = version
    fields["compatibility"] = {"platforms": [sys.platform]}
    fields["server"]["entry_point"] = program
    fields["server"]["mcp_config"]["command"] = "${__dirname}/" + program
    return json.dumps(fields, indent=2)


def package(program: Path, destination: Path) -> list[Path]:
    version = output(program, "--version").split()[-1]
    name = f"gatehouse-{version}-{output('rustc', '--print', 'host-tuple')}"
    destination.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch) / name
        shutil.copytree(ROOT / "docs", tree / "docs")
        for file in [program, ROOT / "README.md", ROOT / "LICENSE"]:
            shutil.copy(file, tree)
        kind = "zip" if sys.platform == "win32" else "gztar"
        archive = Path(shutil.make_archive(str(destination / name), kind, scratch, name))
        bundle = destination / f"{name}.mcpb"
        with zipfile.ZipFile(bundle, "w", zipfile.ZIP_DEFLATED) as members:
            members.writestr("manifest.json", manifest(version, program.name))
            for file in sorted(filter(Path.is_file, tree.rglob("*"))):
                members.write(file, file.relative_to(tree))
    sums = destination / f"{name}.sha256"
    lines = [f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in [archive, bundle]]
    sums.write_text("".join(lines), encoding="utf-8", newline="\n")
    return [archive, bundle, sums]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, help="package this binary instead of building one")
    parser.add_argument("--output", type=Path, default=ROOT / "dist", help="default: dist")
    arguments = parser.parse_args()
    print(*package((arguments.program or build()).resolve(), arguments.output.resolve()), sep="\n")
