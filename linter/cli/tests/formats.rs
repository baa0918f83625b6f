//! The formats for machines and CI.

use std::process::Stdio;

use serde_json::Value;

use crate::project::{Project, VOLATILE, list, text};

/// Its path and its instance key hold what each format must escape.
fn awkward() -> Project {
    Project::new(
        "# file: a, b%#<&`/main.tf\nresource \"terraform_data\" \"a\" {\n  for_each = { \"{0}```\\n<x>\" = 1 }\n  input    = uuid()\n}\n",
    )
}

fn render(project: &Project, format: &str) -> String {
    let run = project.run(&["check", "--format", format]);
    assert_eq!(run.code, 1, "{}", run.err);
    run.out
}

#[test]
fn concise_and_github_have_one_line_a_finding() {
    let project = awkward();
    let concise = render(&project, "concise");
    assert!(
        concise.starts_with("a, b%#<&`/main.tf:3:14: error[volatile-value] ") && concise.lines().count() == 2,
        "{concise}"
    );
    let github = render(&project, "github");
    assert!(
        github.starts_with("::error file=a%2C b%25#<&`/main.tf,line=3,endLine=3,col=14,")
            && github.lines().count() == 1,
        "{github}"
    );
}

#[test]
fn sarif_has_the_trail_and_a_fingerprint() {
    let sarif: Value = serde_json::from_str(&render(&awkward(), "sarif")).unwrap();
    let (run, result) = (&sarif["runs"][0], &sarif["runs"][0]["results"][0]);
    assert_eq!(
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "a%2C%20b%25%23%3C%26%60/main.tf"
    );
    assert_eq!(run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize]["id"], "volatile-value");
    assert_eq!(list(&result["codeFlows"][0]["threadFlows"][0]["locations"]).len(), 2);
    assert_eq!(text(&result["partialFingerprints"]["tfsettle/v1"]).len(), 32);
}

#[test]
fn gitlab_junit_and_markdown_keep_text_as_text() {
    let project = awkward();
    let gitlab: Value = serde_json::from_str(&render(&project, "gitlab")).unwrap();
    assert_eq!((text(&gitlab[0]["severity"]), &gitlab[0]["location"]["lines"]["begin"]), ("major", &3.into()));

    let junit = render(&project, "junit");
    let mut reader = quick_xml::Reader::from_str(&junit);
    while reader.read_event().unwrap() != quick_xml::events::Event::Eof {}
    assert!(junit.contains("failures=\"1\"") && junit.contains("b%#&lt;&amp;"), "{junit}");

    assert!(render(&project, "markdown").contains("`` a, b%#<&`/main.tf:3:14 ``"));
}

#[test]
fn several_reports_from_one_run() {
    let project = Project::new(VOLATILE);
    let run = project.run(&["check", "--format", "sarif=a.sarif", "--format", "gitlab=b.json", "--statistics"]);
    assert!(run.out.starts_with("     1  error    volatile-value\n"), "{}", run.out);
    assert!(project.read("a.sarif").contains("2.1.0") && project.read("b.json").contains("check_name"));
    assert_eq!(project.run(&["check", "--format", "json", "--format", "text"]).code, 2);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let project = Project::new(VOLATILE);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = project.command(&["check"]).stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(1), 0));
}

#[test]
fn no_color_wins_over_forcing() {
    let project = Project::new(VOLATILE);
    let is_coloured = |names: &[&str]| {
        project.command(&["check"]).envs(names.iter().map(|name| (name, "1"))).output().unwrap().stdout.contains(&0x1b)
    };
    assert!(is_coloured(&["CLICOLOR_FORCE"]) && !is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn completions_know_the_flags() {
    assert!(Project::new("").run(&["completions", "bash"]).out.contains("--changed-since"));
}
