use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStderr, Command, Stdio};

use crate::finished::Finished;

/// A `gatehouse auth login` that waits for the browser. It is killed when dropped.
pub struct Login {
    child: Child,
    stderr: BufReader<ChildStderr>,
    said: String,
    /// The consent page that it printed.
    pub url: String,
}

impl Login {
    #[track_caller]
    pub fn start(command: &mut Command) -> Self {
        let command = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let stderr = BufReader::new(child.stderr.take().unwrap());
        let mut login = Self { child, stderr, said: String::new(), url: String::new() };
        login.url = login.line_with("/o/oauth2/v2/auth?");
        login
    }

    /// Waits for it to say `phrase`, and gives that line.
    #[track_caller]
    pub fn line_with(&mut self, phrase: &str) -> String {
        loop {
            let mut line = String::new();
            assert!(self.stderr.read_line(&mut line).unwrap() > 0, "no {phrase:?} in: {}", self.said);
            self.said += &line;
            if line.contains(phrase) {
                return line.trim().to_owned();
            }
        }
    }

    pub fn paste(&mut self, text: &str) {
        write!(self.child.stdin.as_mut().unwrap(), "{text}\r\n").unwrap();
    }

    pub fn finish(mut self) -> Finished {
        let (mut stdout, mut stderr) = (String::new(), std::mem::take(&mut self.said));
        self.stderr.read_to_string(&mut stderr).unwrap();
        self.child.stdout.take().unwrap().read_to_string(&mut stdout).unwrap();
        Finished { code: self.child.wait().unwrap().code().unwrap_or(-1), stdout, stderr }
    }
}

impl Drop for Login {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// Gets a page on loopback, or posts a form to it, and gives the whole HTTP response.
pub fn browse(url: &str, form: Option<&str>) -> String {
    let (authority, target) = url.strip_prefix("http://").unwrap().split_once('/').unwrap();
    let port: u16 = authority.rsplit_once(':').unwrap().1.parse().unwrap();
    let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
    let (verb, body) = form.map_or(("GET", ""), |form| ("POST", form));
    let request = format!(
        "{verb} /{target} HTTP/1.1\r\nHost: {authority}\r\nConnection: close\r\n\
         Content-Type: application/x-www-form-urlencoded\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    );
    stream.write_all(request.as_bytes()).unwrap();
    std::io::read_to_string(stream).unwrap()
}
