//! The product as a new user meets it.

mod docs;
mod emulator;
mod layers;
mod links;
mod peers;
mod selftest;
mod setup;
