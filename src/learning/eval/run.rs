//! Running a set of cases, on one version of skills and memory or on two.

use std::num::NonZeroU16;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::report::{CaseResult, Comparison, Report, Trials};
use super::{Bench, Ready, Trial, kept};
use crate::archive::Progress;
use crate::base::error::by_prefix;
use crate::base::git::Oid;
use crate::base::{Error, Result, text};
use crate::knowledge::case::{self, Found};
use crate::learning::attempt::Version;
use crate::store::project::Project;

/// What is unset comes from the settings.
pub struct Options<'a> {
    /// Names, starts of names, folders or paths. None is all of them.
    pub cases: &'a [String],
    pub against: Option<&'a str>,
    pub kernel: Option<&'a str>,
    pub jobs: Option<NonZeroU16>,
    pub repeat: Option<NonZeroU16>,
}

pub fn run(
    project: &Project,
    options: &Options<'_>,
    progress: &(impl Progress + Sync),
) -> Result<Report> {
    let against = options.against.map(|revision| resolve(project, revision)).transpose()?;
    let (mut ready, mut results) = (Vec::new(), Vec::new());
    for Found { name, case } in select(case::all(project)?, options.cases)? {
        match case.and_then(|case| Ready::new(project, case, options.kernel)) {
            Ok(case) => ready.push(case),
            Err(error) => results.push(CaseResult::not_run(name, error)),
        }
    }
    let current = Version::of(project, None)?;
    let base = against.map(|_| Version::of(project, against)).transpose()?;
    let versions: Vec<_> = [&current].into_iter().chain(&base).collect();

    let settings = &project.config.eval;
    let repeat = usize::from(options.repeat.unwrap_or(settings.repeat).get());
    let mut plan = Vec::new();
    for (round, case) in
        (0..repeat).flat_map(|round| (0..ready.len()).map(move |case| (round, case)))
    {
        // The two of a pair run together, and take turns to go first, so that drift favours neither.
        let sides = (0..versions.len()).map(|side| (side + round + case) % versions.len());
        plan.extend(sides.map(|side| (case, side)));
    }
    progress.expect(plan.len() as u64);
    let bench = Bench::new(project)?;
    let trials = in_parallel(&plan, options.jobs.unwrap_or(settings.jobs), |&(case, side)| {
        let trial = bench.trial(&ready[case], versions[side], &[]);
        progress.advance(1);
        trial
    });
    bench.close(project);

    let mut by_case = vec![[Vec::<Trial>::new(), Vec::new()]; ready.len()];
    plan.iter().zip(trials).for_each(|(&(case, side), trial)| by_case[case][side].push(trial));
    for (Ready { case, .. }, [current, base]) in ready.iter().zip(by_case) {
        let base = against.map(|_| Trials::of(base));
        results.push(CaseResult::of(
            case.name.clone(),
            case.min_score(),
            Trials::of(current),
            base,
        ));
    }
    results.sort_by(|a, b| a.name.cmp(&b.name));
    project.or_warn(results.iter().try_for_each(|result| kept::keep(project, result)));
    let comparison = options.against.zip(against).zip(base).map(|((revision, commit), base)| {
        Comparison::of(revision, commit, current.paths_unlike(&base), &results)
    });
    Ok(Report::of(results, comparison))
}

/// Starts the items in order, `jobs` at a time, and gives the results in that order. The threads are
/// not rayon's, which could start another item while this one holds the bench's lock.
pub fn in_parallel<T: Sync, R: Send + Sync>(
    items: &[T],
    jobs: NonZeroU16,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let (next, results) =
        (AtomicUsize::new(0), Vec::from_iter(items.iter().map(|_| OnceLock::new())));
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
