//! The product as a new user meets it.

mod docs;
mod selftest;
mod setup;
