"""What each package format calls a Rust target, and which systems a built program needs."""

import re
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Platform:
    system: str
    """As Node and the bundle's manifest spell it."""
    cpu: str
    """As Node spells it."""
    wheel_cpu: str
    machine: int
    """The processor's number in the header of this system's programs."""


PLATFORMS = {
    "x86_64-unknown-linux-gnu": Platform("linux", "x64", "x86_64", 62),
    "aarch64-unknown-linux-gnu": Platform("linux", "arm64", "aarch64", 183),
    "x86_64-apple-darwin": Platform("darwin", "x64", "x86_64", 7),
    "aarch64-apple-darwin": Platform("darwin", "arm64", "arm64", 12),
    "x86_64-pc-windows-gnu": Platform("win32", "x64", "amd64", 0x8664),
    "x86_64-pc-windows-msvc": Platform("win32", "x64", "amd64", 0x8664),
    "aarch64-pc-windows-msvc": Platform("win32", "arm64", "arm64", 0xAA64),
}

# The libraries that a manylinux wheel may count on, as far as a Rust program uses them.
MANYLINUX_LIBRARY = re.compile(r"lib(c|m|dl|rt|util|pthread|gcc_s)\.so\.\d|ld-linux.*")
MACHO_VERSION_OFFSETS = {0x24: 8, 0x32: 12}  # In LC_VERSION_MIN_MACOSX and LC_BUILD_VERSION.


def is_built_for(program: bytes, platform: Platform) -> bool:
    def number(at: int) -> int:
        return int.from_bytes(program[at : at + 2], "little")

    magic, at = {
        "linux": (b"\x7fELF", 18),
        "darwin": (b"\xcf\xfa\xed\xfe", 4),
        "win32": (b"MZ", number(0x3C) + 4),
    }[platform.system]
    return program.startswith(magic) and number(at) == platform.machine


def wheel_tag(program: Path, platform: Platform) -> str:
    """The oldest system that the program itself says it runs on."""
    if platform.system == "win32":
        return f"win_{platform.wheel_cpu}"
    system = oldest_linux(program) if platform.system == "linux" else oldest_macos(program.read_bytes())
    return f"{system}_{platform.wheel_cpu}"


def oldest_linux(program: Path) -> str:
    facts = subprocess.check_output(["readelf", "--wide", "--dynamic", "--version-info", program], text=True)
    if not all(map(MANYLINUX_LIBRARY.fullmatch, re.findall(r"\(NEEDED\).*\[(.*)\]", facts))):
        return "linux"
    minors = re.findall(r"GLIBC_2\.(\d+)", facts.replace("GLIBC_ABI_DT_RELR", "GLIBC_2.36"))
    # Rust itself needs glibc 2.17.
    return f"manylinux_2_{max([17, *map(int, minors)])}"


def oldest_macos(program: bytes) -> str:
    at = 32
    for _ in range(struct.unpack_from("<I", program, 16)[0]):
        command, size = struct.unpack_from("<II", program, at)
        if command in MACHO_VERSION_OFFSETS:
            _, minor, major = struct.unpack_from("<BBH", program, at + MACHO_VERSION_OFFSETS[command])
            # From macOS 11 on, installers know only whole versions.
            return f"macosx_10_{minor}" if major == 10 else f"macosx_{major + (minor > 0)}_0"
        at += size
    raise SystemExit("the program does not say which macOS it needs; link it with Apple's linker or Zig")
