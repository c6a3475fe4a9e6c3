//! Listing and making Drive folders, and moving one file's bytes. Each copy gets its source's modification time in the same step.

use gatehouse_sdk::drive::FOLDER;
use gatehouse_sdk::files::{Sink, Source};
use gatehouse_sdk::{Class, Error, Request, Result, fetch_all, json};

use super::{Action, Decision, Options, Pair, Place, names};
use crate::api::{self, FILE_FIELDS, File};
use crate::upload::{UNKNOWN_TYPE, source_mark, type_of};
use crate::{paging, query};

/// What a folder holds, oldest first, unless the caller `must_stop` before one of the pages.
pub(super) fn list(folder_id: &str, must_stop: impl FnMut() -> bool) -> Result<Option<Vec<File>>> {
    let request = api::list(&format!("{} and {}", query::in_folder(folder_id), query::NOT_TRASHED), None)
        .param("fields", format!("nextPageToken,incompleteSearch,files({FILE_FIELDS})"));
    let Some(mut files) = paging::all_unless::<File>(request, "files", 1000, must_stop)? else {
        return Ok(None);
    };
    files.sort_by(|a, b| (&a.created_time, &a.id).cmp(&(&b.created_time, &b.id)));
    // A file can come on two pages if the folder changes in between.
    files.dedup_by(|a, b| a.id == b.id);
    for file in &files {
        file.remember_keys();
    }
    Ok(Some(files))
}

/// Gives its id.
pub(super) fn create_folder(name: &str, parent: Option<&str>) -> Result<String> {
    Ok(File::written(api::create(json!({"name": name, "mimeType": FOLDER}), parent))?.id)
}

/// Creates a Drive file, and gives its id and the MD5 of what was sent.
pub(super) fn upload(name: &str, place: &Place, google_type: Option<&str>) -> Result<(String, String)> {
    let source = place.folder().open_file(name)?;
    let mime_type = type_of(name).unwrap_or(UNKNOWN_TYPE);
    if google_type.is_some() {
        gatehouse_text::table::check_file(mime_type, &source)?;
    }
    let metadata = json!({
        "name": name,
        "mimeType": google_type,
        "modifiedTime": api::rfc3339(source.modified())?,
        "appProperties": google_type.map(|_| source_mark(name)),
    });
    let request = api::create_with_fields(metadata, place.remote_id, "id,md5Checksum");
    let (file, md5) = send(request, mime_type, &source)?;
    Ok((file.id, md5))
}

fn send(request: Request<'static>, mime_type: &str, source: &Source) -> Result<(File, String)> {
    let md5 = source.md5()?;
    let file = File::written(request.media_file(mime_type, source))?;
    if file.md5_checksum.as_ref().is_some_and(|stored| *stored != md5) {
        return Err(Error::upstream("Drive now holds other content than was sent")
            .with_hint("The local file is intact. Upload it again with drive_update_content."));
    }
    Ok((file, md5))
}

/// A Drive file just before and just after its content was replaced.
pub(super) struct Update {
    before: File,
    after: File,
    pub md5: String,
}

/// Replaces the content of `listed`, unless that has changed since the listing.
pub(super) fn update(name: &str, place: &Place, listed: &File) -> Result<Update> {
    let source = place.folder().open_file(name)?;
    // Hashing takes time, so it must not come between the check and the upload.
    source.md5()?;
    let before: File = api::on_file("drive.files.get", &listed.id)
        .param("fields", "id,md5Checksum,headRevisionId,trashed")
        .send_json()?;
    if before.md5_checksum != listed.md5_checksum || before.trashed {
        return Err(changed_meanwhile("Drive"));
    }
    let request = api::on_file("drive.files.update", &listed.id)
        .param("fields", "id,md5Checksum,headRevisionId")
        .json(&json!({"modifiedTime": api::rfc3339(source.modified())?}));
    let (after, md5) = send(request, &listed.mime_type, &source)?;
    Ok(Update { before, after, md5 })
}

impl Update {
    /// Drive has no conditional write, so someone's edit can land between the check and the end of the upload.
    /// This saves each such version beside the local file, and gives the names of the copies.
    pub fn save_overtaken(&self, name: &str, place: &Place) -> Result<Vec<String>> {
        let request = api::on_id("drive.revisions.list", &self.before.id)
            .param("fields", "nextPageToken,revisions(id,md5Checksum,size)");
        let revisions: Vec<File> = paging::all(request, "revisions", 1000)?;
        let between = (revisions.iter())
            .skip_while(|revision| revision.id != self.before.head_revision_id)
            .take_while(|revision| revision.id != self.after.head_revision_id)
            .filter(|revision| {
                ![&self.before, &self.after].iter().any(|end| end.md5_checksum == revision.md5_checksum)
            });
        let mut copies = Vec::new();
        for revision in between {
            let hash = revision.md5_checksum.as_deref().and_then(|md5| md5.get(..8)).unwrap_or_default();
            let sink =
                place.folder().create_file(&names::tagged(name, &format!("from Drive {hash}")), false)?;
            revision.expect_in(&sink);
            let request =
                api::on_id("drive.revisions.get", &self.before.id).param("revisionId", &revision.id);
            request.param("alt", "media").save_to(&sink).send()?;
            copies.push(sink.commit()?);
        }
        Ok(copies)
    }
}

fn changed_meanwhile(side: &str) -> Error {
    Error::new(Class::Retryable, format!("the {side} file changed during the sync and was left alone"))
        .with_hint("Run the sync again.")
}

/// A download whose local file is open but not yet in place.
pub(super) struct Download<'a> {
    pub pair: &'a Pair<'a>,
    pub decision: Decision,
    pub name: String,
    sink: Sink,
    request: Request<'static>,
}

impl<'a> Download<'a> {
    pub fn open(pair: &'a Pair<'a>, decision: Decision, place: &Place, options: &Options) -> Result<Self> {
        let remote = pair.remote.expect("a download has a Drive file");
        let replaces = decision.0 != Action::Download;
        let name =
            if replaces || pair.local.is_none() { pair.name.clone() } else { place.numbered(&pair.name) };
        let sink = place.folder().create_file(&name, replaces)?;
        sink.set_modified(remote.modified()?);
        remote.expect_in(&sink);
        Ok(Self { pair, decision, name, sink, request: remote.content(options.export_of(remote)) })
    }

    pub fn fetch_all<'d>(downloads: impl Iterator<Item = &'d Self>) -> Vec<Result<()>>
    where
        'a: 'd,
    {
        let answers = fetch_all(downloads.map(|download| download.request.clone().save_to(&download.sink)));
        answers.into_iter().map(|answer| answer.map(drop).map_err(api::explain)).collect()
    }

    pub fn size(&self) -> u64 {
        self.sink.size()
    }

    pub fn md5(&self) -> Result<String> {
        Ok(self.sink.md5()?)
    }

    /// A local file is replaced only if it still has the content that the decision was made on. The host
    /// refuses if it is touched after this check.
    pub fn commit(&self, place: &Place) -> Result<()> {
        if let Some(local) = self.pair.local.filter(|_| self.decision.0 != Action::Download)
            && local.md5.get() != Some(&place.folder().open_file(&self.name)?.md5()?)
        {
            return Err(changed_meanwhile("local"));
        }
        self.sink.commit()?;
        Ok(())
    }
}
