//! The policies that the twins in `testdata` do not reach.

use crate::project::{NONE, Project, text};

fn findings(source: &str) -> Vec<String> {
    Project::new(source).findings(&[]).iter().map(|finding| finding.replace(" main.tf", "")).collect()
}

#[test]
fn what_cannot_be_known_is_never_an_error() {
    let stamp = |head: &str, input: &str| {
        format!(
            "variable \"x\" {{}}\nvariable \"off\" {{ default = false }}\nresource \"terraform_data\" \"a\" {{\n{head}\ninput = {input}\n}}\n"
        )
    };
    for (head, input, expected) in [
        ("count = var.x ? 1 : 0", "uuid()", "warning"),
        ("for_each = var.x", "uuid()", "warning"),
        ("count = var.off ? 1 : 0", "uuid()", "hint"),
        ("", "var.x ? uuid() : \"k\"", "hint"),
        ("", "var.x ? uuid() : timestamp()", "error"),
        ("", "{ a = uuid(), b = \"k\" }[var.x]", "warning"),
        ("", "merge({ a = uuid() }, var.x)", "warning"),
        ("", "formatdate(\"hh:mm\", plantimestamp())", "warning"),
    ] {
        assert_eq!(findings(&stamp(head, input))[0], format!("{expected} volatile-value:5"), "{head} {input}");
    }
    assert_eq!(findings(&stamp("count = 0", "uuid()")), NONE);
}

#[test]
fn a_trigger_that_is_meant_to_run_is_a_warning() {
    let report =
        Project::new("resource \"null_resource\" \"a\" { triggers = { always_run = timestamp() } }\n").check(&[]);
    assert_eq!(report["findings"][0]["severity"], "warning");
    assert!(text(&report["findings"][0]["help"]).contains("tfsettle:ignore volatile-value"));
}

#[test]
fn two_resources_conflict_only_if_both_can_exist() {
    let policy = |name: &str, count: &str| {
        format!(
            "resource \"aws_s3_bucket_policy\" \"{name}\" {{\ncount = {count}\nbucket = \"b\"\npolicy = \"{name}\"\n}}\n"
        )
    };
    for (first, second, expected) in [
        ("1", "1", Some("error")),
        ("var.x ? 1 : 0", "var.x ? 1 : 0", Some("warning")),
        ("var.x ? 1 : 0", "var.y ? 1 : 0", Some("hint")),
        ("var.x ? 1 : 0", "var.x ? 0 : 1", None),
        ("var.x && var.y ? 1 : 0", "!var.x ? 1 : 0", None),
        ("var.x == \"a\" ? 1 : 0", "var.x == \"b\" ? 1 : 0", None),
        ("length(var.x) > 0 ? 1 : 0", "length(var.x) == 0 ? 1 : 0", None),
    ] {
        let found = findings(&format!(
            "variable \"x\" {{}}\nvariable \"y\" {{}}\n{}{}",
            policy("a", first),
            policy("b", second)
        ));
        assert_eq!(found.first().and_then(|finding| finding.split(' ').next()), expected, "{first} / {second}");
    }
}

#[test]
fn an_input_is_overridden_only_if_it_has_no_other_use() {
    let fires = |key: &str, more: &str| {
        let source = format!(
            "module \"m\" {{\nsource = \"./m\"\nkms_key_arn = \"arn:given\"\n}}\n# file: m/main.tf\nvariable \"kms_key_arn\" {{}}\n\
             resource \"aws_kms_key\" \"this\" {{ count = 1 }}\nresource \"aws_sqs_queue\" \"q\" {{\nkms_master_key_id = {key}\n{more}\n}}\n"
        );
        findings(&source) == ["warning overridden-input:3"]
    };
    for key in [
        "try(aws_kms_key.this[0].arn, var.kms_key_arn)",
        "coalesce(one(aws_kms_key.this[*].arn), var.kms_key_arn)",
        "element(concat(aws_kms_key.this[*].arn, [var.kms_key_arn]), 0)",
        "var.kms_key_arn != null ? aws_kms_key.this[0].arn : var.kms_key_arn",
        "aws_kms_key.this[0].arn",
    ] {
        assert!(fires(key, ""), "{key}");
        assert!(!fires(key, "name = md5(var.kms_key_arn)"), "{key}");
    }
    assert!(!fires("coalesce(var.kms_key_arn, aws_kms_key.this[0].arn)", ""));
    assert!(!fires("try({ \"arn:given\" = aws_kms_key.this[0] }[var.kms_key_arn].arn, var.kms_key_arn)", ""));
}

#[test]
fn a_root_variable_with_no_value_gives_a_hint() {
    let source = "variable \"key\" { default = null }\nresource \"aws_kms_key\" \"own\" {}\n\
                  resource \"aws_sqs_queue\" \"q\" { kms_master_key_id = coalesce(aws_kms_key.own.arn, var.key) }\n";
    assert_eq!(findings(source), ["hint overridden-input:1"]);
}

