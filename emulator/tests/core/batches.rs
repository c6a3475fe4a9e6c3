//! The batch endpoints.

use gatehouse_emulator::{Emulator, Fault};

use crate::wire::{Answer, TASKS, send};

fn batch(google: &Emulator, path: &str, requests: &[String]) -> Answer {
    let part = |(id, request)| {
        format!("--b\r\nContent-Type: application/http\r\nContent-ID: <{id}>\r\n\r\n{request}\r\n")
    };
    let body = requests.iter().enumerate().map(part).collect::<String>() + "--b--";
    send(google, &format!("POST {path}"), &["Content-Type: multipart/mixed; boundary=b"], body.as_bytes())
}

#[test]
fn parts_meet_the_same_checks_faults_and_log() {
    let google = Emulator::start();
    google.inject(Fault::status(429, "rateLimitExceeded", "Slow down").skip(1));
    google.reverse_batches();
    let insert =
        format!("POST {TASKS} HTTP/1.1\r\nContent-Type: application/json\r\n\r\n{{\"title\": \"Call\"}}");
    let text = batch(&google, "/batch", &[insert, format!("GET {TASKS}"), format!("GET {TASKS}?x=1")]).text();
    let marks = [
        "<response-2>",
        "HTTP/1.1 400",
        "<response-1>",
        "HTTP/1.1 429",
        "<response-0>",
        "HTTP/1.1 200",
        "Call",
    ];
    assert!(marks.map(|mark| text.find(mark).unwrap()).is_sorted(), "{text}");
    assert_eq!(google.round_trips(), 1);
    assert_eq!(google.requests().iter().filter(|request| request.in_batch).count(), 3);
}

#[test]
fn a_batch_holds_at_most_100_requests_for_its_own_api() {
    let google = Emulator::start();
    let list = format!("GET {TASKS}");
    assert_eq!(batch(&google, "/batch", &vec![list.clone(); 101]).status, 400);
    assert_eq!(batch(&google, "/batch/drive/v3", std::slice::from_ref(&list)).status, 400);
    assert_eq!(batch(&google, "/batch", &[list.clone(), "GET /gmail/v1/users/me/labels".into()]).status, 400);
    assert!(google.requests().is_empty());
    assert_eq!(batch(&google, "/batch", &vec![list.clone(); 100]).status, 200);
    google.disable_batches();
    assert_eq!(batch(&google, "/batch", &[list]).status, 404);
}
