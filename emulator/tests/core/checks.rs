//! What Discovery refuses, and what every method gets for free.

use std::io::Read;

use gatehouse_emulator::Emulator;
use serde_json::json;

use crate::wire::{TASKS, get, post, raw, send};

#[test]
fn bad_paths_and_parameters_are_refused() {
    let google = Emulator::start();
    for (target, status, phrase) in [
        ("/gmail/v1/users/me/letters", 404, "No method answers"),
        ("/gmail/v1/users/me/messages/", 404, "No method answers"),
        ("/upload/gmail/v1/users/me/labels", 404, "No method answers"),
        ("/gmail/v1/users/me/messages?query=x", 400, "Unknown name"),
        ("/gmail/v1/users/me/messages?q=a&q=b", 400, "more than once"),
        ("/gmail/v1/users/me/messages?maxResults=ten", 400, "an integer"),
        ("/gmail/v1/users/me/messages?includeSpamTrash=1", 400, "true or false"),
        ("/gmail/v1/users/me/messages/1?format=FULL", 400, "one of minimal"),
        ("/gmail/v1/users/me/messages/1?alt=media", 400, "Unsupported alt"),
        ("/drive/v3/files?pageSize=1001", 400, "[1, 1000]"),
        ("/drive/v3/files?fields=items", 400, "Invalid field selection items"),
        ("/drive/v3/files/1/export", 400, "Required parameter: mimeType"),
        ("/calendar/v3/calendars/primary/events?timeMin=2026-03-08T00:00:00", 400, "with an offset"),
    ] {
        let answer = get(&google, target);
        assert_eq!(answer.status, status, "{target}");
        assert!(answer.text().contains(phrase), "{target}: {}", answer.text());
    }
}

#[test]
fn bad_bodies_are_refused_at_any_depth() {
    let google = Emulator::start();
    for (request, phrase) in [
        (
            json!({"insertText": {"location": {"offset": 1}}}),
            "\"offset\" at 'requests[0].insertText.location'",
        ),
        (json!({"insertText": {"location": {"index": 1.5}}}), "an integer"),
        (json!({"insertText": {"text": ["a"]}}), "a JSON string"),
        (json!({"createParagraphBullets": {"bulletPreset": "DOTS"}}), "one of"),
    ] {
        let error =
            &post(&google, "/v1/documents/1:batchUpdate", json!({"requests": [request]})).json()["error"];
        assert_eq!(error["status"], "INVALID_ARGUMENT");
        assert!(error["message"].as_str().unwrap().contains(phrase), "{error}");
    }
    assert_eq!(
        send(&google, &format!("POST {TASKS}"), &["Content-Type: application/json"], b"{").status,
        400
    );
    assert_eq!(send(&google, &format!("POST {TASKS}"), &[], b"{}").status, 400);
}

#[test]
fn a_token_needs_to_exist_and_to_have_the_scope() {
    let google = Emulator::start();
    let status = |verb, token: &str| {
        let headers = [&format!("Authorization: Bearer {token}"), "Content-Length: 0"];
        raw(&google, &format!("{verb} {TASKS}"), &headers, b"").unwrap().status
    };
    let reader = google.token_for("ann@example.com", &["tasks.readonly"]);
    assert_eq!([status("GET", &reader), status("POST", &reader), status("GET", "made-up")], [200, 403, 401]);
    assert_eq!(raw(&google, &format!("GET {TASKS}"), &[], b"").unwrap().status, 401);
    assert_eq!(google.requests()[0].account, "ann@example.com");
    assert_eq!(google.writes().iter().map(|write| write.status).collect::<Vec<_>>(), [403]);
}

#[test]
fn a_post_without_a_length_gets_411() {
    let google = Emulator::start();
    let token = format!("Authorization: Bearer {}", google.token());
    assert_eq!(raw(&google, &format!("POST {TASKS}"), &[&token], b"").unwrap().status, 411);
}

#[test]
fn literal_segments_and_custom_verbs_pick_the_method() {
    let google = Emulator::start();
    get(&google, "/drive/v3/files/generateIds");
    post(&google, "/v4/spreadsheets/1/values/'In%2FOut'!A1:B2:clear", json!({}));
    let requests = google.requests();
    assert_eq!(requests[0].method, "drive.files.generateIds");
    assert_eq!(requests[1].method, "sheets.spreadsheets.values.clear");
    assert_eq!(requests[1].param("range"), Some("'In/Out'!A1:B2"));
}

#[test]
fn gzip_needs_both_headers() {
    let google = Emulator::start();
    let ask = |headers: &[&str]| send(&google, &format!("GET {TASKS}"), headers, b"");
    let plain = ask(&["Accept-Encoding: gzip", "User-Agent: test"]);
    assert_eq!(ask(&["User-Agent: test (gzip)"]).json(), plain.json());
    let mut text = String::new();
    let packed = ask(&["Accept-Encoding: gzip", "User-Agent: test (gzip)"]);
    flate2::read::GzDecoder::new(&packed.body[..]).read_to_string(&mut text).unwrap();
    assert_eq!(text, plain.text());
}

#[test]
fn lists_page_and_honour_masks() {
    let google = Emulator::start();
    for title in ["c", "b", "a"] {
        google.call("tasks.tasks.insert", json!({"tasklist": "@default"}), json!({"title": title})).unwrap();
    }
    let list = format!("{TASKS}?maxResults=2&fields=nextPageToken,items/title");
    let first = get(&google, &list).json();
    assert_eq!(first["items"], json!([{"title": "a"}, {"title": "b"}]));
    let second = get(&google, &format!("{list}&pageToken={}", first["nextPageToken"].as_str().unwrap()));
    assert_eq!(second.json(), json!({"items": [{"title": "c"}]}));
    assert_eq!(get(&google, &format!("{list}&pageToken=2")).status, 400);
}
