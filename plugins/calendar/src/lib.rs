//! The Calendar plugin.

mod colors;

gatehouse_sdk::plugin! {
    world: "gatehouse:calendar/plugin",
    wit: ["../../wit", "wit"],
    tools: gatehouse::calendar::tools {
        list_colors() => colors::run,
    }
}
