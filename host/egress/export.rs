//! Follows a revision's export link, which no Discovery method describes, to Google's hosts only.

use serde_json::Value;
use url::Url;

use super::download::Download;
use super::send::{self, Outgoing};
use super::{Answer, GoogleRequest, Request, Target, upload};
use crate::call::Call;
use crate::failure::{Category, Exit, Failure};

const MOST_REDIRECTS: usize = 3;

/// Turns a request for an export link into the call that looks the link up, and gives the type wanted.
pub fn rewrite(request: &mut Request) -> Option<String> {
    let Target::ExportLink { file_id, revision_id, mime_type } = &request.target else { return None };
    let params = [("fileId", file_id.as_str()), ("revisionId", revision_id), ("fields", "exportLinks")];
    request.params.extend(params.map(|(name, value)| (name.to_owned(), value.to_owned())));
    let mime_type = mime_type.clone();
    request.target = Target::Google("drive.revisions.get".into());
    Some(mime_type)
}

pub async fn follow(call: &Call, request: &GoogleRequest, mime_type: &str) -> Answer {
    let revision = send::with_retries(call, &upload::outgoing(call, request)?).await?;
    let revision: Value = serde_json::from_slice(&revision.body).unwrap_or_default();
    let links = &revision["exportLinks"];
    let Some(link) = links[mime_type].as_str() else {
        let offered: Vec<_> = links.as_object().into_iter().flat_map(|links| links.keys().cloned()).collect();
        return Err(Failure::usage("the revision cannot be exported in that format; its formats are")
            .quoting(if offered.is_empty() { "none".to_owned() } else { offered.join(", ") })
            .with_hint("Choose one of them. Only Google Docs, Sheets and Slides have any."));
    };
    let download = request.sink.as_ref().map(|sink| Download::new(call, sink));
    let mut link = Url::parse(link).ok();
    for _ in 0..=MOST_REDIRECTS {
        let Some(next) = link else { break };
        let trusted = call.gateway.egress.link(&next, takes_token);
        let anonymous = trusted.is_none();
        let Some(url) = trusted.or_else(|| call.gateway.egress.link(&next, serves_content)) else { break };
        let get = Outgoing {
            anonymous,
            redirects: true,
            download: download.as_ref(),
            ..Outgoing::new(request.method, "GET", url)
        };
        let response = send::with_retries(call, &get).await?;
        if response.is_success() {
            return Ok(response);
        }
        link = response.header("location").and_then(|location| next.join(location).ok());
    }
    Err(Failure::new(Exit::Error, "the export link does not lead to a file on Google's hosts")
        .with_category(Category::Upstream)
        .with_hint("Download the revision from its version history in the browser."))
}

fn takes_token(host: &str) -> bool {
    matches!(host, "docs.google.com" | "www.googleapis.com")
}

/// Exports redirect to a signed address here, which needs no token and gets none.
fn serves_content(host: &str) -> bool {
    host.ends_with(".googleusercontent.com")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::egress::Egress;
    use crate::egress::web::Web;

    #[test]
    fn a_link_is_followed_only_to_google_over_https() {
        let egress = Egress::new(None, Web::new(Default::default()), 1);
        let follow = |link: &str, allowed: fn(&str) -> bool| egress.link(&link.parse().unwrap(), allowed);
        let link = "https://docs.google.com/spreadsheets/export?id=a%20b";
        assert_eq!(follow(link, takes_token).unwrap(), link);
        let content = "https://doc-0s-sheets.googleusercontent.com/export/x";
        assert!(follow(content, serves_content).is_some() && follow(content, takes_token).is_none());
        for link in [
            "http://docs.google.com/x",
            "https://docs.google.com:8443/x",
            "https://docs.google.com.example.com/x",
            "https://docs.google.com@example.com/x",
            "https://script.google.com/x",
            "https://notgoogleusercontent.com/x",
        ] {
            assert!(follow(link, takes_token).or(follow(link, serves_content)).is_none(), "{link}");
        }
    }
}
