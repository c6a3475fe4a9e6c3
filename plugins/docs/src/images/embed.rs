//! `docs_embed_images`. The host withdraws each temporary link when the call ends, however it ends.

use std::cmp::Reverse;

use gatehouse_sdk::drive::on_file;
use gatehouse_sdk::{Class, Error, Reply, Result, Value, args, context, json};

use super::public_link;
use super::source::{in_drive, is_public};
use crate::api::{self, Target};
use crate::batch::Batch;
use crate::fields::Fields;
use crate::index::Span;
use crate::kept;
use crate::look::Look;
use crate::model::{BODY, Document, Tab, string};
use crate::search::{self, Haystack};
use crate::tools::{EmbedImagesArgs, PrivateImage};

/// Drive's reason where a domain allows no public links.
const LINKS_BANNED: &str = "publishOutNotPermitted";

/// One image on its way into the document.
#[derive(Default)]
struct Job {
    position: usize,
    /// What the image replaces, which is nothing at an index.
    span: Option<Span>,
    size: Look,
    alt: String,
    /// The link of the marker that it replaces.
    link: Look,
    file_id: Option<String>,
    is_upload: bool,
    is_trashed: bool,
    /// A link that this call opened for good.
    kept_permission: Option<String>,
    was_public: bool,
    /// Whether it was in an edit that got no answer.
    is_unknown: bool,
    error: Option<Error>,
}

pub fn run(args: EmbedImagesArgs) -> Result<Reply> {
    context::begin_steps();
    let is_by_marker = args.images.iter().all(|image| image.index.is_none());
    let target = Target::new(&args.document_id, &args.tab).at(&args.revision_id).repeatable(is_by_marker);
    let document = target.read()?;
    let mut jobs: Vec<Job> =
        (0..args.images.len()).map(|position| Job { position, ..Job::default() }).collect();
    place_all(document.tab(target.tab)?, &args.images, &mut jobs);
    for (position, image) in args.images.iter().enumerate() {
        let (earlier, rest) = jobs.split_at_mut(position);
        // Nothing is uploaded or shared for an image that has no place to go.
        if rest[0].error.is_none() {
            rest[0].error = rest[0].prepare(&args, image, earlier).err();
        }
        context::progress(position as u64 + 1, Some(args.images.len() as u64 + 1), None);
    }
    let revision = insert_all(&target, document, &args.images, &mut jobs);
    let warnings = [withdraw_unused(&mut jobs), trash_unused(&mut jobs)].concat();

    let entries: Value = jobs.iter().map(Job::report).collect();
    let failed = jobs.iter().filter(|job| job.error.is_some()).count();
    if failed == jobs.len() {
        let first = jobs.swap_remove(0).error.expect("every image failed");
        let first = if first.outcome_unknown() { first } else { first.context("no image was embedded") };
        let details = Fields::default()
            .with("images", Some(entries))
            .with("warnings", Some(warnings).filter(|all| !all.is_empty()));
        return Err(first.with_details(details.values()));
    }
    let result = json!({"embedded": jobs.len() - failed, "images": entries, "revision_id": revision});
    let partial = (failed > 0).then(|| format!("{failed} of {} images failed.", jobs.len()));
    Ok(Reply::new(result).warn(partial).warn(warnings))
}

/// Finds each image's place, and takes over the alt text and the link of its marker.
fn place_all(tab: &Tab, images: &[PrivateImage], jobs: &mut [Job]) {
    let (haystack, kept) = (Haystack::of(tab.body()), kept::read(tab).remove(BODY).unwrap_or_default());
    for (position, image) in images.iter().enumerate() {
        let (place, job) = (locate(tab, &haystack, image, &jobs[..position]), &mut jobs[position]);
        let span = match place {
            Ok(span) => span,
            Err(error) => {
                job.error.get_or_insert(error);
                continue;
            }
        };
        let mut texts = kept.get(&span.start).filter(|_| !span.is_empty()).into_iter().flatten();
        let alt = texts.find(|(kind, _)| *kind == kept::ALT).map(|(_, alt)| alt.as_str());
        let mut elements = tab.body().paragraphs().flat_map(|(_, paragraph)| &paragraph.elements);
        let marker = elements.find(|element| !span.is_empty() && element.span().overlaps(span));
        job.span = Some(span);
        job.alt = args::given(&image.alt).or(alt).unwrap_or_default().to_owned();
        job.link =
            Look::default().with("link", marker.and_then(|marker| marker.style().get("link").cloned()));
    }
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
    fn prepare(&mut self, args: &EmbedImagesArgs, image: &PrivateImage, earlier: &[Job]) -> Result<()> {
        let is_banned =
            |job: &Job| job.error.as_ref().and_then(Error::reason).as_deref() == Some(LINKS_BANNED);
        if args::given(&image.file_id).is_none() && earlier.iter().any(is_banned) {
            return Err(links_banned(Error::failed("it was not uploaded")));
        }
        self.size = Look::of_image(image.width, image.height)?;
        let (id, is_new) = in_drive(args, image)?;
        (self.file_id, self.is_upload) = (Some(id.clone()), is_new);
        if let Some(same) = earlier.iter().find(|job| job.error.is_none() && job.file_id == self.file_id) {
            (self.was_public, self.kept_permission) = (same.was_public, same.kept_permission.clone());
            return Ok(());
        }
        self.was_public = !is_new && is_public(&id)?;
        if !self.was_public {
            let body = json!({"type": "anyone", "role": "reader"});
            let share = on_file("drive.permissions.create", &id).param("fields", "id").json(&body);
            let created = if args.keep_shared { share } else { share.temporary() }.send_json::<Value>();
            let created = created.map_err(|error| match error.reason().as_deref() {
                Some(LINKS_BANNED) => links_banned(error),
                _ => error,
            })?;
            self.kept_permission = args.keep_shared.then(|| string(&created["id"]).to_owned());
        }
        Ok(())
    }

    fn report(&self) -> Value {
        let is_public = self.was_public || self.kept_permission.is_some();
        let is_known = !self.is_unknown && !self.error.as_ref().is_some_and(Error::outcome_unknown);
        Fields::default()
            .with("embedded", is_known.then_some(self.error.is_none()))
            .with("file_id", self.file_id.as_deref())
            .with("trashed", self.is_trashed.then_some(true))
            .with("public_link", self.file_id.as_deref().filter(|_| is_public).map(public_link))
            .with("error", self.error.as_ref().map(Error::to_json))
            .values()
    }
}

