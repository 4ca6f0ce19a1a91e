//! Runs the Genetic-Pareto search for a better skill. It picks a version of the skill (the parent),
//! finds evaluation cases on which that falls short, asks the model for edits, and keeps the edited
//! version (the child) if it does better.
//!
//! The published algorithm runs every kept child on all validation cases. To save trials, a child
//! is here assumed to score as its parent does until it is run, which happens while the search
//! looks for the next cases to learn from. Harm to a few cases can therefore go unseen, unless the
//! held-out cases share it. Mined lessons for the skill are tried first, since they need no model.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde::Serialize;

use super::budget::{Budget, Halt};
use super::candidate::Candidate;
use super::pool::{Member, Pool};
use super::precheck::Precheck;
use super::reflect::{self, Rejected, Shortfall};
use crate::base::document::{Document, Revision};
use crate::base::relevance::content_terms;
use crate::base::safeguard::Bypass;
use crate::knowledge::skill::{LESSONS_HEADING, Origin, bypass_in};

/// How many failing evaluation cases the model is shown at once when it is asked to edit a skill.
const MINIBATCH: usize = 3;
/// How many evaluation cases that went well before an edit of the skill are run again after it, to
/// check that the edit does no harm there.
const REGRESSION_CASES: usize = 2;
/// How many times in a row the model's edits of the skill may fail to improve one evaluation case
/// before the search gives that case up.
const MAX_TRIES_PER_CASE: usize = 8;
/// How many times in a row the model may be asked for edits of the skill, with none of them kept,
/// before the search ends.
const MAX_FAILURES: usize = 20;

/// Counts of the edited versions of a skill that a search proposed, by what became of them.
#[derive(Debug, Default, Clone, Copy, Serialize)]
pub struct Tally {
    pub kept: usize,
    pub no_better: usize,
    /// How many proposed edits of the skill were refused before any evaluation, for example as
    /// repeats, as copies of a case's text, or for getting round a safeguard.
    pub refused: usize,
    pub merges: usize,
}

/// The state of one search for a better version of a skill.
pub struct Search<'a, 'l> {
    pub pool: Pool,
    pub tally: Tally,
    /// The different ways in which proposed edits of the skill would have got round a safeguard.
    /// Those edits were refused.
    pub left_out: Vec<Bypass>,
    budget: &'a mut Budget<'l>,
    precheck: &'a Precheck<'a>,
    start: &'a Document,
    random: Rng,
    rejected: Vec<Rejected>,
    /// For each evaluation case, how many times the model was asked for edits that help on it, with
    /// none kept, since its score last improved.
    tries: BTreeMap<usize, usize>,
    merges_tried: BTreeSet<(usize, usize)>,
}

impl<'a, 'l> Search<'a, 'l> {
    pub fn new(
        budget: &'a mut Budget<'l>,
        precheck: &'a Precheck<'a>,
        start: &'a Document,
        mut cases: Vec<usize>,
        seed: u64,
    ) -> Self {
        let mut random = Rng::with_seed(seed);
        random.shuffle(&mut cases);
        let first = Member::new(
            Candidate { edits: Vec::new(), skill: start.clone() },
            Origin::Start,
            Vec::new(),
        );
        Self {
            pool: Pool { members: vec![first], cases },
            tally: Tally::default(),
            left_out: Vec::new(),
            budget,
            precheck,
            start,
            random,
            rejected: Vec::new(),
            tries: BTreeMap::new(),
            merges_tried: BTreeSet::new(),
        }
    }

    /// Tries adding each mined lesson to the skill, and then tries the model's edits until
    /// something stops the search. Returns what stopped it.
    pub fn run(&mut self, lessons: &[String]) -> Halt {
        if let Err(halt) = self.try_lessons(lessons) {
            return halt;
        }
        let Err(halt) = self.evolve();
        halt
    }

    /// Explains why the search for a better skill found no version that beats the original.
    pub fn no_gain_reason(&self) -> String {
        match (self.tally, self.rejected.last()) {
            (Tally { kept: 0, no_better: 0, .. }, Some(last)) => {
                format!("every edit was refused without a trial, the last because {}", last.why)
            }
            (Tally { kept: 0, no_better: 0, .. }, None) => "no edit was tried".into(),
            _ => "no edit did better on the search's cases".into(),
        }
    }

