//! Slides.

mod guards;
mod keeping;
mod support;
mod tools;
mod undoing;
