//! A team server's database, keys and tokens.

use gatehouse_harness::http::{Reply, Served};
use gatehouse_harness::team::{App, Browser, Tokens};
use gatehouse_harness::{Finished, Rig, Value, json};

use super::fixture::Fixture;
use super::{ANN, BO};

pub fn restored(fixture: &Fixture) -> Rig {
    let rig = Rig::new();
    fixture.place(&rig, "team.db", "gatehouse/data/team");
    fixture.place(&rig, "keys.json", "gatehouse/data/team");
    fixture.restore_google(&rig);
    rig
}

fn refresh(server: &Served, app: &Value) -> Reply {
    let keys = ["client_id", "client_secret", "refresh_token"].into_iter();
    let form =
        keys.filter_map(|key| Some((key, app[key].as_str()?))).chain([("grant_type", "refresh_token")]);
    server.request("POST", "/oauth/token").form(&form.collect::<Vec<_>>()).send()
}

#[test]
fn users_clients_and_tokens_of_each_release_still_work() {
    for fixture in [Fixture("0.1.0/team"), Fixture("0.2.0/team")] {
        let (rig, mut apps) = (restored(&fixture), fixture.json("apps.json"));
        let server = Served::start(&mut fixture.team(&rig, "serve --oauth --services gmail --allow-write"));
        for (app, email) in [("ann", ANN), ("bo", BO)] {
            assert_eq!(server.mcp(apps[app]["access_token"].as_str().unwrap()).mailbox(), email);
            let mcp = server.mcp(&Tokens::of(&refresh(&server, &apps[app])).access);
            // The write is journalled, in a table that 0.1.0 lacked.
            mcp.call("gmail_create_label", json!({"name": "New"})).ok();
            let changes = Finished::of(&mut fixture.team(&rig, &format!("changes --user {email}"))).ok();
            assert!(changes.contains("made the label 'New'"), "{changes}");
        }
        refresh(&server, &apps["revoked"]).is(400, "revoked");
        apps["bo"]["client_secret"] = "wrong".into();
        refresh(&server, &apps["bo"]).is(401, "invalid_client");

        let registered = App(apps["ann"]["client_id"].as_str().unwrap().to_owned());
        Browser::at(&registered.authorize(&server, &[("resource", "http://localhost:8000/mcp")]));
        let users = Finished::of(&mut fixture.team(&rig, "users list")).ok();
        assert!([ANN, BO, "Ann's app", "Bo's app"].iter().all(|part| users.contains(part)), "{users}");
    }
}

#[test]
fn a_users_journal_and_held_call_of_release_0_2_0_open() {
    let fixture = Fixture("0.2.0/team");
    let (rig, apps) = (restored(&fixture), fixture.json("apps.json"));
    let changes = Finished::of(&mut fixture.team(&rig, &format!("changes --json --user {ANN}"))).json();
    assert!(changes["changes"][0]["summary"].as_str().unwrap().contains("Fixture"), "{changes:#}");
    let server = Served::start(&mut fixture.team(&rig, "serve --oauth --services gmail --assistant"));
    let held =
        server.mcp(apps["ann"]["access_token"].as_str().unwrap()).call("held_status", apps["hold"].clone());
    assert_eq!(held.ok()["status"], "waiting");
}
