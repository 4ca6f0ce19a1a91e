//! Checks that what penta knows reaches the agents: finds silent or failing hooks, and skills and
//! rules that are never loaded.

use jiff::Timestamp;

use super::diagnostics::listed;
use super::observation::in_full;
use super::{Observation, Scan, Severity, days};
use crate::base::{Result, text};
use crate::hosts::install::Trust;
use crate::knowledge::skill::{self, Rule, SuggestionState};
use crate::setup::install::{Installer, unloaded_skills};
use crate::store::cache::{Cache, Filter};
use crate::store::config::Module;
use crate::store::hook_log::{self, Fault};
use crate::store::journal::RunRecord;
use crate::store::review::Base;

/// How many of the newest runs are read to tell whether the rules adopted into skills are being
/// given to agents.
const RUNS_READ: usize = 500;

pub fn scan(scan: &Scan<'_>, seen: &mut Vec<Observation>) -> Result<()> {
    let project = scan.project;
    let mut installed = Vec::new();
    seen.extend(faults(scan));
    for installer in Installer::all() {
        match installer.is_installed(&project.repo) {
            Ok(is_installed) => installed.extend(is_installed.then_some(installer)),
            Err(error) => seen.push(silent(installer, Severity::High, in_full(&error))),
        }
    }
    for &installer in &installed {
        seen.extend(
            silence(scan, installer)
                .unwrap_or_else(|it| Some(silent(installer, Severity::Medium, in_full(&it)))),
        );
    }
    for error in unloaded_skills(project, &installed)? {
        let path = error.path();
        let title = format!("No installed host loads {path}");
        let unloaded = Observation::new("hooks/skill-not-loaded", path, Severity::Low, title);
        seen.push(unloaded.path(path).detail(in_full(&error)).next("penta doctor"));
    }
    // If there are no runs at all, the `agents` scanner says what to do.
    if scan.run_count()? == 0 {
        return Ok(());
    }
    if installed.is_empty() && Installer::all().all(|it| last_fired(scan, it).is_none()) {
        let missing = Observation::no_source("hooks", "No agent host is connected")
            .detail("Runs arrive only by import, and no hook gives agents their rules and notes.");
        seen.push(missing.next("penta install --help"));
    }
    if project.config.is_on(Module::Gepa) {
        seen.extend(rules_not_loaded(scan)?);
    }
    Ok(())
}

fn last_fired(scan: &Scan<'_>, installer: Installer) -> Option<Timestamp> {
    hook_log::last_fired(&scan.project.repo, installer.host).into_values().max()
}

fn silent(installer: Installer, severity: Severity, why: String) -> Observation {
    let host = installer.host.name();
    Observation::new("hooks/silent", host, severity, format!("The hooks of {host} are silent"))
        .detail(why)
        .next("penta doctor")
}

/// Reports an installed host whose hooks are not trusted, or have not fired for too long.
fn silence(scan: &Scan<'_>, installer: Installer) -> Result<Option<Observation>> {
    let repo = &scan.project.repo;
    let patience = days(scan.thresholds().silent_days);
    let day = |time: Timestamp| time.strftime("%Y-%m-%d").to_string();
    let (severity, why) = match (installer.trust(repo)?, last_fired(scan, installer)) {
        (Trust::Withheld(why), _) => (Severity::High, in_full(&why)),
        // This user does not use the host, so a teammate has installed it.
        (Trust::Unused, None) => return Ok(None),
        (_, None) => match installer.installed_at(repo).filter(|&it| scan.has_passed(patience, it))
        {
            Some(time) => (
                Severity::Medium,
                format!("No hook has fired here since the hooks were installed on {}.", day(time)),
            ),
            None => return Ok(None),
        },
        (_, Some(last)) => {
            // A clone in which nobody works is silent for good reason.
            let head = repo.resolve("HEAD")?.map(|it| repo.commit(it)).transpose()?;
            if head.is_none_or(|it| it.time.min(scan.now).duration_since(last) < patience) {
                return Ok(None);
            }
            (
                Severity::Medium,
                format!("A hook last fired on {}, and work has gone on since.", day(last)),
            )
        }
    };
    Ok(Some(silent(installer, severity, why)))
}

/// Reports the faults that hooks logged in the last week. Faults in the repository's Markdown files
/// are left to the `files` scanner.
fn faults(scan: &Scan<'_>) -> Option<Observation> {
    let is_in_file = |it: &Fault| it.error.path().ends_with(".md");
    let mut faults = hook_log::faults(&scan.project.repo, scan.now);
    faults.retain(|it| !is_in_file(it));
    let told = listed(faults.iter().map(|it| in_full(&it.error)).collect());
    (!faults.is_empty()).then(|| {
        Observation::new(
            "hooks/fault",
            "hooks",
            Severity::Medium,
            "Hooks have failed in the last week",
        )
        .detail(format!("{told}\nOnce that is fixed, run `penta doctor --clear`."))
        .next("penta doctor")
    })
}

/// Reports each adopted rule that none of its agents' latest runs was given, according to the
/// hooks' records.
fn rules_not_loaded(scan: &Scan<'_>) -> Result<Vec<Observation>> {
    let project = scan.project;
    let enough = scan.thresholds().unloaded_runs.max(1);
    let Some(base) = Base::look_up(&project.repo, &project.config)? else { return Ok(Vec::new()) };
    let rules = skill::adopted_rules(project, &base.files(&project.repo)?)?;
    if rules.is_empty() {
        return Ok(Vec::new());
    }
    let runs =
        Cache::open(project)?.runs(&Filter { limit: Some(RUNS_READ), ..Filter::default() })?;
    let mut seen = Vec::new();
    // A rule with a trigger is given only when that fires, and hosts load instruction files.
    let is_in_context =
        |it: &&Rule| it.trigger.is_none() && !skill::is_instruction_file(&it.target);
    for rule in rules.iter().filter(is_in_context) {
        let told = runs
            .iter()
            .map(|it| &it.record)
            .filter(|it| rule.is_for(&it.agent) && it.given.is_some());
        let latest: Vec<_> = told.take(enough).collect();
        if latest.len() < enough || latest.iter().any(|run| may_have_had(run, rule)) {
            continue;
        }
        let adopted =
            project.repo.last_added_at(base.tip, &SuggestionState::Applied.path(&rule.id))?;
        if latest.iter().all(|run| run.started > adopted) {
            let skill = skill::name_of(&rule.target);
            let agent = latest[0].agent.quoted();
            let detail = format!(
                "> {}\n\nNone of the last {} that it is for got it. It may not fit in their context, \
                 or their checkouts may be behind {}.",
                text::line(&rule.text, 300),
                text::count(enough, "run"),
                base.name
            );
            let title = format!("An adopted rule of {skill} is never loaded");
            let unloaded =
                Observation::new("hooks/rule-not-loaded", &rule.id, Severity::Medium, title);
            seen.push(
                unloaded
                    .path(&rule.target)
                    .detail(detail)
                    .next(format!("penta context {agent} --explain")),
            );
        }
    }
    Ok(seen)
}

/// Tells whether a run may have been given a skill's rule: either its record lists the rule, or
/// that list was cut short.
fn may_have_had(run: &RunRecord, rule: &Rule) -> bool {
    run.given.as_ref().is_some_and(|it| it.cut > 0 || it.rules.contains_key(rule.id.as_str()))
}
