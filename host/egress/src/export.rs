//! Follows a revision's export link or the link to a picture of a file or a slide, to Google's hosts only.

use gatehouse_base::{Answer, Exit, Failure};
use gatehouse_google::GoogleRequest;
use gatehouse_google::export_link::{
    SLIDE, THUMBNAIL, serves_content, serves_thumbnails, takes_token, thumbnail,
};
use serde_json::Value;
use url::Url;

use crate::answer::Expected;
use crate::download::Download;
use crate::exchange::{self, Outgoing};
use crate::sender::Sender;
use crate::upload;

const MOST_REDIRECTS: usize = 3;

pub async fn follow(sender: &Sender, request: &GoogleRequest, mime_type: &str) -> Answer {
    let resource = exchange::with_retries(sender, &upload::outgoing(sender, request)?).await?;
    let link = link_in(&serde_json::from_slice(&resource.body).unwrap_or_default(), mime_type)?;
    let download = request.sink.as_deref().map(|sink| Download::new(sender, sink));
    let mut link = Url::parse(&link).ok();
    for hop in 0..=MOST_REDIRECTS {
        let Some(next) = link else { break };
        let is_thumbnail = hop == 0 && mime_type == THUMBNAIL;
        let trusted = sender.egress.link(&next, if is_thumbnail { serves_thumbnails } else { takes_token });
        let anonymous = trusted.is_none();
        let Some(url) = trusted.or_else(|| sender.egress.link(&next, serves_content)) else {
            break;
        };
        let get = Outgoing {
            anonymous,
            headers: if anonymous { Vec::new() } else { sender.usage.keys.headers(request) },
            expected: Expected::Content(mime_type),
            redirects: true,
            download: download.as_ref(),
            ..Outgoing::new(request.method, "GET", url)
        };
        let response = exchange::with_retries(sender, &get).await?;
        if response.is_success() {
            return Ok(response);
        }
        link = response.header("location").and_then(|location| next.join(location).ok());
    }
    Err(Failure::upstream("the export link does not lead to a file on Google's hosts")
        .with_hint("Download the revision from its version history in the browser."))
}

fn link_in(resource: &Value, mime_type: &str) -> Result<String, Failure> {
    if mime_type == THUMBNAIL {
        return thumbnail(resource).ok_or_else(|| {
            Failure::new(Exit::Error, "Drive has no picture of this file")
                .with_hint("A new file gets one within a minute or so. For text, use drive_download_file.")
        });
    }
    if mime_type == SLIDE {
        return Ok(resource["contentUrl"].as_str().unwrap_or_default().to_owned());
    }
    let links = &resource["exportLinks"];
    links[mime_type].as_str().map(str::to_owned).ok_or_else(|| {
        let offered: Vec<_> = links.as_object().into_iter().flat_map(|links| links.keys().cloned()).collect();
        Failure::usage("the revision cannot be exported in that format; its formats are")
            .quoting(if offered.is_empty() { "none".to_owned() } else { offered.join(", ") })
            .with_hint("Choose one of them. Only Google Docs, Sheets and Slides have any.")
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::client::Egress;
    use crate::web::Web;

    #[test]
    fn a_link_is_followed_only_to_google_over_https() {
        let egress = Egress::new(None, None, 1, Web::new(Vec::new(), Default::default()), None);
        let follow = |link: &str, allowed: fn(&str) -> bool| egress.link(&link.parse().unwrap(), allowed);
        let link = "https://docs.google.com/spreadsheets/export?id=a%20b";
        assert_eq!(follow(link, takes_token).unwrap(), link);
        let content = "https://doc-0s-sheets.googleusercontent.com/export/x";
        assert!(follow(content, serves_content).is_some() && follow(content, takes_token).is_none());
        assert!(follow("https://lh3.googleusercontent.com/drive-storage/x", serves_thumbnails).is_some());
        for host in ["script", "lh3.evil", "xlh3", "lh33", "doc-0s-sheets"] {
            assert!(follow(&format!("https://{host}.googleusercontent.com/x"), serves_thumbnails).is_none());
        }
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
