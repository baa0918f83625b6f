//! One file a command.

pub mod check;
pub mod explain;
pub mod fetch;
mod pages;
pub mod rules;
mod verify;
