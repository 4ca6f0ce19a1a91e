//! Measures an agent's runs against the thresholds of each stage.

use std::fmt;

use serde::Serialize;

use crate::base::text;
use crate::knowledge::memory::Stage;
use crate::store::cache::Tally;
use crate::store::config::Thresholds;

/// An agent's counts together with the thresholds that apply to it, which decide the stage that it
/// earns.
#[derive(Debug, Clone, Copy)]
pub struct Qualification {
    /// The agent's runs as they count towards a stage. Unverified outcomes are left out if
    /// `count_unverified` is off.
    pub tally: Tally,
    pub adopted: u64,
    pub thresholds: Thresholds,
}

/// One condition of a stage: what an agent has of some measure, and what it needs.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Requirement {
    pub measure: Measure,
    pub has: f64,
    pub needs: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    Successes,
    Rate,
    HighQuality,
    Adopted,
}

impl Qualification {
    pub fn new(tally: Tally, adopted: u64, thresholds: Thresholds) -> Self {
        Self {
            tally: if thresholds.count_unverified { tally } else { tally.verified_only() },
            adopted,
            thresholds,
        }
    }

    /// Lists all the requirements of a stage, whether the agent meets them or not.
    pub fn requirements(&self, stage: Stage) -> Vec<Requirement> {
        let Self { tally, thresholds, .. } = self;
        let count = |measure, has: u64, needs: u64| Requirement {
            measure,
            has: has as f64,
            needs: needs as f64,
        };
        let permanent = [
            count(Measure::Successes, tally.successes, thresholds.permanent_successes),
            Requirement {
                measure: Measure::Rate,
                has: tally.rate().unwrap_or(0.0),
                needs: thresholds.permanent_rate,
            },
        ];
        let evolved = [
            count(Measure::HighQuality, tally.high_quality, thresholds.evolved_high_quality),
            count(Measure::Adopted, self.adopted, thresholds.evolved_adopted),
        ];
        match stage {
            Stage::Retired | Stage::Transient => Vec::new(),
            Stage::Candidate => {
                vec![count(Measure::Successes, tally.successes, thresholds.candidate_successes)]
            }
            Stage::Permanent => permanent.into(),
            Stage::Evolved => [permanent, evolved].concat(),
        }
    }

    /// Returns the highest stage whose requirements the agent meets.
    pub fn earned(&self) -> Stage {
        let is_earned = |&stage: &Stage| self.requirements(stage).iter().all(Requirement::is_met);
        Stage::EARNED.into_iter().rfind(is_earned).unwrap_or(Stage::Transient)
    }

    /// Describes what the agent lacks for a stage, such as "2/10 successes".
    pub fn shortfall(&self, stage: Stage) -> String {
        Requirement::unmet(&self.requirements(stage))
    }
}

impl Requirement {
    pub fn is_met(&self) -> bool {
        self.has >= self.needs
    }

    /// Formats what the agent has, and what it needs.
    pub fn figures(&self) -> [String; 2] {
        [self.has, self.needs].map(|it| match self.measure {
            Measure::Rate => text::percent(it),
            _ => text::number(it as u64),
        })
    }

    /// Describes those of a stage's requirements that an agent does not meet, separated by commas.
    pub fn unmet(all: &[Self]) -> String {
        all.iter().filter(|it| !it.is_met()).map(Self::to_string).collect::<Vec<_>>().join(", ")
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [has, needs] = self.figures();
        match self.measure {
            Measure::Successes => write!(f, "{has}/{needs} successes"),
            Measure::Rate => write!(f, "rate {has} (needs {needs})"),
            Measure::HighQuality => write!(f, "{has}/{needs} high-quality runs"),
            Measure::Adopted => write!(f, "{has}/{needs} adopted suggestions"),
        }
    }
}
