//! A skill that only ever grows stops being read. So when one is full, a new rule has to replace a
//! weaker one, and rules that do harm or never apply are put up for retirement.

use std::collections::BTreeSet;

use serde::Serialize;

use super::impact::{Impact, Verdict};
use crate::base::git::Snapshot;
use crate::knowledge::skill::{self, Shelf, Suggestion, SuggestionId};
use crate::store::config::Config;

/// How much of its budget a skill uses.
#[derive(Debug, Serialize)]
pub struct Usage {
    pub path: String,
    pub rules: usize,
    pub bytes: usize,
    pub lines: usize,
}

pub struct Budget<'a> {
    config: &'a Config,
    files: &'a Snapshot<'a>,
    adopted: Vec<(&'a Suggestion, &'a Impact)>,
    /// Rules that some suggestion already replaces or retires.
    taken: BTreeSet<SuggestionId>,
    /// Suggestions that will add a rule once they are adopted.
    promised: Vec<Suggestion>,
}

impl Usage {
    pub fn of<'s>(
        files: &Snapshot<'_>,
        path: &str,
        adopted: impl Iterator<Item = &'s Suggestion>,
    ) -> Self {
        let text = files.read(path).ok().flatten().unwrap_or_default();
        Self {
            path: path.to_owned(),
            rules: adopted.filter(|it| it.target == path).count(),
            bytes: text.len(),
            lines: text.iter().filter(|&&byte| byte == b'\n').count(),
        }
    }

    fn has_room(&self, config: &Config, more: &[&Suggestion]) -> bool {
        let line = |it: &&Suggestion| format!("- {} {}\n", it.rule, skill::marker(&it.id));
        let bytes: usize = more.iter().map(|it| line(it).len()).sum();
        let (budgets, fits) =
            (&config.check.budgets, |size: usize, most: usize| most == 0 || size <= most);
        fits(self.rules + more.len(), config.gepa.max_rules)
            && fits(self.bytes + bytes, budgets.skill)
            && fits(self.lines + more.len(), budgets.skill_lines)
    }
}

impl<'a> Budget<'a> {
    pub fn new(
        config: &'a Config,
        files: &'a Snapshot<'a>,
        shelved: &'a [(Shelf, Suggestion)],
        impacts: &'a [Impact],
    ) -> Self {
        let on = |shelf| shelved.iter().filter(move |it| it.0 == shelf).map(|it| &it.1);
        let measured =
            |it: &'a Suggestion| Some((it, impacts.iter().find(|impact| impact.id == it.id)?));
        Self {
            config,
            files,
            adopted: on(Shelf::Applied).filter_map(measured).collect(),
            taken: on(Shelf::Pending).filter_map(Suggestion::removes).cloned().collect(),
            promised: on(Shelf::Pending).filter(|it| it.removes().is_none()).cloned().collect(),
        }
    }

    /// The suggestion as it fits its skill, perhaps in another rule's place. `None` if it does not.
    pub fn fit(&mut self, mut new: Suggestion) -> Option<Suggestion> {
        let promised = self.promised.iter().filter(|it| it.target == new.target);
        if self.has_room(&new.target, &Vec::from_iter(promised.chain([&new]))) {
            self.promised.push(new.clone());
            return Some(new);
        }
        let is_useless = |impact: &Impact| impact.verdict == Verdict::Harmed || impact.dormant;
        let may_go = self.adopted.iter().filter(|(old, impact)| {
            let is_weaker = impact.verdict != Verdict::Helped
                && old.evidence.is_some()
                && old.score() < new.score();
            old.target == new.target
                && !self.taken.contains(&old.id)
                && (is_useless(impact) || is_weaker)
        });
        let (weakest, _) = may_go.min_by(|a, b| {
            is_useless(b.1).cmp(&is_useless(a.1)).then(a.0.score().total_cmp(&b.0.score()))
        })?;
        self.taken.insert(weakest.id.clone());
        new.replaces = Some(weakest.id.clone());
        Some(new)
    }

    /// Suggestions to take rules out, each with its reason.
    pub fn retirements(&self) -> Vec<(Suggestion, String)> {
        let retire = |&(old, impact): &(&Suggestion, &Impact)| {
            let reason = match impact.verdict {
                Verdict::Harmed => format!("Runs that got this rule did worse: {}.", impact.reason),
                _ if impact.dormant && !self.has_room(&old.target, &[old]) => {
                    format!(
                        "Its skill is full, and none of the {} runs that got this rule had a use for it.",
                        impact.given
                    )
                }
                _ => return None,
            };
            let id = SuggestionId::of(&["retire", old.id.as_str()]);
            let blank = Suggestion::new(
                id,
                old.kind,
                old.rule.clone(),
                old.target.clone(),
                old.agents.clone(),
            );
            Some((Suggestion { retires: Some(old.id.clone()), ..blank }, reason))
        };
        self.adopted
            .iter()
            .filter(|(old, _)| !self.taken.contains(&old.id))
            .filter_map(retire)
            .collect()
    }

    fn has_room(&self, target: &str, more: &[&Suggestion]) -> bool {
        Usage::of(self.files, target, self.adopted.iter().map(|it| it.0))
            .has_room(self.config, more)
    }
}