    /// Tries adding each mined lesson to the skill, and evaluates that on the cases whose tasks
    /// share the most words with the lesson.
    fn try_lessons(&mut self, lessons: &[String]) -> Result<(), Halt> {
        for lesson in lessons {
            let edits = [Revision {
                section: LESSONS_HEADING.into(),
                old: None,
                new: Some(lesson.clone()),
            }];
            let parent = self.pool.ranked()[0];
            let near = self.nearest(&edits, self.pool.cases.clone());
            for batch in near.chunks(MINIBATCH).take(2) {
                self.measure(parent, batch)?;
                let short: Vec<_> =
                    batch.iter().copied().filter(|&it| self.falls_short(parent, it)).collect();
                if !short.is_empty() {
                    self.try_child(parent, &edits, &short, Origin::Lesson)?;
                    break;
                }
            }
        }
        Ok(())
    }

    fn evolve(&mut self) -> Result<std::convert::Infallible, Halt> {
        let mut failures = 0;
        // The parents that have no case left to improve on.
        let mut exhausted = BTreeSet::new();
        while failures < MAX_FAILURES {
            self.merge()?;
            let mut winners = self.pool.winners();
            winners.retain(|it| !exhausted.contains(it));
            let Some(parent) = self.random.choice(winners) else { return Err(Halt::NothingLeft) };
            let batch = self.minibatch(parent)?;
            if batch.is_empty() {
                exhausted.insert(parent);
                continue;
            }
            let is_kept = match self.reflect(parent, &batch)? {
                Some(edits) => self.try_child(parent, &edits, &batch, Origin::Reflection)?,
                None => false,
            };
            failures = if is_kept { 0 } else { failures + 1 };
            if !is_kept {
                batch.iter().for_each(|&case| *self.tries.entry(case).or_default() += 1);
            }
        }
        Err(Halt::Stalled)
    }

    /// Finds a few evaluation cases on which the skill version `parent` falls short, to show to the
    /// model. Cases that probably fail are run first. Then come the cases that have gone longest
    /// without a run, which also tests the scores that are only assumed for that version.
    fn minibatch(&mut self, parent: usize) -> Result<Vec<usize>, Halt> {
        let tries = |search: &Self, case| search.tries.get(&case).copied().unwrap_or(0);
        let best = self.pool.ranked()[0];
        let mut cases_run = 0;
        loop {
            // A case on which the best candidate already leads is left to a merge.
            let is_open = |&case: &usize| {
                tries(self, case) < MAX_TRIES_PER_CASE && !self.pool.leads(best, parent, case)
            };
            let open = self.pool.cases.iter().copied().filter(is_open);
            let (mut short, mut unseen): (Vec<_>, Vec<_>) =
                open.partition(|it| self.pool.members[parent].scores.contains_key(it));
            short.retain(|&case| self.falls_short(parent, case));
            let difficulty = |case| {
                self.pool.estimate(parent, case).unwrap_or(0.0) + 0.2 * tries(self, case) as f64
            };
            short.sort_by(|&a, &b| difficulty(a).total_cmp(&difficulty(b)));
            short.truncate(MINIBATCH);
            // A batch that has just failed gets a new case. A batch that is hard to fill is used as
            // it is.
            let is_stale = cases_run == 0 && short.iter().all(|&case| tries(self, case) > 0);
            let is_enough =
                short.len() == MINIBATCH || (!short.is_empty() && cases_run >= MINIBATCH);
            if unseen.is_empty() || (is_enough && !is_stale) {
                return Ok(short);
            }
            unseen.sort_by_key(|&case| match self.pool.inherited(parent, case) {
                Some((score, _)) if score < 0.5 => (0, Reverse(0)),
                None => (1, Reverse(0)),
                Some((_, age)) => (2, Reverse(age)),
            });
            unseen.truncate((MINIBATCH - short.len()).max(1));
            cases_run += unseen.len();
            self.measure(parent, &unseen)?;
        }
    }

    fn falls_short(&self, member: usize, case: usize) -> bool {
        self.pool.members[member].score(case).is_some_and(|score| score < 1.0 - self.pool.noise())
    }

    /// Asks the model for edits to the skill version `parent`, showing it the failing cases in
    /// `batch`. Returns `None` if the reply holds no edit that can be made.
    fn reflect(&mut self, parent: usize, batch: &[usize]) -> Result<Option<Vec<Revision>>, Halt> {
        let Member { candidate, scores, .. } = &self.pool.members[parent];
        let shortfall = |&case: &usize| {
            let worst = scores.get(&case)?.iter().min_by(|a, b| a.value.total_cmp(&b.value))?;
            Some(Shortfall { task: self.budget.task(case), score: worst })
        };
        let shortfalls: Vec<_> = batch.iter().filter_map(shortfall).collect();
        let prompt = reflect::prompt(&candidate.skill, &shortfalls, &self.rejected);
        match reflect::edits(&self.budget.ask(&prompt)?, &candidate.skill) {
            Ok(edits) if edits.is_empty() => Ok(None),
            Ok(edits) => Ok(Some(edits)),
            Err(why) => {
                self.refuse(&[], why);
                Ok(None)
            }
        }
    }

