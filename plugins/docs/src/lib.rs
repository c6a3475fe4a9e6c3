//! The Docs plugin.

mod structure;

gatehouse_sdk::plugin! {
    world: "gatehouse:docs/plugin",
    wit: ["../../wit", "wit"],
    tools: gatehouse::docs::tools {
        get_structure(GetStructureArgs) => structure::run,
    }
}