fn links_banned(error: Error) -> Error {
    error
        .context("this domain allows no public links, and Docs needs one to fetch an image")
        .with_class(Class::PermissionDenied)
        .with_category("permission_denied")
        .with_hint("Insert the image in the Docs editor, or pass a public web address to docs_insert_image.")
}

/// Inserts back to front in one batch. If Google refuses that, each image is tried alone.
fn insert_all(target: &Target, document: Document, images: &[PrivateImage], jobs: &mut [Job]) -> String {
    let (mut revision, mut tab) = (target.revision(&document).to_owned(), String::new());
    let send = |tab: &str, jobs: &[&mut Job], revision: &str| {
        let mut batch = Batch::new(tab);
        for (job, span) in jobs.iter().filter_map(|job| Some((job, job.span?))) {
            batch.delete(span);
            batch.insert_image(
                span.start,
                &public_link(job.file_id.as_deref().unwrap_or_default()),
                &job.size,
            );
            batch.style_text(span.start.unit(), &job.link);
            kept::write(&mut batch, span.start, kept::ALT, &job.alt);
        }
        target.apply(batch, revision).map(|applied| applied.revision)
    };
    let mut first = Some(document);
    let outcome = api::repeat_on_conflict(target.is_repeatable, || {
        let document = match first.take() {
            Some(document) => document,
            None => {
                let newer = target.read()?;
                place_all(newer.tab(target.tab)?, images, jobs);
                revision.clone_from(&newer.revision_id);
                newer
            }
        };
        document.tab(target.tab)?.id().clone_into(&mut tab);
        send(&tab, &ready(jobs), &revision)
    });
    let mut ready = ready(jobs);
    match outcome {
        Ok(latest) => revision = latest,
        Err(error) if error.status() == Some(400) && !api::is_conflict(&error) && ready.len() > 1 => {
            for one in ready.chunks_mut(1) {
                match send(&tab, one, &revision) {
                    Ok(latest) => revision = latest,
                    Err(error) => one[0].error = Some(error),
                }
            }
        }
        Err(error) => {
            let is_unknown = error.outcome_unknown();
            let mut cause = Some(error);
            ready.sort_by_key(|job| job.position);
            for job in ready {
                job.is_unknown = is_unknown;
                job.error =
                    cause.take().or_else(|| Some(Error::failed("it was in the same edit as the one above")));
            }
        }
    }
    revision
}

/// The images that have not failed, from the last in the document to the first.
fn ready(jobs: &mut [Job]) -> Vec<&mut Job> {
    let mut ready: Vec<&mut Job> = jobs.iter_mut().filter(|job| job.error.is_none()).collect();
    ready.sort_by_key(|job| Reverse((job.span, job.position)));
    ready
}

/// An upload that did not make it into the document goes to the trash.
fn trash_unused(jobs: &mut [Job]) -> Vec<String> {
    let mut warnings = Vec::new();
    for job in jobs.iter_mut().filter(|job| job.is_upload && job.error.is_some()) {
        let id = job.file_id.as_deref().unwrap_or_default();
        let request = on_file("drive.files.update", id).param("fields", "id").json(&json!({"trashed": true}));
        job.is_trashed = request.send().is_ok();
        if !job.is_trashed {
            warnings.push(format!("The unused upload {id} is still in Drive."));
        }
    }
    warnings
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
