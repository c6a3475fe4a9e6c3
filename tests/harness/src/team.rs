//! `gatehouse serve --oauth`, with a client and a browser to sign in to it.

use std::process::Command;

use gatehouse_emulator::oauth::Client;
use serde_json::json;

use crate::http::{Mcp, Reply, Served, encoded};
use crate::rig::Rig;

/// The server's public address, as if a proxy stood in front. Nothing connects to it, or to [`REDIRECT`].
pub const BASE: &str = "https://gate.example";
pub const REDIRECT: &str = "https://app.example/callback";

/// The example in RFC 7636.
pub const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";

pub const JWT_SECRET: &str = "a-signing-secret-of-more-than-32-bytes";
pub const KEYS: [(&str, &str); 2] =
    [("JWT_SECRET", JWT_SECRET), ("STORAGE_ENCRYPTION_KEY", "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8")];

/// A public client, by its id.
pub struct App(pub String);

/// A browser that has been shown the consent page.
pub struct Browser {
    pub cookie: String,
    pub question: String,
}

pub struct Tokens {
    pub access: String,
    pub refresh: String,
}

impl Rig {
    /// A team server at [`BASE`], on a free port, with a Web client at Google.
    pub fn team(&self, arguments: &[&str]) -> Command {
        let client = Client {
            secret: "web-client-secret".into(),
            redirect_uris: vec![format!("{BASE}/oauth/google/callback")],
        };
        self.google.with_oauth(|oauth| oauth.clients.insert("web".into(), client));
        let mut command = self.signed_out(&[&["serve", "--oauth"], arguments].concat());
        command.envs([
            ("BASE_URL", BASE),
            ("PORT", "0"),
            ("GOOGLE_CLIENT_ID", "web"),
            ("GOOGLE_CLIENT_SECRET", "web-client-secret"),
        ]);
        command
    }

    /// Signs `email` in with a new client.
    pub fn join(&self, server: &Served, email: &str) -> Mcp {
        server.mcp(&App::register(server).sign_in(self, server, email).access)
    }
}

impl App {
    pub fn register(server: &Served) -> Self {
        let metadata = json!({"client_name": "Test app", "redirect_uris": [REDIRECT], "token_endpoint_auth_method": "none"});
        let reply = server.request("POST", "/oauth/register").json(&metadata).send();
        Self(reply.is(201, "").json()["client_id"].as_str().unwrap().to_owned())
    }

    /// The consent page for a good request with these `changes`.
    pub fn authorize(&self, server: &Served, changes: &[(&str, &str)]) -> Reply {
        let resource = format!("{BASE}/mcp");
        let good = [
            ("response_type", "code"),
            ("client_id", &self.0),
            ("redirect_uri", REDIRECT),
            ("code_challenge", CHALLENGE),
            ("code_challenge_method", "S256"),
            ("resource", &resource),
            ("state", "a b&c"),
        ];
        server.request("GET", &format!("/oauth/authorize?{}", encoded(&changed(&good, changes)))).send()
    }

    /// What the browser gets last, once `email` has agreed to everything.
    pub fn consent(&self, rig: &Rig, server: &Served, email: &str) -> Reply {
        Browser::at(&self.authorize(server, &[])).agree(rig, server, email)
    }

    pub fn code(&self, rig: &Rig, server: &Served, email: &str) -> String {
        redirected(&self.consent(rig, server, email), "code")
    }

    pub fn redeem(&self, server: &Served, code: &str, changes: &[(&str, &str)]) -> Reply {
        let good = [
            ("grant_type", "authorization_code"),
            ("client_id", &self.0),
            ("code", code),
            ("code_verifier", VERIFIER),
            ("redirect_uri", REDIRECT),
        ];
        server.request("POST", "/oauth/token").form(&changed(&good, changes)).send()
    }

    pub fn sign_in(&self, rig: &Rig, server: &Served, email: &str) -> Tokens {
        Tokens::of(&self.redeem(server, &self.code(rig, server, email), &[]))
    }

    pub fn refresh(&self, server: &Served, token: &str) -> Reply {
        let form = [("grant_type", "refresh_token"), ("client_id", &self.0), ("refresh_token", token)];
        server.request("POST", "/oauth/token").form(&form).send()
    }

    pub fn revoke(&self, server: &Served, token: &str) -> Reply {
        server.request("POST", "/oauth/revoke").form(&[("client_id", &self.0), ("token", token)]).send()
    }
}

impl Browser {
    #[track_caller]
    pub fn at(page: &Reply) -> Self {
        let after = page.is(200, "<form").body.split_once("name=\"question\" value=\"").unwrap().1;
        let first = |text: &str, end| text.split(end).next().unwrap().to_owned();
        Self { cookie: first(page.header("set-cookie"), ';'), question: first(after, '"') }
    }

    pub fn answer(&self, server: &Served, answer: &str) -> Reply {
        let request =
            server.request("POST", "/oauth/authorize").header("origin", BASE).header("cookie", &self.cookie);
        request.form(&[("question", &self.question), ("answer", answer)]).send()
    }

    /// Has `email` consent at Google, where `sent` leads, and follows the way back.
    pub fn via_google(&self, rig: &Rig, server: &Served, sent: &Reply, email: &str) -> Reply {
        let url = format!("{}&{}", sent.is(303, "").header("location"), encoded(&[("login_hint", email)]));
        let back = rig.google.consent(&url).unwrap();
        server.request("GET", back.strip_prefix(BASE).unwrap()).header("cookie", &self.cookie).send()
    }

    pub fn agree(&self, rig: &Rig, server: &Served, email: &str) -> Reply {
        let mut reply = self.answer(server, "allow");
        while reply.header("location").starts_with(rig.google.url()) {
            reply = self.via_google(rig, server, &reply, email);
        }
        reply
    }
}

impl Tokens {
    #[track_caller]
    pub fn of(reply: &Reply) -> Self {
        let body = reply.is(200, "access_token").json();
        let token = |name: &str| body[name].as_str().unwrap().to_owned();
        Self { access: token("access_token"), refresh: token("refresh_token") }
    }
}

/// A parameter of the address that `reply` redirects to.
#[track_caller]
pub fn redirected(reply: &Reply, name: &str) -> String {
    let url = url::Url::parse(reply.is(303, "").header("location")).unwrap();
    let value = url.query_pairs().find(|(key, _)| key == name);
    value.unwrap_or_else(|| panic!("{url} has no {name}")).1.into_owned()
}

fn changed<'a>(good: &[(&'a str, &'a str)], changes: &[(&'a str, &'a str)]) -> Vec<(&'a str, &'a str)> {
    let kept = good.iter().filter(|(name, _)| changes.iter().all(|(changed, _)| changed != name));
    kept.chain(changes).copied().collect()
}
