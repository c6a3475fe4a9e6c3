#!/usr/bin/env python3
"""Builds the archive, the Claude Desktop bundle, the Python wheel and the npm package, with checksums."""

import argparse
import base64
import hashlib
import io
import json
import tarfile
import time
import tomllib
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from notices import ROOT, notices, output
from platforms import PLATFORMS, Platform, is_built_for, wheel_tag

CARGO = tomllib.loads((ROOT / "Cargo.toml").read_text(encoding="utf-8"))["workspace"]["package"]
SERVER = json.loads((ROOT / "server.json").read_text(encoding="utf-8"))
VERSION: str = CARGO["version"]
# `gatehouse` is someone else's on PyPI and on npm.
NAME = "gatehouse-workspace"
EXECUTABLES = ("gatehouse", "gatehouse.exe", "launcher.mjs")

Files = dict[str, bytes]


@dataclass(frozen=True)
class Build:
    """A built program, and what every package of it holds."""

    path: Path
    platform: Platform
    program: Files
    licences: Files


def sources(*names: str) -> Files:
    return {name: (ROOT / name).read_bytes() for name in names}


def under(directory: str, files: Files) -> Files:
    return {f"{directory}/{name}": content for name, content in files.items()}


def as_json(fields: dict[str, Any]) -> bytes:
    return json.dumps(fields, indent=2).encode() + b"\n"


def with_manual(build: Build) -> Files:
    pages = [page.relative_to(ROOT).as_posix() for page in sorted(ROOT.glob("docs/**/*")) if page.is_file()]
    return build.program | build.licences | sources("README.md", "CHANGELOG.md", *pages)


def bundle(build: Build) -> Files:
    [program] = build.program
    fields = json.loads((ROOT / "packaging/manifest.json").read_text(encoding="utf-8"))
    fields["version"] = VERSION
    fields["compatibility"] = {"platforms": [build.platform.system]}
    fields["server"]["entry_point"] = program
    config = fields["server"]["mcp_config"]
    config["command"] = "${__dirname}/" + program
    if build.platform.system != "win32":
        # Claude Desktop can unpack a bundle without its execute bits.
        script = '[ -x "$0" ] || chmod +x "$0"; exec "$0" "$@"'
        config["args"] = ["-c", script, config["command"], *config["args"]]
        config["command"] = "/bin/sh"
    return {"manifest.json": as_json(fields)} | with_manual(build)


def wheel(build: Build) -> tuple[str, Files]:
    """The file's name and content. `wheel pack` would need installing, and always compresses."""
    module = NAME.replace("-", "_")
    stem, tag = f"{module}-{VERSION}", f"py3-none-{wheel_tag(build.path, build.platform)}"
    metadata = [
        "Metadata-Version: 2.4",
        f"Name: {NAME}",
        f"Version: {VERSION}",
        f"Summary: {SERVER['description']}",
        f"License-Expression: {CARGO['license']}",
        *(f"License-File: {name}" for name in build.licences),
        "Requires-Python: >=3.8",
        "Description-Content-Type: text/markdown",
        "",
        (ROOT / "README.md").read_text(encoding="utf-8"),
        # The MCP registry looks for this before it lists the package.
        f"<!-- mcp-name: {SERVER['name']} -->\n",
    ]
    about = {
        "METADATA": "\n".join(metadata).encode(),
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: gatehouse\nRoot-Is-Purelib: false\nTag: {tag}\n".encode(),
        "entry_points.txt": f"[console_scripts]\n{NAME} = {module}:main\n".encode(),
    }
    files = {f"{module}.py": (ROOT / "packaging/launcher.py").read_bytes()}
    files |= under(f"{stem}.data/scripts", build.program)
    files |= under(f"{stem}.dist-info", about | under("licenses", build.licences))
    record, rows = f"{stem}.dist-info/RECORD", ""
    for name, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        rows += f"{name},sha256={digest},{len(content)}\n"
    return f"{stem}-{tag}.whl", files | {record: f"{rows}{record},,\n".encode()}


def npm(fields: dict[str, Any], files: Files) -> tuple[str, Files]:
    """The file's name and content. `npm pack` would lose the execute bit on Windows."""
    common = {
        "name": NAME,
        "description": SERVER["description"],
        "license": CARGO["license"],
        # The MCP registry looks for this before it lists the package.
        "mcpName": SERVER["name"],
        "bin": {"gatehouse": "launcher.mjs"},
        "engines": {"node": ">=18"},
    }
    own = {
        "package.json": as_json(common | fields),
        "launcher.mjs": (ROOT / "packaging/launcher.mjs").read_bytes(),
    }
    return f"{NAME}-{fields['version']}.tgz", under("package", own | sources("README.md") | files)


