//! A finding names what its reader can see, and advises what its reader can do.

use serde_json::Value;

use crate::project::{NONE, Project, VOLATILE, list, text};

fn only_finding(source: &str) -> Value {
    let report = Project::new(source).check(&[]);
    assert_eq!(list(&report["findings"]).len(), 1, "{}", report["findings"]);
    report["findings"][0].clone()
}

const QUEUE: &str = "resource \"aws_sqs_queue\" \"jobs\" {}\n";

#[test]
fn a_read_is_told_to_use_only_what_could_hold_its_answer() {
    let related =
        only_finding(&format!("{QUEUE}data \"aws_sqs_queue\" \"jobs\" {{ depends_on = [aws_sqs_queue.jobs] }}\n"));
    assert!(text(&related["help"]).starts_with("use the attributes of aws_sqs_queue.jobs itself"));
    let unrelated =
        only_finding(&format!("{QUEUE}data \"aws_ami\" \"base\" {{ depends_on = [aws_sqs_queue.jobs] }}\n"));
    assert!(text(&unrelated["help"]).starts_with("remove `depends_on` if the read does not need aws_sqs_queue.jobs"));
}

#[test]
fn every_wait_is_named_as_it_is_written() {
    let read =
        "data \"aws_ami\" \"base\" {\n  name_regex = aws_sqs_queue.jobs.name\n  depends_on = [module.images]\n}\n";
    let finding = only_finding(&format!(
        "{QUEUE}{read}module \"images\" {{ source = \"./images\" }}\n# file: images/main.tf\n{QUEUE}"
    ));
    let when = "whenever module.images or aws_sqs_queue.jobs, or anything upstream, has a pending change";
    assert!(text(&finding["message"]).ends_with(when), "{finding}");
    assert!(text(&finding["help"]).contains("remove `depends_on` and the reference to aws_sqs_queue.jobs"));
}

#[test]
fn a_wait_for_a_step_that_runs_once_is_a_hint() {
    let source = |triggers: &str| {
        format!(
            "resource \"null_resource\" \"build\" {{\n  {triggers}\n  provisioner \"local-exec\" {{ command = \"make\" }}\n}}\n\
             data \"local_file\" \"built\" {{ depends_on = [null_resource.build] }}\n"
        )
    };
    assert_eq!(only_finding(&source(""))["severity"], "hint");
    assert_eq!(only_finding(&source("triggers = { release = 3 }"))["severity"], "warning");
}

#[test]
fn a_deferred_result_in_for_each_fails_the_plan() {
    let notes = |keys: &str| {
        let read = "data \"aws_sqs_queues\" \"all\" { depends_on = [aws_sqs_queue.jobs] }\n";
        let user = format!("resource \"terraform_data\" \"each\" {{ for_each = {keys} }}\n");
        only_finding(&format!("{QUEUE}{read}{user}"))["notes"].to_string()
    };
    assert!(notes("data.aws_sqs_queues.all.queue_urls").contains("`for_each` of terraform_data.each cannot be known"));
    assert!(!notes("{ all = data.aws_sqs_queues.all.queue_urls }").contains("fails"));
}

#[test]
fn a_finding_at_a_call_names_the_call_and_advice_fits_the_value() {
    let database = "variable \"release\" {}\nresource \"aws_db_instance\" \"this\" {\n  engine = \"postgres\"\n  engine_version = var.release\n}\n";
    let finding = only_finding(&format!(
        "module \"orders\" {{\n  source = \"./db\"\n  release = \"14.17\"\n}}\n# file: db/main.tf\n{database}"
    ));
    assert!(text(&finding["message"]).starts_with("module.orders.aws_db_instance.this "), "{finding}");
    assert!(text(&finding["help"]).contains("\"14\""), "{finding}");
}

#[test]
fn an_argument_that_only_the_other_resource_uses_is_not_blamed() {
    let project = Project::new(
        r#"module "web" {
  source = "./service"
  least  = 2
}
# file: service/main.tf
variable "least" {}
resource "aws_ecs_service" "web" {
  name          = "web"
  cluster       = "shop"
  desired_count = 3
}
resource "aws_appautoscaling_target" "web" {
  scalable_dimension = "ecs:service:DesiredCount"
  resource_id        = "service/shop/${aws_ecs_service.web.name}"
  min_capacity       = var.least
  max_capacity       = 9
}
"#,
    );
    assert_eq!(project.alarms(&[]), ["warning externally-managed service/main.tf:5"]);
}

#[test]
fn a_default_that_means_none_is_not_overridden() {
    let project = Project::new(
        "variable \"token\" { default = \"\" }\nresource \"random_password\" \"made\" { length = 20 }\n\
         resource \"terraform_data\" \"user\" { input = var.token == \"\" ? random_password.made.result : var.token }\n",
    );
    assert_eq!(project.findings(&[]), NONE);
}

#[test]
fn a_download_that_is_called_by_its_path_is_still_a_download() {
    let call = "module \"part\" { source = \"./.terraform/modules/kit/part\" }\n";
    assert!(Project::new(call).skipped(&[])[0].starts_with("module-not-installed"));
    let finding = only_finding(&format!("{call}# file: .terraform/modules/kit/part/main.tf\n{VOLATILE}"));
    assert_eq!(finding["location"]["path"], "main.tf");
    assert!(text(&finding["help"]).starts_with("through the module's inputs or in its own repository"));
}

