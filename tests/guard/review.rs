//! `gatehouse review`, spoken to as a browser would. tests/interop/review.rs uses a real one.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use gatehouse_harness::http::{Reply, Request};
use gatehouse_harness::{Finished, Host, Rig, json, wait_until};

use crate::person::{STRANGER, held, pending};

/// A running `gatehouse review`, which is killed when dropped.
struct Page {
    child: Child,
    address: String,
    link: String,
    cookie: String,
    root: String,
}

impl Page {
    fn start(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (address, link) = url.strip_prefix("http://").unwrap().split_once('/').unwrap();
        let (cookie, root) = Default::default();
        Self { child, address: address.to_owned(), link: format!("/{link}"), cookie, root }
    }

    fn open(rig: &Rig, flags: &[&str]) -> Self {
        let mut page = Self::start(&mut rig.command(&[&["review", "--no-browser"], flags].concat()));
        let opened = page.request("GET", &page.link).send();
        assert!(opened.is(303, "").header("set-cookie").ends_with("HttpOnly; SameSite=Strict"));
        page.cookie = opened.header("set-cookie").split(';').next().unwrap().to_owned();
        page.root = opened.header("location").to_owned();
        page
    }

    fn request(&self, verb: &str, target: &str) -> Request {
        Request::new(&self.address, verb, target).header("cookie", &self.cookie)
    }

    fn get(&self, path: &str) -> Reply {
        self.request("GET", &format!("{}{path}", self.root)).send()
    }

    fn follow(&self, from: &Reply, text: &str) -> Reply {
        let before =
            from.body.split_once(&format!("\">{text}")).unwrap_or_else(|| panic!("{text}: {from:#?}")).0;
        self.request("GET", before.rsplit_once('"').unwrap().1).send()
    }

