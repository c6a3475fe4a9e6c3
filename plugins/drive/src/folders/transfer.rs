//! Moving one file's bytes. Each copy gets its source's modification time in the same step.

use gatehouse_sdk::files::Sink;
use gatehouse_sdk::{Error, Request, Result, fetch_all, json};

use super::{Action, Options, Pair, Place, names};
use crate::api::{self, File};
use crate::upload::{UNKNOWN_TYPE, type_of};

/// Creates a Drive file and gives its id.
pub(super) fn upload(name: &str, place: &Place, google_type: Option<&str>) -> Result<String> {
    let source = place.folder().open_file(name)?;
    let metadata =
        json!({"name": name, "mimeType": google_type, "modifiedTime": api::rfc3339(source.modified())?});
    let request =
        api::create(metadata, place.remote_id).media_file(type_of(name).unwrap_or(UNKNOWN_TYPE), &source);
    Ok(request.send_json::<File>()?.id)
}

pub(super) fn update(name: &str, place: &Place, remote: &File) -> Result<()> {
    let source = place.folder().open_file(name)?;
    api::on_file("drive.files.update", &remote.id)
        .param("fields", "id")
        .json(&json!({"modifiedTime": api::rfc3339(source.modified())?}))
        .media_file(&remote.mime_type, &source)
        .send()
        .map(drop)
}

/// A download whose local file is open but not yet in place.
pub(super) struct Download<'a> {
    pub pair: &'a Pair<'a>,
    pub name: String,
    replaces: bool,
    sink: Sink,
    request: Request<'static>,
}

impl<'a> Download<'a> {
    /// `is_free` says whether a name is unused, for a copy that goes beside the pair's local file.
    pub fn open(
        pair: &'a Pair<'a>,
        action: &Action,
        place: &Place,
        options: &Options,
        is_free: impl Fn(&str) -> bool,
    ) -> Result<Self> {
        let remote = pair.remote.expect("a download has a Drive file");
        let replaces = *action == Action::Overwrite;
        let name = if replaces || pair.local.is_none() {
            pair.name.clone()
        } else {
            let mut numbered = (2..).map(|number| names::tagged(&pair.name, &number.to_string()));
            numbered.find(|name| is_free(name)).expect("numbers do not run out")
        };
        let sink = place.folder().create_file(&name, replaces)?;
        sink.set_modified(remote.modified()?);
        Ok(Self { pair, name, replaces, sink, request: remote.content(options.export_of(remote)) })
    }

    /// Fetches them all at once, and puts each in place unless it failed.
    pub fn finish_all(downloads: &[Self], place: &Place) -> Vec<Result<()>> {
        let answers =
            fetch_all(downloads.iter().map(|download| download.request.clone().save_to(&download.sink)));
        let outcomes = downloads.iter().zip(answers);
        outcomes
            .map(|(download, answer)| answer.map_err(api::explain).and_then(|_| download.commit(place)))
            .collect()
    }

    fn commit(&self, place: &Place) -> Result<()> {
        if let Some(seen) = self.pair.local.filter(|_| self.replaces) {
            let now = place.folder().open_file(&self.name)?;
            if (now.modified(), now.size()) != (seen.modified, seen.size) {
                return Err(Error::failed("the local file changed during the sync and was left alone")
                    .with_hint("Run the sync again."));
            }
        }
        self.sink.commit()?;
        Ok(())
    }
}
