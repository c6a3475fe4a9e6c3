#!/usr/bin/env python3
"""Prints the third-party notices for this machine's build of the program and its plugins."""

import html
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
WASM = "wasm32-unknown-unknown"

# At any depth, since C code, fonts and tables inside a crate have licences of their own.
LICENCE_FILE = re.compile(r"(^|[/_])((un)?licen[cs]es?|copying|copyright|notice)([-_./]|$)", re.IGNORECASE)
NOT_A_LICENCE = re.compile(r"^(\.github|benches|examples|resources|tests?|test_data)/|\.rs$")
# For crates that name a licence and ship no copy of it. The toolchain has these texts.
STANDARD_TEXTS = ["Apache-2.0", "LLVM-exception", "MIT", "Unicode-3.0"]

Crate = dict[str, Any]


def output(*command: str) -> str:
    return subprocess.check_output(command, cwd=ROOT, encoding="utf-8").strip()


def read(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace").strip()


def linked_crates(target: str) -> list[Crate]:
    """Other people's crates in the program or a built-in plugin, without build tools and test libraries."""
    tree = ["cargo", "tree", "--locked", "--edges=normal,no-proc-macro", "--prefix=none", "--color=never"]
    plugins = [f"--package=gatehouse-{wit.parent.name}" for wit in ROOT.glob("plugins/*/wit")]
    lines = output(*tree, f"--target={target}", "--package=host").splitlines()
    lines += output(*tree, f"--target={WASM}", *plugins).splitlines()
    linked = {tuple(line.split()[:2]) for line in lines}
    platforms = [f"--filter-platform={platform}" for platform in [target, WASM]]
    crates = json.loads(output("cargo", "metadata", "--locked", "--format-version=1", *platforms))["packages"]
    return [
        crate for crate in crates if crate["source"] and (crate["name"], f"v{crate['version']}") in linked
    ]


def licence_files(crate: Crate) -> dict[str, str]:
    top = Path(crate["manifest_path"]).parent
    names = sorted(file.relative_to(top).as_posix() for file in top.rglob("*") if file.is_file())
    wanted = [name for name in names if LICENCE_FILE.search(name) and not NOT_A_LICENCE.search(name)]
    return {name: read(top / name) for name in wanted}


def sections(target: str) -> dict[str, list[str]]:
    """Each text, and what it applies to."""
    crates = [(crate, licence_files(crate)) for crate in linked_crates(target)]
    index = [f"{crate['name']} {crate['version']}: {crate['license']}" for crate, _ in crates]
    texts = {"\n".join(index): ["The crates, and their licences"]}
    for crate, files in crates:
        # A project with many crates often ships its licence in only some of them.
        related = (
            theirs
            for other, theirs in crates
            if theirs and crate["repository"] and licensor(other) == licensor(crate)
        )
        authors = ", ".join(crate["authors"]) or "its authors"
        stated = {"Cargo.toml": f"Licensed by {authors} under {crate['license']}, with no licence file."}
        for name, text in (files or next(related, stated)).items():
            texts.setdefault(text, []).append(f"{crate['name']} {crate['version']} ({name})")

    toolchain = Path(output("rustc", "--print", "sysroot")) / "share/doc/rust"
    library = html.unescape(re.sub(r"<[^>]*>", "", read(toolchain / "COPYRIGHT-library.html")))
    texts[re.sub(r"\n\s*\n\s*", "\n\n", library).strip()] = ["The Rust standard library"]
    for name in STANDARD_TEXTS:
        texts.setdefault(read(toolchain / f"licenses/{name}.txt"), []).append(f"The text of {name}")
    return texts


def licensor(crate: Crate) -> tuple[list[str], str]:
    """Its licence and its repository, without any path inside that."""
    return (crate["repository"] or "").removesuffix(".git").split("/")[:5], crate["license"]


def notices(target: str) -> str:
    parts = ["\n".join(["=" * 80, *users, "", text]) for text, users in sections(target).items()]
    return "\n\n".join([read(ROOT / "packaging/notices.txt"), *parts]) + "\n"


if __name__ == "__main__":
    sys.stdout.buffer.write(notices(output("rustc", "--print", "host-tuple")).encode())