    /// Applies `edits` to the skill version `parent`, evaluates the new version, and returns
    /// whether it was kept.
    fn try_child(
        &mut self,
        parent: usize,
        edits: &[Revision],
        batch: &[usize],
        origin: Origin,
    ) -> Result<bool, Halt> {
        if self.is_ruled_out(edits, batch) {
            self.tally.refused += 1;
            return Ok(false);
        }
        if let Some(bypass) = edits.iter().find_map(bypass_in) {
            self.refuse(edits, format!("it gets round a safeguard: {bypass}"));
            if !self.left_out.contains(&bypass) {
                self.left_out.push(bypass);
            }
            return Ok(false);
        }
        let all = self.pool.members[parent].candidate.edits_followed_by(edits);
        let mut child = match self.admit(edits, all) {
            Ok(candidate) => Member::new(candidate, origin, vec![parent]),
            Err(why) => {
                self.refuse(edits, why);
                return Ok(false);
            }
        };

        self.budget.measure(&mut child, batch)?;
        let mut gain = self.gain(&child, parent, batch);
        if !self.budget.is_deterministic() && gain > self.pool.noise() {
            // These cases were chosen for their low scores, some of which were bad luck.
            let lead = |case| self.gain(&child, parent, &[case]);
            let best = batch.iter().copied().max_by(|&a, &b| lead(a).total_cmp(&lead(b)));
            self.budget.measure(&mut self.pool.members[parent], best.as_slice())?;
            gain = self.gain(&child, parent, batch);
        }
        // The slack is how much the child can lose on other cases and still be kept.
        let noise = self.pool.noise();
        let slack =
            if self.undoes_harm(&child, parent, edits) { gain + noise } else { gain - noise };
        if slack <= 0.0 {
            self.reject(edits, "it did no better".into(), Some(batch.into()));
            return Ok(false);
        }
        if let Some(case) = self.find_harmed_case(&mut child, parent, edits, slack)? {
            let feedback = child.feedback(case);
            self.reject(
                edits,
                reflect::harmed(self.budget.task(case), feedback.unwrap_or_default()),
                None,
            );
            return Ok(false);
        }
        for &case in batch {
            if self.gain(&child, parent, &[case]) > self.pool.noise() {
                self.tries.remove(&case);
            }
        }
        self.tally.kept += 1;
        self.pool.members.push(child);
        Ok(true)
    }

    /// Tells whether a new version of the skill only revises lines that earlier edits wrote, and so
    /// changes a case's feedback. With deterministic scores that counts as progress: where two
    /// earlier edits both break a case, undoing one leaves the score unchanged.
    fn undoes_harm(&self, child: &Member, parent: usize, edits: &[Revision]) -> bool {
        let parent = &self.pool.members[parent];
        let is_own_line = |edit: &Revision| {
            edit.old.is_some() && parent.candidate.edits.iter().any(|it| it.new == edit.old)
        };
        self.budget.is_deterministic()
            && edits.iter().all(is_own_line)
            && child.scores.keys().any(|&case| {
                child.feedback(case).is_some_and(|it| Some(it) != parent.feedback(case))
            })
    }

    /// Tells whether the same edits of the skill have failed too often to be tried again. One
    /// failure can come from the wrong cases, and with noisy scores two can come from luck.
    fn is_ruled_out(&self, edits: &[Revision], batch: &[usize]) -> bool {
        let earlier: Vec<_> = self.rejected.iter().filter(|it| it.edits == edits).collect();
        let is_final = |it: &&Rejected| {
            it.cases.as_ref().is_none_or(|tried| batch.iter().all(|case| tried.contains(case)))
        };
        match self.budget.is_deterministic() {
            true => earlier.len() >= 2 || earlier.iter().any(is_final),
            false => earlier.len() >= 3,
        }
    }

    /// Checks that an edited skill does no harm, by running it on a few cases that went well
    /// before, starting with those whose tasks share the most words with the edits. Returns the
    /// case at which its losses use up `slack`, the amount that it gained on the failing cases.
    /// Cases that already went well could not win that back.
    fn find_harmed_case(
        &mut self,
        child: &mut Member,
        parent: usize,
        edits: &[Revision],
        mut slack: f64,
    ) -> Result<Option<usize>, Halt> {
        let noise = self.pool.noise();
        let went_well = |case: &usize| {
            !child.scores.contains_key(case)
                && self.pool.inherited(parent, *case).is_some_and(|(score, _)| score >= 0.5)
        };
        let mut guards: Vec<_> = self.pool.cases.iter().copied().filter(went_well).collect();
        guards.sort_by_key(|&case| Reverse(self.pool.inherited(parent, case).map(|(_, age)| age)));
        for case in self.nearest(edits, guards).into_iter().take(REGRESSION_CASES) {
            self.budget.measure(child, &[case])?;
            if child
                .score(case)
                .zip(self.pool.estimate(parent, case))
                .is_some_and(|(now, before)| now < before - noise)
            {
                // The lower score may be luck, or an ancestor's fault.
                if !self.budget.is_deterministic() {
                    self.budget.measure(child, &[case])?;
                }
                self.measure(parent, &[case])?;
                slack += self.gain(child, parent, &[case]);
            }
            if slack <= 0.0 {
                return Ok(Some(case));
            }
        }
        Ok(None)
    }

