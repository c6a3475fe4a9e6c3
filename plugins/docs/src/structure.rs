use gatehouse_sdk::{Request, Result, Value, args};

use crate::tools::GetStructureArgs;

pub fn run(args: GetStructureArgs) -> Result<Value> {
    Request::google("docs.documents.get").param("documentId", args::drive_id(&args.document_id)).send_json()
}
