//! Packages for other systems. Only a program's header is read, so a header stands in for it.

use std::path::{Path, PathBuf};

use gatehouse_harness::{Finished, Rig, Value, json};

use super::{User, packaged, packaging};

pub fn windows_program(rig: &Rig) -> PathBuf {
    rig.write("host.exe", [b"MZ", &[0; 58][..], &[64, 0, 0, 0], b"PE\0\0\x64\x86"].concat())
}

#[test]
#[ignore = "needs Python"]
fn interop_a_windows_program_is_packaged_without_being_run() {
    let rig = Rig::new();
    let (user, program) = (User::new(&rig, "user"), windows_program(&rig));
    Finished::of(packaging(&rig).arg("--program").arg(&program)).fails(1, "name its target with --target");
    let [archive, bundle, wheel, tarball, _] = packaged(&rig, &program, &["--target=x86_64-pc-windows-gnu"]);

    assert!(user.run(&["python", "-m", "zipfile", "--list", &archive]).contains("/gatehouse.exe "));
    user.run(&["python", "-m", "zipfile", "--extract", &bundle, "."]);
    let manifest: Value = user.read("manifest.json").parse().unwrap();
    assert_eq!(manifest["server"]["mcp_config"]["command"], "${__dirname}/gatehouse.exe");
    assert_eq!(manifest["compatibility"]["platforms"], json!(["win32"]));
    let notices = user.read("THIRD-PARTY-NOTICES.txt");
    assert!(notices.contains("\nwindows-sys ") && !notices.contains("\nzbus "));
    assert!(wheel.ends_with("-py3-none-win_amd64.whl"));
    // This checks each file against the wheel's record.
    user.run(&["wheel", "unpack", &wheel]);
    assert!(user.run(&["tar", "--list", "--file", &tarball]).contains("package/gatehouse.exe\n"));
}

#[test]
#[ignore = "needs Python"]
fn interop_a_wheel_is_tagged_with_the_system_that_its_program_needs() {
    let rig = Rig::new();
    let header: [u32; 14] = [0xfeed_facf, 0x0100_000c, 0, 2, 1, 24, 0, 0, 0x32, 24, 1, 13 << 16, 0, 0];
    let for_macos_13 = rig.write("host", header.map(u32::to_le_bytes).concat());
    let [_, _, wheel, ..] = packaged(&rig, &for_macos_13, &["--target=aarch64-apple-darwin"]);
    assert!(wheel.ends_with("-macosx_13_0_arm64.whl"), "{wheel}");

    let symbols = User::new(&rig, "user").run(&["objdump", "--dynamic-syms", "/bin/sh"]);
    let minors =
        symbols.split("GLIBC_2.").filter_map(|rest| rest.split([')', ' ', '.']).next()?.parse::<u8>().ok());
    let [_, _, wheel, ..] = packaged(&rig, Path::new("/bin/sh"), &[]);
    assert!(wheel.contains(&format!("-manylinux_2_{}_", minors.max().unwrap())), "{wheel}");
    // Bash needs libtinfo, which manylinux does not promise.
    let [_, _, wheel, ..] = packaged(&rig, Path::new("/bin/bash"), &[]);
    assert!(wheel.contains("-none-linux_"), "{wheel}");
}
