//! Slides.

mod describe;
mod fence;
mod sources;
mod undo;

use gatehouse_base::Failure;

use crate::api::{Api, Concurrency, Ids, Jobs, Probe};
use crate::docs::is_drive_link;
use crate::drive;
use crate::inspector::Inspector;
use crate::json::body;
use crate::request::GoogleRequest;
use crate::shape::Discovery;

pub static API: Api = Api {
    name: "slides",
    service: "slides",
    console_name: "slides",
    methods: include!(concat!(env!("OUT_DIR"), "/slides")),
    discovery: Discovery::new(include_str!("discovery.json")),
    ids: Ids { params: &[], body_keys: &[], made: "presentationId", drive_file: Some("presentationId") },
    fence: fence::FENCE,
    inspector: |inspector, request| Box::pin(inspector.slides(request)),
    count_items: |_, _| Box::pin(async { Ok(None) }),
    read_for_reach: drive::read_for_reach,
    describer: |describer, request| Box::pin(describer.slides(request)),
    jobs: Jobs {
        commands: &[
            ("drive.add_comment", &["insertComment"]),
            ("drive.reply_comment", &["addCommentReply"]),
            ("slides.create", &["presentations.create"]),
            ("slides.fill_template", &["replaceAllText", "replaceAllShapesWithImage"]),
            ("slides.move", &["updateSlidesPosition"]),
        ],
        steps: &[
            ("slides.add", &["createSlide", "duplicateObject"]),
            ("slides.delete", &["deleteObject"]),
            ("slides.replace", &["deleteText", "insertText"]),
        ],
        by_content: |_| Vec::new(),
    },
    // The addresses of a deck's images expire without a new revision.
    cache_rule: |_| None,
    version_check: |_| None,
    undo: undo::UNDO,
    explain_error: |_| None,
    host_params: &[],
    batch_path: None,
    concurrency: Concurrency::Usual,
    selftest: include_str!("selftest.txt"),
    tool_traits: include_str!("tools.txt"),
    probe: Probe {
        method: "slides.presentations.get",
        target: "/v1/presentations/gatehouse-check",
        address_at: None,
    },
};

impl Inspector<'_> {
    /// The deck's readers, comments, and images that Google would fetch.
    async fn slides(&mut self, request: &GoogleRequest) -> Result<(), Failure> {
        self.editor_comments(body(request));
        if !self.is_deep() {
            return Ok(());
        }
        if !sources::images(body(request)).into_iter().all(is_drive_link) {
            self.effects.cannot_bound("Google would fetch an image from outside Drive");
        }
        if let Some(id) = request.param("presentationId") {
            self.file_readers(id).await?;
        }
        Ok(())
    }
}
