//! One file a command.

pub mod check;
pub mod explain;
pub mod fetch;
pub mod graph;
mod pages;
pub mod rules;
pub mod triage;
mod verify;
