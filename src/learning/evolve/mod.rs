//! Evolving a skill against the regression cases, after Agrawal et al., "GEPA" (arXiv 2507.19457).
//!
//! The [`search`] breeds [`candidate`]s in a [`pool`], the [`lab`] pays for what it asks, and
//! [`confirm`] decides on cases that it never saw.

mod candidate;
mod confirm;
mod lab;
mod log;
mod pool;
mod proposal;
mod reflect;
mod search;
mod vet;

use std::num::NonZeroU16;

pub use lab::Halt;
use serde::Serialize;

use self::confirm::{Finding, Split, confirm};
use self::lab::{Lab, Setup, Spent};
use self::log::Log;
use self::proposal::Subject;
use self::search::{Search, Tally};
use self::vet::Vet;
use crate::archive::Progress;
use crate::base::document::Document;
use crate::base::model::Purpose;
use crate::base::safeguard::Bypass;
use crate::base::{Error, Result, hash, text};
use crate::knowledge::case;
use crate::knowledge::skill::{self, Evolution, Gain, Skills};
use crate::learning::attempt::Version;
use crate::learning::eval::{self, Bench, Ready};
use crate::learning::gepa::{self, Filed};
use crate::store::config::Evolve;
use crate::store::project::Project;
use crate::store::trust;

pub struct Options<'a> {
    pub skill: &'a str,
    /// As for `eval run`.
    pub cases: &'a [String],
    pub kernel: Option<&'a str>,
    pub limits: Evolve,
    pub jobs: NonZeroU16,
    pub seed: u64,
    /// Passes over what an interrupted run has left.
    pub restart: bool,
}

#[derive(Debug, Serialize)]
pub struct Evolved {
    pub skill: String,
    pub suggestion: Option<Filed>,
    /// Why there is none.
    pub reason: Option<String>,
    pub is_gain: bool,
    pub held_out: Option<Gain>,
    pub stopped_by: Halt,
    pub search_cases: usize,
    pub lessons: usize,
    pub children: Tally,
    /// The ways in which refused edits got round a safeguard.
    pub left_out: Vec<Bypass>,
    #[serde(flatten)]
    pub spent: Spent,
}

pub fn evolve(
    project: &Project,
    options: &Options<'_>,
    progress: &(impl Progress + Sync),
) -> Result<Evolved> {
    let &Options { limits, jobs, seed, .. } = options;
    let (start, cases) = (skill(project, options.skill)?, cases(project, options)?);
    let split = Split::of(&cases, limits.evaluations)?;
    trust::models(project)?.demand(Purpose::Reflect)?;
    let agents = cases.iter().map(|it| it.case.agent()).collect();
    let subject = Subject { path: start.path().into(), agents };
    let lessons = gepa::lessons_for(project, &subject.path)?;
    let (bench, version) = (Bench::new(project)?, Version::of(project, None)?);
    let log = log(project, options, &version, &cases)?;
    let setup = Setup {
        project,
        subject: &subject,
        cases: &cases,
        bench: &bench,
        version: &version,
        log: &log,
        limits,
        jobs,
        progress,
    };
    let mut lab = Lab::new(setup, 2 * split.held_out.len());

    let vet = Vet::new(&project.config, &start, cases.iter().map(|it| &it.case));
    let mut search = Search::new(&mut lab, &vet, &start, split.search, seed);
    let stopped_by = match search.run(&lessons) {
        Halt::Fault(error) => return Err(error),
        halt => halt,
    };
    let why_none = search.why_none();
    let Search { pool, tally, left_out, .. } = search;
    let best = pool.ranked()[0];
    let [first, winner] = [0, best].map(|it| &pool.members[it].candidate);
    let finding = match best {
        0 => Finding::NoGain(None, why_none),
        _ => confirm(&mut lab, first, winner, &split.held_out)?,
    };
    let is_gain = matches!(finding, Finding::Gain(_));
    let (held_out, filed) = match finding {
        Finding::Gain(held_out) => {
            let (edits, evaluations) = (winner.edits.clone(), lab.spent.evaluations);
            let evolution =
                Evolution { edits, held_out, lineage: pool.lineage(best), seed, evaluations };
            (
                Some(held_out),
                subject
                    .draft(winner, evolution)
                    .file_unless_decided(project)?
                    .ok_or("the same edits were turned down before".into()),
            )
        }
        Finding::NoGain(held_out, reason) => (held_out, Err(reason)),
    };
    for (case, error) in &lab.errors {
        project.warn(Error {
            message: format!("the case {case} had an error: {}", error.message),
            ..error.clone()
        });
    }
    let spent = lab.spent;
    bench.close(project);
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

/// A case that cannot be run is a warning, unless none can.
fn cases(project: &Project, options: &Options<'_>) -> Result<Vec<Ready>> {
    let found = eval::select(case::all(project)?, options.cases)?.into_iter();
    let ready: Vec<_> = found.map(|it| Ready::new(project, it.case?, options.kernel)).collect();
    if ready.iter().all(Result::is_err) {
        return ready.into_iter().collect();
    }
    Ok(ready.into_iter().filter_map(|case| project.or_warn(case)).collect())
}

/// It is another run once anything that a trial depends on has changed.
fn log(
    project: &Project,
    options: &Options<'_>,
    version: &Version,
    cases: &[Ready],
) -> Result<Log> {
    let Options { skill, kernel, seed, restart, .. } = options;
    let case =
        |it: &Ready| serde_json::json!([it.case.name, it.case.task, it.case.file, it.case.judge]);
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
