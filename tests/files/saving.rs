use gatehouse_harness::{Fault, Value, json};

use crate::{Desk, download, names};

#[test]
fn a_read_tool_never_replaces_a_file() {
    let desk = Desk::new();
    let (host, id) = (&mut desk.start(&[]), desk.in_drive(b"theirs"));
    desk.rig.write("root/a.txt", "mine");
    download(host, &id, "a.txt").fails(2, "exists already");
    assert!(desk.rig.google.requests().is_empty());

    let late = desk.root.join("b.txt");
    desk.rig.google.inject(Fault::hook(move |_| std::fs::write(&late, "mine too").unwrap()));
    download(host, &id, "b.txt").fails(2, "exists already");
    assert_eq!([desk.read("a.txt"), desk.read("b.txt")], ["mine", "mine too"]);
    assert_eq!(names(&desk.root), ["a.txt", "b.txt"]);
}

#[test]
fn a_name_from_google_is_made_safe_and_a_duplicate_is_numbered() {
    let desk = Desk::new();
    let (host, id) = (&mut desk.start(&[]), desk.in_drive(b"content"));
    for (given, saved) in [("../a.zip", "a.zip"), ("a.zip", "a (1).zip"), ("a/b", "a_b"), ("CON", "_CON")] {
        let result =
            host.call("probe_download", json!({"file_id": id, "dest_path": "new/in/", "name": given}));
        assert_eq!(result.ok()["path"], json!(desk.root.join("new").join("in").join(saved)));
        assert_eq!(desk.read(&format!("new/in/{saved}")), "content");
    }
    assert_eq!(names(&desk.root.join("new/in")).len(), 4);
}

#[test]
fn a_download_that_fails_or_times_out_leaves_nothing() {
    let desk = Desk::new();
    let host = &mut desk.start(&["--timeout-seconds", "2"]);
    download(host, "absent", "a.txt").fails(5, "404");
    desk.rig.google.inject(Fault::hang());
    download(host, &desk.in_drive(b"x"), "a.txt").fails(124, "timed out");
    assert!(names(&desk.root).is_empty());
}

#[test]
fn a_dry_run_writes_no_file_and_makes_no_folder() {
    let desk = Desk::new();
    let host = &mut desk.start(&["--dry-run"]);
    let steps = json!([{"do": "mkdir", "name": "inner"}, {"do": "write", "name": "a.txt"}]);
    for outcome in [
        download(host, &desk.in_drive(b"x"), "new/a.txt"),
        host.call("probe_mirror", json!({"folder": "new", "steps": steps})),
        host.call("probe_mirror", json!({"folder": "new", "steps": [], "dest_path": "report.json"})),
    ] {
        assert_eq!(outcome.ok()["dry_run"], true);
    }
    assert!(names(&desk.root).is_empty());
}

#[test]
fn dest_path_saves_the_whole_result_unmarked_and_returns_its_path_and_size() {
    let desk = Desk::new();
    let host = &mut desk.start(&["--max-output-bytes", "1000"]);
    let text = "long ".repeat(1000);
    desk.rig.write("root/in/a.txt", &text);
    let steps = json!([{"do": "read", "name": "a.txt"}]);
    let result = host.call("probe_mirror", json!({"folder": "in", "steps": steps, "dest_path": "."})).ok();
    let saved = desk.read("probe_mirror.json");
    assert_eq!(result, json!({"size": saved.len(), "path": desk.root.join("probe_mirror.json")}));
    assert_eq!(saved.parse::<Value>().unwrap()["steps"][0]["text"], text);

    let inside = json!({"folder": "in", "steps": [], "dest_path": "in/deep/report.json"});
    host.call("probe_mirror", inside).fails(2, "dest_path is inside the folder");
}
