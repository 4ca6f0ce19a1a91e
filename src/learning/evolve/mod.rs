//! Evolves a skill against the regression cases, after Agrawal et al., "GEPA" (arXiv 2507.19457).
//!
//! [`search`] keeps [`candidate`] skills in a [`pool`], and gets edits from the model through
//! [`reflect`]. [`precheck`] refuses bad edits without a trial. [`budget`] runs the trials and
//! model calls, and [`log`] saves them so that a run can resume. [`confirm`] tests the winner on
//! cases that the search never saw, and [`proposal`] turns it into a suggestion.

mod budget;
mod candidate;
mod confirm;
mod log;
mod pool;
mod precheck;
mod proposal;
mod reflect;
mod search;

use std::num::NonZeroU16;

pub use budget::Halt;
use serde::Serialize;

use self::budget::{Budget, Setup, Spent};
use self::confirm::{FinalTest, Split, confirm};
use self::log::Log;
use self::precheck::Precheck;
use self::proposal::Subject;
use self::search::{Search, Tally};
use crate::archive::Progress;
use crate::base::document::Document;
use crate::base::model::Purpose;
use crate::base::safeguard::Bypass;
use crate::base::{Error, Result, hash, text};
use crate::knowledge::case;
use crate::knowledge::skill::{self, Evolution, Gain, Skills};
use crate::learning::attempt::Version;
use crate::learning::eval::{self, PreparedCase, Scorer};
use crate::learning::gepa::{self, SuggestionFile};
use crate::store::config::Evolve;
use crate::store::project::Project;
use crate::store::trust;

pub struct Options<'a> {
    pub skill: &'a str,
    /// The evaluation cases on which the skill is evolved, selected as for `penta eval run`.
    pub cases: &'a [String],
    pub kernel: Option<&'a str>,
    pub limits: Evolve,
    pub jobs: NonZeroU16,
    pub seed: u64,
    /// Whether to start the search afresh, and ignore what an interrupted `gepa evolve` has logged.
    pub restart: bool,
}

/// The result of evolving a skill.
#[derive(Debug, Serialize)]
pub struct Evolved {
    pub skill: String,
    pub suggestion: Option<SuggestionFile>,
    /// Why evolving the skill led to no suggestion, or `None` if it led to one.
    pub reason: Option<String>,
    pub is_gain: bool,
    pub held_out: Option<Gain>,
    pub stopped_by: Halt,
    pub search_cases: usize,
    pub lessons: usize,
    pub children: Tally,
    /// The ways in which proposed edits of the skill would have got round a safeguard. Those edits
    /// were refused.
    pub left_out: Vec<Bypass>,
    #[serde(flatten)]
    pub spent: Spent,
}

/// Searches for a better version of a skill, and files a suggestion if a gain is proven.
pub fn evolve(
    project: &Project,
    options: &Options<'_>,
    progress: &impl Progress,
) -> Result<Evolved> {
    let &Options { limits, jobs, seed, .. } = options;
    let start = skill(project, options.skill)?;
    let cases = cases(project, options)?;
    let split = Split::of(&cases, limits.evaluations)?;
    trust::models(project)?.require(Purpose::Reflect)?;
    let agents = cases.iter().map(|it| it.case.agent()).collect();
    let subject = Subject { path: start.path().into(), agents };
    let lessons = gepa::lessons_for(project, &subject.path)?;
    let scorer = Scorer::new(project)?;
    let version = Version::of(project, None)?;
    let log = log(project, options, &version, &cases)?;
    let setup = Setup {
        project,
        subject: &subject,
        cases: &cases,
        scorer: &scorer,
        version: &version,
        log: &log,
        limits,
        jobs,
        progress,
    };
    let mut budget = Budget::new(setup, 2 * split.held_out.len());

    let precheck = Precheck::new(&project.config, &start, cases.iter().map(|it| &it.case));
    let mut search = Search::new(&mut budget, &precheck, &start, split.search, seed);
    let stopped_by = match search.run(&lessons) {
        Halt::Fault(error) => return Err(error),
        halt => halt,
    };
    let no_gain_reason = search.no_gain_reason();
    let Search { pool, tally, left_out, .. } = search;
    let best = pool.ranked()[0];
    let [first, winner] = [0, best].map(|it| &pool.members[it].candidate);
    let final_test = match best {
        0 => FinalTest::NoGain(None, no_gain_reason),
        _ => confirm(&mut budget, first, winner, &split.held_out)?,
    };
    let is_gain = matches!(final_test, FinalTest::Gain(_));
    let (held_out, filed) = match final_test {
        FinalTest::Gain(held_out) => {
            let evolution = Evolution {
                edits: winner.edits.clone(),
                held_out,
                lineage: pool.lineage(best),
                seed,
                evaluations: budget.spent.evaluations,
            };
            let filed = subject.draft(winner, evolution).file_unless_decided(project)?;
            (Some(held_out), filed.ok_or("the same edits were turned down before".into()))
        }
        FinalTest::NoGain(held_out, reason) => (held_out, Err(reason)),
    };
    for (case, error) in &budget.errors {
        project.warn(Error {
            message: format!("the case {case} had an error: {}", error.message),
            ..error.clone()
        });
    }
    let spent = budget.spent;
    scorer.close(project);
    project.or_warn(log.discard());
    Ok(Evolved {
        skill: subject.path,
        reason: filed.as_ref().err().cloned(),
        suggestion: filed.ok(),
        is_gain,
        held_out,
        stopped_by,
        search_cases: pool.cases.len(),
        lessons: lessons.len(),
        children: tally,
        left_out,
        spent,
    })
}

fn skill(project: &Project, name: &str) -> Result<Document> {
    let files = project.files()?;
    let skills = Skills::find(&files, &project.config)?;
    let found =
        skills.named(name.trim_start_matches("./")).map(|path| Document::read(&files, &path));
    found.transpose()?.flatten().ok_or_else(|| {
        let hint = match text::nearest(name, skills.paths.iter().map(|it| skill::name_of(it))) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "name one that matches `skills` in .penta/config.md".into(),
        };
        Error::new(format!("there is no skill {}", text::code(name, 80))).hint(hint)
    })
}

/// Prepares the selected cases. A case that cannot be run gives a warning, or an error if no case
/// can be run.
fn cases(project: &Project, options: &Options<'_>) -> Result<Vec<PreparedCase>> {
    let found = eval::select(case::all(project)?, options.cases)?.into_iter();
    let ready: Vec<_> =
        found.map(|it| PreparedCase::new(project, it.case?, options.kernel)).collect();
    if ready.iter().all(Result::is_err) {
        return ready.into_iter().collect();
    }
    Ok(ready.into_iter().filter_map(|case| project.or_warn(case)).collect())
}

/// Opens the log from which an interrupted `gepa evolve` resumes. Its name is a hash of the skill,
/// kernel, seed, cases and the files that agents read, so a change to any of them starts a new
/// search.
fn log(
    project: &Project,
    options: &Options<'_>,
    version: &Version,
    cases: &[PreparedCase],
) -> Result<Log> {
    let Options { skill, kernel, seed, restart, .. } = options;
    let case = |it: &PreparedCase| {
        serde_json::json!([it.case.name, it.case.task, it.case.file, it.case.judge])
    };
    let given = serde_json::json!([
        skill,
        kernel,
        seed,
        version.hash(),
        Vec::from_iter(cases.iter().map(case))
    ]);
    let name = format!("evolve/{}.jsonl", hash::of(&[&given.to_string()]));
    Log::open(&project.repo.work_tree_dir().join(name), *restart)
}
