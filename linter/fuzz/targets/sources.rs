//! Any module source can be named, and its password is never shown.
#![no_main]

use tfsettle_engine::module::ModuleSource;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let source = ModuleSource::parse(text);
    assert!(source.is_same_module(&source) && !source.subfolder().starts_with('/'));
    ModuleSource::redact(text);
    if !text.contains("hunter2") {
        let shown = ModuleSource::redact(&format!("git::https://user:hunter2@{text}"));
        assert!(!shown.contains("hunter2"), "{shown}");
    }
});
