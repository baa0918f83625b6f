//! Tests of the binary, as users run it.

mod cases;
mod catalog;
mod evaluation;
mod loading;
mod project;
mod reports;
mod rules;
mod semantics;
