//! The Sheets plugin.

mod describe;

gatehouse_sdk::plugin! {
    world: "gatehouse:sheets/plugin",
    wit: ["../../wit", "wit"],
    tools: gatehouse::sheets::tools {
        get(GetArgs) => describe::run,
    }
}
