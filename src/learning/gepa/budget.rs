//! Keeps skills and instruction files within their size limits, because a file that only grows
//! stops being read. When one is full, a new rule has to replace a weaker rule. Rules that do harm or never apply are
//! suggested for retirement.

use std::collections::BTreeSet;

use serde::Serialize;

use super::impact::{Impact, Verdict, retirement_id};
use crate::base::document::Document;
use crate::base::git::Snapshot;
use crate::base::text;
use crate::knowledge::skill::{self, Suggestion, SuggestionId, SuggestionState};
use crate::store::config::Config;

/// How many bytes the markers and the heading of penta's section of rules take in an instruction
/// file.
const EMPTY_SECTION: usize = 84;

/// How many rules, bytes and lines one skill has, or the section of rules in an instruction file.
#[derive(Debug, Serialize)]
pub struct Usage {
    pub path: String,
    pub rules: usize,
    pub bytes: usize,
    pub lines: usize,
}

/// Tracks how many more rules, bytes and lines each skill can take while new suggestions are being
/// made.
pub struct Budget<'a> {
    config: &'a Config,
    files: &'a Snapshot<'a>,
    adopted: Vec<&'a Suggestion>,
    /// The adopted rules whose impact has been measured. Only such rules are proposed for
    /// replacement or removal.
    measured: Vec<(&'a Suggestion, &'a Impact)>,
    /// The adopted rules that some suggestion already replaces or retires.
    already_leaving: BTreeSet<SuggestionId>,
    /// The suggestions that will add a rule to a skill once they are adopted.
    pending_rules: Vec<Suggestion>,
}

impl Usage {
    pub fn of<'s>(
        files: &Snapshot<'_>,
        path: &str,
        adopted: impl Iterator<Item = &'s Suggestion>,
    ) -> Self {
        let bytes = files.read(path).ok().flatten().unwrap_or_default();
        let whole = text::decode(&bytes).into_owned();
        let is_there = |it: &&Suggestion| {
            let is_kept = whole.contains(&skill::marker(&it.id)) || whole.contains(&it.rule);
            it.paths().any(|it| it == path)
                && !it.stands_in_place()
                && (is_kept || it.evolution.is_some())
        };
        let rules = adopted.filter(is_there).count();
        let section = || {
            let file = Document::parse_prose(path, bytes.clone()).ok()?;
            bytes.get(file.marked_section(skill::RULES_SECTION).ok()??)
        };
        let counted = if skill::is_instruction_file(path) {
            section().unwrap_or_default()
        } else {
            &bytes[..]
        };
        let lines = counted.iter().filter(|&&byte| byte == b'\n').count();
        Self { path: path.to_owned(), rules, bytes: counted.len(), lines }
    }

    fn can_hold(&self, config: &Config, more: &[&Suggestion]) -> bool {
        let line = |it: &&Suggestion| format!("- {}\n", skill::written(it, false));
        let bytes: usize = more.iter().map(|it| line(it).len()).sum();
        let fits = |size: usize, most: usize| most == 0 || size <= most;
        let budgets = &config.check.budgets;
        let has_room = if skill::is_instruction_file(&self.path) {
            fits(self.bytes.max(EMPTY_SECTION) + bytes, config.gepa.max_section_bytes)
        } else {
            fits(self.bytes + bytes, budgets.skill)
                && fits(self.lines + more.len(), budgets.skill_lines)
        };
        has_room && fits(self.rules + more.len(), config.gepa.max_rules)
    }
}

impl<'a> Budget<'a> {
    pub fn new(
        config: &'a Config,
        files: &'a Snapshot<'a>,
        on_file: &'a [(SuggestionState, Suggestion)],
        impacts: &'a [Impact],
    ) -> Self {
        let in_state = |wanted| {
            on_file
                .iter()
                .filter(move |(state, _)| *state == wanted)
                .map(|(_, suggestion)| suggestion)
        };
        let measured =
            |it: &'a Suggestion| Some((it, impacts.iter().find(|impact| impact.id == it.id)?));
        Self {
            config,
            files,
            adopted: in_state(SuggestionState::Applied).collect(),
            measured: in_state(SuggestionState::Applied).filter_map(measured).collect(),
            already_leaving: in_state(SuggestionState::Pending)
                .filter_map(Suggestion::removes)
                .cloned()
                .collect(),
            pending_rules: in_state(SuggestionState::Pending)
                .filter(|it| it.removes().is_none() && !it.stands_in_place())
                .cloned()
                .collect(),
        }
    }

    /// Fits a new suggestion into its skill, marking it as replacing a weaker rule if the skill is
    /// full. Returns `None` if there is no room and no weaker rule.
    pub fn fit(&mut self, mut new: Suggestion) -> Option<Suggestion> {
        if new.stands_in_place() {
            return Some(new);
        }
        let pending_rules = self.pending_rules.iter().filter(|it| it.target == new.target);
        if self.can_hold(&new.target, &Vec::from_iter(pending_rules.chain([&new]))) {
            self.pending_rules.push(new.clone());
            return Some(new);
        }
        let is_useless = |impact: &Impact| impact.verdict == Verdict::Harmed || impact.dormant;
        let replaceable = self.measured.iter().filter(|(old, impact)| {
            // The score of a topic cannot be compared with that of a mined lesson.
            let is_weaker = impact.verdict != Verdict::Helped
                && old.evidence.is_some()
                && new.topic.is_none()
                && old.score() < new.score();
            old.target == new.target
                && !old.stands_in_place()
                && !self.already_leaving.contains(&old.id)
                && (is_useless(impact) || is_weaker)
        });
        let (weakest, _) = replaceable.min_by(|(a, a_impact), (b, b_impact)| {
            let useless_first = is_useless(b_impact).cmp(&is_useless(a_impact));
            useless_first.then(a.score().total_cmp(&b.score()))
        })?;
        self.already_leaving.insert(weakest.id.clone());
        new.replaces = Some(weakest.id.clone());
        Some(new)
    }

    /// Suggests retiring the rules that did harm, and those that nothing needs any more. Each
    /// suggestion comes with its reason.
    pub fn retirements(&self) -> Vec<(Suggestion, String)> {
        let retire = |&(old, impact): &(&Suggestion, &Impact)| {
            // Such a rule is a corrected line of a person's file, which would be wrong again without it.
            if old.stands_in_place() && impact.verdict != Verdict::Harmed {
                return None;
            }
            let reason = impact.why_retire(!self.can_hold(&old.target, &[old]))?;
            let id = retirement_id(&old.id);
            let blank = Suggestion::new(
                id,
                old.kind,
                old.rule.clone(),
                old.target.clone(),
                old.agents.clone(),
            );
            Some((Suggestion { retires: Some(old.id.clone()), ..blank }, reason))
        };
        self.measured
            .iter()
            .filter(|(old, _)| !self.already_leaving.contains(&old.id))
            .filter_map(retire)
            .collect()
    }

    fn can_hold(&self, target: &str, more: &[&Suggestion]) -> bool {
        Usage::of(self.files, target, self.adopted.iter().copied()).can_hold(self.config, more)
    }
}
