//! Entries of `ignore_changes` that cover nothing.

use indexmap::IndexMap;
use tfsettle_engine::changes::{self, Action, Change};
use tfsettle_engine::model::{IgnoreEffect, Instance, ignore_effect};
use tfsettle_engine::module::{IgnoreEntry, IgnoreStep};
use tfsettle_engine::syntax::quote;
use tfsettle_engine::value::Value;
use tfsettle_engine::version::{Constraint, Version};
use tfsettle_engine::{Facts, Model};

use super::volatile_value;
use crate::analysis::{Analysis, Unsettled};
use crate::blame::{self, short_name};
use crate::draft::Draft;
use crate::volatility::Sink;
use crate::{Finding, Label, ProviderFacts, Rule, Severity, fixes};

/// Why an entry does nothing.
struct Fault {
    reason: String,
    remedy: Remedy,
    /// The keys that it was meant to cover.
    meant: Vec<String>,
}

enum Remedy {
    Write(String),
    Remove,
    Advice(String),
}

/// Takes out of `sinks` the volatile values that a failing entry was meant to cover.
pub fn check<'a>(analysis: &Analysis<'_, 'a>, sinks: &mut Vec<Sink<'_, 'a>>) -> Vec<Draft<'a>> {
    let (mut drafts, mut by_holder) = (Vec::new(), IndexMap::<_, Vec<_>>::new());
    sinks.drain(..).for_each(|sink| by_holder.entry(sink.instance().map(|holder| holder.id)).or_default().push(sink));
    for &instance in analysis.model.instances.iter().filter(|instance| instance.is_managed()) {
        for entry in &instance.resource.lifecycle.ignored {
            let own = by_holder.entry(Some(instance.id)).or_default();
            let Some(fault) = fault(instance, entry).or_else(|| merged_tags(entry, own)) else { continue };
            let is_meant = |sink: &mut Sink| {
                sink.keys.iter().zip(&fault.meant).all(|(key, meant)| key == meant || meant.contains('*'))
            };
            let missed: Vec<_> = own.extract_if(.., is_meant).collect();
            drafts.push(report(analysis, instance, entry, fault, &missed));
        }
    }
    sinks.extend(by_holder.into_values().flatten());
    drafts
}

fn names(entry: &IgnoreEntry) -> Vec<String> {
    entry.path.iter().filter_map(IgnoreStep::name).map(str::to_owned).collect()
}

fn fault(instance: &Instance, entry: &IgnoreEntry) -> Option<Fault> {
    let meant = names(entry);
    let (reason, remedy) = match ignore_effect(instance, entry) {
        IgnoreEffect::DotOnMap(index) => {
            ("a map key written with a dot matches nothing", with_key(entry, index, entry.path[index].name()?))
        }
        IgnoreEffect::UnknownMap => {
            let advice = "keep the map's keys known: do not filter on, `try` or re-encode a volatile value \
                          (`v != null` is safe); or ignore `all`";
            ("the whole map is unknown at plan", Remedy::Advice(advice.to_owned()))
        }
        IgnoreEffect::Works if ProviderFacts::ignoring_keeps_known(instance.type_name(), entry.attribute()) => {
            return None;
        }
        IgnoreEffect::Works if is_computed_only(instance, &meant) => {
            ("only the provider sets it, so it is never compared", Remedy::Remove)
        }
        IgnoreEffect::Works => return misspelled_key(instance, entry, meant),
    };
    Some(Fault { reason: reason.to_owned(), remedy, meant })
}

fn misspelled_key(instance: &Instance, entry: &IgnoreEntry, meant: Vec<String>) -> Option<Fault> {
    let (IgnoreStep::Key(key), [map @ .., _]) = (entry.path.last()?, meant.as_slice()) else { return None };
    let keys = configured_keys(instance, map);
    if keys.contains(&key.as_str()) {
        return None;
    }
    if key.contains('*') {
        let remedy = Remedy::Advice(format!("list each key, or ignore all of `{}`", map.join(".")));
        return Some(Fault { reason: "keys have no wildcards".to_owned(), remedy, meant });
    }
    let is_listed = |real: &str| instance.ignores(&map.iter().map(String::as_str).chain([real]).collect::<Vec<_>>());
    let real = keys.into_iter().find(|real| real.eq_ignore_ascii_case(key) && !is_listed(real))?;
    Some(Fault {
        reason: format!("the key is spelled {}", quote(real)),
        remedy: with_key(entry, entry.path.len() - 1, real),
        meant: [map, &[real.to_owned()]].concat(),
    })
}

fn with_key(entry: &IgnoreEntry, index: usize, key: &str) -> Remedy {
    let mut path = entry.path.clone();
    path[index] = IgnoreStep::Key(key.into());
    Remedy::Write(IgnoreEntry { span: entry.span, path }.to_string())
}

/// An older provider may have let the attribute be set, so one that is set is never counted.
fn is_computed_only(instance: &Instance, names: &[String]) -> bool {
    let is_set = |length: usize| configured_keys(instance, &names[..length - 1]).contains(&names[length - 1].as_str());
    names[0] != "tags_all"
        && (1..=names.len()).any(|length| {
            ProviderFacts.is_computed_only(instance.type_name(), &names[..length].join(".")) && !is_set(length)
        })
}

