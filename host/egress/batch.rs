//! Many reads in one round trip, through Google's batch endpoint.

use std::collections::HashMap;

use memchr::memmem;
use reqwest::header::{HeaderMap, HeaderName};
use tokio::time::Instant;

use super::errors::{self, Attempt, Retry};
use super::lanes::GMAIL_LANES;
use super::retry::Backoff;
use super::send::{self, Outgoing};
use super::{Answer, Egress, GoogleRequest, Response, upload};
use crate::call::{Call, lock};
use crate::failure::{Exit, Failure};

/// Larger batches draw "too many concurrent requests".
const MOST_PARTS: usize = 25;

/// A read and its position in the plugin's list.
type Numbered<'a> = (usize, &'a GoogleRequest);

fn endpoint(api: &str) -> Option<&'static str> {
    match api {
        "gmail" => Some("/batch/gmail/v1"),
        "drive" => Some("/batch/drive/v3"),
        _ => None,
    }
}

/// Splits reads into batches, and those that are better sent singly.
pub fn plan<'a>(egress: &Egress, reads: Vec<Numbered<'a>>) -> (Vec<Vec<Numbered<'a>>>, Vec<Numbered<'a>>) {
    let few = |reads: &[Numbered]| reads.len() <= GMAIL_LANES as usize;
    if few(&reads) {
        return (Vec::new(), reads);
    }
    let mut by_api: HashMap<_, Vec<_>> = HashMap::new();
    let mut singles = Vec::new();
    for read @ (_, request) in reads {
        let api = request.method.api();
        let plain = request.method.verb == "GET" && !request.is_download() && request.sink.is_none();
        if plain && endpoint(api).is_some() && !lock(&egress.unbatched).contains(api) {
            by_api.entry(api).or_default().push(read);
        } else {
            singles.push(read);
        }
    }
    let mut batches = Vec::new();
    for reads in by_api.into_values() {
        if few(&reads) {
            singles.extend(reads)
        } else {
            batches.extend(reads.chunks(MOST_PARTS).map(<[_]>::to_vec))
        }
    }
    (batches, singles)
}

/// Answers every read of one batch. Only the parts that failed are sent again.
pub async fn send(call: &Call, mut pending: Vec<Numbered<'_>>) -> Vec<(usize, Answer)> {
    let mut answers = Vec::new();
    let mut backoffs: HashMap<usize, Backoff> = HashMap::new();
    while let Some((_, first)) = pending.first() {
        let sent = Instant::now();
        let mut parts = match send::with_retries(call, &outgoing(&call.gateway.egress, &pending)).await {
            Ok(response) => parse(&response),
            Err(failure) if matches!(failure.http_status, Some(404 | 405)) => {
                lock(&call.gateway.egress.unbatched).insert(first.method.api());
                answers.extend(send::each(call, pending).await);
                break;
            }
            Err(failure) => {
                answers.extend(pending.iter().map(|(position, _)| (*position, Err(failure.clone()))));
                break;
            }
        };
        let (mut again, mut singly, mut longest) = (Vec::new(), Vec::new(), Default::default());
        for read @ (position, request) in pending {
            let mut attempt = match parts.remove(&position) {
                Some(response) if response.is_success() => {
                    answers.push((position, Ok(response)));
                    continue;
                }
                // A single request knows how to renew the token.
                Some(response) if response.status == 401 => {
                    singly.push(read);
                    continue;
                }
                Some(response) => errors::of_response(request.method, &response),
                None => unanswered(),
            };
            if attempt.retry == Retry::RateLimited {
                call.account().lanes.pace(request.method).slow(sent);
            }
            attempt.failure.resource = request.resource();
            match backoffs.entry(position).or_default().next(attempt, call.deadline.remaining()) {
                Ok(wait) => {
                    longest = wait.max(longest);
                    again.push(read);
                }
                Err(failure) => answers.push((position, Err(failure))),
            }
        }
        answers.extend(send::each(call, singly).await);
        if !again.is_empty() {
            tokio::time::sleep(longest).await;
        }
        pending = again;
    }
    answers
}

fn unanswered() -> Attempt {
    let failure =
        Failure::new(Exit::Retryable, "Google's batch answer left a request out").with_hint("Try again.");
    Attempt { failure, retry: Retry::Transient, wait: None }
}

