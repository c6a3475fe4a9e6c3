//! The manifest reader never panics, and what it accepts survives being packed again.

#![no_main]

use gatehouse_packer::{Manifest, pack};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(manifest) = Manifest::read(bytes) {
        let again = pack(bytes, &manifest).expect("it was a component");
        assert_eq!(Manifest::read(&again).expect("it was valid"), manifest);
    }
});
