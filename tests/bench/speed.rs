//! The host's cost over a direct request to the same emulator.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use gatehouse_harness::{Rig, Value, json, wait_until};

const ROUND_TRIP: Duration = Duration::from_millis(50);

fn median_ms(runs: usize, mut work: impl FnMut()) -> f64 {
    let timed = |_| {
        let started = Instant::now();
        work();
        started.elapsed()
    };
    let mut times: Vec<_> = (0..runs).map(timed).collect();
    times.sort();
    times[runs / 2].as_secs_f64() * 1000.0
}

/// One GET on an open connection, with no more work than reading its JSON.
fn get(connection: &mut BufReader<TcpStream>, request: &str) -> Value {
    connection.get_mut().write_all(request.as_bytes()).unwrap();
    let head: Vec<_> = connection.lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
    serde_json::from_reader(connection.take(length.parse().unwrap())).unwrap()
}

#[test]
#[ignore = "a benchmark"]
fn bench_speed_against_a_direct_request() {
    let rig = Rig::new();
    let call = |method, params, body| rig.google.call(method, params, body).unwrap();
    let sheet = call("sheets.spreadsheets.create", json!({}), json!({}))["spreadsheetId"].take();
    let cells = json!({"spreadsheetId": sheet, "range": "A1:J10", "valueInputOption": "RAW"});
    call("sheets.spreadsheets.values.update", cells, json!({"values": vec![["cell value"; 10]; 10]}));
    for _ in 0..25 {
        // "To: a@example.com", a blank line and "Hi".
        call(
            "gmail.users.messages.send",
            json!({"userId": "me"}),
            json!({"raw": "VG86IGFAZXhhbXBsZS5jb20NCg0KSGk"}),
        );
    }
    let read = json!({"spreadsheet_id": sheet, "range": "A1:J10"});

    let cache = rig.directory("cache");
    let start =
        || gatehouse_harness::Host::start(rig.command(&["--allow-write"]).env("GATEHOUSE_CACHE_DIR", &cache));
    let is_code = |entry: &std::fs::DirEntry| entry.path().extension().is_some_and(|it| it == "cwasm");
    let warming = median_ms(1, || {
        let _idle = start();
        wait_until(|| {
            cache.join("compiled").read_dir().is_ok_and(|all| all.flatten().filter(is_code).count() == 5)
        });
    });
    println!("compiling all five plugins in the background, once: {warming:.0} ms");
    println!("start to tools/list: {:.1} ms", median_ms(21, || drop(start().tools())));

    let mut host = start();
    let tools = host.tools();
    println!("{} tools at {} bytes each", tools.len(), json!(tools).to_string().len() / tools.len());
    let mut read =
        || assert_eq!(host.call("sheets_read_range", read.clone()).marked()["values"][9][9], "cell value");
    println!("first read: {:.1} ms", median_ms(1, &mut read));
    let through_host = median_ms(200, &mut read);

    let mut connection = BufReader::new(TcpStream::connect(&rig.google.url()["http://".len()..]).unwrap());
    let (id, token) = (sheet.as_str().unwrap(), rig.google.token());
    let request = format!(
        "GET /v4/spreadsheets/{id}/values/A1:J10 HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {token}\r\n\r\n"
    );
    let direct = median_ms(200, || assert_eq!(get(&mut connection, &request)["values"][9][9], "cell value"));
    println!("small read: {through_host:.3} ms, against {direct:.3} ms directly");
    println!("peak memory after 200 reads: {} MB", host.peak_memory_mb().unwrap_or_default());

    rig.google.set_delay(ROUND_TRIP);
    let search = median_ms(5, || {
        let found = host.call("gmail_search", json!({"query": "in:sent", "max": 25})).ok();
        assert_eq!(found["messages"].as_array().unwrap().len(), 25);
    });
    println!(
        "25-hit search: {search:.0} ms, or {:.2} round trips' time",
        search / ROUND_TRIP.as_millis() as f64
    );
}
