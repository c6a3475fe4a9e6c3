//! Sheets: the spreadsheet's readers, comments, and whatever makes Google fetch an address.

use gatehouse_base::Failure;
use serde_json::Value;

use crate::effects::Sharing;
use crate::formula;
use crate::inspector::Inspector;
use crate::json::{body, each_scalar, edits, text};
use crate::request::GoogleRequest;

/// Text under these keys is never evaluated.
const LITERAL_KEYS: [&str; 5] = ["stringValue", "note", "title", "content", "data"];

impl Inspector<'_> {
    pub(super) async fn sheets(&mut self, request: &mut GoogleRequest) -> Result<(), Failure> {
        let typed =
            request.param("valueInputOption").unwrap_or(text(&body(request)["valueInputOption"])) != "RAW";
        let marked = self.call.marked_formulas();
        if let Some(body) = request.body.as_mut().filter(|_| !marked.is_empty())
            && marked.make_text("", body, typed)? > 0
        {
            self.call.note("Text that was marked as untrusted was written as text, not as a formula.");
        }
        let body = body(request);
        self.editor_comments(body);
        let source = request.param("spreadsheetId");
        let destination = body["destinationSpreadsheetId"].as_str().filter(|id| Some(*id) != source);
        if destination.is_some() {
            self.effects.sharing = Sharing::Possible;
        }
        if !self.is_deep() && !self.call.hides_files() {
            return Ok(());
        }
        for (kind, edit) in edits(body) {
            self.edit(kind, edit);
        }
        if typed {
            each_scalar("", body, &mut |key, value| self.sheet_value(key, value));
        }
        if let Some(id) = destination.or(source) {
            let is_shared = self.file_readers(id).await?;
            self.effects.sharing =
                if is_shared && destination.is_some() { Sharing::Yes } else { Sharing::No };
        }
        Ok(())
    }

    fn edit(&mut self, kind: &str, edit: &Value) {
        match kind {
            "pasteData"
                if edit["html"] != true
                    && formula::is_separator(text(&edit["delimiter"]))
                    && formula::table_is_inert(text(&edit["data"])) => {}
            "pasteData" | "findReplace" | "textToColumns" => {
                self.effects.may_import(&format!("{kind} could build a formula that fetches an address"));
            }
            "addDataSource" | "updateDataSource" => {
                self.effects.cannot_bound("a data source queries another service")
            }
            _ => {}
        }
    }

    fn sheet_value(&mut self, key: &str, value: &Value) {
        if key == "importFunctionsExternalUrlAccessAllowed" && *value == true {
            self.effects.cannot_bound("it lets the spreadsheet's formulas fetch outside addresses");
        }
        let is_formula =
            key == "formulaValue" || (!LITERAL_KEYS.contains(&key) && formula::is_formula(text(value)));
        if is_formula && !formula::is_inert(text(value)) {
            self.effects.may_import(
                "a formula calls a function that may fetch an address (as RAW input it would stay text)",
            );
        }
    }
}
