//! A change to some fields of one of Google's objects.

use gatehouse_sdk::{Value, json};

/// Some fields of a Google object, with the mask that leaves all others alone.
#[derive(Default)]
pub struct Patch {
    pub(super) object: Value,
    fields: Vec<&'static str>,
}

impl Patch {
    /// Sets the field at a dotted path, if there is a value. A null value clears the field.
    pub fn set(mut self, path: &'static str, value: Option<impl Into<Value>>) -> Self {
        if let Some(value) = value.map(Into::into) {
            self.fields.push(path);
            if !value.is_null() {
                *path.split('.').fold(&mut self.object, |object, key| &mut object[key]) = value;
            }
        }
        self
    }

    /// `{kind: {...others, key: object, fields}}`, unless nothing is set.
    pub fn into_request(self, kind: &str, key: &str, mut others: Value) -> Option<Value> {
        others[key] = if self.object.is_null() { json!({}) } else { self.object };
        others["fields"] = self.fields.join(",").into();
        (!self.fields.is_empty()).then(|| json!({kind: others}))
    }

    pub fn into_sheet_request(mut self, sheet_id: u32) -> Option<Value> {
        self.object["sheetId"] = sheet_id.into();
        self.into_request("updateSheetProperties", "properties", json!({}))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_names_only_what_was_given() {
        let patch = Patch::default()
            .set("title", None::<&str>)
            .set("gridProperties.frozenRowCount", Some(0))
            .set("tabColorStyle", Some(Value::Null));
        assert_eq!(
            patch.into_sheet_request(0).unwrap()["updateSheetProperties"],
            json!({
                "properties": {"gridProperties": {"frozenRowCount": 0}, "sheetId": 0},
                "fields": "gridProperties.frozenRowCount,tabColorStyle",
            })
        );
        assert_eq!(Patch::default().into_sheet_request(0), None);
    }
}
