//! What a record names, and the requests that go to it.

use gatehouse_sdk::Request;
use gatehouse_undo::Record;
use gatehouse_undo::words::quoted;

/// The method of a write, such as `files.update`.
pub fn action(record: &Record) -> &str {
    record.method.trim_start_matches("drive.")
}

/// The file in the write's path.
pub fn file_id(record: &Record) -> &str {
    record.param("fileId").unwrap_or_default()
}

/// Its name in quotes, or its id if that was not read.
pub fn file_name(record: &Record) -> String {
    quoted(record.before("file")["name"].as_str().unwrap_or(file_id(record)))
}

/// A method on the file with exactly this id. A record's id is never taken for a link to another file.
pub fn on(method: &'static str, id: &str) -> Request<'static> {
    let request = Request::google(method).param("fileId", id);
    let takes_flag = method.starts_with("drive.permissions.")
        || matches!(method, "drive.files.get" | "drive.files.update");
    request.params("supportsAllDrives", takes_flag.then_some(true))
}
