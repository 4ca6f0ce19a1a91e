//! Runs a set of cases on one version of the skills and memory, or on two versions to compare them.

use std::num::NonZeroU16;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::report::{CaseResult, Comparison, Report, Trials};
use super::{PreparedCase, Scorer, Trial, last_result};
use crate::archive::Progress;
use crate::base::error::by_prefix;
use crate::base::git::Oid;
use crate::base::{Error, Result, text};
use crate::knowledge::case::{self, Found};
use crate::learning::attempt::Version;
use crate::store::project::Project;

/// The options of `penta eval run`. An option that is `None` takes its value from the settings.
pub struct Options<'a> {
    /// The cases to run, by name, start of a name, folder or path. An empty list selects every
    /// case.
    pub cases: &'a [String],
    pub against: Option<&'a str>,
    pub kernel: Option<&'a str>,
    pub jobs: Option<NonZeroU16>,
    pub repeat: Option<NonZeroU16>,
}

pub fn run(project: &Project, options: &Options<'_>, progress: &impl Progress) -> Result<Report> {
    let against = options.against.map(|revision| resolve(project, revision)).transpose()?;
    let mut ready = Vec::new();
    let mut results = Vec::new();
    for Found { name, case } in select(case::all(project)?, options.cases)? {
        match case.and_then(|case| PreparedCase::new(project, case, options.kernel)) {
            Ok(case) => ready.push(case),
            Err(error) => results.push(CaseResult::not_run(name, error)),
        }
    }
    let current = Version::of(project, None)?;
    let base = if against.is_some() { Some(Version::of(project, against)?) } else { None };
    let versions: Vec<_> = [&current].into_iter().chain(&base).collect();

    let settings = &project.config.eval;
    let repeat = usize::from(options.repeat.unwrap_or(settings.repeat).get());
    let mut plan = Vec::new();
    for round in 0..repeat {
        for case in 0..ready.len() {
            // The two trials of a pair run together and take turns to go first, so that drift
            // favours neither version.
            let sides = (0..versions.len()).map(|side| (side + round + case) % versions.len());
            plan.extend(sides.map(|side| (case, side)));
        }
    }
    progress.expect(plan.len() as u64);
    let scorer = Scorer::new(project)?;
    let trials = in_parallel(&plan, options.jobs.unwrap_or(settings.jobs), |&(case, side)| {
        let trial = scorer.trial(&ready[case], versions[side], &[]);
        progress.advance(1);
        trial
    });
    scorer.close(project);

    let mut by_case = vec![[Vec::<Trial>::new(), Vec::new()]; ready.len()];
    for (&(case, side), trial) in plan.iter().zip(trials) {
        by_case[case][side].push(trial);
    }
    for (PreparedCase { case, .. }, [current, base]) in ready.iter().zip(by_case) {
        let base = against.map(|_| Trials::of(base));
        results.push(CaseResult::of(
            case.name.clone(),
            case.min_score(),
            Trials::of(current),
            base,
        ));
    }
    results.sort_by(|a, b| a.name.cmp(&b.name));
    project.or_warn(results.iter().try_for_each(|result| last_result::save(project, result)));
    let comparison = options.against.zip(against).zip(base).map(|((revision, commit), base)| {
        Comparison::of(revision, commit, current.paths_unlike(&base), &results)
    });
    Ok(Report::of(results, comparison))
}

/// Runs `work` on each item, `jobs` at a time, and returns the results in the items' order. It does
/// not use rayon, whose threads could start another item while they hold the scorer's lock.
pub fn in_parallel<T: Sync, R: Send + Sync>(
    items: &[T],
    jobs: NonZeroU16,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let results: Vec<_> = items.iter().map(|_| OnceLock::new()).collect();
    let worker = || {
        let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for at in turns.take_while(|&at| at < items.len()) {
            results[at].get_or_init(|| work(&items[at]));
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..items.len().min(jobs.get().into()) {
            scope.spawn(worker);
        }
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}

fn resolve(project: &Project, revision: &str) -> Result<Oid> {
    project.repo.resolve(revision)?.ok_or_else(|| {
        Error::new(format!("there is no commit {} to compare against", text::code(revision, 80)))
            .hint(
                "name a branch, tag or commit that this clone has; in CI, fetch the whole history",
            )
    })
}

/// Keeps the cases that `wanted` names by name, start of a name, folder or path. With nothing
/// wanted, it keeps every case.
pub fn select(mut all: Vec<Found>, wanted: &[String]) -> Result<Vec<Found>> {
    if all.is_empty() {
        let error = Error::new(format!("there are no cases in {}", case::FOLDER));
        return Err(error.hint("`penta eval add` makes one"));
    }
    let mut names = Vec::new();
    for wanted in wanted {
        let wanted = case::name_of(wanted).unwrap_or(wanted);
        let folder = format!("{}/", wanted.trim_end_matches('/'));
        let inside: Vec<_> = all.iter().filter(|it| it.name.starts_with(&folder)).collect();
        let found = match inside.is_empty() || all.iter().any(|it| it.name == wanted) {
            true => vec![by_prefix(&all, |it| &it.name, wanted, "case", "penta eval list")?],
            false => inside,
        };
        names.extend(found.into_iter().map(|it| it.name.clone()));
    }
    all.retain(|it| wanted.is_empty() || names.contains(&it.name));
    Ok(all)
}
