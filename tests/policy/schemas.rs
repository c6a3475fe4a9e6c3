//! An agent written for gog finds the same tools and arguments.

use gatehouse_harness::{ALLOW_ALL, Rig, Value, json};

use crate::gog_tools;

#[test]
fn the_27_schemas_take_all_that_gogs_do_and_require_no_more() {
    let ours = Rig::new().start(&[&["mcp"], ALLOW_ALL].concat()).tools();
    assert_eq!(ours.len(), 27);
    for theirs in gog_tools() {
        let name = &theirs["name"];
        let tool = ours.iter().find(|tool| tool["name"] == *name).unwrap_or_else(|| panic!("{name}"));
        assert_eq!(tool["annotations"]["readOnlyHint"], theirs["risk"] == "read", "{name}");
        let schema = &tool["inputSchema"];
        for required in schema["required"].as_array().into_iter().flatten() {
            assert_eq!(
                theirs["arguments"][required.as_str().unwrap()]["required"],
                true,
                "{name} {required}"
            );
        }
        for (key, argument) in theirs["arguments"].as_object().unwrap() {
            assert_eq!(misfit(&schema["properties"][key], argument), None, "{name} {key}");
        }
    }
}

/// The first respect in which our argument is narrower than gog's, or means something else.
fn misfit(ours: &Value, theirs: &Value) -> Option<&'static str> {
    let bound = |argument: &Value, key: &str, default: f64| argument[key].as_f64().unwrap_or(default);
    let has_lower = |key| bound(ours, key, f64::MIN) <= bound(theirs, key, 0.0);
    let has_upper = |key| bound(ours, key, f64::MAX) >= bound(theirs, key, u32::MAX.into());
    let has_cases = match (ours["enum"].as_array(), theirs["enum"].as_array()) {
        (Some(ours), Some(theirs)) => theirs.iter().all(|case| ours.contains(case)),
        (ours, _) => ours.is_none(),
    };
    let checks = [
        ("type", ours["type"] == theirs["type"] && ours["items"]["type"] == theirs["items"]["type"]),
        (
            "default",
            ours["default"].is_null() || theirs["default"].is_null() || ours["default"] == theirs["default"],
        ),
        ("lower bound", has_lower("minimum") && has_lower("minItems")),
        ("upper bound", has_upper("maximum") && has_upper("maxItems")),
        ("cases", has_cases),
    ];
    checks.into_iter().find(|(_, holds)| !holds).map(|(respect, _)| respect)
}

#[test]
fn list_tools_has_gogs_order_and_members() {
    let listed = Rig::new().run(&[&["mcp", "--list-tools"], ALLOW_ALL].concat()).json();
    let facts = |tool: &Value| json!([tool["name"], tool["service"], tool["risk"], tool["capability"]]);
    let ours: Vec<_> = listed["tools"].as_array().unwrap().iter().map(facts).collect();
    assert_eq!(ours, gog_tools().iter().map(facts).collect::<Vec<_>>());
}
