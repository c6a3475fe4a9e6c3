//! Docs.

mod describe;
mod fence;
mod undo;

use gatehouse_base::Failure;
use serde::Deserialize;

use crate::api::{Api, CacheRule, Concurrency, Ids, Jobs, Probe};
use crate::drive;
use crate::inspector::Inspector;
use crate::json::{body, edits, text};
use crate::request::GoogleRequest;
use crate::shape::Discovery;

pub static API: Api = Api {
    name: "docs",
    service: "docs",
    console_name: "docs",
    methods: include!(concat!(env!("OUT_DIR"), "/docs")),
    discovery: Discovery::new(include_str!("discovery.json")),
    ids: Ids { params: &[], body_keys: &[], made: "documentId", drive_file: Some("documentId") },
    fence: fence::FENCE,
    inspector: |inspector, request| Box::pin(inspector.docs(request)),
    count_items: |_, _| Box::pin(async { Ok(None) }),
    read_for_reach: drive::read_for_reach,
    describer: |describer, request| Box::pin(describer.docs(request)),
    jobs: Jobs {
        commands: &[
            ("drive.add_comment", &["insertComment"]),
            ("drive.reply_comment", &["addCommentReply"]),
            ("docs.create", &["documents.create"]),
            ("docs.replace_text", &["replaceAllText", "replaceNamedRangeContent"]),
            ("docs.delete_range", &["deleteContentRange", "deleteTab"]),
            ("docs.insert_image", &["insertInlineImage", "replaceImage"]),
            ("docs.insert_table", &["insertTable"]),
            (
                "docs.edit_table",
                &["insertTableRow", "insertTableColumn", "deleteTableRow", "deleteTableColumn"],
            ),
            ("docs.set_header_footer", &["createHeader", "createFooter", "deleteHeader", "deleteFooter"]),
            ("docs.apply_theme", &["updateNamedStyle"]),
        ],
        steps: &[
            ("docs.insert_text", &["insertText"]),
            ("docs.format_text", &["updateTextStyle", "updateParagraphStyle"]),
            ("docs.make_list", &["createParagraphBullets", "deleteParagraphBullets"]),
            ("docs.insert_break", &["insertPageBreak", "insertSectionBreak"]),
            (
                "docs.format_table",
                &["updateTableCellStyle", "updateTableRowStyle", "updateTableColumnProperties"],
            ),
            ("docs.create_named_range", &["createNamedRange"]),
        ],
        by_content: |_| Vec::new(),
    },
    cache_rule,
    version_check: |_| None,
    undo: undo::UNDO,
    explain_error: |_| None,
    host_params: &[],
    batch_path: None,
    concurrency: Concurrency::Usual,
    selftest: include_str!("selftest.txt"),
    tool_traits: include_str!("tools.txt"),
    probe: Probe { method: "docs.documents.get", target: "/v1/documents/gatehouse-check", address_at: None },
};

/// Only a `revisionId` proves a copy current: Drive's times and versions trail an open file by minutes.
fn cache_rule(request: &GoogleRequest) -> Option<CacheRule> {
    // A revision does not cover comments.
    let is_provable =
        request.method.id == "docs.documents.get" && request.param("commentsViewMode").is_none();
    // The address of an image expires without a new revision.
    let lasts = |document: &[u8]| memchr::memmem::find(document, b"\"contentUri\"").is_none();
    is_provable.then_some(CacheRule { item: "documentId", fields: "revisionId,title", version, lasts })
}

/// Google gives a revision only to those who may edit. A new name is given in Drive, and need not make one.
fn version(document: &[u8]) -> Option<String> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Version {
        revision_id: String,
        title: String,
    }
    let Version { revision_id, title } = serde_json::from_slice(document).ok()?;
    (!revision_id.is_empty()).then(|| format!("{revision_id}\0{title}"))
}

impl Inspector<'_> {
    /// The document's readers, comments, and images that Google would fetch.
    async fn docs(&mut self, request: &GoogleRequest) -> Result<(), Failure> {
        self.editor_comments(body(request));
        for (kind, edit) in edits(body(request)) {
            let is_image = matches!(kind.as_str(), "insertInlineImage" | "replaceImage");
            if self.is_deep() && is_image && !is_drive_link(text(&edit["uri"])) {
                self.effects.cannot_bound("Google would fetch an image from outside Drive");
            }
        }
        if let Some(id) = request.param("documentId").filter(|_| self.is_deep()) {
            self.file_readers(id).await?;
        }
        Ok(())
    }
}

pub(crate) fn is_drive_link(uri: &str) -> bool {
    let is_plain = |pair: &str| matches!(pair.split('=').next(), Some("id" | "export" | "resourcekey"));
    uri.strip_prefix("https://drive.google.com/uc?").is_some_and(|query| query.split('&').all(is_plain))
}
