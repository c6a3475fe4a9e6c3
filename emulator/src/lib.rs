//! An in-memory Google on loopback, for the demo and the tests.
