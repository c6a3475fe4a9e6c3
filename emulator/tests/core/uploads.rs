//! Uploads and downloads, through Drive.

use gatehouse_emulator::{Blob, Emulator, Fault};

use crate::wire::{Answer, get, send};

const CREATE: &str = "POST /upload/drive/v3/files?uploadType";
const UNIT: usize = 256 << 10;

fn content_of(file: &Answer) -> String {
    format!("/drive/v3/files/{}?alt=media", file.json()["id"].as_str().unwrap())
}

#[test]
fn a_multipart_upload_keeps_its_bytes_and_downloads_in_ranges() {
    let google = Emulator::start();
    let body = "--b\r\nContent-Type: application/json\r\n\r\n{\"name\": \"a.txt\"}\r\n\
                --b\r\nContent-Type: text/plain\r\n\r\n--bb\r\nend\r\n\r\n--b--";
    let header = "Content-Type: multipart/related; boundary=\"b\"";
    let file = send(&google, &format!("{CREATE}=multipart"), &[header], body.as_bytes());
    assert_eq!(file.json()["name"], "a.txt");
    let part = |range| send(&google, &format!("GET {}", content_of(&file)), &[range], b"");
    assert_eq!(get(&google, &content_of(&file)).text(), "--bb\r\nend\r\n");
    let middle = part("Range: bytes=6-8");
    assert_eq!((middle.status, middle.text().as_str()), (206, "end"));
    assert_eq!(middle.headers["content-range"], "bytes 6-8/11");
    assert_eq!(part("Range: bytes=11-").status, 416);
}

#[test]
fn an_upload_needs_a_protocol_and_an_accepted_type() {
    let google = Emulator::start();
    assert_eq!(send(&google, "POST /upload/drive/v3/files", &[], b"x").status, 400);
    let mail = "POST /upload/gmail/v1/users/me/messages/send?uploadType=media";
    assert!(send(&google, mail, &["Content-Type: text/plain"], b"x").text().contains("message/*"));
}

#[test]
fn a_resumable_upload_continues_after_a_failed_chunk() {
    let google = Emulator::start();
    let data: Vec<u8> = (0..20 * UNIT + 7).map(|index| (index % 251) as u8).collect();
    let session =
        format!("PUT {}", send(&google, &format!("{CREATE}=resumable"), &[], b"").headers["location"]);
    let put = |start: usize, end: usize| {
        let range = format!("Content-Range: bytes {start}-{}/{}", end - 1, data.len());
        send(&google, &session, &[&range], &data[start..end])
    };
    let probe = || send(&google, &session, &[&format!("Content-Range: bytes */{}", data.len())], b"");
    assert_eq!((probe().status, probe().headers.get("range")), (308, None));
    assert_eq!(put(0, UNIT + 1).status, 400, "not a multiple of 256 KiB");
    assert_eq!(put(UNIT, 2 * UNIT).status, 400, "leaves a gap");
    google.inject(Fault::fail_chunk(UNIT as u64));
    assert_eq!(put(0, 2 * UNIT).status, 503);
    assert_eq!(probe().headers["range"], "bytes=0-262143");
    let file = put(UNIT, data.len());
    assert_eq!(probe().json(), file.json());
    assert!(get(&google, &content_of(&file)).body == data);
    assert_eq!(google.writes().len(), 1);
}

#[test]
fn a_blob_on_disk_slices_like_one_in_memory() {
    let data: Vec<u8> = (0..5_000_000).map(|index| (index % 251) as u8).collect();
    let tail = Blob::from_reader(&data[..]).slice(1_000_000..u64::MAX);
    assert!(tail.chunks().collect::<Vec<_>>().concat() == data[1_000_000..]);
    assert_eq!(tail.slice(3..6).bytes(), data[1_000_003..1_000_006]);
}
