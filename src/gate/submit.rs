//! Putting a deliverable before the gates, and taking a gate further.

use super::classify;
use super::deliverable::{Deliverable, not_text};
use super::drive::{after_repair, drive, moment, sensitive};
use super::ledger::{self, Ledger};
use super::machine::{Gate, Next};
use super::overtaken::close_overtaken;
use super::plan::{self, Circumstances};
use super::prune::prune;
use super::report::Report;
use super::role::{self, Role};
use super::step::{Decision, Opening, Plan, Solver, Step};
use super::submission::{Submission, circumstances};
use crate::config::{Config, GateMode};
use crate::git::{Oid, Snapshot};
use crate::kit::{Error, Result, hash, text};
use crate::model::{Models, Purpose};
use crate::project::Project;
use crate::review::Base;
use crate::trust::{self, Grant};

/// Those that the journal names.
const MOST_FILES: usize = 100;

/// The reviewers for one deliverable, as the default branch has them.
struct Policy {
    commit: Option<Oid>,
    roles: Vec<Role>,
    /// Those that would need a model, when there is none.
    idle: Vec<Role>,
    mode: GateMode,
}

/// The same submission goes on with the same gate, unless it is to be reviewed `again`.
pub fn run(project: &Project, submission: &Submission, again: bool) -> Result<Report> {
    let Submission { deliverable, forbids_repair, .. } = submission;
    if let ([], [path, ..]) = (&deliverable.parts[..], &deliverable.unread[..]) {
        return Err(not_text(path));
    }
    if deliverable.task.trim().is_empty() || deliverable.parts.is_empty() {
        return Err(Error::new("a gate needs a task and a deliverable, and one of them is empty")
            .hint("give --task, and files, --diff or --answer"));
    }
    let models = trust::models(project)?;
    let policy = Policy::of(project, &models, deliverable)?;
    let content = ledger::keep(project, deliverable)?;
    let mut how = circumstances(submission, &policy.roles, policy.mode, &project.config.gate);
    // So that a review which lacked only trust is not taken for the last word once that is given.
    for grant in policy.roles.iter().filter_map(Role::grant) {
        how.extend((!grant.is_allowed(project)?).then_some(" untrusted"));
    }

    let id_of = |attempt: usize| ledger::id(&content, &[&how, &attempt.to_string()]);
    let attempts = ledger::count(project, id_of)?;
    let id = id_of(if again { attempts } else { attempts.saturating_sub(1) });

    let solver =
        if models.has(Purpose::Solve) && !forbids_repair { Solver::Model } else { Solver::Nobody };
    let ledger =
        Ledger::open(project, &id, || opening(project, &models, submission, policy, solver))?;
    let report = go_on(ledger, &models)?;
    project.or_warn(close_overtaken(project, &report.id));
    Ok(report)
}

/// For a host's stop hook: the agent is the solver, and each of its stops is the next round.
pub fn run_for_author(project: &Project, submission: &Submission, author: &str) -> Result<Report> {
    let (models, deliverable) = (trust::models(project)?, &submission.deliverable);
    let content = ledger::keep(project, deliverable)?;
    let open = || {
        let policy = Policy::of(project, &models, deliverable)?;
        opening(project, &models, submission, policy, Solver::Author)
    };

    let id_of = |turn: usize| hash::of(&[author, &turn.to_string()])[..12].to_owned();
    let turns = ledger::count(project, id_of)?;
    let mut ledger = Ledger::open(project, &id_of(turns.saturating_sub(1)), open)?;
    match ledger.gate.next(moment(project)) {
        Next::Repair => {
            ledger.record(after_repair(project, &ledger.gate, Ok(deliverable), Vec::new())?)?;
        }
        // It was taken up again, and what it says now is not what was reviewed.
        _ if ledger.gate.content() != content => {
            ledger = Ledger::open(project, &id_of(turns), open)?
        }
        _ => {}
    }
    go_on(ledger, &models)
}

/// Goes on with one gate, or with all that were left unfinished on this machine.
pub fn resume(project: &Project, id: Option<&str>) -> Result<Vec<Report>> {
    let models = trust::models(project)?;
    let mut gates = ledger::one_or_all(project, id)?;
    gates.retain(|gate| {
        id.is_some()
            || (gate.next(moment(project)) != Next::Done
                && ledger::deliverable(project, gate.content()).is_ok())
    });
    let catch_up = |id: &str| {
        let mut ledger = Ledger::find(project, id)?;
        drive(&mut ledger, &models, true).map(|()| Report::of(project, &ledger.gate))
    };
    // All are tried before the first fault is told.
    let reports: Vec<_> = gates.iter().rev().map(|gate| catch_up(&gate.id)).collect();
    reports.into_iter().collect()
}

