use gatehouse_sdk::{Request, Result, Value};

pub fn run() -> Result<Value> {
    Request::google("gmail.users.labels.list").send_json()
}
