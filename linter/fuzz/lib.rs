//! What the fuzz targets share.

use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};
use tempfile::TempDir;
use tfsettle_engine::limits;

static POOL: LazyLock<ThreadPool> =
    LazyLock::new(|| ThreadPoolBuilder::new().num_threads(1).stack_size(limits::STACK_BYTES).build().unwrap());
static EMPTY: LazyLock<TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

/// Checks `text` as a root, and gives the JSON report.
pub fn check(text: &str) -> serde_json::Value {
    let folder = EMPTY.path().canonicalize().unwrap();
    assert_harmless(POOL.install(|| tfsettle::in_memory::check(&folder, text)))
}

pub fn triage(bytes: &[u8]) {
    POOL.install(|| tfsettle::in_memory::triage(bytes)).map(assert_harmless);
}

/// Nothing in a report may drive a terminal or a CI system.
fn assert_harmless([text, json]: [String; 2]) -> serde_json::Value {
    for report in [&text, &json] {
        assert!(!report.contains(|c: char| c.is_control() && c != '\n'), "{report:?}");
        assert!(!report.contains("##["), "{report:?}");
        assert!(!report.lines().any(|line| line.trim_start().starts_with("::error")), "{report:?}");
    }
    serde_json::from_str(&json).unwrap()
}
