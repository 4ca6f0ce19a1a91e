//! Finds the settings that a change makes less strict or less private.

use std::collections::BTreeSet;
use std::fmt::Display;

use regex::Regex;

use super::read::readable;
use crate::base::git::Snapshot;
use crate::base::trace::AgentId;
use crate::base::{Error, text};
use crate::knowledge::skill::Skills;
use crate::store::config::{self, Config, GateMode, Level, Module, Thresholds};

/// The rules of `penta check` that only ever warn, so that setting one to `warning` in
/// `check.severity` weakens nothing.
const ONLY_WARN: &[&str] =
    &["agent-skills", "repeated-rule", "unusable-note", "weakened-safeguard"];

/// The weakened settings found so far, each as its dotted key and a description of the change.
#[derive(Default)]
struct Weakened {
    changes: Vec<(String, String)>,
}

pub fn weakened(before: &Snapshot<'_>, after: &Snapshot<'_>) -> Vec<Error> {
    // Settings that cannot be read after the change are an error of another rule.
    let Ok((new, _)) = Config::load(after) else { return Vec::new() };
    let old = Config::load(before).map(|(config, _)| config).unwrap_or_default();
    let mut found = Weakened::default();
    found.stages(&old, &new);
    found.learning(&old, &new);
    found.gates(&old, &new);
    found.privacy(&old, &new);
    found.checks(&old, &new);
    found.skills(after, &old, &new);
    found.docs(&old, &new);

    let file = readable(after, config::PATH);
    let place = |(key, what): (String, String)| {
        let line = file.as_ref().map_or(1, |file| file.line_of(&key));
        Error::new(format!("{} {what}", text::code(&key, 200))).at(config::PATH, line)
    };
    found.changes.into_iter().map(place).collect()
}

impl Weakened {
    fn stages(&mut self, old: &Config, new: &Config) {
        let named: BTreeSet<_> = old.agents.keys().chain(new.agents.keys()).collect();
        // An agent that the settings do not name has the project's thresholds.
        let mut ids = (0_u32..).filter_map(|number| number.to_string().parse::<AgentId>().ok());
        let Some(unnamed) = ids.find(|id| !named.contains(id)) else { return };
        let lowered_for = |agent| Self::of_thresholds(old.thresholds(agent), new.thresholds(agent));
        let for_all = lowered_for(&unnamed).changes;
        self.changes.extend(for_all.iter().cloned());
        for agent in named.iter().copied() {
            let own = lowered_for(agent).changes.into_iter().filter(|it| !for_all.contains(it));
            self.changes.extend(own.map(|(key, what)| (format!("agents.{agent}.{key}"), what)));
        }
    }

    fn of_thresholds(old: Thresholds, new: Thresholds) -> Self {
        let mut found = Self::default();
        for (key, old, new) in [
            ("stages.candidate.successes", old.candidate_successes, new.candidate_successes),
            ("stages.permanent.successes", old.permanent_successes, new.permanent_successes),
            ("stages.evolved.high_quality", old.evolved_high_quality, new.evolved_high_quality),
            ("stages.evolved.adopted", old.evolved_adopted, new.evolved_adopted),
        ] {
            found.lowered(key, old, new);
        }
        found.lowered("stages.permanent.rate", old.permanent_rate, new.permanent_rate);
        found.switched_on("stages.count_unverified", old.count_unverified, new.count_unverified);
        found
    }

    fn learning(&mut self, old: &Config, new: &Config) {
        let (was, is) = (&old.gepa, &new.gepa);
        self.lowered("gepa.min_runs", was.min_runs, is.min_runs);
        self.lowered("gepa.min_tasks", was.min_tasks, is.min_tasks);
        self.raised("gepa.false_discovery_rate", was.false_discovery_rate, is.false_discovery_rate);
        self.limit_raised("gepa.max_rules", was.max_rules, is.max_rules);

        self.lowered("eval.repeat", old.eval.repeat, new.eval.repeat);
        let has_other_evaluator =
            old.eval.evaluator.is_some() && old.eval.evaluator != new.eval.evaluator;
        self.note_if(has_other_evaluator, "eval.evaluator", "is changed, so cases score otherwise");
        self.switched_on(
            "evolve.deterministic",
            old.evolve.deterministic,
            new.evolve.deterministic,
        );

        let (was, is) = (&old.library.markers, &new.library.markers);
        let has_more = |one: &[String], other: &[String]| one.iter().any(|it| !other.contains(it));
        let (gains, loses) =
            (has_more(&is.success, &was.success), has_more(&was.failure, &is.failure));
        self.note_if(gains, "library.markers.success", "takes more answers for successes");
        self.note_if(loses, "library.markers.failure", "takes fewer answers for failures");

        let (was, is) = (&old.watch.thresholds, &new.watch.thresholds);
        self.raised("watch.thresholds.decline", was.decline, is.decline);
        self.lowered("watch.thresholds.decline_chance", was.decline_chance, is.decline_chance);
        self.raised("watch.thresholds.error_tasks", was.error_tasks, is.error_tasks);
        for name in old.watch.scanners.keys().filter(|it| !new.watch.scanners.contains_key(*it)) {
            self.note_if(true, &format!("watch.scanners.{name}"), "is removed");
        }
    }

