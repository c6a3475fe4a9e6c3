//! Drive.

mod below;
mod count;
mod describe;
pub mod export_link;
pub mod fence;
mod inspect;
mod places;
mod search;
mod undo;

use gatehouse_base::Exit;
use gatehouse_packer::Class;
use inspect::{DOC, FOLDER, SHEET, SHORTCUT};

use crate::api::{Api, ApiError, Concurrency, Ids, Jobs, Probe, Retry};
use crate::json::{body, has_key_besides, text};
use crate::method::Method;
use crate::request::GoogleRequest;
use crate::shape::Discovery;

pub static API: Api = Api {
    name: "drive",
    service: "drive",
    console_name: "drive",
    methods: include!(concat!(env!("OUT_DIR"), "/drive")),
    discovery: Discovery::new(include_str!("discovery.json")),
    ids: Ids {
        params: &["addParents", "removeParents", "driveId"],
        body_keys: &["id", "parents"],
        made: "id",
        drive_file: Some("fileId"),
    },
    fence: fence::FENCE,
    inspector: |inspector, request| Box::pin(inspector.drive(request)),
    read_for_reach: |_| None,
    count_items: |reads, request| Box::pin(count::count(reads, request)),
    describer: |describer, request| Box::pin(describer.drive(request)),
    jobs: Jobs {
        commands: &[
            ("drive.copy_file", &["files.copy"]),
            ("drive.delete_permanent", &["files.delete", "files.emptyTrash"]),
            ("drive.empty_trash", &["files.emptyTrash"]),
            ("drive.share_file", &["permissions.create"]),
            ("drive.update_permission", &["permissions.update"]),
            ("drive.delete_permission", &["permissions.delete"]),
            ("drive.add_comment", &["comments.create"]),
            ("drive.reply_comment", &["replies.create"]),
        ],
        steps: &[
            ("drive.list_files", &["files.list"]),
            ("drive.list_drives", &["drives.list"]),
            ("drive.get_storage_quota", &["about.get"]),
            ("drive.list_permissions", &["permissions.list"]),
            ("drive.list_revisions", &["revisions.list"]),
            ("drive.list_comments", &["comments.list"]),
        ],
        by_content: jobs_by_content,
    },
    cache_rule: |_| None,
    version_check: |_| None,
    undo: undo::UNDO,
    explain_error,
    host_params: &[("supportsAllDrives", "true")],
    batch_path: Some("/batch/drive/v3"),
    concurrency: Concurrency::Usual,
    selftest: include_str!("selftest.txt"),
    tool_traits: include_str!("tools.txt"),
    probe: Probe {
        method: "drive.about.get",
        target: "/drive/v3/about?fields=user",
        address_at: Some((&[("fields", "user")], "/user/emailAddress")),
    },
};

/// To know whom an edit of a Doc or Sheet reaches, the inspector lists the file's readers.
pub fn read_for_reach(method: &Method) -> Option<&'static str> {
    (method.class != Class::Read).then_some("drive.permissions.list")
}

fn explain_error(error: &ApiError) -> Option<(Exit, Retry, String)> {
    let hint = "The domain's administrator does not allow public links. Share with named people, or for an \
                image use one that is on the web already.";
    let bans_links = matches!((error.status, error.reason), (400 | 403, "publishOutNotPermitted"));
    bans_links.then(|| (Exit::PermissionDenied, Retry::Never, hint.to_owned()))
}

fn jobs_by_content(request: &GoogleRequest) -> Vec<(&'static str, bool)> {
    let body = body(request);
    let given = |name| request.param(name).is_some_and(|value| !value.is_empty());
    match request.method.id {
        "drive.files.update" => vec![
            ("drive.trash_file", body["trashed"] == true),
            ("drive.restore_file", body.get("trashed").is_some_and(|trashed| *trashed != true)),
            ("drive.move_file", given("addParents") || given("removeParents")),
            ("drive.update_content", request.media.is_some()),
            ("drive.update_metadata", has_key_besides(body, &["trashed", "mimeType", "modifiedTime"])),
        ],
        "drive.files.create" | "drive.files.copy" => {
            let kind = text(&body["mimeType"]).to_ascii_lowercase();
            let is_plain = ![FOLDER, SHORTCUT, DOC, SHEET].contains(&kind.as_str());
            let creates = request.method.id == "drive.files.create";
            vec![
                ("drive.create_folder", kind == FOLDER),
                ("drive.create_shortcut", kind == SHORTCUT),
                ("docs.create", kind == DOC),
                ("sheets.create", kind == SHEET),
                ("drive.create_file", creates && (is_plain || request.media.is_some())),
            ]
        }
        "drive.permissions.create" | "drive.permissions.update" => {
            let transfers = request.param("transferOwnership") == Some("true")
                || body["pendingOwner"] == true
                || body["role"] == "owner";
            vec![("drive.transfer_ownership", transfers)]
        }
        _ => vec![("drive.download_file", request.is_download())],
    }
}
