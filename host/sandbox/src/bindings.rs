//! The traits that Wasmtime derives from `gatehouse:plugin`, and the types behind its resources.

/// A reply as the plugin wrote it.
pub struct Draft {
    pub json: String,
    pub warnings: Vec<String>,
    /// What `dest_path` saves in place of the JSON.
    pub text: Option<String>,
    pub images: Vec<gatehouse_base::Image>,
}

wasmtime::component::bindgen!({
    path: "../../wit",
    world: "imports",
    imports: {
        "gatehouse:plugin/http.fetch": async | trappable,
        "gatehouse:plugin/types.[method]source.read": async | trappable,
        "gatehouse:plugin/types.[method]source.md5": async | trappable,
        "gatehouse:plugin/types.[method]folder.entries": async | trappable,
        "gatehouse:plugin/types.[method]destination.create": async | trappable,
        "gatehouse:plugin/types.[method]folder.open-file": async | trappable,
        "gatehouse:plugin/types.[method]folder.open-folder": async | trappable,
        "gatehouse:plugin/types.[method]folder.create-file": async | trappable,
        "gatehouse:plugin/types.[method]folder.rename-file": async | trappable,
        "gatehouse:plugin/types.[method]folder.lock": async | trappable,
        "gatehouse:plugin/types.[method]folder.bookmark": async | trappable,
        "gatehouse:plugin/types.[method]folder.set-bookmark": async | trappable,
        "gatehouse:plugin/types.[method]sink.write": async | trappable,
        "gatehouse:plugin/types.[method]sink.md5": async | trappable,
        "gatehouse:plugin/types.[method]sink.commit": async | trappable,
        "gatehouse:plugin/context.time-zone": async | trappable,
        default: trappable,
    },
    with: {
        "gatehouse:plugin/types.reply": crate::bindings::Draft,
        "gatehouse:plugin/types.failure": gatehouse_base::Failure,
        "gatehouse:plugin/types.source": gatehouse_files::Source,
        "gatehouse:plugin/types.destination": gatehouse_files::Destination,
        "gatehouse:plugin/types.folder": gatehouse_files::Folder,
        "gatehouse:plugin/types.entry": gatehouse_files::Entry,
        "gatehouse:plugin/types.sink": gatehouse_files::Sink,
        "gatehouse:plugin/http.request": gatehouse_base::Request,
        "gatehouse:plugin/http.response": gatehouse_base::Response,
    },
});