def npm_for_one_platform(build: Build) -> tuple[str, Files]:
    """It runs alone. Each platform is a version of the one name, such as 0.2.0-linux-x64."""
    system, cpu = build.platform.system, build.platform.cpu
    fields = {
        "version": f"{VERSION}-{system}-{cpu}",
        "os": [system],
        "cpu": [cpu],
        "publishConfig": {"tag": f"{system}-{cpu}"},
    }
    return npm(fields, build.program | build.licences)


def npm_index(directory: Path) -> tuple[str, Files]:
    """The plain version has no program. Of its optional dependencies, npm installs the one that fits."""
    prefix = f"{NAME}-{VERSION}-"
    platforms = sorted(file.stem.removeprefix(prefix) for file in directory.glob(f"{prefix}*.tgz"))
    if not platforms:
        raise SystemExit(f"{directory} has no {prefix}*.tgz; put each platform's npm package there first")
    aliases = {f"{NAME}-{platform}": f"npm:{NAME}@{VERSION}-{platform}" for platform in platforms}
    return npm({"version": VERSION, "optionalDependencies": aliases}, sources("LICENSE"))


def write(path: Path, files: Files, compression: int) -> None:
    """A tar or zip file, as its name says."""
    modes = {name: 0o755 if Path(name).name in EXECUTABLES else 0o644 for name in files}
    if path.suffix in (".gz", ".tgz"):
        with tarfile.open(path, "w:gz", compresslevel=compression) as tar:
            for name, content in files.items():
                member = tarfile.TarInfo(name)
                member.size, member.mode, member.mtime = len(content), modes[name], int(time.time())
                tar.addfile(member, io.BytesIO(content))
    else:
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in files.items():
                entry = zipfile.ZipInfo(name, time.localtime()[:6])
                entry.create_system, entry.external_attr = 3, (0o100000 | modes[name]) << 16
                archive.writestr(entry, content, zipfile.ZIP_DEFLATED, compression)


def compile_program(target: str | None) -> Path:
    command = ["cargo", "build", "--release", "--locked", "--message-format=json-render-diagnostics"]
    messages = output(*command, *([f"--target={target}"] if target else []))
    programs = [json.loads(line).get("executable") for line in messages.splitlines()]
    return Path(next(filter(None, programs)))


def packages(path: Path, target: str) -> dict[str, Files]:
    platform, content = PLATFORMS[target], path.read_bytes()
    if not is_built_for(content, platform):
        raise SystemExit(f"{path} is not a program for {target}; name its target with --target")
    is_windows = platform.system == "win32"
    program = {"gatehouse.exe" if is_windows else "gatehouse": content}
    licences = sources("LICENSE") | {"THIRD-PARTY-NOTICES.txt": notices(target).encode()}
    build, stem = Build(path, platform, program, licences), f"gatehouse-{VERSION}-{target}"
    archive = (f"{stem}.zip" if is_windows else f"{stem}.tar.gz", under(stem, with_manual(build)))
    return dict([archive, (f"{stem}.mcpb", bundle(build)), wheel(build), npm_for_one_platform(build)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    option = parser.add_argument
    option("--program", type=Path, help="package this build of the checkout, without running it")
    option("--target", choices=PLATFORMS, metavar="TARGET", help="%(choices)s; default: this machine's")
    option("--output", type=Path, default=ROOT / "dist", help="default: dist")
    option("--compression", type=int, choices=range(10), default=6, metavar="0-9", help="default: 6")
    option(
        "--npm-index", action="store_true", help="only join the npm packages in --output under one version"
    )
    arguments = parser.parse_args()
    directory = arguments.output.resolve()

    if arguments.npm_index:
        made, sums = dict([npm_index(directory)]), directory / f"{NAME}-{VERSION}.sha256"
    else:
        target = arguments.target or output("rustc", "--print", "host-tuple")
        if target not in PLATFORMS:
            parser.error(f"there are no packages for {target}; see --target")
        if arguments.program and not arguments.program.is_file():
            parser.error(f"{arguments.program} is not a file")
        made = packages(arguments.program or compile_program(arguments.target), target)
        sums = directory / f"gatehouse-{VERSION}-{target}.sha256"

    directory.mkdir(parents=True, exist_ok=True)
    for name, files in made.items():
        write(directory / name, files, arguments.compression)
    lines = [f"{hashlib.sha256((directory / name).read_bytes()).hexdigest()}  {name}\n" for name in made]
    sums.write_text("".join(lines), encoding="utf-8", newline="\n")
    print(*(directory / name for name in made), sums, sep="\n")


if __name__ == "__main__":
    main()
