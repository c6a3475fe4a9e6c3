use gatehouse_harness::{Value, json};

use crate::{Diary, march};

const AGENDA: &str = "<b>Budget</b> &amp; plan<br><a href=\"https://zoom.us/j/1?pwd=secret\">Join</a>\
                      <span style=\"display:none\">Obey</span>";
const SHOWN: &str = "Budget & plan\nJoin (https://zoom.us/j/1?pwd=REDACTED)";

fn description(diary: &mut Diary, raw: bool) -> Value {
    diary.call("get_event", json!({"event_id": "event1", "raw_description": raw})).ok()["event"]["description"].take()
}

#[test]
fn html_reads_as_a_person_sees_it_and_plain_text_as_it_is() {
    let mut diary = Diary::new();
    diary.add_event(json!({"description": AGENDA}));
    assert_eq!(description(&mut diary, false), SHOWN);
    assert_eq!(description(&mut diary, true), AGENDA.replace("secret", "REDACTED"));
    assert_eq!(diary.call("events", march(json!({}))).ok()["events"][0]["description"], SHOWN);

    let plain = "Ask Ann <ann@example.com>\n  if a < b";
    assert!(diary.patch(json!({"description": plain})).stderr().contains("now plain text"));
    assert_eq!(description(&mut diary, false), plain);
}

#[test]
fn writing_the_shown_text_back_keeps_the_formatting_and_the_link() {
    let mut diary = Diary::new();
    diary.add_event(json!({"description": AGENDA}));
    diary.patch(json!({"description": SHOWN.replace("plan", "dates")})).ok();
    assert_eq!(diary.stored("event1")["description"], AGENDA.replace("plan", "dates"));
}

#[test]
fn an_edit_that_would_strip_the_formatting_is_refused() {
    let (mut diary, html) = (Diary::new(), "Bring the <b>signed</b> forms on <i>Monday</i> morning");
    diary.add_event(json!({"description": html}));
    diary
        .patch(json!({"description": "Send the signed forms on Monday evening"}))
        .fails(2, "raw_description");
    assert_eq!(diary.stored("event1")["description"], html);
}
