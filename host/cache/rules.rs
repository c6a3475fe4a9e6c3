//! Which answers are kept, and which of them a write outdates.

use gatehouse_packer::Class;

use super::shelf::Selection;
use crate::egress::GoogleRequest;

/// The numbers are stored on disk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Labels = 1,
    Calendars = 2,
    /// A spreadsheet without its cells.
    Structure = 3,
    /// A spreadsheet's cells, or a document.
    File = 4,
    /// The children of a folder.
    Listing = 5,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Subject {
    pub kind: Kind,
    /// The id of the file or folder, if there is one.
    pub item: String,
}

impl Kind {
    pub const ALL: [Self; 5] = [Self::Labels, Self::Calendars, Self::Structure, Self::File, Self::Listing];

    pub fn is_metadata(self) -> bool {
        !matches!(self, Self::File | Self::Listing)
    }
}

pub fn subject(request: &GoogleRequest) -> Option<Subject> {
    let (kind, item) = match request.method.id {
        _ if request.sink.is_some() => return None,
        "gmail.users.labels.list" => (Kind::Labels, ""),
        "calendar.calendarList.list"
        | "calendar.calendarList.get"
        | "calendar.calendars.get"
        | "calendar.colors.get" => (Kind::Calendars, ""),
        "sheets.spreadsheets.get" if !asks_for_cells(request) => (Kind::Structure, file(request)?),
        "sheets.spreadsheets.get"
        | "sheets.spreadsheets.values.get"
        | "sheets.spreadsheets.values.batchGet"
        | "docs.documents.get" => (Kind::File, file(request)?),
        "drive.files.list" => (Kind::Listing, listed_folder(request.param("q")?)?),
        _ => return None,
    };
    Some(Subject { kind, item: item.to_owned() })
}

pub fn outdated_by(request: &GoogleRequest) -> Vec<Selection> {
    let id = request.method.id;
    let kinds: &[Kind] = match request.method.api() {
        _ if request.method.class == Class::Read => &[],
        "gmail" if id.contains(".labels.") => &[Kind::Labels],
        "calendar" if !id.contains(".events.") => &[Kind::Calendars],
        // A listing shows each file's name and time, and nothing here says which folder a file is in.
        "sheets" | "docs" => &[Kind::Listing],
        "drive" if matches!(id, "drive.files.create" | "drive.files.copy") => &[Kind::Listing],
        // Deleting or unsharing a folder reaches every file below it.
        "drive" => &[Kind::Listing, Kind::Structure, Kind::File],
        _ => &[],
    };
    let copied_to = request.body.as_ref().and_then(|body| body["destinationSpreadsheetId"].as_str());
    let edited = file(request).into_iter().chain(copied_to).filter(|_| !kinds.is_empty());
    let edited = edited.flat_map(|id| [Kind::Structure, Kind::File].map(|kind| Selection::named(kind, id)));
    kinds.iter().copied().map(Selection::all).chain(edited).collect()
}

fn file(request: &GoogleRequest) -> Option<&str> {
    request.param("spreadsheetId").or(request.param("documentId"))
}

/// A field mask overrides `includeGridData`. Cells are under `sheets.data`, so all of `sheets` holds them too.
fn asks_for_cells(request: &GoogleRequest) -> bool {
    let Some(mask) = request.param("fields") else {
        return request.param("includeGridData").is_some_and(|include| include != "false");
    };
    mask.contains('*')
        || mask.split(|letter: char| !letter.is_ascii_alphabetic()).any(|name| name == "data")
        || mask.split(',').any(|path| path.trim() == "sheets")
}

/// The folder whose children `query` lists. Any further condition but type and trash makes it a search.
fn listed_folder(query: &str) -> Option<&str> {
    let mut terms = query.split(" and ");
    let folder = terms.next()?.strip_prefix('\'')?.strip_suffix("' in parents")?;
    let is_id = folder.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    let narrows = |term: &str| {
        matches!(term.split(' ').collect::<Vec<_>>()[..], ["trashed" | "mimeType", "=" | "!=", _])
    };
    (is_id && terms.all(narrows)).then_some(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kind(method: &str, params: &[(&str, &str)]) -> Option<Kind> {
        subject(&GoogleRequest::of_host(method, params).unwrap()).map(|subject| subject.kind)
    }

    #[test]
    fn a_spreadsheet_is_metadata_only_if_no_cell_can_come_with_it() {
        for (param, expected) in [
            (("fields", "sheets(properties,developerMetadata),namedRanges"), Kind::Structure),
            (("includeGridData", "false"), Kind::Structure),
            (("includeGridData", "true"), Kind::File),
            (("fields", "sheets(properties,data.rowData)"), Kind::File),
            (("fields", "properties, sheets"), Kind::File),
            (("fields", "sheets/*"), Kind::File),
        ] {
            assert_eq!(kind("sheets.spreadsheets.get", &[("spreadsheetId", "s"), param]), Some(expected));
        }
    }

    #[test]
    fn a_listing_is_kept_and_a_search_or_a_message_is_not() {
        let list = |query| kind("drive.files.list", &[("q", query)]);
        assert_eq!(list("'a-1' in parents and trashed = false and mimeType != 'x/y'"), Some(Kind::Listing));
        assert_eq!(list("'a' in parents and name contains 'pay'"), None);
        assert_eq!(list("'a' in parents or 'b' in parents"), None);
        assert_eq!(list("'a' in parents and trashed = false or starred = true"), None);
        assert_eq!(kind("gmail.users.messages.get", &[("id", "1")]), None);
    }

    #[test]
    fn copying_a_sheet_outdates_both_spreadsheets_and_a_read_nothing() {
        let params = [("spreadsheetId", "from"), ("sheetId", "0")];
        let mut copy = GoogleRequest::of_host("sheets.spreadsheets.sheets.copyTo", &params).unwrap();
        copy.body = Some(serde_json::json!({"destinationSpreadsheetId": "to"}));
        let outdated = outdated_by(&copy);
        assert!(["from", "to"].iter().all(|id| outdated.contains(&Selection::named(Kind::File, id))));
        assert!(!outdated.contains(&Selection::all(Kind::File)));
        let read = GoogleRequest::of_host("sheets.spreadsheets.get", &params[..1]).unwrap();
        assert_eq!(outdated_by(&read), []);
    }
}
