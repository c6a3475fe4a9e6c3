//! Truncated and mutated components.

use gatehouse_harness::packer::{self, Manifest};
use gatehouse_harness::{Finished, Rig, plugins};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

const WIT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/plugins/intruder/wit");

/// A plugin whose manifest is whole and whose code is cut short or has a few bytes changed.
fn damaged() -> impl Strategy<Value = Vec<u8>> {
    let changes = prop::collection::vec(any::<(Index, u8)>(), 1..4);
    (changes, prop::bool::weighted(0.25)).prop_map(|(changes, cut)| {
        let mut bytes = plugins::INTRUDER.to_vec();
        let code = packer::pack(&bytes[..8], &Manifest::read(&bytes).unwrap()).unwrap().len();
        let length = bytes.len() - code;
        for (at, byte) in &changes {
            bytes[code + at.index(length)] = *byte;
        }
        if cut {
            bytes.truncate(code + changes[0].0.index(length));
        }
        bytes
    })
}

fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, max_shrink_iters: 0, ..Default::default() }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn the_packer_carries_damaged_code_unchanged(bytes in damaged()) {
        _ = packer::imports(&bytes);
        prop_assert!(packer::pack(&bytes, &Manifest::read(&bytes).unwrap()).unwrap() == bytes);
    }
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn damaged_code_never_panics_the_host(bytes in damaged()) {
        let rig = Rig::new();
        let file = "unsigned/intruder.wasm";
        for (arguments, codes) in [
            (rig.loading(&bytes, &["--list-tools"]), &[0][..]),
            (vec!["plugin", "inspect", file], &[0]),
            (vec!["plugin", "pack", file, "--wit", WIT], &[0, 2]),
            (rig.loading(&bytes, &["--timeout-seconds", "2", "call", "intruder_look"]), &[0, 1, 124]),
        ] {
            let run = Finished::of(rig.command(&arguments).env("GATEHOUSE_CACHE_DIR", rig.directory("cache")));
            let crashed = run.stderr.contains("panicked") || run.stdout.contains("the compiler crashed");
            prop_assert!(codes.contains(&run.code) && !crashed, "{:?}: {:#?}", arguments, run);
            prop_assert!(run.code != 2 || run.stderr.contains("cannot be loaded"), "{:#?}", run);
        }
    }
}
