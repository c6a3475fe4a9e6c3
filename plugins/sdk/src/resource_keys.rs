//! The resource keys that a call has met in links and listings.

use std::cell::RefCell;
use std::collections::BTreeMap;

/// The most resource keys that the host takes with one request.
const MAX_KEYS: usize = 16;

thread_local! {
    /// Resource keys by file id. An instance lives for one call, and so do these.
    static KEYS: RefCell<BTreeMap<String, String>> = RefCell::default();
}

/// Has `key` go with every later Drive, Docs or Sheets request that names the file. Older link-shared files
/// cannot be found without theirs. [`drive_id`](crate::args::drive_id) does this for the key in a link.
pub fn remember_key(file_id: &str, key: &str) {
    if [file_id, key].iter().all(|text| !text.is_empty() && text.chars().all(is_id_letter)) {
        KEYS.with_borrow_mut(|keys| keys.insert(file_id.to_owned(), key.to_owned()));
    }
}

/// The remembered keys of the files whose ids stand in `texts`, which are a request's parameters and body.
pub(crate) fn keys_named_in<'a>(texts: impl Iterator<Item = &'a str>) -> BTreeMap<String, String> {
    KEYS.with_borrow(|keys| {
        let words =
            texts.filter(|_| !keys.is_empty()).flat_map(|text| text.split(|letter| !is_id_letter(letter)));
        let named = words.filter_map(|word| keys.get_key_value(word)).take(MAX_KEYS);
        named.map(|(id, key)| (id.clone(), key.clone())).collect()
    })
}

fn is_id_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '-' | '_')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_key_in_a_link_goes_only_with_requests_that_name_its_file() {
        crate::args::drive_id("https://drive.google.com/drive/folders/old-1?usp=sharing&resourcekey=0-a_B");
        crate::args::drive_id("https://drive.google.com/open?id=old-2&resourcekey=not,a/key");
        let keys = |text: &str| Vec::from_iter(keys_named_in([text].into_iter()));
        assert_eq!(keys("'old-1' in parents"), [("old-1".to_owned(), "0-a_B".to_owned())]);
        assert!(keys("old-12 old-2").is_empty());
    }
}