/// A person's word on a gate that waits for it.
pub fn decide(project: &Project, id: &str, approved: bool, reason: Option<&str>) -> Result<Report> {
    let (models, mut ledger) = (trust::models(project)?, Ledger::find(project, id)?);
    let gate = &ledger.gate;
    if !matches!(gate.next(moment(project)), Next::Wait(..)) {
        let Report { verdict, reason, .. } = Report::of(project, gate);
        return Err(Error::refusal(format!(
            "gate {} waits for no decision. Its verdict is {verdict}: {reason}",
            gate.id
        ))
        .hint("`penta gate run --again` reviews a deliverable anew"));
    }
    if approved && let Some(path) = changed_file(project, gate)? {
        let error = Error::refusal(
            "this has changed since the gate ran, and an approval is for that exact content",
        );
        return Err(error.in_file(path).hint("run `penta gate run` on it as it is now"));
    }
    let reason = reason.map(|reason| text::line(&project.redactor().text(reason), 1000));
    ledger.record(Step::Decided(Decision {
        approved,
        by: project.person(),
        reason,
        content: gate.content().into(),
    }))?;
    go_on(ledger, &models)
}

/// As far as it can go now.
fn go_on(mut ledger: Ledger<'_>, models: &Models) -> Result<Report> {
    let project = ledger.project;
    drive(&mut ledger, models, false)?;
    project.or_warn(prune(project));
    Ok(Report::of(project, &ledger.gate))
}

/// The work tree may hold what was submitted or its repair, and this is a file that shows neither.
fn changed_file(project: &Project, gate: &Gate) -> Result<Option<String>> {
    let changed = |content| {
        let kept = ledger::deliverable(project, content)?;
        Ok::<_, Error>(kept.differs_from_disk(&project.repo).map(str::to_owned))
    };
    Ok(changed(gate.content())?.and(changed(&gate.opening.content)?))
}

/// The commands that the roles on the default branch run.
pub fn grants(project: &Project) -> Result<Vec<Grant>> {
    let tip = policy_commit(project)?;
    Ok(Role::all(&Snapshot::of_commit(&project.repo, tip)?)?
        .iter()
        .filter_map(Role::grant)
        .collect())
}

/// Of the default branch. One who works on other branches seldom pulls it, so a fetch is enough.
fn policy_commit(project: &Project) -> Result<Option<Oid>> {
    let base = Base::look_up(&project.repo, &project.config)?;
    base.map(|base| Ok(base.latest(&project.repo)?.tip)).transpose()
}

fn opening(
    project: &Project,
    models: &Models,
    submission: &Submission,
    policy: Policy,
    solver: Solver,
) -> Result<Opening> {
    let (deliverable, settings) = (&submission.deliverable, &project.config.gate);
    let classification = classify(project, models, &deliverable.task);
    // By the clock too, so that no author can tell beforehand.
    let lot = hash::of(&[&deliverable.hash(), &jiff::Timestamp::now().to_string()]);
    let how = Circumstances {
        origin: submission.origin,
        reviews_unattended: settings.review_unattended,
        asks_for_async: submission.asks_for_async,
        is_always_async: policy.mode == GateMode::Async,
        is_sampled: (u32::from_str_radix(&lot[..4], 16).unwrap_or(0) as f64)
            < settings.sample * 65536.0,
    };
    let plan = plan::plan(deliverable, &classification, &how);
    if submission.asks_for_async && plan == Plan::Review {
        let warning =
            Error::new("generated work cannot choose asynchronous mode, so it is reviewed now");
        project.warn(warning.hint("a project can, with `gate.mode: async` on its default branch"));
    }
    let clean = |text: &str| text::line(&project.redactor().text(text), 400);
    let mut sensitive = sensitive(project, deliverable, classification.class)?;
    sensitive.extend(submission.is_sensitive.then(|| "as declared".into()));
    let names = |roles: Vec<Role>| roles.into_iter().map(|role| role.name).collect();
    Ok(Opening {
        task: clean(&deliverable.task),
        content: deliverable.hash(),
        files: deliverable.paths().take(MOST_FILES).map(clean).collect(),
        unread: deliverable.unread.iter().take(MOST_FILES).map(|it| clean(it)).collect(),
        sensitive,
        policy: policy.commit.map(String::from),
        roles: names(policy.roles),
        idle_roles: names(policy.idle),
        run: submission.run.clone(),
        for_review: deliverable.commit.is_some(),
        classification,
        plan,
        solver,
    })
}

impl Policy {
    fn of(project: &Project, models: &Models, deliverable: &Deliverable) -> Result<Self> {
        let commit = policy_commit(project)?;
        let files = Snapshot::of_commit(&project.repo, commit)?;
        let all = Role::all(&files)?;
        let texts = |files: &Snapshot<'_>| {
            let read = |path: String| {
                Some(String::from_utf8_lossy(&files.read(&path).ok()??).replace('\r', ""))
            };
            files
                .list_through(role::FOLDER)
                .ok()
                .map(|paths| paths.into_iter().map(read).collect::<Vec<_>>())
        };
        if texts(&project.files()?) != texts(&files) {
            let warning = Error::new(
                "the roles here differ from those on the default branch, which are the ones used",
            );
            project.warn(
                warning
                    .in_file(role::FOLDER)
                    .hint("commit them there, or bring this checkout up to it"),
            );
        }
        let chosen = all.into_iter().filter(|role| role.is_for(deliverable));
        let (roles, idle) =
            chosen.partition(|role| role.command.is_some() || models.has(Purpose::Review));
        let mode = Config::load(&files).map(|(config, _)| config.gate.mode).unwrap_or_default();
        Ok(Self { commit, roles, idle, mode })
    }
}