#[test]
fn a_commit_pin_takes_its_version_from_a_comment() {
    for (pin, expected) in [
        ("v20.1.0\"", vec!["warning"]),
        ("0a1b2c3d\" # v20.1.0", vec!["warning"]),
        ("0a1b2c3d\"", vec!["hint"]),
        ("v18.2.0\"", vec![]),
    ] {
        let source = format!(
            "module \"eks\" {{\nsource = \"github.com/terraform-aws-modules/terraform-aws-eks?ref={pin}\ncluster_encryption_config = {{ provider_key_arn = \"arn\" }}\n}}\n"
        );
        assert_eq!(
            findings(&source).iter().map(|finding| finding.split(' ').next().unwrap()).collect::<Vec<_>>(),
            expected,
            "{pin}"
        );
    }
}

#[test]
fn the_lock_file_outranks_constraints() {
    let group = "resource \"aws_autoscaling_group\" \"g\" { tags = [{ key = \"b\" }, { key = \"a\" }] }\n";
    for (locked, expected) in [("2.63.0", "warning unordered-list:1"), ("2.64.0", "hint unordered-list:1")] {
        let lock = format!(
            "# file: .terraform.lock.hcl\nprovider \"registry.opentofu.org/hashicorp/aws\" {{\nversion = \"{locked}\"\n}}\n"
        );
        assert_eq!(findings(&format!("{group}{lock}")), [expected]);
    }
}

#[test]
fn a_policy_document_that_replaces_nothing_is_a_hint() {
    let source = "resource \"aws_sns_topic\" \"t\" {}\ndata \"aws_iam_policy_document\" \"d\" {\nstatement { resources = [aws_sns_topic.t.arn] }\n}\n";
    assert_eq!(findings(source), ["hint deferred-read:3"]);
    assert_eq!(
        findings(&format!(
            "{source}resource \"terraform_data\" \"x\" {{ triggers_replace = data.aws_iam_policy_document.d.json }}\n"
        )),
        ["warning deferred-read:3"]
    );
}

#[test]
fn a_local_is_advised_only_for_an_attribute_that_is_unknown_until_creation() {
    for (attribute, is_advised) in [("arn", true), ("name", false)] {
        let source = format!(
            "resource \"aws_sns_topic\" \"t\" {{ name = \"t\" }}\ndata \"external\" \"d\" {{ query = aws_sns_topic.t.{attribute} }}\n"
        );
        assert_eq!(
            text(&Project::new(&source).check(&[])["findings"][0]["help"]).contains("through a local"),
            is_advised
        );
    }
}

#[test]
fn help_follows_the_terraform_version() {
    let help = |version: &str, source: &str| {
        let report = Project::new(&format!("terraform {{ required_version = \"{version}\" }}\n{source}")).check(&[]);
        text(&report["findings"][0]["help"]).to_owned()
    };
    let ignoring = "resource \"aws_sns_topic\" \"t\" {\nlifecycle { ignore_changes = [arn] }\n}\n";
    assert!(help(">= 1.0", ignoring).contains("1.2 cures") && !help(">= 1.2", ignoring).contains("1.2 cures"));
    let importing = "import {\nto = aws_vpc.v\nid = \"vpc-0a1b2c3d\"\n}\nresource \"aws_vpc\" \"v\" {}\n";
    assert!(help(">= 1.5", importing).contains("destroy = false") && help("~> 1.6.0", importing).contains("state rm"));
}

#[test]
fn one_id_imported_by_two_roots() {
    let root = |name: &str, id: &str| {
        format!(
            "# file: {name}/main.tf\nimport {{\nto = aws_security_group.g\nid = \"{id}\"\n}}\nresource \"aws_security_group\" \"g\" {{ description = \"d\" }}\n"
        )
    };
    assert_eq!(Project::new(&(root("a", "sg-0a1b2c3d") + &root("b", "sg-0a1b2c3d"))).alarms(&[]).len(), 2);
    assert_eq!(Project::new(&(root("a", "sg-0a1b2c3d") + &root("b", "sg-0a1b2c3e"))).alarms(&[]), NONE);
}

#[test]
fn imports_are_found_in_scripts_and_not_in_their_comments() {
    for (line, count) in [
        ("\t$(TERRAFORM) import -var a=b 'aws_vpc.v' $(ID)", 1),
        ("\ttofu import \\\n  aws_vpc.v vpc-1 || true", 1),
        ("# terraform import aws_vpc.v vpc-1", 0),
        ("\techo terraform import aws_vpc.v vpc-1", 0),
        ("\tterraform -chdir=other import aws_vpc.v vpc-1", 0),
    ] {
        assert_eq!(
            Project::new(&format!("resource \"aws_vpc\" \"v\" {{}}\n# file: Makefile\nadopt:\n{line}\n"))
                .alarms(&[])
                .len(),
            count,
            "{line}"
        );
    }
}

