//! Holds the versions of a skill that `gepa evolve` has kept, and works out which is best on which
//! evaluation case.
//!
//! The published GEPA algorithm spends most of its budget on running every kept version on every
//! case. Here an edit is small, so until a version has been run on a case, it is assumed to score
//! as its parent does. Its parent is the version that it was made from.

use std::collections::{BTreeMap, BTreeSet};

use super::candidate::Candidate;
use crate::base::stats::{mean, rounded};
use crate::knowledge::skill::{Ancestor, Origin};
use crate::learning::eval::Score;

/// The largest difference between scores that is put down to rounding.
const EPSILON: f64 = 1e-9;

/// A version of the evolving skill, with the versions that it was made from and its scores so far.
pub struct Member {
    pub candidate: Candidate,
    pub origin: Origin,
    pub parents: Vec<usize>,
    /// The scores of this version of the skill, by evaluation case. A case with an empty list was
    /// run and had an error.
    pub scores: BTreeMap<usize, Vec<Score>>,
}

/// The versions of a skill that the search has kept, in the order in which they were made.
pub struct Pool {
    pub members: Vec<Member>,
    /// The positions of the evaluation cases that the search may use, which leaves out those kept
    /// for the final test.
    pub cases: Vec<usize>,
}

impl Member {
    pub fn new(candidate: Candidate, origin: Origin, parents: Vec<usize>) -> Self {
        Self { candidate, origin, parents, scores: BTreeMap::new() }
    }

    pub fn feedback(&self, case: usize) -> Option<&str> {
        Some(&self.scores.get(&case)?.last()?.feedback)
    }

    pub fn score(&self, case: usize) -> Option<f64> {
        mean(self.scores.get(&case)?.iter().map(|it| it.value))
    }
}

impl Pool {
    /// Returns the score of a version of the skill on a case, or else the score of the nearest
    /// earlier version that it descends from, with the number of generations between the two.
    pub fn inherited(&self, member: usize, case: usize) -> Option<(f64, usize)> {
        let mut generation = vec![member];
        for age in 0..self.members.len() {
            let scores = generation.iter().filter_map(|&it| self.members[it].score(case));
            if let Some(score) = scores.reduce(f64::max) {
                return Some((score, age));
            }
            generation =
                generation.iter().flat_map(|&it| self.members[it].parents.clone()).collect();
            generation.sort_unstable();
            generation.dedup();
        }
        None
    }

    /// Estimates the score of a version of the skill on a case. If neither it nor a version that it
    /// descends from has a score, the estimate is that of the first version that has one.
    pub fn estimate(&self, member: usize, case: usize) -> Option<f64> {
        let first = || self.members.iter().find_map(|it| it.score(case));
        self.inherited(member, case).map(|(score, _)| score).or_else(first)
    }

    pub fn mean(&self, member: usize) -> f64 {
        mean(self.cases.iter().filter_map(|&case| self.estimate(member, case))).unwrap_or(0.0)
    }

    /// Estimates how far apart two scores can be by luck, from the trials that were repeated.
    pub fn noise(&self) -> f64 {
        let repeats =
            self.members.iter().flat_map(|it| it.scores.values()).flat_map(|it| it.windows(2));
        let squares = repeats.map(|pair| (pair[0].value - pair[1].value).powi(2));
        mean(squares).unwrap_or(0.0).sqrt().min(0.5) + EPSILON
    }

    /// Tells whether one version of the skill scores higher than another on a case, by more than
    /// luck would explain.
    pub fn leads(&self, one: usize, other: usize, case: usize) -> bool {
        let scores = self.estimate(one, case).zip(self.estimate(other, case));
        scores.is_some_and(|(one, other)| one > other + self.noise())
    }

    /// Lists the versions of the skill by mean score, best first. Among equals the later version
    /// comes first, since it has had more fixes.
    pub fn ranked(&self) -> Vec<usize> {
        let mut ranked: Vec<_> =
            (0..self.members.len()).rev().map(|it| (self.mean(it), it)).collect();
        ranked.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        ranked.into_iter().map(|(_, member)| member).collect()
    }

    /// Returns the best version of the skill for each case. Together they are the Pareto front. A
    /// tie goes to the version that is best overall, so a dominated version wins no case.
    pub fn winners(&self) -> Vec<usize> {
        let ranked = self.ranked();
        let noise = self.noise();
        let winner = |&case: &usize| {
            let scores: Vec<_> =
                ranked.iter().filter_map(|&it| Some((self.estimate(it, case)?, it))).collect();
            let best = scores.iter().map(|&(score, _)| score).reduce(f64::max);
            let winner =
                scores.iter().find(|(score, _)| best.is_some_and(|best| *score >= best - noise));
            winner.map_or(ranked[0], |&(_, member)| member)
        };
        self.cases.iter().map(winner).collect()
    }

    /// Lists a version of the skill together with all the earlier versions that it descends from.
    pub fn ancestors(&self, member: usize) -> BTreeSet<usize> {
        let mut ancestors = BTreeSet::from([member]);
        for earlier in (0..=member).rev() {
            if ancestors.contains(&earlier) {
                ancestors.extend(&self.members[earlier].parents);
            }
        }
        ancestors
    }

    pub fn lineage(&self, member: usize) -> Vec<Ancestor> {
        let describe = |candidate: usize| {
            let Member { origin, parents, scores, .. } = &self.members[candidate];
            let own = scores.keys().filter_map(|&case| self.members[candidate].score(case));
            let score = rounded(mean(own).unwrap_or(0.0));
            Ancestor {
                candidate,
                parents: parents.clone(),
                origin: *origin,
                score,
                cases: scores.len(),
            }
        };
        self.ancestors(member).into_iter().map(describe).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::{Candidate, Member, Origin, Pool, Score};
    use crate::base::document::Document;

    /// Builds a pool of skill versions for a test. Each is given as its parents' positions and a
    /// string with one score for each case, where `-` means not run.
    fn pool(members: &[(&[usize], &str)]) -> Pool {
        let member = |&(parents, scores): &(&[usize], &str)| {
            let candidate =
                Candidate { edits: Vec::new(), skill: Document::parse("s.md", "").unwrap() };
            let score = |value: u32| Score {
                value: value.into(),
                feedback: String::new(),
                work: Default::default(),
            };
            let scores = scores
                .chars()
                .enumerate()
                .filter_map(|(case, it)| Some((case, vec![score(it.to_digit(2)?)])));
            Member {
                scores: scores.collect(),
                ..Member::new(candidate, Origin::Reflection, parents.into())
            }
        };
        Pool {
            members: members.iter().map(member).collect(),
            cases: (0..members[0].1.len()).collect(),
        }
    }

    #[test]
    fn a_dominated_candidate_wins_no_case_and_a_specialist_keeps_its_own() {
        let pool = pool(&[(&[], "00001"), (&[0], "1----"), (&[1], "-1-1-"), (&[0], "--1-0")]);
        assert_eq!(pool.winners(), [2, 2, 3, 2, 2]);
        assert_eq!((pool.mean(2), pool.inherited(2, 4)), (0.8, Some((1.0, 2))));
        assert_eq!(Vec::from_iter(pool.ancestors(2)), [0, 1, 2]);
    }
}
