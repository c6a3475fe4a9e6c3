use gatehouse_sdk::{Request, Result, Value};

pub fn run() -> Result<Value> {
    Request::google("calendar.colors.get").send_json()
}
