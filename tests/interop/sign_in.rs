//! The browser flow against Vercel's emulator, which checks the client's secret and PKCE.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;

use gatehouse_harness::{Finished, Login, Rig, browse, json};

use crate::vercel::{EMAIL, Vercel};

/// The emulator has Google's `/token` at `/oauth2/token`, so a relay stands in front of it.
fn relay(to: &str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (url, to) = (format!("http://{}", listener.local_addr().unwrap()), to.replace("http://", ""));
    let pass = move |client: TcpStream| {
        let (mut request, mut line) = (BufReader::new(client.try_clone()?), String::new());
        request.read_line(&mut line)?;
        let mut server = TcpStream::connect(&to)?;
        // One request a connection, so that each passes through here.
        write!(server, "{}Connection: close\r\n", line.replace("POST /token ", "POST /oauth2/token "))?;
        let mut answer = server.try_clone()?;
        thread::spawn(move || io::copy(&mut request, &mut server));
        let mut bytes = Vec::new();
        answer.read_to_end(&mut bytes)?;
        (&client).write_all(&bytes)
    };
    thread::spawn(move || listener.incoming().flatten().try_for_each(pass));
    url
}

#[test]
#[ignore = "needs npm packages"]
fn interop_the_browser_flow_signs_in_at_vercels_emulator() {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let redirect_uris = [format!("http://localhost:{port}/oauth/google/callback")];
    let client =
        json!({"client_id": "id", "client_secret": "secret", "name": "Test", "redirect_uris": redirect_uris});
    let (rig, vercel) = (Rig::new(), Vercel::seeded(json!({"oauth_clients": [client]})));
    let google = relay(vercel.url());
    let host = |arguments: &[&str]| {
        let mut command = rig.against(&google, arguments);
        command.env("GATEHOUSE_KEYRING_PASSWORD", "password");
        command
    };
    rig.write("cwd/client.json", json!({"web": client}).to_string());

    let login = Login::start(&mut host(&["auth", "login", "client.json", "--no-browser"]));
    let (_, query) = login.url.split_once('?').unwrap();
    assert!(browse(&format!("{}/o/oauth2/v2/auth?{query}", vercel.url()), None).contains(EMAIL));
    let chosen = browse(
        &format!("{}/o/oauth2/v2/auth/callback", vercel.url()),
        Some(&format!("{query}&email={EMAIL}")),
    );
    let header = chosen.lines().find(|line| line.to_lowercase().starts_with("location:")).unwrap();
    browse(header.split_once(' ').unwrap().1, None);
    assert!(login.finish().ok().contains(EMAIL));
    assert!(Finished::of(&mut host(&["call", "gmail_list_labels"])).ok().contains("INBOX"));
}
