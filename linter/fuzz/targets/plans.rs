//! Any bytes are triaged, or refused as no plan.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| tfsettle_fuzz::triage(bytes));
