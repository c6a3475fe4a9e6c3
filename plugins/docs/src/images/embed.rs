//! `docs_embed_images`. The host withdraws each temporary link when the call ends, however it ends.

use std::cmp::Reverse;

use gatehouse_sdk::{Error, Reply, Request, Result, Value, args, context, files, json};

use super::picture::{self, Picture};
use super::{is_oversized, on_file, public_link};
use crate::api::{self, Target};
use crate::batch::Batch;
use crate::fields::Fields;
use crate::index::Span;
use crate::look::Look;
use crate::model::{Tab, string};
use crate::search::{self, Haystack};
use crate::tools::{EmbedImagesArgs, PrivateImage};

/// One image on its way into the document.
#[derive(Default)]
struct Job {
    position: usize,
    /// What the image replaces, which is nothing at an index.
    span: Option<Span>,
    size: Look,
    file_id: Option<String>,
    /// A link that this call opened for good.
    kept_permission: Option<String>,
    was_public: bool,
    error: Option<Error>,
}

pub fn run(args: EmbedImagesArgs) -> Result<Reply> {
    let target = Target::new(&args.document_id, &args.tab).at(&args.revision_id);
    let document = target.read()?;
    let tab = document.tab(target.tab)?;
    let haystack = Haystack::of(tab.body());
    let mut jobs: Vec<Job> = Vec::new();
    for image in &args.images {
        let mut job = Job { position: jobs.len(), ..Job::default() };
        job.error = job.prepare(&args, image, locate(tab, &haystack, image, &jobs), &jobs).err();
        jobs.push(job);
        context::progress(jobs.len() as u64, Some(args.images.len() as u64 + 1), None);
    }
    let revision = insert_all(&target, tab, target.revision(&document), &mut jobs);
    let warnings = withdraw_unused(&mut jobs);

    let entries: Value = jobs.iter().map(Job::report).collect();
    let failed = jobs.iter().filter(|job| job.error.is_some()).count();
    if failed == jobs.len() {
        let first = jobs.swap_remove(0).error.expect("every image failed");
        return Err(first.context("no image was embedded").with_details(json!({"images": entries})));
    }
    let result = json!({"embedded": jobs.len() - failed, "images": entries, "revision_id": revision});
    let partial = (failed > 0).then(|| format!("{failed} of {} images failed.", jobs.len()));
    Ok(Reply::new(result).warn(partial).warn(warnings))
}

fn locate(tab: &Tab, haystack: &Haystack, image: &PrivateImage, earlier: &[Job]) -> Result<Span> {
    let span = match (args::given(&image.marker), image.index) {
        (None, Some(index)) => tab.body().span().insertion_point(Some(index)).map(|index| index.to(index))?,
        (Some(marker), None) => {
            let mut hits = haystack.find(&search::pattern(marker, false, true)?)?;
            hits.retain(|hit| haystack.is_whole_word(hit));
            let [only] = hits.as_slice() else {
                return Err(Error::usage(format!(
                    "the marker {marker:?} occurs {} times, not once",
                    hits.len()
                )));
            };
            only.span
        }
        _ => return Err(Error::usage("give exactly one of marker and index")),
    };
    if earlier.iter().any(|job| job.error.is_none() && job.span.is_some_and(|other| other.overlaps(span))) {
        return Err(Error::usage("an earlier image takes this place"));
    }
    Ok(span)
}

impl Job {
    /// Nothing is uploaded or shared for an image that has no place to go.
    fn prepare(
        &mut self,
        args: &EmbedImagesArgs,
        image: &PrivateImage,
        span: Result<Span>,
        earlier: &[Job],
    ) -> Result<()> {
        self.span = Some(span?);
        self.size = Look::of_image(image.width, image.height)?;
        let (id, is_new) = in_drive(args, image)?;
        self.file_id = Some(id.clone());
        if let Some(same) = earlier.iter().find(|job| job.error.is_none() && job.file_id == self.file_id) {
            (self.was_public, self.kept_permission) = (same.was_public, same.kept_permission.clone());
            return Ok(());
        }
        self.was_public = !is_new && is_public(&id)?;
        if !self.was_public {
            let body = json!({"type": "anyone", "role": "reader"});
            let share = on_file("drive.permissions.create", &id).param("fields", "id").json(&body);
            let created: Value = if args.keep_shared { share } else { share.temporary() }.send_json()?;
            self.kept_permission = args.keep_shared.then(|| string(&created["id"]).to_owned());
        }
        Ok(())
    }