    /// The form of `from` with its hidden fields, and `more`.
    fn submit(&self, from: &Reply, more: &[(&str, &str)]) -> Request {
        let quoted = |text: &str, name: &str| {
            text.split_once(&format!("{name}=\"")).unwrap().1.split('"').next().unwrap().to_owned()
        };
        let inputs = from.body.split("<input type=\"hidden\"").skip(1);
        let hidden: Vec<_> = inputs.map(|input| (quoted(input, "name"), quoted(input, "value"))).collect();
        let kept = hidden.iter().filter(|(name, _)| more.iter().all(|(other, _)| other != name));
        let fields: Vec<_> =
            kept.map(|(name, value)| (&**name, &**value)).chain(more.iter().copied()).collect();
        let origin = format!("http://{}", self.address);
        self.request("POST", &quoted(&from.body, "action")).header("origin", &origin).form(&fields)
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

const APPROVE: (&str, &str) = ("answer", "approve");

/// The path of a new hold's page.
fn hold_mail(host: &mut Host, body: &str) -> String {
    let mail = json!({"to": STRANGER, "subject": "<i>Payroll</i>", "body": body});
    format!("/held/{}", held(&host.call("gmail_send_message", mail)))
}

#[test]
fn a_link_lets_one_browser_in_and_only_at_its_own_address() {
    let rig = Rig::new();
    let page = Page::open(&rig, &[]);
    let first = page.get("");
    first.is(200, "Nothing waits for you").is(200, "No changes are on record");
    assert!(first.header("content-security-policy").starts_with("default-src 'none'"));
    page.request("GET", &page.link).send().is(403, "works once");
    let port = page.address.split_once(':').unwrap().1;
    for (name, value) in [
        ("cookie", ""),
        ("cookie", "gatehouse-review=guess"),
        ("host", &format!("rebound.test:{port}")),
        ("host", &format!("localhost:{port}")),
        ("host", ""),
        ("origin", "http://127.0.0.1:1"),
        ("origin", "null"),
    ] {
        assert_eq!(page.request("GET", &page.root).header(name, value).send().status, 403, "{name}: {value}");
    }
    page.get("/held/none").is(404, "no held call");

    let unopened = Page::start(&mut rig.command(&["review", "--no-browser"]));
    unopened.request("GET", "/open?guess").send().is(403, "");
    unopened.request("GET", &unopened.link).header("host", "rebound.test").send().is(403, "");
    unopened.request("GET", &unopened.link).send().is(303, "");
    rig.run(&["review", "--json"]).fails(2, "no JSON form");
}

#[test]
fn a_hold_is_shown_whole_as_text_and_only_its_own_form_answers_it() {
    let rig = Rig::new();
    let body = format!("{}<script>alert(1)</script>\u{202e}The end", "A long story. ".repeat(500));
    let path = hold_mail(&mut rig.start(&["--assistant"]), &body);
    let page = Page::open(&rig, &[]);
    page.get("").is(200, "&lt;i&gt;Payroll");
    let shown = page.get(&path);
    shown
        .is(200, "&lt;script&gt;alert(1)&lt;/script&gt;\\u{202e}The end")
        .is(200, STRANGER)
        .is(200, "Why it was held");

    page.submit(&shown, &[APPROVE, ("token", "guess")]).send().is(403, "nothing was done");
    for origin in ["", "https://evil.test"] {
        page.submit(&shown, &[APPROVE]).header("origin", origin).send().is(403, "");
    }
    page.get(&format!("{path}?answer=approve")).is(200, "Why it was held");
    let stale = page.submit(&shown, &[APPROVE, ("revision", "99")]).send();
    page.request("GET", stale.header("location")).send().is(200, "Nothing was sent");
    let watcher = Page::open(&rig, &["--readonly"]);
    watcher.submit(&watcher.get(&path), &[APPROVE]).send().is(403, "--readonly");
    assert!(rig.google.writes().is_empty() && pending(&rig).len() == 1);

    page.submit(&shown, &[("answer", "deny")]).send().is(303, "");
    page.submit(&shown, &[APPROVE]).send().is(303, "");
    page.get(&path).is(200, "Denied");
    assert!(rig.google.writes().is_empty());
}

#[test]
fn a_repeated_yes_on_two_pages_sends_once() {
    let rig = Rig::new();
    let path = hold_mail(&mut rig.start(&["--assistant"]), "Salaries");
    let pages = [(); 2].map(|()| Page::open(&rig, &[]));
    let forms = pages.each_ref().map(|page| page.get(&path));
    rig.google.set_delay(std::time::Duration::from_millis(100));
    std::thread::scope(|threads| {
        for (page, form) in pages.iter().zip(&forms).cycle().take(4) {
            threads.spawn(move || page.submit(form, &[APPROVE]).send().is(303, "").status);
        }
    });
    pages[1].get(&path).is(200, "Approved and done");
    assert_eq!(rig.google.sent_mail().len(), 1);
}

#[test]
fn an_expired_hold_says_so_and_has_no_form() {
    let rig = Rig::new();
    let path = hold_mail(&mut rig.start(&["--assistant"]), "Salaries");
    crate::holds::rewrite(&rig, &path["/held/".len()..], |record| record["expires"] = 1.into());
    let page = Page::open(&rig, &[]);
    assert!(!page.get(&path).is(200, "Expired").body.contains("<form"));
    page.get("").is(200, "Nothing waits for you");
}

#[test]
fn a_run_shows_before_and_after_and_its_undo_covers_only_what_the_plan_showed() {
    let rig = Rig::new();
    let mut host = rig.start(&["--allow-write"]);
    let label = host.call("gmail_create_label", json!({"name": "Old <b>name"})).ok()["label"]["id"].take();
    host.call("gmail_update_label", json!({"label": label, "name": "New name"})).ok();
    let page = Page::open(&rig, &[]);
    let run = page.follow(&page.get(""), "2 changes");
    run.is(200, ">Before</th>").is(200, ">After</th>").is(200, "Old &lt;b&gt;name");
    let plan = page.follow(&run, "Undo the whole run");
    assert_eq!(rig.google.writes().len(), 2);
    host.call("gmail_create_label", json!({"name": "Later"})).ok();

    page.submit(&plan, &[("token", "guess")]).send().is(403, "");
    page.submit(&plan, &[]).send().is(200, "<h1>Undone");
    let writes = rig.google.writes().len();
    page.submit(&plan, &[]).send().is(200, "restored already");
    assert_eq!(rig.google.writes().len(), writes);
    let labels = host.call("gmail_list_labels", json!({})).ok().to_string();
    assert!(
        labels.contains("Later") && !labels.contains("Old <b>") && !labels.contains("New name"),
        "{labels}"
    );
}

#[test]
#[cfg(target_os = "linux")]
fn the_desktop_is_told_once_that_something_waits_and_not_what() {
    let rig = Rig::new();
    let told = rig.directory("desktop").join("told");
    let program =
        rig.write("desktop/notify-send", format!("#!/bin/sh\necho \"$@\" >>'{}'\n", told.display()));
    Finished::of(Command::new("chmod").arg("+x").arg(program)).ok();
    let mut host = Host::start(rig.command(&["--assistant"]).env("PATH", rig.directory("desktop")));
    hold_mail(&mut host, "Salaries");
    hold_mail(&mut host, "Bonuses");
    let text = || std::fs::read_to_string(&told).unwrap_or_default();
    wait_until(|| text().contains("waits for your approval"));
    assert!(text().lines().count() == 1 && !text().contains("Payroll") && !text().contains(STRANGER));
}

#[test]
fn a_file_that_cannot_be_shown_can_be_saved_while_its_call_waits() {
    let rig = Rig::new();
    let attachments = json!([{"filename": "pay <b>é.html", "data_base64": "AFNhbGFyaWVz"}]);
    let mail = json!({"to": STRANGER, "subject": "Hi", "body": "Hello", "attachments": attachments});
    let id = held(&rig.start(&["--assistant"]).call("gmail_send_message", mail));
    assert!(rig.run(&["pending", &id]).ok().contains("save the files that are not shown"));
    let page = Page::open(&rig, &[]);
    let question = page.get(&format!("/held/{id}"));
    let saved = page.follow(question.is(200, "pay &lt;b&gt;"), "Save ");
    assert_eq!(
        (saved.body.as_str(), saved.header("content-type")),
        ("\0Salaries", "application/octet-stream")
    );
    assert_eq!(saved.header("content-disposition"), r#"attachment; filename="held-pay _b__.html""#);

    let file = format!("{}/held/{id}/files/0/0", page.root);
    page.request("GET", &file).send().is(200, "Salaries");
    page.request("GET", &file).header("cookie", "").send().is(403, "");
    page.get(&format!("/held/{id}/files/1/0")).is(404, "has changed");
    page.submit(&question, &[APPROVE]).send().is(303, "");
    assert_eq!(rig.google.sent_mail().len(), 1);
    page.request("GET", &file).send().is(404, "has been answered");
}
