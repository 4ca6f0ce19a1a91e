//! Runs one round of review, in which all roles review the deliverable in parallel.

use std::path::Path;
use std::sync::{LazyLock, mpsc};
use std::time::Duration;

use regex::Regex;

use super::deliverable::{Deliverable, Part};
use super::finding::{self, Finding, Severity};
use super::reply::{self, ReviewedText};
use super::role::Role;
use super::step::{Review, TOO_LARGE};
use super::tree_stamp::{TreeState, stamp_or_unique};
use super::workspace::Workspace;
use crate::base::model::{Models, Purpose};
use crate::base::process::{ChangedFile, CommandLine, Job, StartFault};
use crate::base::redact::Redacted;
use crate::base::trace::salient;
use crate::base::{Result, text};
use crate::store::project::Project;

/// The most bytes in a review prompt. A deliverable is never truncated, so a larger one is not
/// shown to a model at all.
pub const MAX_PROMPT: usize = 400 << 10;
/// The environment variable that gives a role's command the round number. It also tells penta when
/// it was started from such a command.
pub const ROUND_VARIABLE: &str = "PENTA_ROUND";
const MOST_FINDINGS: usize = 30;
const MOST_UNREAD: usize = 20;
const INSTRUCTIONS: &str = include_str!("../../../templates/gate/review-prompt.txt");

/// One round of review of a deliverable, ready to be run.
pub struct ReviewRound<'a> {
    pub project: &'a Project,
    pub models: &'a Models,
    pub deliverable: &'a Deliverable,
    /// The reviewer roles made from commands that the user typed with `--check` in this clone. They
    /// need no `penta trust`.
    pub checks: &'a [Role],
    pub round: usize,
    /// The P0 and P1 findings of earlier rounds, which reviewers are asked to check first.
    pub earlier: Vec<Finding>,
}

/// What one role does in a round: ask a model, run a command, or report why it cannot review.
enum RoleAction<'a> {
    Ask(Redacted<String>),
    Run(&'a CommandLine, &'a Path),
    Refuse(String),
}

/// The data that is shared by the threads that run the roles of one round.
struct ReviewContext<'a> {
    models: &'a Models,
    reviewed: ReviewedText,
    input: String,
    /// The files that the deliverable changes. If a reviewer role's command cannot start, they show
    /// whether the deliverable caused that.
    changes: Vec<ChangedFile>,
    mark: String,
    env: [(&'a str, &'a str); 3],
    timeout: Duration,
}

impl ReviewRound<'_> {
    /// Runs the roles in parallel. Each review is passed to `record` as soon as it is finished, so
    /// that a crash loses no finished review.
    pub fn run(&self, roles: &[&Role], mut record: impl FnMut(Review) -> Result<()>) -> Result<()> {
        let &Self { project, deliverable, .. } = self;
        let has_command = roles.iter().any(|role| role.command.is_some());
        let workspace =
            if has_command { Some(Workspace::of(&project.repo, deliverable)?) } else { None };
        let needs_stamp = has_command && deliverable.commit.is_none();
        let before = if needs_stamp { TreeState::read(&project.repo) } else { None };
        let tree = needs_stamp.then(|| stamp_or_unique(before.as_ref()));
        let is_command =
            |name: &str| roles.iter().any(|role| role.name == name && role.command.is_some());
        let round = self.round.to_string();
        let files = deliverable.paths().collect::<Vec<_>>().join("\n");
        let clean = |text: &str| project.redactor().text(text).to_string();
        let texts = deliverable
            .parts
            .iter()
            .flat_map(|part| [part.shown(), part.text.clone().unwrap_or_default()]);
        let context = ReviewContext {
            models: self.models,
            reviewed: ReviewedText {
                task: deliverable.task.clone(),
                texts: texts.flat_map(|it| [clean(&it), it]).collect(),
            },
            input: deliverable.parts.iter().map(Part::shown).collect::<Vec<_>>().join("\n"),
            changes: deliverable.parts.iter().filter_map(changed_file).collect(),
            mark: deliverable.mark(),
            env: [
                ("PENTA_TASK", text::head(&deliverable.task, 32 << 10)),
                ("PENTA_FILES", &files),
                (ROUND_VARIABLE, &round),
            ],
            timeout: project.config.gate.timeout(),
        };
        let actions: Vec<_> = roles
            .iter()
            .map(|role| self.action_of(role, workspace.as_ref()))
            .collect::<Result<_>>()?;
        std::thread::scope(|scope| {
            let (done, reviews) = mpsc::channel();
            for (role, action) in roles.iter().zip(actions) {
                let done = done.clone();
                let context = &context;
                scope.spawn(move || done.send(context.review(role, action)).ok());
            }
            drop(done);
            reviews.into_iter().try_for_each(|mut review: Review| {
                let texts = review
                    .findings
                    .iter_mut()
                    .flat_map(|it| [&mut it.problem, &mut it.quote, &mut it.missing]);
                texts.chain(&mut review.fault).for_each(|text| *text = clean(text));
                if is_command(&review.role) {
                    review.tree.clone_from(&tree);
                    review.tree_after =
                        before.as_ref().and_then(|it| it.stamp_with_output(&project.repo));
                }
                record(Review { round: self.round, ..review })
            })
        })
    }

    fn action_of<'w>(
        &self,
        role: &'w Role,
        workspace: Option<&'w Workspace>,
    ) -> Result<RoleAction<'w>> {
        if let Some(grant) = role.grant()
            && !self.checks.iter().any(|check| check.name == role.name)
            && !grant.is_allowed(self.project)?
        {
            return Ok(RoleAction::Refuse(
                "its command is not trusted in this clone; `penta trust` allows it".into(),
            ));
        }
        Ok(match role.command.as_ref().zip(workspace) {
            Some((command, workspace)) => RoleAction::Run(command, workspace.folder()),
            None => match self.prompt(role) {
                prompt if prompt.len() > MAX_PROMPT => RoleAction::Refuse(TOO_LARGE.into()),
                prompt => RoleAction::Ask(self.project.redactor().text(&prompt)),
            },
        })
    }

    fn prompt(&self, role: &Role) -> String {
        let earlier = finding::list(&self.earlier);
        let recheck = (!earlier.is_empty()).then(|| {
            format!("Earlier rounds found these. Check each one first, and report it again if it is still there:\n{earlier}\n")
        });
        let unread = self.deliverable.unread.iter().take(MOST_UNREAD);
        let unread: String = unread
            .map(|path| format!("{} changed too, and cannot be shown.\n", text::code(path, 200)))
            .collect();
        format!(
            "You are the {} reviewer, in round {}.\n\n{}\n\n{INSTRUCTIONS}\n{}The task:\n{}\n\nThe deliverable:\n{}{unread}",
            role.name,
            self.round,
            role.brief,
            recheck.unwrap_or_default(),
            self.deliverable.task,
            self.deliverable.framed(Part::shown),
        )
    }
}