#[test]
fn a_unit_reads_the_files_of_its_module() {
    let project = Project::new(
        "# file: live/terragrunt.hcl\nterraform { source = \"../modules/app\" }\n\
         # file: modules/app/main.tf\nresource \"terraform_data\" \"a\" { input = templatefile(\"stamp.tpl\", {}) }\n\
         # file: modules/app/stamp.tpl\n${uuid()}",
    );
    assert_eq!((project.alarms(&[]).len(), project.skipped(&[])), (1, vec![]));
}

#[test]
fn a_long_report_stays_readable() {
    let read = |at: usize| {
        format!(
            "# file: read-{at}/main.tf\n{QUEUE}data \"aws_ami\" \"n{at}\" {{ depends_on = [aws_sqs_queue.jobs] }}\n"
        )
    };
    let copy = |at: usize| format!("# file: stamp-{at}/main.tf\n{VOLATILE}");
    let out = Project::new(&(0..20).map(read).chain((0..200).map(copy)).collect::<String>()).run(&["check"]).out;
    assert!(out.starts_with("error[volatile-value]") && out.lines().count() < 110, "{out}");
    for (words, times) in [
        ("also in 199 other places", 1),
        ("and 189 more", 1),
        ("While a read", 1),
        ("\nwarning[", 3),
        ("17 more warnings", 1),
    ] {
        assert_eq!(out.matches(words).count(), times, "{words}\n{out}");
    }
    assert!((0..20).all(|at| out.contains(&format!("read-{at}/main.tf:2"))));
}

#[test]
fn a_flag_that_switches_off_the_user_is_not_advised() {
    let finding = only_finding(
        r#"module "audit" {
  source     = "./audit"
  bucket_arn = "arn:aws:s3:::audit"
}
# file: audit/main.tf
variable "bucket_arn" {}
variable "enabled" { default = true }
resource "aws_cloudwatch_log_group" "own" {}
resource "aws_flow_log" "this" {
  count           = var.enabled ? 1 : 0
  log_destination = var.enabled ? aws_cloudwatch_log_group.own.arn : var.bucket_arn
}
"#,
    );
    assert!(text(&finding["message"]).contains("ignores what you pass in `bucket_arn`"), "{finding}");
    assert!(!text(&finding["help"]).contains("enabled"), "{finding}");
}

#[test]
fn an_expiry_is_not_told_to_stand_still() {
    let finding = only_finding("resource \"terraform_data\" \"a\" { input = timeadd(timestamp(), \"24h\") }\n");
    assert!(text(&finding["help"]).contains("time_rotating"));
}

#[test]
fn the_data_source_for_a_namespace_has_its_name() {
    let finding = only_finding(
        "import {\n  to = kubernetes_namespace.web\n  id = \"web\"\n}\n\
         resource \"kubernetes_namespace\" \"web\" {\n  metadata { name = \"web\" }\n}\n",
    );
    assert!(text(&finding["help"]).contains("metadata { name = \"web\" }"), "{finding}");
}

#[test]
fn a_provisioner_may_name_its_own_resource() {
    let source =
        "resource \"terraform_data\" \"a\" {\n  provisioner \"local-exec\" { command = terraform_data.a.id }\n}\n";
    assert_eq!(Project::new(source).skipped(&[]), NONE);
}

#[test]
fn reads_that_roots_group_differently_are_one_finding() {
    let call = |root: &str, count: usize| {
        format!("# file: {root}/main.tf\nmodule \"m\" {{\n  source = \"../m\"\n  n = {count}\n}}\n")
    };
    let module = "variable \"n\" {}\ndata \"aws_ami\" \"a\" {\n  count = var.n\n  depends_on = [aws_sqs_queue.jobs]\n}\n\
                  data \"aws_ami\" \"b\" { depends_on = [aws_sqs_queue.jobs] }\n";
    let finding = only_finding(&format!("{}{}# file: m/main.tf\n{QUEUE}{module}", call("one", 0), call("two", 1)));
    assert_eq!(finding["roots"], serde_json::json!(["one", "two"]));
}

#[test]
fn a_missing_file_that_is_only_a_fallback_is_not_listed() {
    let source = "variable \"stage\" {}\noutput \"o\" { value = file(\"${coalesce(var.stage, \"none\")}.yaml\") }\n";
    assert_eq!(Project::new(source).skipped(&[]), NONE);
}

#[test]
fn a_deployment_is_not_told_to_keep_its_first_value() {
    for argument in ["triggers", "variables"] {
        let finding = only_finding(&format!(
            "resource \"aws_api_gateway_deployment\" \"live\" {{ {argument} = {{ at = timestamp() }} }}\n"
        ));
        assert!(text(&finding["message"]).ends_with("is replaced on every plan"), "{finding}");
        assert!(text(&finding["help"]).starts_with("put a hash of what it deploys in `triggers`"), "{finding}");
        assert!(finding["fix"].is_null());
    }
}
