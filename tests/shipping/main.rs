//! The product as a new user meets it.

mod blocks;
mod docs;
mod emulator;
mod layers;
mod links;
mod packages;
mod peers;
mod samples;
mod selftest;
mod selftest_all;
mod setup;
mod stored;
