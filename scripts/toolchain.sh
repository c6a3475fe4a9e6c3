# shellcheck shell=sh
# Sourced by the other scripts: makes sure that cargo can build for WebAssembly.

wasm=wasm32-unknown-unknown
fallback=${XDG_CACHE_HOME:-$HOME/.cache}/gatehouse-toolchain

has_wasm() { [ -d "$(rustc --print target-libdir --target "$wasm" 2>/dev/null)" ]; }

command -v cargo >/dev/null || PATH=$HOME/.cargo/bin:$PATH
if ! has_wasm && { [ -d "$fallback" ] || ! rustup target add "$wasm"; }; then
    # Where rustup is missing or cannot download, conda-forge has the same toolchain.
    [ -d "$fallback" ] || micromamba create -y -q -p "$fallback" -c conda-forge rust=1.96.0 "rust-std-$wasm=1.96.0" || {
        echo "Gatehouse needs Rust 1.95 or later. Install it from https://rustup.rs and run this again." >&2
        exit 1
    }
    export PATH="$fallback/bin:$PATH" CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=cc
fi
