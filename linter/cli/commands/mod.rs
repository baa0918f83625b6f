//! One file a command.

pub mod check;
pub mod explain;
mod pages;
pub mod rules;
mod verify;
