//! The Genetic-Pareto loop: draw a parent, find where it falls short, reflect, and keep a child that
//! does better.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde::Serialize;

use super::candidate::Candidate;
use super::lab::{Halt, Lab};
use super::pool::{Member, Pool};
use super::reflect::{self, Rejected, Shortfall};
use super::vet::Vet;
use crate::base::document::{Document, Revision};
use crate::base::relevance::gist;
use crate::base::safeguard::Bypass;
use crate::knowledge::skill::{LESSONS_HEADING, Origin, bypass_in};

const MINIBATCH: usize = 3;
/// Cases that a child has to hold its parent's score on, beside those that it was made for.
const GUARDS: usize = 2;
/// Reflections in a row that may fail on one case before it is left alone.
const TRIES_A_CASE: usize = 8;
/// And on any cases, before the search ends.
const PATIENCE: usize = 20;

/// What became of the children.
#[derive(Debug, Default, Clone, Copy, Serialize)]
pub struct Tally {
    pub kept: usize,
    pub no_better: usize,
    /// Without a trial: repeats, copies of a case, bypasses, and edits that do not fit.
    pub refused: usize,
    pub merges: usize,
}

pub struct Search<'a, 'l> {
    pub pool: Pool,
    pub tally: Tally,
    /// The different ways in which refused edits got round a safeguard.
    pub left_out: Vec<Bypass>,
    lab: &'a mut Lab<'l>,
    vet: &'a Vet<'a>,
    start: &'a Document,
    random: Rng,
    rejected: Vec<Rejected>,
    /// By case, how many reflections on it have failed since it last improved.
    tries: BTreeMap<usize, usize>,
    merges_tried: BTreeSet<(usize, usize)>,
}

impl<'a, 'l> Search<'a, 'l> {
    pub fn new(
        lab: &'a mut Lab<'l>,
        vet: &'a Vet<'a>,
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
        let (tally, rejected, tries, merges_tried) = Default::default();
        Self {
            pool: Pool { members: vec![first], cases },
            tally,
            left_out: Vec::new(),
            lab,
            vet,
            start,
            random,
            rejected,
            tries,
            merges_tried,
        }
    }

    /// Returns why it ended.
    pub fn run(&mut self, lessons: &[String]) -> Halt {
        let Err(halt) = self.try_lessons(lessons).and_then(|()| self.evolve());
        halt
    }

    /// Why the first skill is still the best.
    pub fn why_none(&self) -> String {
        match (self.tally, self.rejected.last()) {
            (Tally { kept: 0, no_better: 0, .. }, Some(last)) => {
                format!("every edit was refused without a trial, the last because {}", last.why)
            }
            (Tally { kept: 0, no_better: 0, .. }, None) => "no edit came to be tried".into(),
            _ => "no edit did better on the search's cases".into(),
        }
    }

