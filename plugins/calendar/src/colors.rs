//! `calendar_list_colors`.

use gatehouse_sdk::{Request, Result, Value};

pub fn run() -> Result<Value> {
    Request::google("calendar.colors.get").param("fields", "event,calendar").send_json()
}