fn outgoing(egress: &Egress, reads: &[Numbered]) -> Outgoing<'static> {
    let method = reads[0].1.method;
    let boundary = upload::boundary();
    let part = |(position, request): &Numbered| {
        format!(
            "--{boundary}\r\nContent-Type: application/http\r\nContent-ID: <{position}>\r\n\r\n\
             GET {} HTTP/1.1\r\n\r\n\r\n",
            request.target()
        )
    };
    let body = reads.iter().map(part).collect::<String>() + &format!("--{boundary}--\r\n");
    Outgoing {
        body: Some((format!("multipart/mixed; boundary={boundary}"), body.into())),
        parts: reads.len() as u32,
        ..Outgoing::new(method, "POST", egress.url(method.origin, endpoint(method.api()).unwrap_or_default()))
    }
}

/// The parts of a batch answer by their `Content-ID`, since their order is not the request's.
fn parse(batch: &Response) -> HashMap<usize, Response> {
    let content_type = batch.header("content-type").unwrap_or_default();
    let Some(boundary) = content_type.split(';').find_map(|piece| piece.trim().strip_prefix("boundary="))
    else {
        return HashMap::new();
    };
    let delimiter = format!("\n--{}", boundary.trim_matches('"'));
    let opening = batch.body.starts_with(&delimiter.as_bytes()[1..]).then_some((0, delimiter.len() - 1));
    let others = memmem::find_iter(&batch.body, &delimiter).map(|start| (start, start + delimiter.len()));
    let delimiters: Vec<_> = opening.into_iter().chain(others).collect();
    delimiters.windows(2).filter_map(|pair| parse_part(batch.body.get(pair[0].1..pair[1].0)?)).collect()
}

fn parse_part(part: &[u8]) -> Option<(usize, Response)> {
    let part = part.trim_ascii_start();
    let mut outer = [httparse::EMPTY_HEADER; 16];
    let httparse::Status::Complete((length, outer)) = httparse::parse_headers(part, &mut outer).ok()? else {
        return None;
    };
    let id = outer.iter().find(|header| header.name.eq_ignore_ascii_case("content-id"))?.value;
    let position =
        str::from_utf8(id).ok()?.trim_matches(['<', '>']).strip_prefix("response-")?.parse().ok()?;

    let message = &part[length..];
    let mut inner = [httparse::EMPTY_HEADER; 64];
    let mut response = httparse::Response::new(&mut inner);
    let httparse::Status::Complete(length) = response.parse(message).ok()? else { return None };
    let header = |header: &httparse::Header| {
        Some((header.name.parse::<HeaderName>().ok()?, header.value.try_into().ok()?))
    };
    let headers: HeaderMap = response.headers.iter().filter_map(header).collect();
    Some((
        position,
        Response { status: response.code?, headers, body: message[length..].trim_ascii_end().to_vec() },
    ))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const ANSWER: &str = "\r\n--b\r\nContent-Type: application/http\r\nContent-ID: <response-7>\r\n\r\n\
        HTTP/1.1 429 Too Many Requests\r\nRetry-After: 2\r\n\r\n{}\r\n\
        --b\r\nContent-ID: <response-3>\r\n\r\nHTTP/1.1 200 OK\r\n\r\n{\"a\":\"--b\"}\r\n--b--\r\n";

    fn parsed(body: &[u8]) -> HashMap<usize, Response> {
        let content_type = "multipart/mixed; boundary=\"b\"".parse().unwrap();
        let headers = HeaderMap::from_iter([(reqwest::header::CONTENT_TYPE, content_type)]);
        parse(&Response { status: 200, headers, body: body.to_vec() })
    }

    #[test]
    fn parts_are_matched_by_content_id() {
        let parts = parsed(ANSWER.as_bytes());
        assert_eq!((parts[&7].status, parts[&7].header("retry-after")), (429, Some("2")));
        assert_eq!((parts[&3].status, &parts[&3].body[..]), (200, &b"{\"a\":\"--b\"}"[..]));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_cut_answer_never_gives_a_cut_part(length in 0..ANSWER.len()) {
            let whole = parsed(ANSWER.as_bytes());
            for (position, part) in parsed(&ANSWER.as_bytes()[..length]) {
                prop_assert_eq!(&part.body, &whole[&position].body);
            }
        }
    }
}
