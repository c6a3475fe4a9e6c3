//! The Calendar tools against Vercel's emulator, which has no `calendars.get`.

use gatehouse_harness::{Host, Rig, json};

use crate::vercel::Vercel;

#[test]
#[ignore = "needs npm packages"]
fn interop_calendar_reads_and_writes_vercels_events() {
    let (vercel, rig) = (Vercel::start(), Rig::new());
    let mut host = Host::start(&mut vercel.command(&rig, &["--allow-write"]));
    let day = json!({"from": "2025-01-10", "to": "2025-01-10"});

    let listed = host.call("calendar_events", day.clone()).ok();
    let kickoff = &listed["events"][0];
    assert_eq!([&kickoff["summary"], &kickoff["startLocal"]], ["Kickoff", "2025-01-10T09:00:00Z"]);
    assert_eq!(host.call("calendar_list_calendars", json!({})).ok()["calendars"][0]["primary"], true);

    let lunch = json!({"summary": "Lunch", "start": "2025-01-10T12:00:00Z", "end": "2025-01-10T13:00:00Z"});
    host.call("calendar_create_event", lunch).ok();
    host.call("calendar_delete_event", json!({"event_id": kickoff["id"]})).ok();
    let listed = host.call("calendar_events", day).ok();
    assert!(listed["count"] == 1 && listed["events"][0]["summary"] == "Lunch", "{listed:#}");

    let slots = host.call(
        "calendar_freebusy",
        json!({"from": "2025-01-10 12:00", "to": "2025-01-10 14:00", "time_zone": "UTC"}),
    );
    assert_eq!(slots.ok()["free"], json!([{"start": "2025-01-10T13:00:00Z", "end": "2025-01-10T14:00:00Z"}]));
}