impl ReviewContext<'_> {
    fn review(&self, role: &Role, action: RoleAction<'_>) -> Review {
        let mut review = Review { role: role.name.clone(), ..Review::default() };
        let result = match action {
            RoleAction::Refuse(why) => Err(why),
            RoleAction::Ask(prompt) => self.ask(&prompt, &mut review),
            RoleAction::Run(command, folder) => self.run(command, folder, role, &mut review),
        };
        Review { fault: result.err().map(|fault| text::line(&fault, 400)), ..review }
    }

    fn ask(&self, prompt: &Redacted<String>, review: &mut Review) -> Result<(), String> {
        let answer = self.models.ask(Purpose::Review, prompt, self.timeout).map_err(|failure| {
            review.fallbacks = failure.fallbacks;
            failure.cause
        })?;
        review.model = Some(answer.model);
        review.fallbacks = answer.fallbacks;
        // A reply that only echoes the prompt would bring along whatever the deliverable says.
        let found = reply::findings(&answer.text)
            .filter(|_| !answer.text.contains(&format!("BEGIN {}", self.mark)));
        self.store_findings(found.ok_or("its reply could not be read")?, review);
        Ok(())
    }

    fn run(
        &self,
        command: &CommandLine,
        folder: &Path,
        role: &Role,
        review: &mut Review,
    ) -> Result<(), String> {
        let job = Job {
            command,
            folder,
            input: self.input.as_bytes(),
            env: &self.env,
            timeout: self.timeout,
        };
        let finished = job.run().map_err(|error| error.to_string())?;
        let output = format!("{}\n{}", finished.stdout, finished.stderr);
        let headline = salient::headline(&output).unwrap_or_default();
        if let Some(fault) = StartFault::of(&job, &finished)
            && (finished.code == Some(0) || !fault.is_due_to(&self.reviewed.task, &self.changes))
        {
            return Err(fault.error("its command").message);
        }
        let code = match finished.code {
            _ if finished.timed_out => {
                return Err(format!("it timed out after {} s", self.timeout.as_secs()));
            }
            // The shell's codes for a command that it could not start, or that was killed.
            None | Some(126..) => {
                return Err(format!("its command did not run to its end: {headline}"));
            }
            Some(code) => code,
        };
        static FINDINGS: LazyLock<Regex> =
            LazyLock::new(|| text::pattern(r#"(?m)^\{\s*"findings""#));
        if let Some(list) = FINDINGS.find(&finished.stdout) {
            self.store_findings(
                reply::findings(&finished.stdout[list.start()..])
                    .ok_or("its findings could not be read")?,
                review,
            );
        }
        let severity = role.severity.unwrap_or(Severity::P1);
        if code != 0 && review.findings.iter().all(|it| it.severity > severity) {
            review.findings.push(Finding {
                severity,
                problem: format!("{} exited with {code}.", text::code(&command.to_string(), 80)),
                quote: text::line(&salient::excerpt(&output, 400), 500),
                missing: String::new(),
                roles: vec![role.name.clone()],
            });
        }
        Ok(())
    }

    /// Stores in a review the most severe of the findings that quote the deliverable or name a
    /// requirement, and counts the unsupported ones.
    fn store_findings(&self, found: Vec<Finding>, review: &mut Review) {
        let all = found.len();
        review.findings =
            found.into_iter().filter_map(|it| self.reviewed.check(it, &review.role)).collect();
        review.dropped = all - review.findings.len();
        review.findings.sort_by_key(|finding| finding.severity);
        review.findings.truncate(MOST_FINDINGS);
    }
}

fn changed_file(part: &Part) -> Option<ChangedFile> {
    let before = part.before.clone();
    let after = part.text.clone();
    let has_new_mode = before.is_none() || after.is_none();
    Some(ChangedFile { path: part.path.clone()?, before, after, has_new_mode })
}
