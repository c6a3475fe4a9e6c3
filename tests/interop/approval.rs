//! Approval through the official MCP clients, and on a real terminal.

use gatehouse_harness::{Finished, Rig};

use crate::clients::sharing;

const CONFIRMING: [&str; 4] = ["--allow-write", "--allow-gmail-send", "--confirm", "gmail_send"];

#[test]
#[ignore = "needs Node"]
fn interop_the_typescript_sdk_approves_in_both_forms_of_elicitation() {
    let phrases = ["\"exit_code\":0", "the user declined", "other arguments", "unknown, used or expired"];
    for (generation, calls) in [("1", 2), ("2", 4)] {
        let rig = Rig::new();
        let server = rig.command(&CONFIRMING);
        let mut client = crate::node();
        client.args(["approval.ts", generation]).arg(server.get_program()).args(server.get_args());
        let seen = Finished::of(sharing(&mut client, &server)).json();
        assert_eq!(seen["prompts"].as_array().unwrap().len(), calls, "{seen:#}");
        for (index, phrase) in phrases[..calls].iter().enumerate() {
            assert!(seen["results"][index].as_str().unwrap().contains(phrase), "{phrase}: {seen:#}");
        }
        let recipients: Vec<_> =
            rig.google.sent_mail().into_iter().flat_map(|sent| sent.recipients).collect();
        assert_eq!(recipients, ["accepted@example.com"]);
    }
}

#[test]
#[ignore = "needs Python"]
fn interop_host_call_asks_on_the_terminal() {
    let rig = Rig::new();
    let mut server = rig.command(&CONFIRMING);
    server.args([
        "call",
        "gmail_send_message",
        r#"{"to":"ann@example.com","subject":"Plan","body":"Hello"}"#,
    ]);
    for (typed, code, sent) in [("", 2, 0), ("no", 2, 0), ("Y", 0, 1)] {
        let mut person = crate::python();
        person.args(["approval_terminal.py", typed]).arg(server.get_program()).args(server.get_args());
        let finished = Finished::of(sharing(&mut person, &server));
        assert!(finished.stdout.contains("Reaches: ann@example.com"), "{finished:#?}");
        assert_eq!((finished.code, rig.google.sent_mail().len()), (code, sent));
    }
}
