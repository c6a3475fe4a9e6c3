//! Making, reading and changing a form.

use gatehouse_harness::{Fault, Value, is_marked, json};

use super::{SURVEY, column, demo, in_browser, stored, text};

pub fn every_type() -> Value {
    json!([
        {"title": "Name", "type": "text", "description": "First\nand last", "required": true},
        {"title": "Story", "type": "paragraph"},
        {"title": "Tree", "type": "choice", "options": ["Oak", "Fern"], "other": true, "correct": ["Oak"], "points": 2},
        {"title": "Days", "type": "checkboxes", "options": ["Mon", "Tue"]},
        {"title": "More", "type": "section"},
        {"title": "Size", "type": "dropdown", "options": ["S", "語"]},
        {"title": "Likely?", "type": "scale", "low": 0, "high": 10, "low_label": "No", "high_label": "Yes"},
        {"title": "Stars", "type": "rating", "high": 4},
        {"title": "Day", "type": "date"},
        {"title": "Hour", "type": "time"},
        {"title": "Rate", "type": "grid", "required": true, "options": ["Good", "Bad"], "rows": ["Shade", "Seats"]},
        {"title": "When", "type": "checkbox_grid", "options": ["am", "pm"], "rows": ["Sat"]},
        {"title": "Thanks", "type": "note"},
    ])
}

#[test]
fn every_type_of_question_reads_back_as_it_was_given() {
    let (rig, mut host) = demo();
    let arguments = json!({"title": "Trees", "description": "About trees", "collect_email": true, "questions": every_type()});
    let made = host.call("forms_create", arguments).ok();
    assert_eq!(rig.google.writes().len(), 2);
    let read = host.call("forms_get", json!({"form_id": made["url"]}));
    let shown = read.marked();
    assert!(is_marked(&shown["title"]) && is_marked(&shown["questions"][2]["options"][0]));
    assert!(is_marked(&shown["questions"][6]["low_label"]));
    let mut form = read.ok();
    assert_eq!(form, made);
    assert_eq!(
        [&form["description"], &form["state"], &form["collect_email"]],
        [&json!("About trees"), &json!("unpublished"), &json!(true)]
    );
    assert_eq!(stored(&rig, &text(&form["formId"]))["info"]["documentTitle"], "Trees");

    host.call("forms_update", json!({"form_id": form["formId"], "questions": shown["questions"]})).ok();
    assert_eq!(rig.google.writes().len(), 2, "what was read changes nothing when it is passed back");
    for question in form["questions"].as_array_mut().unwrap() {
        question.as_object_mut().unwrap().remove("id").unwrap();
    }
    assert_eq!(form["questions"], every_type());
}

#[test]
fn a_type_is_inferred_and_a_line_break_in_a_title_or_option_becomes_a_space() {
    let (_rig, mut host) = demo();
    let questions = json!(["Your\r\nname", {"title": "Pick", "options": ["one\ntwo"]}]);
    let made = host.call("forms_create", json!({"title": "A\nB", "questions": questions})).ok();
    assert_eq!(column(&made["questions"], "type"), json!(["text", "choice"]));
    let (first, second) = (&made["questions"][0], &made["questions"][1]);
    assert_eq!([&made["title"], &first["title"], &second["options"][0]], ["A B", "Your name", "one two"]);
}

#[test]
fn a_question_that_google_would_refuse_leaves_no_empty_form_behind() {
    let (rig, mut host) = demo();
    for (question, phrase) in [
        (json!({"title": "Q", "options": ["a", " a"]}), "given twice"),
        (json!({"title": "Q", "type": "choice"}), "needs options"),
        (json!({"title": "Q", "type": "dropdown", "options": ["a"], "other": true}), "takes no other"),
        (json!({"title": "Q", "type": "date", "options": ["a"]}), "takes no options"),
        (json!({"title": "Q", "type": "grid", "options": ["a"]}), "needs rows"),
        (json!({"title": "Q", "options": ["a"], "correct": ["b"]}), "one of the options"),
        (json!({"title": "Q", "position": 3}), "2 at most"),
        (json!({"type": "text"}), "needs a title"),
    ] {
        let outcome = host.call("forms_create", json!({"title": "T", "questions": ["Fine", question]}));
        outcome.fails(2, phrase);
        outcome.fails(2, "entry 2");
    }
    assert!(rig.google.writes().is_empty());
    rig.google.inject(Fault::status(400, "badRequest", "No").on("forms.forms.batchUpdate"));
    let failed = host.call("forms_create", json!({"title": "T", "questions": ["Q"]})).fails(1, "was created");
    assert_eq!(stored(&rig, &text(&failed["details"]["formId"]))["info"]["title"], "T");
}

#[test]
fn one_update_adds_changes_moves_and_removes_and_keeps_the_ids_that_answers_have() {
    let (rig, mut host) = demo();
    in_browser(&rig, |form| {
        form.items[0]["questionItem"]["question"]["choiceQuestion"]["options"][0]["goToAction"] =
            json!("SUBMIT_FORM");
    });
    let questions = json!([
        {"title": "Last"},
        {"id": "0000a001", "type": "dropdown", "options": ["Never", "Daily"], "required": false},
        {"id": "0000a004", "rows": ["Evenings", "Nights"], "position": 1},
        {"id": "0000a003", "type": "text"},
        {"title": "Second", "position": 2},
    ]);
    let form = host
        .call("forms_update", json!({"form_id": SURVEY, "questions": questions, "remove": ["0000a002"]}))
        .ok();
    assert_eq!(
        column(&form["questions"], "title"),
        json!([
            "Would you come?",
            "Second",
            "How often do you visit?",
            "How much does shade matter?",
            "Anything else?",
            "Last"
        ])
    );
    assert_eq!(rig.google.writes().len(), 1);
    let items = stored(&rig, SURVEY)["items"].take();
    assert_eq!(items[0]["questionGroupItem"]["questions"][0]["questionId"], "0000c002");
    let options = json!([{"value": "Never"}, {"value": "Daily", "goToAction": "SUBMIT_FORM"}]);
    assert_eq!(
        items[2]["questionItem"]["question"],
        json!({"questionId": "0000b001", "choiceQuestion": {"type": "DROP_DOWN", "options": options}})
    );
    assert_eq!(items[3]["questionItem"]["question"], json!({"questionId": "0000b003", "textQuestion": {}}));
}

