//! Tests of the binary, as users run it.

mod adoption;
mod cases;
mod catalog;
mod configuration;
mod evaluation;
mod fetch;
mod formats;
mod loading;
mod project;
mod reports;
mod rules;
mod semantics;
