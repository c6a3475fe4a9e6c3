use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

/// A web server on loopback that is not Google.
pub struct Site {
    pub url: String,
    visits: Arc<Mutex<Vec<Visit>>>,
}

/// A request that a [`Site`] has had.
#[derive(Clone, Debug)]
pub struct Visit {
    pub verb: String,
    /// The path and query.
    pub target: String,
    /// By lower-case name.
    pub headers: BTreeMap<String, String>,
    pub body: String,
}

pub enum Page {
    Body(u16, Vec<u8>),
    Redirect(u16, String),
}

impl Site {
    pub fn start(answer: impl Fn(&Visit) -> Page + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let site = Self { url: format!("http://{}", listener.local_addr().unwrap()), visits: Arc::default() };
        let visits = site.visits.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let Some(visit) = read(&stream) else { continue };
                let (status, location, body) = match answer(&visit) {
                    Page::Body(status, body) => (status, String::new(), body),
                    Page::Redirect(status, url) => (status, format!("Location: {url}\r\n"), Vec::new()),
                };
                visits.lock().unwrap().push(visit);
                let head = format!(
                    "HTTP/1.1 {status} -\r\n{location}Connection: close\r\nContent-Length: {}",
                    body.len()
                );
                _ = stream.write_all(&[head.as_bytes(), b"\r\n\r\n", &body].concat());
            }
        });
        site
    }

    pub fn visits(&self) -> Vec<Visit> {
        self.visits.lock().unwrap().clone()
    }
}

fn read(stream: &TcpStream) -> Option<Visit> {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let mut first = head.first()?.split(' ').map(str::to_owned);
    let pairs = head.iter().filter_map(|line| line.split_once(": "));
    let headers: BTreeMap<_, _> =
        pairs.map(|(name, value)| (name.to_lowercase(), value.to_owned())).collect();
    let mut body = String::new();
    let length = headers.get("content-length").and_then(|length| length.parse().ok()).unwrap_or(0);
    reader.take(length).read_to_string(&mut body).ok()?;
    Some(Visit { verb: first.next()?, target: first.next()?, headers, body })
}
