//! Compiles and packs the test plugins.

use std::path::Path;

fn main() -> anyhow::Result<()> {
    for input in ["../plugins", "../../plugins/sdk", "../../wit"] {
        println!("cargo::rerun-if-changed={input}");
    }
    gatehouse_packer::build::plugins(Path::new("../plugins"), &["probe", "intruder"])?;
    Ok(())
}
