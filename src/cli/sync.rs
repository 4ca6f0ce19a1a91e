//! Implements `penta sync`, which shares the journal with a remote.

use std::cell::Cell;
use std::collections::HashSet;
use std::io::IsTerminal;
use std::mem::discriminant;

use crate::archive::{self, Direction, Outgoing, Synced};
use crate::automation::background;
use crate::automation::background::consent::{Consent, Scope};
use crate::base::trace::Step;
use crate::base::{Result, text};
use crate::cli::library::show;
use crate::cli::page::{self, BOLD, DIM, Page};
use crate::cli::{Exit, Invocation, automatic_sync};
use crate::store::review::teammates;

/// Share the journal with a remote: fetch, merge and push
///
/// The first push to a remote shows what would leave this machine, and asks you to confirm. Before
/// each push, the current redaction and privacy settings are applied to all that the remote lacks.
/// Teammates' review branches are fetched too.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta sync
  penta sync origin --fetch-only
  penta sync --auto --with-branches")]
pub struct Args {
    /// The git remote to sync with [default: origin, or the only one]
    remote: Option<String>,
    /// Fetch and merge, and send nothing
    #[arg(long)]
    fetch_only: bool,
    /// Agree to the push without being asked
    #[arg(long, short)]
    yes: bool,
    /// Let this clone push the journal by itself from now on, after agents' turns
    #[arg(long, conflicts_with = "fetch_only")]
    auto: bool,
    /// With --auto, also push the review branches of rules and promotions, and open pull requests
    #[arg(long, requires = "auto")]
    with_branches: bool,
    /// End automatic syncs in this clone, and do not sync now
    #[arg(long, conflicts_with_all = ["auto", "fetch_only", "remote", "yes"])]
    no_auto: bool,
}

/// The result of `penta sync`.
#[derive(serde::Serialize)]
struct Report {
    #[serde(flatten)]
    synced: Synced,
    /// What this clone pushes to the remote by itself from now on, if anything.
    automatic: Option<Scope>,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        if self.no_auto {
            return end_automatic_syncs(invocation);
        }
        let project = invocation.project()?;
        let is_first_push = Cell::new(false);
        let agrees = |outgoing: &Outgoing| {
            is_first_push.set(true);
            self.yes || confirm_push(invocation, outgoing)
        };
        let direction = if self.fetch_only {
            Direction::FetchOnly
        } else {
            Direction::Both { agrees: &agrees }
        };
        let synced = archive::sync(project, self.remote.as_deref(), &direction)?;
        let is_withheld = synced.withheld.is_some();
        let Some(remote) = synced.remote.clone().filter(|_| !is_withheld) else {
            invocation
                .show(&Report { synced, automatic: None }, |page, it| render(page, &it.synced))?;
            return Ok(Exit::no_if(is_withheld || self.auto));
        };
        project.or_warn(teammates::fetch(&project.repo, &remote));

        let is_offered = is_first_push.get() && !self.auto && !project.trusts_settings;
        let asks = is_offered && !self.yes && automatic_sync::can_ask(invocation);
        let allowed = match (self.auto, self.with_branches) {
            (true, true) => Some(Scope::JournalAndBranches),
            (true, false) => Some(Scope::Journal),
            _ if asks => automatic_sync::ask(invocation, project, &remote),
            _ => None,
        };
        if let Some(scope) = allowed {
            automatic_sync::allow(project, &remote, scope)?;
        }
        let consent = project.or_warn(Consent::read(&project.repo)).flatten();
        let holds = |it: &Consent| project.or_warn(it.valid_remote(project)).is_some();
        let automatic = consent.filter(holds).filter(|it| it.remote == remote).map(|it| it.scope);
        invocation.show(&Report { synced, automatic }, |page, report| {
            render(page, &report.synced);
            match allowed {
                Some(scope) => automatic_sync::confirm(page, project, &remote, scope),
                None if is_offered && !asks => automatic_sync::hint(page, &remote),
                None => {}
            }
        })
    }
}

fn end_automatic_syncs(invocation: &Invocation) -> Result<Exit> {
    // Consent can be withdrawn even while the settings are broken.
    let repo = &invocation.unconfigured_project()?.repo;
    let was_allowed = background::end_automatic_syncs(repo)?;
    invocation.show(&serde_json::json!({"automatic": null}), |page, _| {
        page.line(match was_allowed {
            true => "This clone no longer syncs by itself.",
            false => "This clone was not syncing by itself.",
        });
    })
}

/// How many sample runs are shown to the person who is asked to confirm a push.
const RUNS_SHOWN: usize = 3;
/// How many texts of a sample task, gate or finding are shown before a push.
const TEXTS_SHOWN: usize = 10;
/// How many characters of each text of a task, gate or finding are shown before a push.
const TEXT_SHOWN: usize = 300;