#[test]
fn a_wrapper_that_passes_on_the_switch_is_not_at_fault() {
    let inner = "variable \"role_arn\" {}\nvariable \"create_role\" {}\nresource \"aws_iam_role\" \"own\" {}\n\
                 resource \"aws_lambda_function\" \"f\" { role = var.create_role ? aws_iam_role.own.arn : var.role_arn }\n";
    let call = |source: &str, role: &str, switch: &str| {
        format!("module \"m\" {{\nsource = \"{source}\"\nrole_arn = {role}\ncreate_role = {switch}\n}}\n")
    };
    let wrapper =
        call("../inner", "var.role_arn", "var.create_role") + "variable \"role_arn\" {}\nvariable \"create_role\" {}\n";
    let source =
        format!("{}# file: outer/main.tf\n{wrapper}# file: inner/main.tf\n{inner}", call("./outer", "\"arn\"", "true"));
    assert_eq!(findings(&source), ["warning overridden-input:3"]);
}

#[test]
fn a_caller_is_blamed_for_setting_an_argument_only_if_it_is_optional() {
    for (default, expected) in [("default = null", "main.tf:3"), ("", "m/main.tf:2")] {
        let source = format!(
            "module \"m\" {{\nsource = \"./m\"\nkey = \"arn\"\n}}\n# file: m/main.tf\nvariable \"key\" {{ {default} }}\n\
             resource \"aws_lambda_function\" \"f\" {{ kms_key_arn = var.key }}\n"
        );
        assert_eq!(Project::new(&source).alarms(&[]), [format!("error dropped-value {expected}")]);
    }
}

#[test]
fn a_block_does_not_conflict_with_its_own_unseen_instances() {
    let source = "variable \"more\" {}\nresource \"aws_s3_bucket_policy\" \"p\" {\nfor_each = merge({ a = \"x\" }, var.more)\nbucket = each.key\npolicy = each.value\n}\n";
    assert_eq!(findings(source), NONE);
}

#[test]
fn a_random_value_without_keepers_defers_no_read() {
    let source = |keepers: &str| {
        format!(
            "resource \"random_id\" \"r\" {{\n  byte_length = 8\n  {keepers}\n}}\ndata \"aws_vpc\" \"v\" {{\n  id = random_id.r.hex\n}}\n"
        )
    };
    assert_eq!(Project::new(&source("")).findings(&[]), NONE);
    assert_eq!(Project::new(&source("keepers = { a = 1 }")).findings(&[]).len(), 1);
}

#[test]
fn a_replica_pins_a_minor_version_without_naming_its_engine() {
    for (version, count) in [("16.4", 1), ("8.0.35", 1), ("16", 0), ("8.0", 0), ("15.00", 0), ("10.11", 0)] {
        let source = format!(
            "resource \"aws_db_instance\" \"r\" {{\n  replicate_source_db = \"s\"\n  engine_version = \"{version}\"\n}}\n"
        );
        assert_eq!(Project::new(&source).alarms(&[]).len(), count, "{version}");
    }
}

#[test]
fn replacing_in_an_empty_policy_leaves_it_empty() {
    let project = Project::new(
        "variable \"arn\" {}\nresource \"aws_s3_bucket\" \"b\" {\n  policy = replace(\"\", \"ARN\", var.arn)\n}\n\
         resource \"aws_s3_bucket_policy\" \"p\" {\n  bucket = aws_s3_bucket.b.id\n  policy = \"{}\"\n}\n",
    );
    assert_eq!(project.findings(&[]), NONE);
}

#[test]
fn advice_about_a_download_says_where_to_act() {
    let project = Project::new("module \"db\" {\n  source = \"example/db/aws\"\n}\n");
    let installed = r#"{"Modules": [{"Key": "db", "Source": "example/db/aws", "Dir": ".terraform/modules/db"}]}"#;
    project.write(".terraform/modules/modules.json", installed);
    project.write(
        ".terraform/modules/db/main.tf",
        "resource \"aws_db_instance\" \"d\" {\n  engine = \"postgres\"\n  engine_version = \"16.4\"\n}\n",
    );
    let help = project.check(&[])["findings"][0]["help"].to_string();
    assert!(help.contains("in its own repository"), "{help}");
}

#[test]
fn a_conflict_through_an_attachment_names_what_is_attached() {
    let case = crate::project::repository("testdata/cases/aws-volume-tags-and-attached-volume/bad");
    let report = Project::copy_of(&case).check(&[]);
    let related = crate::project::list(&report["findings"][0]["related"]);
    assert!(related.iter().any(|label| label["address"] == "aws_ebs_volume.data"), "{related:?}");
}
