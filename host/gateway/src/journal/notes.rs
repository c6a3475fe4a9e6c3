//! What the journal remembers during one call.

use std::collections::VecDeque;
use std::sync::{Mutex, OnceLock};

use gatehouse_base::{Answer, lock};
use gatehouse_google::GoogleRequest;
use serde_json::Value;

const MAX_ANSWERS: usize = 4;
const MAX_ANSWER_BYTES: usize = 16 << 20;

#[derive(Default)]
pub struct CallNotes {
    /// The id of the call's change, which is that of its first write.
    pub change: OnceLock<String>,
    /// The write that this call restores, if it is part of an undo.
    pub undoes: OnceLock<String>,
    /// The latest reads, which may spare the journal one of its own.
    answers: Mutex<VecDeque<(String, Vec<u8>)>>,
}

impl CallNotes {
    pub fn remember(&self, read: &GoogleRequest, answer: &Answer) {
        let Ok(response) = answer else { return };
        if read.is_download() || read.body.is_some() || response.body.len() > MAX_ANSWER_BYTES {
            return;
        }
        let (key, mut answers) = (key(read), lock(&self.answers));
        answers.retain(|(known, _)| *known != key);
        answers.truncate(MAX_ANSWERS - 1);
        answers.push_front((key, response.body.clone()));
    }

    pub fn last_answer(&self, read: &GoogleRequest) -> Option<Value> {
        let (key, answers) = (key(read), lock(&self.answers));
        serde_json::from_slice(&answers.iter().find(|(known, _)| *known == key)?.1).ok()
    }
}

fn key(read: &GoogleRequest) -> String {
    let mut params = read.params();
    params.sort();
    format!("{} {params:?}", read.method.id)
}
