//! The cache of native code.

use std::fs;
use std::path::{Path, PathBuf};

use gatehouse_harness::{Host, Rig, json, plugins, wait_until};

/// A server that offers the two test plugins and has a cache of its own.
fn start(rig: &Rig, cache: &Path) -> Host {
    rig.loading(plugins::INTRUDER, &[]);
    let flags = rig.loading(plugins::BARE_PROBE, &["--allow-tool", "probe,intruder"]);
    Host::start(rig.command(&flags).env("GATEHOUSE_CACHE_DIR", cache))
}

fn compiled(cache: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(cache.join("compiled")).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
    files.retain(|path| path.extension().is_some_and(|extension| extension == "cwasm"));
    files.sort();
    files
}

#[test]
fn offered_plugins_are_compiled_unasked_and_damaged_or_foreign_code_is_rebuilt() {
    let rig = Rig::new();
    let cache = rig.directory("cache");
    let _idle = start(&rig, &cache);
    wait_until(|| compiled(&cache).len() == 2);
    let [intruder, probe] = &compiled(&cache)[..] else { unreachable!() };
    let good = fs::read(probe).unwrap();
    let mut flipped = good.clone();
    flipped[good.len() / 4] ^= 0xff;
    for bad in [flipped, good[..1000].to_vec(), Vec::new(), fs::read(intruder).unwrap()] {
        fs::write(probe, bad).unwrap();
        start(&rig, &cache).call("probe_context", json!({})).ok();
        assert!(fs::read(probe).unwrap() == good);
    }
}

#[test]
fn two_processes_fill_it_at_once() {
    let rig = Rig::new();
    let cache = rig.directory("cache");
    let mut hosts = [start(&rig, &cache), start(&rig, &cache)];
    let calls = hosts.each_mut().map(|host| host.begin_call("probe_context", json!({})));
    for (host, call) in hosts.iter_mut().zip(calls) {
        host.finish_call(call).ok();
    }
    wait_until(|| compiled(&cache).len() == 2);
}

#[test]
#[cfg(unix)]
fn a_directory_that_others_can_write_is_not_used_and_calls_still_work() {
    let rig = Rig::new();
    let cache = rig.directory("cache");
    let open = std::os::unix::fs::PermissionsExt::from_mode(0o777);
    fs::set_permissions(rig.directory("cache/compiled"), open).unwrap();
    let mut host = start(&rig, &cache);
    host.call("probe_context", json!({})).ok();
    assert!(host.close().stderr.contains("other users can write to it") && compiled(&cache).is_empty());
}

#[test]
#[cfg(target_os = "linux")]
fn without_address_space_for_the_pool_calls_still_run() {
    let rig = Rig::new();
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", "ulimit -v 33554432 && exec \"$0\" --demo call gmail_list_labels"]);
    limited.arg(gatehouse_harness::binary()).env_clear();
    limited.envs(rig.signed_out(&[]).get_envs().filter_map(|(name, value)| Some((name, value?))));
    assert!(gatehouse_harness::Finished::of(&mut limited).ok().contains("INBOX"));
}

#[test]
#[cfg(unix)]
fn code_in_a_directory_that_was_open_to_its_group_is_discarded() {
    use std::os::unix::fs::PermissionsExt;

    let rig = Rig::new();
    let (cache, planted) = (rig.directory("cache"), rig.write("cache/compiled/other-1-2.cwasm", "code"));
    fs::set_permissions(cache.join("compiled"), PermissionsExt::from_mode(0o2770)).unwrap();
    start(&rig, &cache).call("probe_context", json!({})).ok();
    assert!(!planted.exists() && !compiled(&cache).is_empty());
    assert_eq!(cache.join("compiled").metadata().unwrap().permissions().mode() & 0o077, 0);
}