fn configured_keys<'a>(instance: &Instance<'a>, path: &[String]) -> Vec<&'a str> {
    let step = |value: Value<'a>| value.as_list().map_or(Some(value), |list| list.items.first().copied());
    let value = path.iter().try_fold(instance.config, |value, name| step(value.get(name)?));
    value.and_then(|value| value.as_map()).map_or(Vec::new(), |map| map.entries.iter().map(|entry| entry.0).collect())
}

/// The stale value is read back into `tags`, where the plan then finds it.
fn merged_tags(entry: &IgnoreEntry, sinks: &[Sink]) -> Option<Fault> {
    let meant: Vec<String> = std::iter::once("tags".to_owned()).chain(names(entry).into_iter().skip(1)).collect();
    let is_missed = |sink: &Sink| sink.keys.iter().zip(&meant).all(|(key, meant)| key == meant);
    (entry.attribute() == "tags_all" && sinks.iter().any(is_missed)).then(|| Fault {
        reason: "the old value is read back into `tags`".to_owned(),
        remedy: Remedy::Write(entry.to_string().replacen("tags_all", "tags", 1)),
        meant,
    })
}

fn report<'a>(
    analysis: &Analysis<'_, 'a>,
    instance: &'a Instance<'a>,
    entry: &IgnoreEntry,
    fault: Fault,
    missed: &[Sink<'_, 'a>],
) -> Draft<'a> {
    let model = analysis.model;
    let place = blame::editable_place(instance.module, &[], entry.span);
    let severity = match missed {
        [] if instance.module.is_downloaded => Severity::Hint,
        [] => Severity::Warning,
        _ => Severity::Error,
    };
    let message = format!("ignoring `{entry}` in {} does nothing: {}", short_name(instance), fault.reason);
    let mut finding = Finding::new(
        Rule::IneffectiveIgnore,
        severity,
        instance.address(),
        Label::new(place, "has no effect"),
        message,
    );
    finding.relate(Label::new(entry.span, "has no effect").at(instance.address()));
    let (help, fix) = match fault.remedy {
        Remedy::Write(corrected) => (format!("write `{corrected}`"), fixes::rewrite_entry(model, entry, &corrected)),
        Remedy::Remove => ("remove the entry".to_owned(), fixes::remove_entry(model, instance, entry)),
        Remedy::Advice(advice) => (advice, None),
    };
    (finding.help, finding.fix) = (help + drift_note(model), fix.filter(|_| !instance.module.is_downloaded));
    blame::say_where_to_act(&mut finding, instance.module);
    match missed.iter().min_by_key(|sink| sink.conditions.len()) {
        Some(sink) => {
            let (made_at, source) = sink.source();
            if blame::is_on_disk(model, made_at) {
                finding.relate(Label::new(made_at, format!("{source} differs on every run, and is not ignored")));
            }
            blame::qualify(model, &mut finding, &[instance.existence], &sink.conditions);
            // The entry is wrong whether or not the value is volatile.
            finding.severity = finding.severity.max(if instance.existence.disabled_by.is_none() {
                Severity::Warning
            } else {
                Severity::Hint
            });
        }
        None => blame::qualify(model, &mut finding, &[instance.existence.unguarded()], &[]),
    }
    Draft::new(finding, missed.iter().filter_map(volatile_value::change).collect())
}

fn drift_note(model: &Model) -> &'static str {
    let shows_all_drift = Constraint::between(Version([0, 15, 4]), Version([1, 1, u32::MAX]));
    match model.versions.terraform.overlaps(&shows_all_drift) {
        true => {
            ". In Terraform 0.15.4 to 1.1 the \"changed outside of Terraform\" note ignores `ignore_changes`; \
             upgrading to 1.2 cures it"
        }
        false => "",
    }
}

/// `ignore_changes = all` does not stop `replace_triggered_by`.
pub fn check_triggers<'a>(analysis: &Analysis<'_, 'a>, unsettled: &Unsettled) -> Vec<Draft<'a>> {
    let report = |instance: &&'a Instance<'a>| {
        let all = instance.resource.lifecycle.ignores_all.filter(|_| unsettled.contains_key(&instance.id))?;
        let (watched, _, span) =
            changes::triggers(instance).into_iter().find(|(watched, ..)| unsettled.contains_key(&watched.id))?;
        let message = format!(
            "ignoring all changes does not stop `replace_triggered_by` from replacing {}",
            short_name(instance)
        );
        let primary = Label::new(blame::editable_place(instance.module, &[], all), "does not cover triggers");
        let mut finding = Finding::new(Rule::IneffectiveIgnore, Severity::Error, instance.address(), primary, message);
        finding.relate(Label::new(span, "changes on every plan").at(watched.address()));
        finding.help =
            format!("make {} settle, or stop watching it{}", short_name(watched), drift_note(analysis.model));
        blame::qualify(analysis.model, &mut finding, &[instance.existence], &[]);
        Some(Draft::new(finding, vec![Change::new(instance, Action::Replace)]))
    };
    analysis.model.instances.iter().filter_map(report).collect()
}
