//! The Drive plugin.

mod drives;

gatehouse_sdk::plugin! {
    world: "gatehouse:drive/plugin",
    wit: ["../../wit", "wit"],
    tools: gatehouse::drive::tools {
        list_drives() => drives::run,
    }
}
