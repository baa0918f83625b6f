//! Exit codes, suppression comments and the formats.

use crate::project::{NONE, Project, VOLATILE, list};

#[test]
fn exit_codes() {
    let project = Project::new(
        "resource \"null_resource\" \"a\" { triggers = { always_run = uuid() } }\n# file: empty/notes.txt\nx\n",
    );
    for (arguments, code) in [
        (&["check"][..], 1),
        (&["check", "--fail-on", "error"], 0),
        (&["check", "--min-severity", "error"], 1),
        (&["check", "missing"], 2),
        (&["check", "empty"], 2),
        (&["check", "--var", "x"], 2),
        (&["check", "--no-such-flag"], 2),
    ] {
        let run = project.run(arguments);
        assert_eq!((run.code, run.out.is_empty()), (code, code == 2), "{arguments:?}");
    }
}

#[test]
fn the_text_report() {
    let project = Project::new(
        "module \"app\" {\n  source = \"./app\"\n  tags   = { Built = timestamp() }\n}\n\
         # file: app/main.tf\nvariable \"tags\" {}\nresource \"aws_sns_topic\" \"t\" {\n  tags = var.tags\n}\n",
    );
    let expected = r#"error[volatile-value]: `timestamp()` differs on every run, so aws_sns_topic.t is updated on every plan
  ┌─ main.tf:3:14
  │
3 │   tags   = { Built = timestamp() }
  │              ^^^^^   ----------- differs on every run
  │              │        
  │              a value that differs on every run enters here
  │
  ┌─ app/main.tf:3:3
  │
3 │   tags = var.tags
  │   ---- stored here
  │
  = help: keep the time in a `time_static` resource; or, to keep the first value, add `tags["Built"]` to
    `ignore_changes`
  = fix (--fix --unsafe-fixes): Ignore changes to `tags["Built"]`

Checked 2 files in 1 root: 1 error.
`tfsettle explain volatile-value` explains a rule.
"#;
    let trimmed = |text: &str| text.lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
    assert_eq!(trimmed(&project.run(&["check"]).out), trimmed(expected));
    assert!(project.run(&["check", "--color", "always"]).out.contains('\u{1b}'));
}

#[test]
fn columns_count_characters_and_the_end_is_exclusive() {
    let report = Project::new("resource \"terraform_data\" \"a\" { input = [\"é😀\", uuid()] }\n").check(&[]);
    let expected = serde_json::json!({"path": "main.tf", "line": 1, "column": 48, "end_line": 1, "end_column": 54});
    assert_eq!(report["findings"][0]["location"], expected);
}

#[test]
fn hints_are_counted_and_left_out_of_json_by_default() {
    let project = Project::new("variable \"x\" {}\nresource \"terraform_data\" \"a\" { input = var.x ? uuid() : 1 }\n");
    let report = project.run(&["check", "--format", "json"]).json();
    assert_eq!((list(&report["findings"]).len(), &report["summary"]["hints"]), (0, &1.into()));
    assert!(project.run(&["check"]).out.starts_with("hint[volatile-value]"));
}

#[test]
fn a_comment_suppresses_at_any_labelled_place() {
    let source = "locals {\n  #1\n  now = timestamp() #2\n}\n#3\n# why\nresource \"terraform_data\" \"a\" {\n  #4\n  input = local.now\n}\n#5\n\nlocals {}\n";
    for (place, comment, is_silenced) in [
        ("#1", "# tfsettle:ignore volatile-value a reason", true),
        ("#2", "// tfsettle:ignore two-owners, volatile-value", true),
        ("#3", "#tfsettle:ignore volatile-value", true),
        ("#4", "/* tfsettle:ignore volatile-value */", true),
        ("#5", "# tfsettle:ignore-file volatile-value", true),
        ("#5", "# tfsettle:ignore volatile-value", false),
        ("#4", "# tfsettle:ignore two-owners", false),
        ("#4", "x = \"# tfsettle:ignore volatile-value\"", false),
    ] {
        let report = Project::new(&source.replace(place, comment)).check(&[]);
        assert_eq!(
            (report["summary"]["errors"] == 0, report["summary"]["suppressed"] == 1),
            (is_silenced, is_silenced),
            "{comment}"
        );
    }
    let by_row = "# tfsettle:ignore aws-asg-tag-list-order\nresource \"aws_autoscaling_group\" \"g\" { tags = [{ key = \"b\" }, { key = \"a\" }] }\n";
    assert_eq!(Project::new(by_row).alarms(&[]), NONE);
}

#[test]
fn sensitive_values_are_never_shown() {
    let project = Project::new(
        "variable \"password\" { sensitive = true }\nresource \"random_password\" \"own\" {}\n\
         resource \"aws_db_instance\" \"db\" { password = coalesce(random_password.own.result, var.password) }\n\
         # file: terraform.tfvars\npassword = \"hunter2\"\n",
    );
    for format in ["text", "json"] {
        let run = project.run(&["check", "--format", format]);
        assert!(run.code == 1 && !run.out.contains("hunter2"), "{}", run.out);
    }
}

#[test]
fn source_cannot_drive_the_terminal_or_ci() {
    let project = Project::new(&VOLATILE.replace('\n', " # \u{1b}]0;x\u{7} \r::error::x ##[error]x \u{9b}\n"));
    let out = project.run(&["check"]).out;
    assert!(
        out.contains("volatile-value") && !out.contains(['\u{1b}', '\u{7}', '\r', '\u{9b}']) && !out.contains("##["),
        "{out}"
    );
}
