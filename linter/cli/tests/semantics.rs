//! The tables in `testdata/semantics`: what Terraform plans after an apply. `make prove` runs the same probes for real.

use serde::Deserialize;

use crate::project::{Project, entries, list, text, without_keys};

#[derive(Deserialize)]
struct Table {
    subject: String,
    prelude: String,
    probe: Vec<Probe>,
}

#[derive(Deserialize)]
struct Probe {
    name: String,
    changes: bool,
    subject: Option<String>,
    source: String,
}

#[test]
fn predicted_plans_match_observed_ones() {
    let mut wrong = Vec::new();
    for file in entries("testdata/semantics") {
        let table: Table = toml::from_str(&std::fs::read_to_string(file).unwrap()).unwrap();
        for probe in table.probe {
            let report = Project::new(&format!("{}\n{}", table.prelude, probe.source)).check(&[]);
            let subject = probe.subject.as_ref().unwrap_or(&table.subject);
            let is_subject =
                |address: &str| subject.is_empty() || address == subject || without_keys(address) == *subject;
            let errors = list(&report["findings"]).iter().filter(|finding| finding["severity"] == "error");
            assert!(errors.clone().all(|finding| finding["rule"] != "syntax-error"), "{}", probe.name);
            let changes =
                errors.flat_map(|finding| list(&finding["consequences"])).any(|one| is_subject(text(&one["address"])));
            wrong.extend((changes != probe.changes).then_some(probe.name));
        }
    }
    assert_eq!(wrong, Vec::<String>::new());
}

#[test]
fn a_read_in_a_check_block_is_a_hint() {
    let project = Project::new("check \"up\" {\n  data \"external\" \"probe\" {}\n}\n");
    assert_eq!(project.findings(&[]), ["hint deferred-read main.tf:2"]);
}

/// Source cannot show that an instance is about to be deleted, so this is the hazard and not the error.
#[test]
fn naming_a_quiet_resource_is_a_warning() {
    let project = Project::new(
        "resource \"terraform_data\" \"a\" { count = 2 }\ndata \"external\" \"b\" { query = terraform_data.a[0].id }\n",
    );
    assert_eq!(project.findings(&[]), ["warning deferred-read main.tf:2"]);
}
