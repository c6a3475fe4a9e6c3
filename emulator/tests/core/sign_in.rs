//! The OAuth endpoints refuse what Google refuses.

use gatehouse_emulator::Emulator;
use gatehouse_emulator::oauth::{CLIENT_ID, CLIENT_SECRET, SERVICE_ACCOUNT};
use jsonwebtoken::jwk::JwkSet;
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde_json::{Value, json};

use crate::wire::{get, send};

const REDIRECT: &str = "http://127.0.0.1:1/";
// The example in RFC 7636, appendix B.
const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";

fn page(redirect: &str, scope: &str) -> String {
    format!(
        "/o/oauth2/v2/auth?response_type=code&client_id={CLIENT_ID}&redirect_uri={redirect}&scope={scope}\
         &code_challenge_method=S256&code_challenge={CHALLENGE}"
    )
}

fn token(google: &Emulator, form: &str) -> Value {
    let form = format!("{form}&client_id={CLIENT_ID}&client_secret={CLIENT_SECRET}");
    send(google, "POST /token", &["Content-Type: application/x-www-form-urlencoded"], form.as_bytes()).json()
}

fn code_form(google: &Emulator, verifier: &str) -> String {
    let location = &get(google, &page(REDIRECT, "openid+email")).headers["location"];
    let query = location.split_once('?').unwrap().1;
    format!("grant_type=authorization_code&redirect_uri={REDIRECT}&code_verifier={verifier}&{query}")
}

#[test]
fn the_consent_page_checks_the_redirect_and_the_scopes() {
    let google = Emulator::start();
    assert_eq!(get(&google, &page("https://example.com/", "email")).json()["error"], "redirect_uri_mismatch");
    assert_eq!(get(&google, &page(REDIRECT, "gmail.readonly")).json()["error"], "invalid_scope");
}

#[test]
fn a_code_works_once_and_only_with_its_verifier() {
    let google = Emulator::start();
    assert_eq!(token(&google, &code_form(&google, &VERIFIER.replace('d', "e")))["error"], "invalid_grant");
    let form = code_form(&google, VERIFIER);
    assert!(token(&google, &form)["refresh_token"].is_string());
    assert_eq!(token(&google, &form)["error"], "invalid_grant");
}

#[test]
fn an_id_token_verifies_against_the_published_keys() {
    let google = Emulator::start();
    let tokens = token(&google, &code_form(&google, VERIFIER));
    let keys: JwkSet = serde_json::from_slice(&get(&google, "/oauth2/v3/certs").body).unwrap();
    let mut rules = Validation::new(Algorithm::RS256);
    rules.set_audience(&[CLIENT_ID]);
    let key = DecodingKey::from_jwk(&keys.keys[0]).unwrap();
    let identity = jsonwebtoken::decode::<Value>(tokens["id_token"].as_str().unwrap(), &key, &rules).unwrap();
    assert_eq!(identity.claims["email"], "me@example.com");
    assert_eq!(identity.claims["sub"], get(&google, "/v1/userinfo").json()["sub"]);
}

#[test]
fn rotation_and_revocation_end_a_refresh_token() {
    let google = Emulator::start();
    let refresh = |secret: &str| token(&google, &format!("grant_type=refresh_token&refresh_token={secret}"));
    let first = google.refresh_token_for("me@example.com", &["tasks"]);
    assert!(refresh(&first).get("refresh_token").is_none());
    google.with_oauth(|oauth| oauth.rotate_refresh_tokens = true);
    let second = refresh(&first)["refresh_token"].as_str().unwrap().to_owned();
    assert_eq!(refresh(&first)["error"], "invalid_grant");
    assert_eq!(send(&google, "POST /revoke", &[], format!("token={second}").as_bytes()).status, 200);
    assert_eq!(refresh(&second)["error"], "invalid_grant");
}

#[test]
fn an_assertion_needs_the_right_key_and_delegation_to_act_as_a_user() {
    let google = Emulator::start();
    let exchange = |file: Value, subject: &str| {
        let now = jiff::Timestamp::now().as_second();
        let claims = json!({
            "iss": SERVICE_ACCOUNT, "sub": subject, "aud": file["token_uri"], "iat": now, "exp": now + 3600,
            "scope": "https://www.googleapis.com/auth/tasks",
        });
        let key = EncodingKey::from_rsa_pem(file["private_key"].as_str().unwrap().as_bytes()).unwrap();
        let jwt = jsonwebtoken::encode(&Header::new(Algorithm::RS256), &claims, &key).unwrap();
        token(&google, &format!("grant_type=urn:ietf:params:oauth:grant-type:jwt-bearer&assertion={jwt}"))
    };
    assert!(exchange(google.service_account_file(), SERVICE_ACCOUNT)["access_token"].is_string());
    assert_eq!(exchange(google.foreign_service_account_file(), SERVICE_ACCOUNT)["error"], "invalid_grant");
    assert_eq!(exchange(google.service_account_file(), "ann@example.com")["error"], "unauthorized_client");
    google.with_oauth(|oauth| oauth.delegated_scopes = vec!["tasks"]);
    assert!(exchange(google.service_account_file(), "ann@example.com")["access_token"].is_string());
}
