//! Docs and Sheets: comments, and whatever makes Google fetch an address.

use gatehouse_packer::Class;
use serde_json::Value;

use super::{Inspector, body, each_scalar, formula, items, text};
use crate::egress::GoogleRequest;

/// Text under these keys is never evaluated.
const LITERAL_KEYS: [&str; 5] = ["stringValue", "note", "title", "content", "data"];

impl Inspector<'_> {
    pub(super) fn editor(&mut self, request: &GoogleRequest) {
        let body = body(request);
        self.comment(&body["comments"]);
        for (kind, edit) in items(&body["requests"]).iter().filter_map(Value::as_object).flatten() {
            self.edit(kind, edit);
        }
        let input = request.param("valueInputOption").unwrap_or(text(&body["valueInputOption"]));
        if self.is_deep() && request.method.api() == "sheets" && input != "RAW" {
            each_scalar("", body, &mut |key, value| self.sheet_value(key, value));
        }
    }

    fn edit(&mut self, kind: &str, edit: &Value) {
        match kind {
            "deleteComment" | "deleteCommentReply" => _ = self.effects.classes.insert(Class::Delete),
            "insertComment" | "addCommentReply" | "updateCommentPost" => self.comment(edit),
            _ if !self.is_deep() => {}
            "insertInlineImage" | "replaceImage" if !is_drive_link(text(&edit["uri"])) => {
                self.effects.cannot_bound("Google would fetch an image from outside Drive");
                self.effects.note("Image", text(&edit["uri"]));
            }
            "pasteData"
                if edit["html"] != true
                    && formula::is_separator(text(&edit["delimiter"]))
                    && formula::table_is_inert(text(&edit["data"])) => {}
            "pasteData" | "findReplace" | "textToColumns" => {
                self.effects.cannot_bound(format!("{kind} could build a formula that fetches an address"));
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
            self.effects.cannot_bound(
                "a formula calls a function that may fetch an address (as RAW input it would stay text)",
            );
        }
    }
}

fn is_drive_link(uri: &str) -> bool {
    let is_plain = |pair: &str| matches!(pair.split('=').next(), Some("id" | "export" | "resourcekey"));
    uri.strip_prefix("https://drive.google.com/uc?").is_some_and(|query| query.split('&').all(is_plain))
}
