//! The twins in `testdata/cases`, and the folders in `testdata/quiet`.

use serde::Deserialize;

use crate::project::{NONE, Project, brief, entries, list, text, without_keys};

#[derive(Deserialize)]
struct Case {
    rule: String,
    culprits: Vec<String>,
    /// Every error and warning of the bad twin.
    expect: Vec<String>,
}

#[test]
fn bad_twins_get_their_findings() {
    for folder in entries("testdata/cases") {
        let case: Case = toml::from_str(&std::fs::read_to_string(folder.join("case.toml")).unwrap()).unwrap();
        let report = Project::copy_of(&folder.join("bad")).check(&[]);
        let alarms: Vec<_> = list(&report["findings"]).iter().filter(|finding| finding["severity"] != "hint").collect();
        assert_eq!(
            alarms.iter().map(|finding| brief(finding)).collect::<Vec<_>>(),
            case.expect,
            "{}",
            folder.display()
        );

        let own = alarms.iter().filter(|finding| finding["rule"] == case.rule);
        let mut places = own.flat_map(|&finding| {
            [finding].into_iter().chain(list(&finding["related"])).chain(list(&finding["consequences"]))
        });
        assert!(
            places.any(|place| case.culprits.contains(&without_keys(text(&place["address"])))),
            "{}",
            folder.display()
        );
    }
}

#[test]
fn innocent_twins_and_myths_stay_silent() {
    let twins = entries("testdata/cases").into_iter().map(|case| case.join("good"));
    for folder in twins.chain(entries("testdata/quiet")) {
        assert_eq!(Project::copy_of(&folder).alarms(&[]), NONE, "{}", folder.display());
    }
}

#[test]
fn a_dropped_key_lists_all_that_follows() {
    let report =
        Project::copy_of(&crate::project::repository("testdata/cases/story-key-override-installed/bad")).check(&[]);
    let finding = list(&report["findings"]).iter().find(|finding| finding["rule"] == "overridden-input").unwrap();
    let count = |action: &str| list(&finding["consequences"]).iter().filter(|one| one["action"] == action).count();
    assert_eq!((count("read"), count("update"), count("replace")), (4, 5, 0));
    assert_eq!(finding["address"], "module.platform.module.eks");
}
