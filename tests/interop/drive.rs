use gatehouse_harness::{Host, Rig, json};

use crate::vercel::Vercel;

#[test]
#[ignore = "needs the npm packages"]
fn interop_drive_tools_work_on_vercels_emulator() {
    let (vercel, rig) = (Vercel::start(), Rig::new());
    let mut host = Host::start(&mut vercel.command(&rig, &["--allow-write"]));
    let folders =
        host.call("drive_search", json!({"query": "mimeType = 'application/vnd.google-apps.folder'"}));
    assert_eq!(folders.ok()["files"][0]["id"], "drv_docs");
    assert_eq!(host.call("drive_get", json!({"file_id": "drv_docs"})).ok()["file"]["name"], "Docs");

    let text = "Café,1\r\nTea,2";
    let made =
        host.call("drive_create_file", json!({"name": "a.csv", "content": text, "parent": "root"})).ok();
    let id = &made["file"]["id"];
    host.call("drive_move_file", json!({"file_id": id, "parent": "drv_docs"})).ok();
    let listed = host.call("drive_list_files", json!({"parent": "drv_docs"})).ok();
    assert_eq!((&listed["files"][0]["id"], &listed["files"][0]["parents"]), (id, &json!(["drv_docs"])));
    let read = host.call("drive_download_file", json!({"file_id": id})).ok();
    assert_eq!((&read["text"], &read["mimeType"]), (&json!(text), &json!("text/csv")));
    host.call("drive_get", json!({"file_id": "gone"})).fails(5, "not visible");
}
