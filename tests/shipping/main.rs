//! The product as a new user meets it.

mod docs;
mod peers;
mod selftest;
mod setup;
