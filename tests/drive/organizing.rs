use gatehouse_harness::emulator::drive::{Content, ROOT_ID};
use gatehouse_harness::{Rig, json};

use crate::support::{Desk, FOLDER, id, with};

#[test]
fn folders_and_shortcuts_are_created_where_asked() {
    let mut desk = Desk::on(Rig::demo(), &[]);
    let made =
        desk.call("create_folder", json!({"name": "New", "parent": "demo-studio", "description": "D"})).ok();
    let folder = desk.file(&id(&made["file"]));
    assert_eq!(
        (&*folder.mime_type, folder.parent.as_deref(), &*folder.description),
        (FOLDER, Some("demo-studio"), "D")
    );

    let made =
        desk.call("create_shortcut", json!({"file_id": "demo-rates-shortcut", "parent": folder.id})).ok();
    let shortcut = desk.file(&id(&made["file"]));
    assert!(matches!(&shortcut.content, Content::Shortcut(target) if target == "demo-rates"));
    assert_eq!((&*shortcut.name, shortcut.parent), ("Studio rates.csv", Some(folder.id)));
    desk.call("create_folder", json!({"name": "a", "parent": "demo-rates"})).fails(6, "id of a folder");
}

#[test]
fn only_the_metadata_given_changes() {
    let mut desk = Desk::new();
    let file = desk.text("root", "Old", "");
    for (changes, expected) in [
        (json!({"file_id": file, "description": "D", "starred": true}), ("Old", "D", true)),
        (json!({"file_id": file, "name": "New"}), ("New", "D", true)),
        (json!({"file_id": file, "name": " ", "description": "", "starred": false}), ("New", "D", false)),
        (json!({"file_id": file, "clear_description": true}), ("New", "", false)),
    ] {
        desk.call("update_metadata", changes).ok();
        let file = desk.file(&file);
        assert_eq!((&*file.name, &*file.description, file.starred), expected);
    }
    desk.call("update_metadata", json!({"file_id": file})).fails(2, "at least one");
}

#[test]
fn a_move_swaps_the_parent_and_says_if_the_new_one_is_shared() {
    let mut desk = Desk::on(Rig::demo(), &[]);
    let file = desk.text("root", "a", "");
    let outcome = desk.call("move_file", json!({"file_id": file, "parent": "demo-courtyard"}));
    assert!(outcome.ok()["destination"]["shared"] == true && outcome.stderr().contains("is shared"));
    let sent = &desk.google().writes()[0];
    assert_eq!(
        (sent.param("addParents"), sent.param("removeParents")),
        (Some("demo-courtyard"), Some(ROOT_ID))
    );
    assert!(sent.body.get("parents").is_none());
    assert_eq!(desk.file(&file).parent.unwrap(), "demo-courtyard");

    let home = json!({"file_id": file, "parent": "root"});
    assert_eq!(desk.call("move_file", home.clone()).ok()["destination"]["shared"], false);
    assert_eq!(desk.call("move_file", home).ok()["moved"], false);
    desk.call("move_file", json!({"file_id": file, "parent": "demo-rates"})).fails(2, "not a folder");
    desk.call("move_file", json!({"file_id": file, "parent": "gone"})).fails(5, "parent");
    assert_eq!((desk.google().writes().len(), desk.file(&file).parent.unwrap()), (2, ROOT_ID.to_owned()));
}

#[test]
fn a_copy_lands_beside_the_original_unless_told_otherwise() {
    let mut desk = Desk::new();
    let folder = desk.folder("root", "F");
    let file = desk.text(&folder, "a", "text");
    desk.call("copy_file", json!({"file_id": file})).ok();
    desk.call("copy_file", json!({"file_id": file, "name": "b", "parent": "root"})).ok();
    assert_eq!(desk.remote_tree(ROOT_ID), ["F/Copy of a=text", "F/a=text", "b=text"]);
    desk.call("copy_file", json!({"file_id": folder})).fails(6, "Folders cannot be copied");
}

#[test]
fn files_in_a_shared_drive_are_reached_by_id() {
    let mut desk = Desk::on(Rig::demo(), &[]);
    let folder = desk.folder("demo-studio", "F");
    let grants = json!([{"role": "reader", "email": "ann@example.com"}]);
    for (tool, more) in [
        ("get", json!({})),
        ("copy_file", json!({})),
        ("move_file", json!({"parent": folder})),
        ("share_file", json!({"grants": grants})),
        ("list_permissions", json!({})),
        ("update_content", json!({"content": "x"})),
        ("trash_file", json!({})),
        ("delete_permanent", json!({})),
    ] {
        desk.call(tool, with(json!({"file_id": "demo-rates"}), more)).ok();
    }
    let error = desk
        .call("get", json!({"file_id": "demo-rates"}))
        .fails(5, "missing, or not visible to this account");
    assert_eq!(error["resource_id"], "demo-rates");
}

