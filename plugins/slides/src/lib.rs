//! The Slides plugin.
//!
//! [`content`] is what a slide says, and [`markdown`] reads and writes that. A tool reads the deck ([`api`]), picks
//! a [`layout`], has [`fill`] plan the requests that make a slide say it, and sends them with the revision it read.
//! [`text`] holds paragraphs with all of their styles, so [`undo`] writes them back in the same way.

mod api;
mod arrange;
mod content;
mod fill;
mod layout;
mod losses;
mod markdown;
mod page;
mod read;
mod template;
mod text;
mod undo;
mod write;

gatehouse_sdk::plugin! {
    world: "gatehouse:slides/plugin",
    wit: ["../../wit", "wit"],
    tools: gatehouse::slides::tools {
        get(GetArgs) => read::get,
        view(ViewArgs) => read::view,
        create(CreateArgs) => write::create,
        add(AddArgs) => write::add,
        replace(ReplaceArgs) => write::replace,
        move_(MoveArgs) => arrange::reorder,
        delete(DeleteArgs) => arrange::delete,
        fill_template(FillTemplateArgs) => template::fill,
        undo(UndoArgs) => undo::run,
    }
}