    fn gates(&mut self, old: &Config, new: &Config) {
        let (was, is) = (&old.gate, &new.gate);
        self.note_if(
            old.is_on(Module::Gate) && !new.is_on(Module::Gate),
            "modules",
            "loses `gate`",
        );
        self.switched_off("gate.hooks", was.hooks, is.hooks);
        self.switched_off("gate.review_unattended", was.review_unattended, is.review_unattended);
        let stops_waiting = was.mode == GateMode::Sync && is.mode != GateMode::Sync;
        self.note_if(stops_waiting, "gate.mode", "now lets work out before it is reviewed");
        self.lowered("gate.sample", was.sample, is.sample);
        self.patterns_lost("gate.sensitive", &was.sensitive, &is.sensitive);

        self.switched_off("review.protected", old.review.protected, new.review.protected);
        let what = "is changed, so roles and the allowlist may come from another branch";
        self.note_if(old.review.base != new.review.base, "review.base", what);
    }

    fn privacy(&mut self, old: &Config, new: &Config) {
        let (was, is) = (&old.library, &new.library);
        self.switched_on("library.journal_text", was.journal_text, is.journal_text);
        self.switched_on("library.share_prompts", was.share_prompts, is.share_prompts);
        self.switched_on("gepa.mine_tenants", old.gepa.mine_tenants, new.gepa.mine_tenants);
        self.patterns_lost("redact.patterns", &old.redact.patterns, &new.redact.patterns);
        let [was, is] = [old, new].map(|it| it.traces.store.as_ref().map(ToString::to_string));
        self.note_if(is.is_some() && is != was, "traces.store", "sends full traces to a new place");
        self.raised("traces.keep_days", old.traces.keep_days, new.traces.keep_days);
    }

    fn checks(&mut self, old: &Config, new: &Config) {
        let (was, is) = (&old.check, &new.check);
        for rule in was.severity.keys().chain(is.severity.keys()).collect::<BTreeSet<_>>() {
            let default = ONLY_WARN.contains(&rule.as_str()).then_some(Level::Warning);
            let [was, is] = [was, is].map(|it| it.severity.get(rule).copied().or(default));
            let what = match is {
                Some(Level::Off) => "switches the rule off",
                Some(Level::Warning) => "lowers the rule to a warning",
                _ => "no longer makes every finding an error",
            };
            let is_lowered = Level::strictness(is) < Level::strictness(was);
            self.note_if(is_lowered, &format!("check.severity.{rule}"), what);
        }
        let (was, is) = (&was.budgets, &is.budgets);
        self.limit_raised("check.budgets.memory", was.memory, is.memory);
        self.limit_raised("check.budgets.suggestion", was.suggestion, is.suggestion);
        self.limit_raised("check.budgets.wiki", was.wiki, is.wiki);
        self.limit_raised("check.budgets.skill", was.skill, is.skill);
        self.limit_raised("check.budgets.skill_lines", was.skill_lines, is.skill_lines);
    }

    /// Records a skill that still exists, but that the changed `skills` globs no longer match.
    fn skills(&mut self, files: &Snapshot<'_>, old: &Config, new: &Config) {
        if old.skills == new.skills {
            return;
        }
        let [was, is] =
            [old, new].map(|it| Skills::find(files, it).map_or(Vec::new(), |it| it.paths));
        if let Some(path) = was.iter().find(|path| !is.contains(path)) {
            let path = text::code(path, 200);
            self.note_if(true, "skills", format!("no longer has {path} checked as a skill"));
        }
    }

    fn docs(&mut self, old: &Config, new: &Config) {
        for entry in &old.docs.entries {
            let is_lost = !new.docs.entries.contains(entry) && !new.docs.matches(entry);
            self.note_if(
                is_lost,
                "docs",
                format!("no longer has {} checked", text::code(entry, 200)),
            );
        }
    }

    fn note_if(&mut self, is_weaker: bool, key: &str, what: impl Display) {
        self.changes.extend(is_weaker.then(|| (key.to_owned(), what.to_string())));
    }

    fn lowered<T: PartialOrd + Display>(&mut self, key: &str, old: T, new: T) {
        self.note_if(new < old, key, format_args!("is lowered from {old} to {new}"));
    }

    fn raised<T: PartialOrd + Display>(&mut self, key: &str, old: T, new: T) {
        self.note_if(new > old, key, format_args!("is raised from {old} to {new}"));
    }

    /// Records a setting as weakened if it is a limit that the change raises or removes. A value of
    /// 0 means no limit.
    fn limit_raised(&mut self, key: &str, old: usize, new: usize) {
        match (old, new) {
            (0, _) => {}
            (_, 0) => self.note_if(true, key, format_args!("was {old}, and is now unlimited")),
            _ => self.raised(key, old, new),
        }
    }

    fn switched_on(&mut self, key: &str, old: bool, new: bool) {
        self.note_if(!old && new, key, "is switched on");
    }

    fn switched_off(&mut self, key: &str, old: bool, new: bool) {
        self.note_if(old && !new, key, "is switched off");
    }

    /// Records how many patterns a setting lost. The patterns are not quoted, since one may spell
    /// out a secret.
    fn patterns_lost(&mut self, key: &str, old: &[Regex], new: &[Regex]) {
        let is_kept = |pattern: &Regex| new.iter().any(|it| it.as_str() == pattern.as_str());
        let lost = old.iter().filter(|pattern| !is_kept(pattern)).count();
        let what = format!("has {} removed or changed", text::count(lost, "pattern"));
        self.note_if(lost > 0, key, what);
    }
}