#[test]
fn an_update_that_is_wrong_stale_or_would_lose_an_image_changes_nothing() {
    let (rig, mut host) = demo();
    in_browser(&rig, |form| {
        let option = &mut form.items[1]["questionItem"]["question"]["choiceQuestion"]["options"][0];
        option["image"] = json!({"contentUri": "https://example.com/a"});
    });
    let before = stored(&rig, SURVEY);
    let mut update = |question| {
        host.call("forms_update", json!({"form_id": SURVEY, "title": "New", "questions": [question]}))
    };
    update(json!({"id": "0000b001", "title": "x"})).fails(5, "no question with this id");
    update(json!({"id": "0000a001", "type": "section"})).fails(2, "remove it and add");
    update(json!({"id": "0000a002", "options": ["Read", "Nap"]})).fails(2, "have images");
    let mut stale = before.clone();
    stale["revisionId"] = json!("00000001");
    rig.google.inject(Fault::json(stale).on("forms.forms.get").always());
    update(json!({"title": "x"})).fails(1, "revision");
    assert_eq!(stored(&rig, SURVEY), before);
    host.call("forms_update", json!({"form_id": SURVEY})).fails(2, "nothing to change");
    host.call("forms_get", json!({"form_id": before["responderUri"]})).fails(2, "link for respondents");
}

#[test]
fn a_form_is_opened_closed_and_unpublished_unless_it_is_a_legacy_one() {
    let (rig, mut host) = demo();
    for (state, at_google) in [
        ("closed", json!({"isPublished": true})),
        ("unpublished", json!({})),
        ("open", json!({"isPublished": true, "isAcceptingResponses": true})),
    ] {
        let told = host.call("forms_publish", json!({"form_id": SURVEY, "state": state})).ok();
        assert!(told["state"] == state && text(&told["responderUri"]).ends_with("/viewform"), "{told}");
        assert_eq!(stored(&rig, SURVEY)["publishSettings"]["publishState"], at_google);
    }
    in_browser(&rig, |form| form.publish_state = None);
    assert_eq!(host.call("forms_get", json!({"form_id": SURVEY})).ok()["state"], "published");
    host.call("forms_publish", json!({"form_id": SURVEY})).fails(1, "in the browser");
}

#[test]
fn questions_that_are_added_at_once_all_stay() {
    let (rig, mut host) = demo();
    rig.google.set_delay(std::time::Duration::from_millis(20));
    let calls = ["A", "B", "C"]
        .map(|title| host.begin_call("forms_update", json!({"form_id": SURVEY, "questions": [title]})));
    for call in calls {
        host.finish_call(call).ok();
    }
    assert_eq!(stored(&rig, SURVEY)["items"].as_array().unwrap().len(), 8);
}

#[test]
fn a_blank_argument_erases_nothing_and_clear_does() {
    let (_rig, mut host) = demo();
    let scale = json!({"title": "Q", "description": "Why", "type": "scale", "low_label": "No"});
    let made =
        host.call("forms_create", json!({"title": "T", "description": "D", "questions": [scale]})).ok();
    let (form, id) = (&made["formId"], &made["questions"][0]["id"]);
    let blank = json!({"id": id, "title": "", "description": " ", "low_label": ""});
    let update = json!({"form_id": form, "title": "", "description": "", "questions": [blank]});
    assert_eq!(host.call("forms_update", update).ok(), made);
    let update = json!({"form_id": form, "clear": ["description"], "questions": [{"id": id, "clear": ["description", "labels"]}]});
    let cleared = host.call("forms_update", update).ok();
    assert!(cleared["description"].is_null(), "{cleared}");
    assert_eq!(cleared["questions"], json!([{"id": id, "title": "Q", "type": "scale", "low": 1, "high": 5}]));
}

#[test]
fn a_change_that_would_drop_other_right_answers_or_branching_must_name_them() {
    let (rig, mut host) = demo();
    in_browser(&rig, |form| {
        form.items[0]["questionItem"]["question"]["choiceQuestion"]["options"][0]["goToAction"] =
            json!("SUBMIT_FORM");
    });
    let mut update =
        |question| host.call("forms_update", json!({"form_id": SURVEY, "questions": [question]}));
    update(json!({"id": "0000a001", "options": ["Every day", "Never"]})).fails(2, "leads to a section");
    let quiz = json!({"title": "Q", "options": ["a", "b"], "other": true, "correct": ["a"], "points": 3, "position": 1});
    let id = update(quiz).ok()["questions"][0]["id"].take();
    update(json!({"id": id, "type": "dropdown"})).fails(2, "set other to false");
    update(json!({"id": id, "type": "paragraph"})).fails(2, "put correct in clear");
    let changed = update(json!({"id": id, "type": "paragraph", "clear": ["correct"]})).ok();
    assert_eq!(changed["questions"][0], json!({"id": id, "title": "Q", "type": "paragraph", "points": 3}));
}
