//! The credential files that Google's tools and other servers write.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use gatehouse_base::{Secret, without_bom};
use gatehouse_google::{Scopes, scopes};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// No credential file comes near this many bytes.
const SIZE_LIMIT: u64 = 1 << 20;

/// An OAuth client in Google's console.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct OAuthClient {
    pub id: String,
    pub secret: Secret,
    /// What a Web client has registered. A Desktop client may use any loopback address.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub redirect_uris: Option<Vec<String>>,
}

/// What gets access tokens for a user. A refresh token works only with the client that it was issued to.
#[derive(Clone, Serialize, Deserialize)]
pub struct Grant {
    pub client: OAuthClient,
    pub refresh_token: Secret,
}

/// A `token.json`, gcloud's credentials or a gog token export.
pub struct TokenFile {
    pub refresh_token: Secret,
    pub client: Option<OAuthClient>,
    /// gog's name for the client.
    pub client_name: Option<String>,
    pub email: Option<String>,
    pub scopes: Option<Scopes>,
}

impl OAuthClient {
    pub fn new(id: &str, secret: &str) -> Self {
        Self { id: id.to_owned(), secret: secret.into(), redirect_uris: None }
    }

    /// From the console's download or gog's flat form. gog may keep the secret elsewhere, and it is then empty.
    pub fn from_json(json: &Value) -> Result<Self> {
        ensure!(
            json["type"] != "service_account",
            "it is a service account's key, not an OAuth client; name it in SERVICE_ACCOUNT_PATH"
        );
        let inner = json.get("installed").or(json.get("web")).unwrap_or(json);
        let id =
            text(inner, "client_id").context("it has no client_id, so it is not an OAuth client's JSON")?;
        let redirect_uris =
            json.get("web").map(|web| strings(&web["redirect_uris"]).map(str::to_owned).collect());
        Ok(Self { redirect_uris, ..Self::new(id, text(inner, "client_secret").unwrap_or_default()) })
    }

    pub fn read(path: &Path) -> Result<Self> {
        read_as(path, Self::from_json)
    }

    pub fn lacks_secret(&self) -> bool {
        self.secret.secret().is_empty()
    }
}

impl TokenFile {
    /// Its `token_uri` is ignored: a file must not decide where secrets are sent.
    pub fn from_json(json: &Value) -> Result<Self> {
        let Some(refresh_token) = text(json, "refresh_token") else {
            if json.get("installed").or(json.get("web")).is_some() {
                bail!("it is an OAuth client, not a token; pass it to `gatehouse auth login`");
            }
            bail!("it has no refresh_token; sign in with `gatehouse auth login` instead");
        };
        let granted: Scopes =
            strings(&json["scopes"]).flat_map(str::split_whitespace).map(scopes::full).collect();
        Ok(Self {
            refresh_token: refresh_token.into(),
            client: OAuthClient::from_json(json).ok(),
            client_name: text(json, "client").map(str::to_owned),
            email: text(json, "email").or(text(json, "account")).map(str::to_lowercase),
            scopes: Some(granted).filter(|granted| !granted.is_empty()),
        })
    }
}

/// Reads a JSON file and converts it. An error names the file and never quotes it.
pub fn read_as<T>(path: &Path, convert: impl FnOnce(&Value) -> Result<T>) -> Result<T> {
    let read = || {
        let mut bytes = Vec::new();
        File::open(path)?.take(SIZE_LIMIT + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= SIZE_LIMIT, "it is over 1 MiB, which no credential file is");
        convert(&parse(&bytes)?)
    };
    read().with_context(|| format!("cannot use {}", path.display()))
}

pub fn parse(bytes: &[u8]) -> Result<Value> {
    let problem = "it is not JSON in UTF-8";
    serde_json::from_str(without_bom(str::from_utf8(bytes).context(problem)?)).context(problem)
}

/// A member that is a string and not blank.
pub fn text<'a>(json: &'a Value, key: &str) -> Option<&'a str> {
    json[key].as_str().map(str::trim).filter(|text| !text.is_empty())
}

/// The strings of a list, or a lone string.
fn strings(json: &Value) -> impl Iterator<Item = &str> {
    json.as_array().map_or(std::slice::from_ref(json), Vec::as_slice).iter().filter_map(Value::as_str)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    #[test]
    fn a_client_is_read_from_each_form_even_with_a_byte_order_mark() {
        let flat = r#"{"client_id": "id", "client_secret": "s"}"#;
        let read = |text: String| OAuthClient::from_json(&parse(text.as_bytes()).unwrap()).unwrap();
        assert!(read(format!("\u{feff}{flat}\r\n")) == OAuthClient::new("id", "s"));
        assert!(read(format!(r#"{{"installed": {flat}}}"#)) == OAuthClient::new("id", "s"));
        assert_eq!(read(format!(r#"{{"web": {flat}}}"#)).redirect_uris, Some(vec![]));
    }

    #[test]
    fn the_wrong_kind_of_file_is_named() {
        let key = OAuthClient::from_json(&json!({"type": "service_account", "client_id": "1"}));
        assert!(key.err().unwrap().to_string().contains("SERVICE_ACCOUNT_PATH"));
        let client = TokenFile::from_json(&json!({"installed": {}}));
        assert!(client.err().unwrap().to_string().contains("an OAuth client, not a token"));
    }

    proptest! {
        #![proptest_config(gatehouse_base::seeded!())]

        #[test]
        fn an_error_never_quotes_a_damaged_file(cut in 0..60_usize, junk in r#"[\[\]{}",:\\]{0,3}"#) {
            let mut text = r#"{"refresh_token": "1//hidden", "scopes": "1//hidden", "web": "1//hidden"}"#.to_owned();
            text.insert_str(cut, &junk);
            let client = parse(text.as_bytes()).and_then(|json| OAuthClient::from_json(&json));
            let token = parse(text.as_bytes()).and_then(|json| TokenFile::from_json(&json));
            for error in client.err().into_iter().chain(token.err()) {
                let shown = format!("{error:#}");
                prop_assert!(!shown.contains("hidden"));
            }
        }
    }
}
