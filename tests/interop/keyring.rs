//! A real Secret Service: Debian's gnome-keyring, on a session bus of the test's own.

#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use gatehouse_harness::{Finished, Login, Rig, browse};

use crate::fixture::Fixture;

/// Prints the bus's address once the keyring is on it, and runs until its input closes.
const SESSION: &str = r#"
printf password | gnome-keyring-daemon --foreground --unlock --components=secrets >/dev/null &
until dbus-send --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.GetNameOwner \
    string:org.freedesktop.secrets >/dev/null 2>&1; do kill -0 $! || exit; sleep 0.1; done
echo "$DBUS_SESSION_BUS_ADDRESS"
cat
kill $!
"#;

struct Session {
    child: Child,
    address: String,
}

impl Session {
    fn start(rig: &Rig) -> Self {
        let mut session = Command::new("dbus-run-session");
        session
            .env_clear()
            .env("PATH", "/usr/bin:/bin")
            .env("HOME", rig.directory("user"))
            .env("XDG_RUNTIME_DIR", rig.directory("run"));
        let session = session.args(["sh", "-c", SESSION]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = session.stderr(Stdio::null()).spawn().expect("dbus is installed");
        let address = BufReader::new(child.stdout.take().unwrap()).lines().next();
        Self { child, address: address.expect("gnome-keyring is installed").unwrap() }
    }

    /// Calls a method of the Secret Service, and gives the reply.
    fn send(&self, method: &str, argument: &str) -> String {
        let mut send = Command::new("dbus-send");
        send.arg(format!("--bus={}", self.address)).args(["--print-reply", "--dest=org.freedesktop.secrets"]);
        Finished::of(send.args([
            "/org/freedesktop/secrets",
            &format!("org.freedesktop.Secret.Service.{method}"),
            argument,
        ]))
        .ok()
    }

    fn entries(&self) -> usize {
        self.send("SearchItems", "dict:string:string:service,gatehouse").matches("object path").count()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        _ = self.child.wait();
    }
}

#[test]
#[ignore = "needs gnome-keyring and dbus"]
fn interop_tokens_live_in_the_secret_service() {
    let rig = Rig::new();
    let session = Session::start(&rig);
    let host = |arguments: &[&str]| {
        let mut command = rig.signed_out(arguments);
        command.env("DBUS_SESSION_BUS_ADDRESS", &session.address);
        command
    };
    rig.write("cwd/client.json", rig.google.client_file().to_string());
    let sign_in = || {
        let login = Login::start(&mut host(&["auth", "login", "client.json", "--no-browser"]));
        browse(&rig.google.consent(&login.url).unwrap(), None);
        login.finish().ok();
    };
    let call = || Finished::of(&mut host(&["call", "gmail_list_labels"]));

    sign_in();
    rig.google.with_oauth(|oauth| oauth.rotate_refresh_tokens = true);
    call().ok();
    call().ok();
    assert_eq!(session.entries(), 1);
    let index = std::fs::read_to_string(rig.home().join("data/auth/sign-ins.json")).unwrap();
    assert!(index.contains("keychain") && !index.contains("1//"), "{index}");
    Finished::of(&mut host(&["auth", "logout"])).ok();
    assert_eq!(session.entries(), 0);

    sign_in();
    session.send("Lock", "array:objpath:/org/freedesktop/secrets/collection/login");
    let locked = call();
    assert!(locked.code == 4 && locked.stdout.contains("Unlock it"), "{locked:#?}");
}

#[test]
#[ignore = "needs gnome-keyring and dbus"]
fn interop_a_token_that_0_1_0_put_in_the_secret_service_still_refreshes() {
    let (rig, fixture) = (Rig::new(), Fixture("0.1.0/keyring"));
    fixture.place(&rig, "login.keyring", "user/.local/share/keyrings");
    fixture.place(&rig, "sign-ins.json", "gatehouse/data/auth");
    fixture.restore_google(&rig);
    let session = Session::start(&rig);
    let mut call = rig.signed_out(&["call", "gmail_get_profile"]);
    assert!(
        Finished::of(call.env("DBUS_SESSION_BUS_ADDRESS", &session.address)).ok().contains("ann@example.com")
    );
}
