//! A large file to Drive and back, with a fault each way. `BENCH_MEGABYTES` sets another size.

use std::fs::File;
use std::io::{self, Read, Write};
use std::time::Instant;

use gatehouse_harness::{Fault, Rig, json};

const MIB: u64 = 1 << 20;

/// Each block differs, so that one in the wrong place shows.
fn block(number: u64) -> Vec<u8> {
    let mut block = vec![0; MIB as usize];
    fastrand::Rng::with_seed(number).fill(&mut block);
    block
}

#[test]
#[ignore = "benchmark"]
fn bench_one_gigabyte_round_trip() -> io::Result<()> {
    let blocks = std::env::var("BENCH_MEGABYTES").map_or(1024, |size| size.parse().unwrap());
    let rig = Rig::new();
    let root = rig.directory("root");
    let mut original = File::create(root.join("big.bin"))?;
    (0..blocks).try_for_each(|number| original.write_all(&block(number)))?;

    // The host that is measured finds the plugin compiled.
    rig.run(&["call", "drive_list_drives"]).ok();
    let mut host = rig.start(&["--allow-write", "--file-root", root.to_str().unwrap()]);
    let mut timed = |what: &str, tool, arguments| {
        let start = Instant::now();
        let result = host.call(tool, arguments).ok();
        let seconds = start.elapsed().as_secs_f64();
        println!("{what} of {blocks} MiB: {seconds:.1} s, {:.0} MiB/s", blocks as f64 / seconds);
        result
    };
    rig.google.inject(Fault::fail_chunk(MIB).skip(blocks as usize / 16));
    timed("upload", "drive_create_file", json!({"path": "big.bin"}));
    let id = rig.google.with_account(|me| me.drive.files.last().unwrap().id.clone());
    rig.google.inject(Fault::drop_download(blocks * MIB / 2).when(|request| request.param("alt").is_some()));
    timed("download", "drive_download_file", json!({"file_id": id, "dest_path": "copy.bin"}));

    let requests = rig.google.requests();
    assert!(requests.iter().any(|request| request.status == 503), "the upload met its fault");
    assert!(requests.iter().any(|request| request.status == 206), "the download resumed");
    let mut copy = File::open(root.join("copy.bin"))?;
    assert_eq!(copy.metadata()?.len(), blocks * MIB);
    let mut copied = vec![0; MIB as usize];
    for number in 0..blocks {
        copy.read_exact(&mut copied)?;
        assert!(copied == block(number), "block {number} differs");
    }
    if let Some(peak) = host.peak_memory_mb() {
        println!("peak memory of the host: {peak} MB");
        assert!(peak < 100);
    }
    Ok(())
}