    /// Each on the cases that its words are nearest to.
    fn try_lessons(&mut self, lessons: &[String]) -> Result<(), Halt> {
        for lesson in lessons {
            let edits = [Revision {
                section: LESSONS_HEADING.into(),
                old: None,
                new: Some(lesson.clone()),
            }];
            let (parent, near) =
                (self.pool.ranked()[0], self.nearest(&edits, self.pool.cases.clone()));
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
        let (mut failures, mut spent) = (0, BTreeSet::new());
        while failures < PATIENCE {
            self.merge()?;
            let mut winners = self.pool.winners();
            winners.retain(|it| !spent.contains(it));
            let Some(parent) = self.random.choice(winners) else { return Err(Halt::NothingLeft) };
            let batch = self.minibatch(parent)?;
            if batch.is_empty() {
                spent.insert(parent);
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

    /// Cases on which the parent has been seen to fall short. Looking for them is also how its other
    /// scores are checked, so it starts with the likely ones and goes on to the least recently run.
    fn minibatch(&mut self, parent: usize) -> Result<Vec<usize>, Halt> {
        let tries = |search: &Self, case| search.tries.get(&case).copied().unwrap_or(0);
        let (best, mut looked) = (self.pool.ranked()[0], 0);
        loop {
            // What the best candidate has mastered is left to a merge.
            let is_open = |&case: &usize| {
                tries(self, case) < TRIES_A_CASE && !self.pool.leads(best, parent, case)
            };
            let open = self.pool.cases.iter().copied().filter(is_open);
            let (mut short, mut unseen): (Vec<_>, Vec<_>) =
                open.partition(|it| self.pool.members[parent].scores.contains_key(it));
            short.retain(|&case| self.falls_short(parent, case));
            let promise = |case| {
                self.pool.estimate(parent, case).unwrap_or(0.0) + 0.2 * tries(self, case) as f64
            };
            short.sort_by(|&a, &b| promise(a).total_cmp(&promise(b)));
            short.truncate(MINIBATCH);
            // A batch that has just failed gets a new case, and one that is hard to fill goes as it is.
            let is_stale = looked == 0 && short.iter().all(|&case| tries(self, case) > 0);
            let is_enough = short.len() == MINIBATCH || (!short.is_empty() && looked >= MINIBATCH);
            if unseen.is_empty() || (is_enough && !is_stale) {
                return Ok(short);
            }
            unseen.sort_by_key(|&case| match self.pool.inherited(parent, case) {
                Some((score, _)) if score < 0.5 => (0, Reverse(0)),
                None => (1, Reverse(0)),
                Some((_, age)) => (2, Reverse(age)),
            });
            unseen.truncate((MINIBATCH - short.len()).max(1));
            looked += unseen.len();
            self.measure(parent, &unseen)?;
        }
    }

    fn falls_short(&self, member: usize, case: usize) -> bool {
        self.pool.members[member].score(case).is_some_and(|score| score < 1.0 - self.pool.noise())
    }

    /// `None` if the reply holds no edit that can be made.
    fn reflect(&mut self, parent: usize, batch: &[usize]) -> Result<Option<Vec<Revision>>, Halt> {
        let Member { candidate, scores, .. } = &self.pool.members[parent];
        let shortfall = |&case: &usize| {
            let worst = scores.get(&case)?.iter().min_by(|a, b| a.value.total_cmp(&b.value))?;
            Some(Shortfall { task: self.lab.task(case), score: worst })
        };
        let shortfalls: Vec<_> = batch.iter().filter_map(shortfall).collect();
        let prompt = reflect::prompt(&candidate.skill, &shortfalls, &self.rejected);
        match reflect::edits(&self.lab.ask(&prompt)?, &candidate.skill) {
            Ok(edits) if edits.is_empty() => Ok(None),
            Ok(edits) => Ok(Some(edits)),
            Err(why) => {
                self.refuse(&[], why);
                Ok(None)
            }
        }
    }

    /// Returns whether it was kept.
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
        let all = self.pool.members[parent].candidate.and(edits);
        let mut child = match self.admit(edits, all) {
            Ok(candidate) => Member::new(candidate, origin, vec![parent]),
            Err(why) => {
                self.refuse(edits, why);
                return Ok(false);
            }
        };

        self.lab.measure(&mut child, batch)?;
        let mut gain = self.gain(&child, parent, batch);
        if !self.lab.is_deterministic() && gain > self.pool.noise() {
            // These cases were chosen for their low scores, some of which were bad luck.
            let lead = |case| self.gain(&child, parent, &[case]);
            let best = batch.iter().copied().max_by(|&a, &b| lead(a).total_cmp(&lead(b)));
            self.lab.measure(&mut self.pool.members[parent], best.as_slice())?;
            gain = self.gain(&child, parent, batch);
        }
        // What it can lose elsewhere and still be kept.
        let noise = self.pool.noise();
        let slack =
            if self.undoes_harm(&child, parent, edits) { gain + noise } else { gain - noise };
        if slack <= 0.0 {
            self.reject(edits, "it did no better".into(), Some(batch.into()));
            return Ok(false);
        }
        if let Some(case) = self.harm(&mut child, parent, edits, slack)? {
            let feedback = child.feedback(case);
            self.reject(
                edits,
                reflect::harmed(self.lab.task(case), feedback.unwrap_or_default()),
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

    /// Where two earlier edits both break a case, to undo one changes its feedback and not its score.
    fn undoes_harm(&self, child: &Member, parent: usize, edits: &[Revision]) -> bool {
        let parent = &self.pool.members[parent];
        let is_own_line = |edit: &Revision| {
            edit.old.is_some() && parent.candidate.edits.iter().any(|it| it.new == edit.old)
        };
        self.lab.is_deterministic()
            && edits.iter().all(is_own_line)
            && child.scores.keys().any(|&case| {
                child.feedback(case).is_some_and(|it| Some(it) != parent.feedback(case))
            })
    }

    /// One failure can come from the wrong cases, and with noisy scores two can come from luck.
    fn is_ruled_out(&self, edits: &[Revision], batch: &[usize]) -> bool {
        let earlier: Vec<_> = self.rejected.iter().filter(|it| it.edits == edits).collect();
        let is_final = |it: &&Rejected| {
            it.cases.as_ref().is_none_or(|tried| batch.iter().all(|case| tried.contains(case)))
        };
        match self.lab.is_deterministic() {
            true => earlier.len() >= 2 || earlier.iter().any(is_final),
            false => earlier.len() >= 3,
        }
    }

    /// Runs the child on cases that went well before, those nearest to the edits first. It stops at
    /// the one that costs it all of its gain, since it cannot win that back on these.
    fn harm(
        &mut self,
        child: &mut Member,
        parent: usize,
        edits: &[Revision],
        mut slack: f64,
    ) -> Result<Option<usize>, Halt> {
        let noise = self.pool.noise();
        let went_well = |case: &usize| {
            !child.scores.contains_key(case)
                && self.pool.inherited(parent, *case).is_some_and(|it| it.0 >= 0.5)
        };
        let mut guards: Vec<_> = self.pool.cases.iter().copied().filter(went_well).collect();
        guards.sort_by_key(|&case| Reverse(self.pool.inherited(parent, case).map(|it| it.1)));
        for case in self.nearest(edits, guards).into_iter().take(GUARDS) {
            self.lab.measure(child, &[case])?;
            if child
                .score(case)
                .zip(self.pool.estimate(parent, case))
                .is_some_and(|(now, before)| now < before - noise)
            {
                // The harm may be luck, or an ancestor's.
                if !self.lab.is_deterministic() {
                    self.lab.measure(child, &[case])?;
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

    /// Joins the best candidate with one from another lineage that is better on some case.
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

        // It has to keep what each of the two is better at.
        let leads = |a, b| {
            Vec::from_iter(
                self.pool.cases.iter().copied().filter(|&case| self.pool.leads(a, b, case)).take(2),
            )
        };
        let batch = [leads(other, best), leads(best, other)].concat();
        let mut child = Member::new(candidate, Origin::Merge, vec![best, other]);
        self.lab.measure(&mut child, &batch)?;
        if self.gain(&child, best, &batch) > self.pool.noise()
            && self.gain(&child, other, &batch) >= 0.0
        {
            self.tally.merges += 1;
            self.pool.members.push(child);
        }
        Ok(())
    }

    /// The candidate with `all` the edits, of which some are `new`, or why there is none.
    fn admit(&self, new: &[Revision], all: Vec<Revision>) -> Result<Candidate, String> {
        let candidate = Candidate::of(self.start, all).map_err(|error| error.message)?;
        if self.pool.members.iter().any(|it| it.candidate.skill.text() == candidate.skill.text()) {
            return Err("it makes a skill that there has been already".into());
        }
        self.vet.objection(new, &candidate.skill).map_or(Ok(candidate), Err)
    }

    /// A case with an error counts for nothing, either way.
    fn gain(&self, child: &Member, parent: usize, cases: &[usize]) -> f64 {
        cases
            .iter()
            .filter_map(|&case| Some(child.score(case)? - self.pool.estimate(parent, case)?))
            .sum()
    }

    /// On those of the cases that it has not been run on.
    fn measure(&mut self, member: usize, cases: &[usize]) -> Result<(), Halt> {
        let member = &mut self.pool.members[member];
        let unseen: Vec<_> =
            cases.iter().copied().filter(|it| !member.scores.contains_key(it)).collect();
        self.lab.measure(member, &unseen)
    }

    fn nearest(&self, edits: &[Revision], mut cases: Vec<usize>) -> Vec<usize> {
        let words: BTreeSet<_> = edits
            .iter()
            .flat_map(|it| [&it.old, &it.new])
            .flatten()
            .flat_map(|it| gist(it))
            .collect();
        cases.sort_by_cached_key(|&case| {
            Reverse(gist(self.lab.task(case)).intersection(&words).count())
        });
        cases
    }

    fn reject(&mut self, edits: &[Revision], why: String, cases: Option<Vec<usize>>) {
        self.tally.no_better += 1;
        self.rejected.push(Rejected { edits: edits.into(), why, cases });
    }

    fn refuse(&mut self, edits: &[Revision], why: String) {
        self.tally.refused += 1;
        self.rejected.push(Rejected { edits: edits.into(), why, cases: None });
    }
}
