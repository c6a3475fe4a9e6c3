//! A person who answers held calls.

use std::process::{Child, Command, Stdio};

use gatehouse_harness::{Finished, Outcome, Rig, Value};

pub const STRANGER: &str = "eve@evil.test";

/// The id of a call that must have been held.
#[track_caller]
pub fn held(outcome: &Outcome) -> String {
    outcome.fails(2, "held, not done")["details"]["id"].as_str().unwrap().to_owned()
}

/// What `gatehouse pending --json` lists.
#[track_caller]
pub fn pending(rig: &Rig) -> Vec<Value> {
    rig.run(&["pending", "--json"]).ok().lines().map(|line| line.parse().unwrap()).collect()
}

/// `gatehouse approve`, with none of the server's flags, and a yes.
pub fn approve(rig: &Rig, id: &str) -> Finished {
    Terminal::typing("y", &mut rig.command(&["approve", id])).finish()
}

/// A command whose input is a terminal.
pub struct Terminal {
    child: Child,
    _keyboard: std::fs::File,
}

impl Terminal {
    #[cfg(unix)]
    #[expect(unsafe_code, reason = "the standard library opens no terminal")]
    pub fn typing(line: &str, command: &mut Command) -> Self {
        use std::io::Write;
        use std::os::fd::FromRawFd;
        use std::ptr::null_mut;

        let (mut keyboard, mut input) = (0, 0);
        // SAFETY: the two descriptors are new, and each gets one owner.
        let [mut keyboard, input] = unsafe {
            assert_eq!(libc::openpty(&mut keyboard, &mut input, null_mut(), null_mut(), null_mut()), 0);
            [keyboard, input].map(|descriptor| std::fs::File::from_raw_fd(descriptor))
        };
        writeln!(keyboard, "{line}").unwrap();
        let child = command.stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        Self { child, _keyboard: keyboard }
    }

    #[cfg(not(unix))]
    pub fn typing(_: &str, _: &mut Command) -> Self {
        panic!("these tests need a Unix terminal")
    }

    pub fn finish(self) -> Finished {
        let output = self.child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Finished {
            code: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}
