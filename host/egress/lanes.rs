//! How many requests one account may have in flight, and how fast they may follow each other.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use gatehouse_packer::Class;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::Egress;
use super::pace::Pace;
use crate::call::lock;
use crate::google::Method;

/// Gmail answers 429 to more concurrent requests than about this, even on an idle mailbox.
pub const GMAIL_LANES: u32 = 5;

const OTHER_LANES: u32 = 32;

pub struct Lanes {
    gmail: Semaphore,
    other: Semaphore,
    /// By API, and by whether it is for reads: Google counts those apart.
    paces: Mutex<HashMap<(&'static str, bool), Arc<Pace>>>,
}

impl Default for Lanes {
    fn default() -> Self {
        Self {
            gmail: Semaphore::new(GMAIL_LANES as usize),
            other: Semaphore::new(OTHER_LANES as usize),
            paces: Mutex::default(),
        }
    }
}

impl Lanes {
    pub fn pace(&self, method: &Method) -> Arc<Pace> {
        lock(&self.paces).entry((method.api(), method.class == Class::Read)).or_default().clone()
    }

    /// Room for one HTTP request that holds `parts` calls. Google runs a batch's parts concurrently.
    pub async fn enter<'a>(&'a self, egress: &'a Egress, method: &Method, parts: u32) -> SemaphorePermit<'a> {
        let (lanes, width) = match method.api() {
            "gmail" => (&self.gmail, GMAIL_LANES),
            "calendar" => (&egress.calendar_lanes, 1),
            _ => (&self.other, OTHER_LANES),
        };
        lanes.acquire_many(parts.min(width)).await.expect("the semaphore is never closed")
    }
}
