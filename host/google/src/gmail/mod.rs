//! Gmail.

mod count;
mod describe;
mod fence;
mod headers;
mod inspect;
pub mod known;
mod search;
mod undo;
mod view;

use gatehouse_base::Exit;
use gatehouse_packer::Class;

use crate::api::{Api, ApiError, Concurrency, Ids, Jobs, Probe, Retry, VersionCheck};
use crate::json::{body, items, text};
use crate::request::GoogleRequest;
use crate::shape::Discovery;
use crate::undo::Read;

pub static API: Api = Api {
    name: "gmail",
    service: "gmail",
    console_name: "gmail",
    methods: include!(concat!(env!("OUT_DIR"), "/gmail")),
    discovery: Discovery::new(include_str!("discovery.json")),
    ids: Ids { params: &[], body_keys: &["id", "ids"], made: "id", drive_file: None },
    fence: fence::FENCE,
    inspector: |inspector, request| Box::pin(inspector.gmail(request)),
    read_for_reach: |_| None,
    count_items: |reads, request| Box::pin(count::count(reads, request)),
    describer: |describer, request| Box::pin(describer.gmail(request)),
    jobs: Jobs {
        commands: &[
            ("gmail.update_label", &["users.labels.patch"]),
            ("gmail.delete_label", &["users.labels.delete"]),
            ("gmail.create_filter", &["users.settings.filters.create"]),
            ("gmail.delete_filter", &["users.settings.filters.delete"]),
            ("gmail.set_vacation", &["users.settings.updateVacation"]),
        ],
        steps: &[
            ("gmail.download_attachment", &["users.messages.attachments.get"]),
            ("gmail.get_profile", &["users.getProfile"]),
            ("gmail.list_filters", &["users.settings.filters.list", "users.settings.filters.get"]),
            (
                "gmail.get_settings",
                &[
                    "users.settings.getVacation",
                    "users.settings.getAutoForwarding",
                    "users.settings.forwardingAddresses.list",
                    "users.settings.sendAs.list",
                ],
            ),
        ],
        by_content: jobs_by_content,
    },
    cache_rule: |_| None,
    version_check,
    undo: undo::UNDO,
    explain_error,
    host_params: &[],
    batch_path: Some("/batch/gmail/v1"),
    // Gmail answers 429 to more concurrent requests than about this, even on an idle mailbox.
    concurrency: Concurrency::PerAccount(5),
    selftest: include_str!("selftest.txt"),
    tool_traits: include_str!("tools.txt"),
    probe: Probe {
        method: "gmail.users.getProfile",
        target: "/gmail/v1/users/me/profile",
        address_at: Some((&[], "/emailAddress")),
    },
};

/// A draft has no etag, but each update gives its message a new id.
fn version_check(request: &GoogleRequest) -> Option<VersionCheck> {
    let id = request.param("id").filter(|_| request.method.id == "gmail.users.drafts.update")?;
    let read = Read::new("draft", "gmail.users.drafts.get", &[("id", id), ("format", "minimal")]);
    Some(VersionCheck { read, pointer: "/message/id" })
}

const NO_MAILBOX: &str = "This account has no mailbox. A service account must act as a user (pass --account), \
                          and a Workspace user needs Gmail switched on by the administrator.";

fn explain_error(error: &ApiError) -> Option<(Exit, Retry, String)> {
    if !matches!((error.status, error.reason), (400, "failedPrecondition" | "FAILED_PRECONDITION")) {
        return None;
    }
    if error.message.contains("Mail service not enabled") {
        return Some((Exit::PermissionDenied, Retry::Never, NO_MAILBOX.to_owned()));
    }
    let retry = if error.method.class == Class::Read { Retry::Transient } else { Retry::Never };
    let hint = format!("Gmail gives this error now and then, so try once more. If it lasts: {NO_MAILBOX}");
    Some((Exit::Error, retry, hint))
}

/// Labels are changed on messages, on threads, and by a filter's action.
fn jobs_by_content(request: &GoogleRequest) -> Vec<(&'static str, bool)> {
    let body = body(request);
    let change = body.get("action").unwrap_or(body);
    let lists = |key: &str, label: &str| {
        items(&change[key]).iter().any(|id| text(id).trim().eq_ignore_ascii_case(label))
    };
    // Gmail deletes spam after 30 days, as it does the trash.
    let trashes = lists("addLabelIds", "TRASH") || lists("addLabelIds", "SPAM");
    vec![
        ("gmail.trash", trashes),
        // This is also the id of gmail_restore_messages.
        ("gmail.batch.modify", lists("removeLabelIds", "TRASH")),
        ("gmail.archive", lists("removeLabelIds", "INBOX") && !trashes),
        ("gmail.mark-read", lists("removeLabelIds", "UNREAD")),
        ("gmail.unread", lists("addLabelIds", "UNREAD")),
        ("gmail.create_forwarding_filter", !text(&change["forward"]).is_empty()),
    ]
}
