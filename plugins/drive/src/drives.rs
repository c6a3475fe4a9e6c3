use gatehouse_sdk::{Request, Result, Value};

pub fn run() -> Result<Value> {
    Request::google("drive.drives.list").send_json()
}
