//! Local files, which a plugin reaches only through handles.

#[derive(Clone)]
pub enum Source {}
pub enum Destination {}
pub enum Folder {}
pub enum Entry {}
#[derive(Clone)]
pub enum Sink {}
