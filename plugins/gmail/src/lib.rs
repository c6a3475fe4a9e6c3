//! The Gmail plugin.

mod labels;

gatehouse_sdk::plugin! {
    world: "gatehouse:gmail/plugin",
    wit: ["../../wit", "wit"],
    tools: gatehouse::gmail::tools {
        list_labels() => labels::run,
    }
}
