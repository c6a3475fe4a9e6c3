//! Each row of docs/switching.md. What a setting then does is tested with its feature.

use gatehouse_harness::{ALLOW_ALL, Finished, Rig, json};

/// The names in backticks, cell by cell, for each row of the table under `heading`.
fn rows(heading: &str) -> Vec<Vec<Vec<&'static str>>> {
    let section =
        include_str!("../../docs/switching.md").split("\n## ").find(|it| it.starts_with(heading)).unwrap();
    let names = |cell: &'static str| cell.split('`').skip(1).step_by(2).collect();
    section
        .lines()
        .filter(|line| line.contains("| `"))
        .map(|row| row.split('|').skip(1).map(names).collect())
        .collect()
}

fn sample(rig: &Rig, variable: &str) -> String {
    let path = rig.directory("files").display().to_string();
    match variable {
        "AUTH_METHOD" => "oauth".into(),
        "LOCAL_FILE_ACCESS" | "FILE_MAINTENANCE_TOOLS" => "off".into(),
        "DEBUG_LEVEL" | "RUST_LOG" => "error".into(),
        "LOCAL_FILE_ROOTS" | "FILE_ROOT" => path,
        _ if ["_PATH", "_FILE", "_CREDENTIALS"].iter().any(|end| variable.ends_with(end)) => path + "/file",
        _ => "1".into(),
    }
}

#[test]
fn each_variable_is_picked_up_and_shown_as_the_source() {
    let rig = Rig::new();
    let settings = rows("Settings").into_iter().flat_map(|mut row| row.remove(1));
    let variables: Vec<_> = settings.filter(|name| !name.starts_with("--")).collect();
    assert_eq!(variables.len(), 38);
    for variable in variables {
        let mut command = rig.signed_out(&["config", "show", "--json"]);
        let shown = Finished::of(command.env(variable, sample(&rig, variable))).json();
        let is_source = |setting: &_| format!("{setting}").contains(variable);
        assert!(
            shown["settings"].as_array().unwrap().iter().map(|it| &it["source"]).any(is_source),
            "{variable}: {shown}"
        );
    }
}

#[test]
fn each_old_tool_name_leads_to_ours() {
    let rig = Rig::new();
    let mut command = rig.signed_out(ALLOW_ALL);
    let mut host = gatehouse_harness::Host::start(&mut command);
    let rows = rows("Tools");
    assert!(rows.len() > 100);
    let ours: Vec<_> = rows.iter().map(|row| row[0][0]).collect();
    for row in &rows {
        for old in row[1].iter().chain(&row[2]).filter(|old| !ours.contains(old)) {
            assert!(host.call(old, json!({})).not_offered().contains(row[0][0]), "{old}");
        }
    }
}
