//! Calendar.

mod count;
mod describe;
mod fence;
mod inspect;
mod times;
mod undo;

use gatehouse_base::Exit;
use gatehouse_packer::Class;

use crate::api::{Api, ApiError, Concurrency, Ids, Jobs, Probe, Retry};
use crate::json::{body, has_key_besides, text};
use crate::method::Method;
use crate::request::GoogleRequest;
use crate::shape::Discovery;

pub static API: Api = Api {
    name: "calendar",
    service: "calendar",
    console_name: "calendar-json",
    methods: include!(concat!(env!("OUT_DIR"), "/calendar")),
    discovery: Discovery::new(include_str!("discovery.json")),
    ids: Ids { params: &["destination"], body_keys: &["id"], made: "id", drive_file: None },
    fence: fence::FENCE,
    inspector: |inspector, request| Box::pin(inspector.calendar(request)),
    read_for_reach,
    count_items: |reads, request| Box::pin(count::count(reads, request)),
    describer: |describer, request| Box::pin(describer.calendar(request)),
    jobs: Jobs {
        commands: &[
            ("calendar.create_event", &["events.insert", "events.quickAdd"]),
            ("calendar.quick_add_event", &["events.quickAdd"]),
            ("calendar.move_event", &["events.move"]),
            ("calendar.delete_event", &["events.delete"]),
            ("calendar.create_calendar", &["calendars.insert"]),
            ("calendar.update_calendar", &["calendars.patch", "calendarList.patch"]),
            ("calendar.delete_calendar", &["calendars.delete"]),
            ("calendar.subscribe_calendar", &["calendarList.insert"]),
            ("calendar.unsubscribe_calendar", &["calendarList.delete"]),
            ("calendar.share_calendar", &["acl.insert"]),
            ("calendar.delete_permission", &["acl.delete"]),
        ],
        steps: &[
            ("calendar.get_event", &["events.get"]),
            ("calendar.freebusy", &["freebusy.query"]),
            ("calendar.list_calendars", &["calendarList.list"]),
            ("calendar.list_permissions", &["acl.list"]),
        ],
        by_content: jobs_by_content,
    },
    cache_rule: |_| None,
    version_check: |_| None,
    undo: undo::UNDO,
    explain_error,
    host_params: &[],
    batch_path: None,
    // One call can fan out over many calendars.
    concurrency: Concurrency::ServerWide,
    selftest: include_str!("selftest.txt"),
    tool_traits: include_str!("tools.txt"),
    probe: Probe {
        method: "calendar.calendars.get",
        target: "/calendar/v3/calendars/primary",
        address_at: Some((&[("calendarId", "primary")], "/id")),
    },
};

/// To know whom an edit reaches, the inspector lists the calendar's readers.
fn read_for_reach(method: &Method) -> Option<&'static str> {
    let edits = method.id.starts_with("calendar.events.") || method.id == "calendar.calendars.patch";
    (edits && method.class != Class::Read).then_some("calendar.acl.list")
}

fn explain_error(error: &ApiError) -> Option<(Exit, Retry, String)> {
    let (exit, hint) = match (error.status, error.reason) {
        (403 | 429, _) if error.message.starts_with("Calendar usage limits exceeded") => (
            Exit::RateLimited,
            "Google has paused this account's changes to calendars, because it made many events, invitations \
             or shares in a short time. No setting raises that limit. Wait several hours, then go more slowly.",
        ),
        (400, "timeRangeTooLong") => {
            (Exit::Error, "The time range is too long for Google. Ask for two months at most.")
        }
        _ => return None,
    };
    Some((exit, Retry::Never, hint.to_owned()))
}

fn jobs_by_content(request: &GoogleRequest) -> Vec<(&'static str, bool)> {
    let body = body(request);
    let is_cancelled = text(&body["status"]).eq_ignore_ascii_case("cancelled");
    match request.method.id {
        "calendar.events.insert" => {
            vec![("calendar.create_status_event", !matches!(text(&body["eventType"]), "" | "default"))]
        }
        "calendar.events.patch" => {
            // With this flag Google takes only the caller's own response from the list.
            let responds = body["attendeesOmitted"] == true;
            let changes_more = has_key_besides(body, &["attendees", "attendeesOmitted"]);
            vec![
                ("calendar.delete_event", is_cancelled),
                ("calendar.respond_to_event", responds),
                ("calendar.patch_event", changes_more || !responds),
            ]
        }
        "calendar.acl.insert" => vec![("calendar.delete_permission", body["role"] == "none")],
        _ => Vec::new(),
    }
}
