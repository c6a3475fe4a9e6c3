//! The items that Google's web addresses name.

use gatehouse_base::from_base64;
use percent_encoding::percent_decode_str;
use url::Url;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct DriveItem {
    pub id: String,
    /// Older link-shared files cannot be found without it.
    pub resource_key: Option<String>,
}

impl DriveItem {
    pub fn of(id: &str) -> Self {
        Self { id: id.to_owned(), resource_key: None }
    }
}

pub fn is_drive_id(text: &str) -> bool {
    (1..=256).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

/// `text` as an address at one of Google's hosts.
pub fn at_google(text: &str) -> Option<Url> {
    let url = Url::parse(text).ok()?;
    let host = format!(".{}", url.host_str()?.trim_end_matches('.'));
    let domains = [".google.com", ".googleusercontent.com", ".googleapis.com"];
    domains.iter().any(|domain| host.ends_with(domain)).then_some(url)
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

fn query(url: &Url, name: &str) -> impl Iterator<Item = String> {
    url.query_pairs().filter(move |(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.into())
}

/// Each piece of the path that follows one of `words`.
fn after(url: &Url, words: &[&str]) -> Vec<String> {
    let path = decoded(url.path());
    let pieces: Vec<_> = path.split('/').filter(|piece| !piece.is_empty()).collect();
    pieces.windows(2).filter(|pair| words.contains(&pair[0])).map(|pair| pair[1].to_owned()).collect()
}

/// Every Drive item that the address could be read as naming.
pub fn drive_items(url: &Url) -> Vec<DriveItem> {
    let resource_key = query(url, "resourcekey").next().filter(|key| is_drive_id(key));
    let in_query = ["id", "key", "srcid", "docid"].into_iter().flat_map(|name| query(url, name));
    let ids = after(url, &["d", "folders", "files"]).into_iter().chain(in_query);
    // An image's address can end with its size, as in `/d/ID=w400`.
    let item = |id: String| DriveItem {
        id: id.split('=').next().unwrap_or_default().to_owned(),
        resource_key: resource_key.clone(),
    };
    let mut items: Vec<_> = ids.map(item).collect();
    items.extend(url.path().ends_with("/my-drive").then(|| DriveItem::of("root")));
    items
}

pub fn is_folder(url: &Url) -> bool {
    url.path().contains("/folders/") || url.path().ends_with("/my-drive")
}

/// From the links that Calendar's settings give, and the address of those settings.
pub fn calendar(url: &Url) -> Option<String> {
    let plain = |text: String| {
        let id =
            if text.contains('@') { text.clone() } else { String::from_utf8(from_base64(&text)?).ok()? };
        id.contains('@').then_some(id)
    };
    query(url, "cid").chain(query(url, "src")).chain(after(url, &["ical", "calendar"])).find_map(plain)
}

pub fn label(url: &Url) -> Option<String> {
    url.fragment()?.strip_prefix("label/")?.split('/').next().map(|name| decoded(&name.replace('+', " ")))
}