    /// Merges the best version of the skill with a version that is best on some case, where neither
    /// descends from the other. The result is kept if it scores better.
    fn merge(&mut self) -> Result<(), Halt> {
        let best = self.pool.ranked()[0];
        let lineage = self.pool.ancestors(best);
        let is_apart =
            |it: &usize| !lineage.contains(it) && !self.pool.ancestors(*it).contains(&best);
        let mut others = self.pool.winners().into_iter().filter(is_apart);
        let Some(other) = others.find(|&other| self.merges_tried.insert((best, other))) else {
            return Ok(());
        };
        let common = lineage.intersection(&self.pool.ancestors(other)).max().copied().unwrap_or(0);
        let [ours, theirs, common] =
            [best, other, common].map(|it| &self.pool.members[it].candidate);
        let Ok(candidate) = self.admit(&[], ours.merged(theirs, common)) else { return Ok(()) };

        // The merged child has to keep what each parent is better at.
        let leads = |a, b| {
            Vec::from_iter(
                self.pool.cases.iter().copied().filter(|&case| self.pool.leads(a, b, case)).take(2),
            )
        };
        let batch = [leads(other, best), leads(best, other)].concat();
        let mut child = Member::new(candidate, Origin::Merge, vec![best, other]);
        self.budget.measure(&mut child, &batch)?;
        if self.gain(&child, best, &batch) > self.pool.noise()
            && self.gain(&child, other, &batch) >= 0.0
        {
            self.tally.merges += 1;
            self.pool.members.push(child);
        }
        Ok(())
    }

    /// Makes the version of the skill that has `all` the edits, and checks the `new` edits among
    /// them. The error says why that version is refused without an evaluation.
    fn admit(&self, new: &[Revision], all: Vec<Revision>) -> Result<Candidate, String> {
        let candidate = Candidate::of(self.start, all).map_err(|error| error.message)?;
        if self.pool.members.iter().any(|it| it.candidate.skill.text() == candidate.skill.text()) {
            return Err("it gives the same skill as an earlier candidate".into());
        }
        self.precheck.objection(new, &candidate.skill).map_or(Ok(candidate), Err)
    }

    /// Sums, over `cases`, how much higher an edited skill (`child`) scores than the version that
    /// it was made from (`parent`). A case with an error counts for neither.
    fn gain(&self, child: &Member, parent: usize, cases: &[usize]) -> f64 {
        cases
            .iter()
            .filter_map(|&case| Some(child.score(case)? - self.pool.estimate(parent, case)?))
            .sum()
    }

    /// Evaluates a version of the skill on those of `cases` that it has not been run on yet.
    fn measure(&mut self, member: usize, cases: &[usize]) -> Result<(), Halt> {
        let member = &mut self.pool.members[member];
        let unseen: Vec<_> =
            cases.iter().copied().filter(|it| !member.scores.contains_key(it)).collect();
        self.budget.measure(member, &unseen)
    }

    /// Sorts evaluation cases by how many words their tasks share with some edits of the skill,
    /// most first.
    fn nearest(&self, edits: &[Revision], mut cases: Vec<usize>) -> Vec<usize> {
        let words: BTreeSet<_> = edits
            .iter()
            .flat_map(|it| [&it.old, &it.new])
            .flatten()
            .flat_map(|it| content_terms(it))
            .collect();
        cases.sort_by_cached_key(|&case| {
            Reverse(content_terms(self.budget.task(case)).intersection(&words).count())
        });
        cases
    }

    /// Records edits of the skill that were evaluated and did not help.
    fn reject(&mut self, edits: &[Revision], why: String, cases: Option<Vec<usize>>) {
        self.tally.no_better += 1;
        self.rejected.push(Rejected { edits: edits.into(), why, cases });
    }

    /// Records edits of the skill that were turned down before any evaluation.
    fn refuse(&mut self, edits: &[Revision], why: String) {
        self.tally.refused += 1;
        self.rejected.push(Rejected { edits: edits.into(), why, cases: None });
    }
}