    fn report(&self) -> Value {
        let is_public = self.was_public || self.kept_permission.is_some();
        Fields::default()
            .with("embedded", Some(self.error.is_none()))
            .with("file_id", self.file_id.as_deref())
            .with("public_link", self.file_id.as_deref().filter(|_| is_public).map(public_link))
            .with("error", self.error.as_ref().map(Error::to_json))
            .values()
    }
}

/// The id of the image in Drive, and whether it was put there just now.
fn in_drive(args: &EmbedImagesArgs, image: &PrivateImage) -> Result<(String, bool)> {
    let file_id = args::given(&image.file_id).map(args::drive_id);
    let (bytes, name) = match (&image.path, args::given(&image.data_base64), file_id) {
        (Some(file), None, None) => (files::read(file, picture::MAX_SOURCE_BYTES)?, Some(file.name())),
        (None, Some(data), None) => (args::base64("data_base64", data)?, None),
        (None, None, Some(id)) if !is_oversized(id)? => return Ok((id.to_owned(), false)),
        (None, None, Some(_)) if !args.downscale => return Err(picture::too_large()),
        (None, None, Some(id)) => {
            (on_file("drive.files.get", id).param("alt", "media").send()?.bytes(), None)
        }
        _ => return Err(Error::usage("give exactly one of path, data_base64 and file_id")),
    };
    let Picture { bytes, format } = Picture::fitting(bytes, args.downscale)?;
    let name = name.unwrap_or_else(|| format!("image.{}", format.extensions_str()[0]));
    let folder = args::parent_folder(&args.parent).map(|folder| vec![folder]);
    let metadata = Fields::default().with("name", Some(name)).with("parents", folder).values();
    let upload = Request::google("drive.files.create").param("supportsAllDrives", true).param("fields", "id");
    let created: Value = upload.json(&metadata).media(format.to_mime_type(), &bytes).send_json()?;
    Ok((string(&created["id"]).to_owned(), true))
}

fn is_public(id: &str) -> Result<bool> {
    let mut token = None;
    loop {
        let request =
            on_file("drive.permissions.list", id).param("fields", "nextPageToken,permissions(type)");
        let page: Value = request.params("pageToken", token).send_json()?;
        let found = page["permissions"].as_array().into_iter().flatten().any(|one| one["type"] == "anyone");
        token = page["nextPageToken"].as_str().map(str::to_owned);
        if found || token.is_none() {
            return Ok(found);
        }
    }
}

/// Inserts back to front in one batch. If Google refuses that, each image is tried alone.
fn insert_all(target: &Target, tab: &Tab, revision: &str, jobs: &mut [Job]) -> String {
    let mut ready: Vec<&mut Job> = jobs.iter_mut().filter(|job| job.error.is_none()).collect();
    ready.sort_by_key(|job| Reverse((job.span, job.position)));
    let send = |jobs: &[&mut Job], revision: &str| {
        let mut batch = Batch::new(tab.id());
        for (job, span) in jobs.iter().filter_map(|job| Some((job, job.span?))) {
            batch.delete(span);
            batch.insert_image(
                span.start,
                &public_link(job.file_id.as_deref().unwrap_or_default()),
                &job.size,
            );
        }
        target.apply(batch, revision).map(|applied| applied.revision)
    };
    let mut revision = revision.to_owned();
    match send(&ready, &revision) {
        Ok(latest) => revision = latest,
        Err(error) if error.status() == Some(400) && !api::is_conflict(&error) && ready.len() > 1 => {
            for one in ready.chunks_mut(1) {
                match send(one, &revision) {
                    Ok(latest) => revision = latest,
                    Err(error) => one[0].error = Some(error),
                }
            }
        }
        Err(error) => {
            let mut cause = Some(error);
            ready.sort_by_key(|job| job.position);
            for job in ready {
                job.error =
                    cause.take().or_else(|| Some(Error::failed("it was in the same edit as the one above")));
            }
        }
    }
    revision
}

/// `keep_shared` keeps only the links of images that made it into the document.
fn withdraw_unused(jobs: &mut [Job]) -> Vec<String> {
    let used: Vec<String> =
        jobs.iter().filter(|job| job.error.is_none()).filter_map(|job| job.file_id.clone()).collect();
    let mut warnings = Vec::new();
    for job in jobs {
        let (Some(id), Some(permission)) = (&job.file_id, &job.kept_permission) else { continue };
        if used.contains(id) {
            continue;
        }
        match on_file("drive.permissions.delete", id).param("permissionId", permission).send() {
            Err(error) if error.status() != Some(404) => {
                warnings.push(format!("File {id} is still public by link."))
            }
            _ => job.kept_permission = None,
        }
    }
    warnings
}
