//! Mail, drafts being sent, forwarding filters and auto-replies.

use gatehouse_base::{Chunk, Failure, Media, from_base64};
use gatehouse_packer::Class;
use serde_json::json;

use super::{headers, known};
use crate::inspector::Inspector;
use crate::json::{body, items, text};
use crate::recipient::Recipient;
use crate::request::GoogleRequest;

const MAX_MESSAGE_BYTES: u64 = 36_700_160;
const MESSAGE_TYPE: &str = "message/rfc822";
const GET_DRAFT: &str = "gmail.users.drafts.get";

impl Inspector<'_> {
    pub(super) async fn gmail(&mut self, request: &mut GoogleRequest) -> Result<(), Failure> {
        match request.method.id {
            "gmail.users.messages.send" => self.message(request, "").await?,
            "gmail.users.drafts.send" => self.draft(request).await?,
            "gmail.users.settings.filters.create" => self.filter(request),
            "gmail.users.settings.updateVacation" => self.auto_reply(request),
            _ => {}
        }
        Ok(())
    }

    /// `pointer` is where the body holds the `Message`.
    async fn message(&mut self, request: &mut GoogleRequest, pointer: &str) -> Result<(), Failure> {
        let member = |key| {
            request.body.as_ref()?.pointer(&format!("{pointer}/{key}")).filter(|value| !value.is_null())
        };
        match (member("raw"), member("payload"), &mut request.media) {
            (Some(raw), None, None) => self.mime(&decode(text(raw))),
            (None, None, Some(media)) if media.content_type == MESSAGE_TYPE => match self.is_deep() {
                true => self.mime(self.freeze(media, MAX_MESSAGE_BYTES).await?),
                false => self.mime(&media.read(0..headers::MAX_HEADER_BYTES as u64).await?),
            },
            _ => self.effects.cannot_bound("the request does not hold exactly one MIME message"),
        }
        Ok(())
    }

    fn mime(&mut self, message: &[u8]) {
        match headers::recipients(message) {
            Ok(recipients) => self.effects.reaches.extend(recipients),
            Err(reason) => self.effects.cannot_bound(reason),
        }
    }

    /// A stored draft can change at any moment, so the bytes that were checked are sent in its place.
    async fn draft(&mut self, request: &mut GoogleRequest) -> Result<(), Failure> {
        let id = text(&body(request)["id"]).to_owned();
        if request.media.is_none() && body(request)["message"]["raw"].is_null() {
            if !self.is_deep() {
                self.name_draft_recipients(&id).await;
                return Ok(());
            }
            let stored = self.look_up(GET_DRAFT, &[("id", &id), ("format", "raw")]).await?;
            let chunks = vec![Chunk::Bytes(decode(text(&stored["message"]["raw"])))];
            request.media = Some(Media { content_type: MESSAGE_TYPE.to_owned(), chunks });
            // A draft that began its own thread has none to join.
            let thread =
                Some(&stored["message"]["threadId"]).filter(|thread| **thread != stored["message"]["id"]);
            let message = thread.map_or_else(|| json!({}), |thread| json!({"threadId": thread}));
            request.given_body = request.body.replace(json!({"id": id, "message": message}));
        }
        self.message(request, "/message").await
    }

    /// For the audit log alone, so a failure stops nothing.
    async fn name_draft_recipients(&mut self, id: &str) {
        if self.call.is_dry_run() {
            return;
        }
        let stored = self.look_up(GET_DRAFT, &[("id", id), ("format", "metadata")]).await.unwrap_or_default();
        let fields = items(&stored["message"]["payload"]["headers"]).iter();
        let header: String =
            fields.map(|field| format!("{}: {}\r\n", text(&field["name"]), text(&field["value"]))).collect();
        self.mime(header.as_bytes());
    }

    fn filter(&mut self, request: &GoogleRequest) {
        self.effects.lasting = true;
        let forward = text(&body(request)["action"]["forward"]);
        if !forward.is_empty() {
            self.effects.classes.insert(Class::Share);
            self.effects.mails = true;
            self.effects.reach_address(forward);
        }
    }

    fn auto_reply(&mut self, request: &GoogleRequest) {
        let settings = body(request);
        if settings["enableAutoReply"] != true {
            return;
        }
        self.effects.lasting = true;
        // Only Workspace accounts can keep the reply within their domain.
        let domain = self.own_address.as_deref().and_then(known::workspace_domain);
        let domain = domain.filter(|_| settings["restrictToDomain"] == true);
        self.effects.reaches.insert(domain.unwrap_or(Recipient::Anyone));
    }
}

/// What is not base64 gives an empty message, which names no recipient.
pub fn decode(raw: &str) -> Vec<u8> {
    from_base64(raw).unwrap_or_default()
}
