use gatehouse_sdk::{Request, Result, Value, args};

use crate::tools::GetArgs;

pub fn run(args: GetArgs) -> Result<Value> {
    Request::google("sheets.spreadsheets.get")
        .param("spreadsheetId", args::drive_id(&args.spreadsheet_id))
        .send_json()
}