/// Shows what a push would send, and asks the person at the terminal to confirm it. Without a
/// terminal, the answer is no.
pub fn confirm_push(invocation: &Invocation, outgoing: &Outgoing) -> bool {
    let ask = || invocation.ask(preview(&mut Page::for_stderr(), outgoing), "Push? [y/N]");
    std::io::stdin().is_terminal() && matches!(ask().as_deref(), Some("y" | "yes"))
}

pub fn render(page: &mut Page, synced: &Synced) {
    if let Some(outgoing) = synced.withheld.as_ref().filter(|_| !std::io::stdin().is_terminal()) {
        preview(page, outgoing).blank();
    }
    let fetched = text::count(synced.fetched, "run");
    let pushed = text::number(synced.pushed);
    match &synced.remote {
        Some(remote) => {
            page.line(format_args!("Fetched {fetched} from {remote}, and pushed {pushed}."))
        }
        None => page.next(
            "There is no remote, so the journal stays here. Add one",
            "git remote add origin URL",
        ),
    };
    if synced.cleaned > 0 {
        let records = text::count(synced.cleaned, "earlier record");
        page.line(format_args!(
            "Today's redaction and privacy settings took text out of {records}."
        ));
    }
    if synced.purged {
        page.next(
            "A purge has replaced the journal's history. Delete git's old copies",
            "git gc --prune=now",
        );
    }
    if synced.traces_shared > 0 {
        page.line(format_args!("Shared {}.", text::count(synced.traces_shared, "full trace")));
    }
    if let Some(remote) = synced.remote.as_ref().filter(|_| synced.withheld.is_some()) {
        page.next(
            "Nothing was pushed. To agree to this push",
            format_args!("penta sync {} --yes", text::shell_word(remote)),
        );
    }
}

/// Describes what a push would send, with samples of its text.
fn preview<'p>(page: &'p mut Page, outgoing: &Outgoing) -> &'p mut Page {
    let counts = [
        (outgoing.records, "run record"),
        (outgoing.tasks, "task"),
        (outgoing.gates, "gate"),
        (outgoing.findings, "finding"),
        (outgoing.marks, "mark"),
    ];
    let kinds = counts.into_iter().filter(|(count, _)| *count > 0);
    let kinds: Vec<_> = kinds.map(|(count, noun)| text::count(count, noun)).collect();
    let what = match kinds.split_last() {
        None => {
            return page.line(format_args!("Only ids, and no text, would go to {}", outgoing.url));
        }
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
    };
    page.styled(BOLD, format_args!("{what} would go to {}", outgoing.url));
    page.line("Whoever can read that repository can read them. After redaction, they hold text like this:");
    for sample in outgoing.samples.iter().take(RUNS_SHOWN) {
        page.blank().span(BOLD, format_args!("{} {}  ", sample.id.short(), sample.agent));
        page.line(sample.task.as_deref().unwrap_or_default());
        let shown = one_of_each_kind(&sample.digest);
        shown.iter().for_each(|step| show::step(page, step, false));
        if sample.digest.len() > shown.len() {
            let more = text::count(sample.digest.len() - shown.len(), "more step");
            page.styled(DIM, format_args!("and {more}"));
        }
    }
    for sample in &outgoing.step_samples {
        page.blank().styled(BOLD, format_args!("{} {}", sample.log.kind.noun(), sample.log.id));
        for text in sample.texts.iter().take(TEXTS_SHOWN) {
            page.line(format_args!("  {}", text::line(text, TEXT_SHOWN)));
        }
        if sample.texts.len() > TEXTS_SHOWN {
            let more = text::count(sample.texts.len() - TEXTS_SHOWN, "more text");
            page.styled(DIM, format_args!("and {more}"));
        }
    }
    for mark in &outgoing.mark_samples {
        page.blank().span(BOLD, format_args!("mark on {}  ", mark.run.short()));
        page.line(format_args!("{}, by {}", page::word(mark.outcome), mark.by));
    }
    page.blank().next("Read all of it", "git log -p refs/penta/journal")
}

/// Picks the first step of each kind that has text, so that a few lines show every kind of text
/// that a run's record holds.
fn one_of_each_kind(steps: &[Step]) -> Vec<&Step> {
    let has_text = |step: &&Step| match step {
        Step::ToolResult { output: text, .. }
        | Step::Error { output: text, .. }
        | Step::Prompt { text }
        | Step::Correction { text } => !text.trim().is_empty(),
        Step::Cut { .. } | Step::Unknown => false,
        _ => true,
    };
    let mut seen = HashSet::new();
    steps.iter().filter(has_text).filter(|&step| seen.insert(discriminant(step))).collect()
}