#[test]
fn the_trash_gives_back_what_was_put_in_it() {
    let mut desk = Desk::new();
    let folder = desk.folder("root", "F");
    let file = desk.text(&folder, "a", "");
    desk.call("trash_file", json!({"file_id": folder})).ok();
    assert!(desk.file(&folder).trashed);
    desk.call("restore_file", json!({"file_id": file})).fails(1, "because its folder is");
    desk.call("restore_file", json!({"file_id": folder})).ok();
    assert!(!desk.file(&folder).trashed);
}

#[test]
fn deleting_names_what_went_and_spares_what_is_not_ours() {
    let mut desk = Desk::on(Rig::demo(), &[]);
    desk.call("delete_permanent", json!({"file_id": "demo-site-access"})).fails(6, "may not delete");
    assert!(desk.google().writes().is_empty());
    let gone = desk.call("delete_permanent", json!({"file_id": "demo-courtyard"})).ok();
    assert_eq!(gone["file"]["name"], "Harbor Library courtyard");
    assert!(desk.drive(|drive| drive.file("demo-plant-list").is_err()));
}

#[test]
fn only_the_named_trash_is_emptied() {
    let mut desk = Desk::on(Rig::demo(), &[]);
    desk.edit("demo-rates", |file| file.trashed = true);
    let left =
        |desk: &Desk| ["demo-rates", "demo-old-concept"].map(|id| desk.drive(|drive| drive.file(id).is_ok()));
    desk.call("empty_trash", json!({"drive_id": " "})).fails(2, "empty drive_id");
    desk.call("empty_trash", json!({"drive_id": "demo-studio"})).ok();
    assert_eq!(left(&desk), [false, true]);
    desk.call("empty_trash", json!({})).ok();
    assert_eq!(left(&desk), [false, false]);
}

#[test]
fn writing_alone_offers_neither_deleting_nor_sharing() {
    let rig = Rig::new();
    let all = Desk::serve(&rig, &[]).tool_names();
    let (all, offered) =
        (all.iter().filter(|name| name.starts_with("drive_")), rig.start(&["--allow-write"]).tool_names());
    assert_eq!(all.clone().count(), 32);
    let mut gated: Vec<_> = all.filter(|name| !offered.contains(name)).map(|name| &name[6..]).collect();
    gated.sort_unstable();
    assert_eq!(
        gated,
        ["delete_permanent", "empty_trash", "share_file", "transfer_ownership", "update_permission"]
    );
}

#[test]
fn nothing_goes_into_a_trashed_folder_unnoticed() {
    let mut desk = Desk::new();
    let (folder, file) = (desk.folder("root", "F"), desk.text("root", "a", "text"));
    desk.edit(&folder, |folder| folder.trashed = true);
    desk.call("move_file", json!({"file_id": file, "parent": folder})).fails(2, "parent is in the trash");
    assert!(desk.google().writes().is_empty());
    for (tool, arguments) in [
        ("create_file", json!({"parent": folder, "name": "b", "content": "x"})),
        ("create_folder", json!({"parent": folder, "name": "b"})),
        ("create_shortcut", json!({"parent": folder, "file_id": file})),
        ("copy_file", json!({"parent": folder, "file_id": file})),
    ] {
        desk.call(tool, arguments).fails(1, "created in the trash");
    }
    desk.edit(&file, |file| file.trashed = true);
    desk.call("update_content", json!({"file_id": file, "content": "x"})).fails(2, "in the trash");
    assert_eq!(desk.call("download_file", json!({"file_id": file})).ok()["trashed"], true);
}

#[test]
fn no_service_reports_a_new_file_in_the_trash_as_a_success() {
    let mut desk = Desk::on(Rig::demo(), &["--with", "slides,forms"]);
    let folder = desk.folder("root", "Old");
    desk.edit(&folder, |file| file.trashed = true);
    for (tool, arguments) in [
        ("docs_create", json!({"title": "a"})),
        ("sheets_create", json!({"title": "a"})),
        ("sheets_import_csv", json!({"title": "a", "content": "a,b"})),
        ("slides_create", json!({"title": "a"})),
        ("forms_create", json!({"title": "a"})),
        ("gmail_save_attachment", json!({"message_id": "19b4c0de00000007"})),
    ] {
        desk.host.call(tool, with(arguments, json!({"parent": folder}))).fails(1, "created in the trash");
    }
}

#[test]
fn a_move_that_drive_did_not_make_is_not_reported() {
    let mut desk = Desk::new();
    let (folder, file) = (desk.folder("root", "F"), desk.text("root", "a", ""));
    let unmoved = gatehouse_harness::Fault::json(json!({"id": file, "parents": ["elsewhere"]}));
    desk.google().inject(unmoved.on("drive.files.update"));
    desk.call("move_file", json!({"file_id": file, "parent": folder})).fails(1, "not in that folder");
}
