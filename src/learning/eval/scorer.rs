//! Runs one trial of an evaluation case and scores it. Trials can run on several threads.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::score::{Grade, Score, Trial, Work};
use crate::base::git::Oid;
use crate::base::process::{Job, StartFault};
use crate::base::redact::Redactor;
use crate::base::trace::Step;
use crate::base::{Context, Error, Result, text};
use crate::hosts::kernel::{Ending, Kernel};
use crate::knowledge::case::{Case, Judge};
use crate::learning::attempt::{self, Request, Version};
use crate::store::journal::digest::{self, AllowedText};
use crate::store::project::Project;
use crate::store::trust;

/// The most bytes that are kept of the answer, the feedback and the error from one run of an
/// evaluation case.
const MAX_TEXT: usize = 8000;

/// Runs and scores trials of evaluation cases. One scorer can be shared between threads.
pub struct Scorer {
    /// The project, which only one thread may use at a time. The lock also keeps two worktrees from
    /// being added at once.
    project: Mutex<Project>,
    root: PathBuf,
}

/// An evaluation case whose command is trusted, with everything that its trials need.
pub struct PreparedCase {
    pub case: Case,
    timeout: Duration,
    /// What an agent needs to attempt the case. It is `None` if an evaluator scores the case.
    agent_setup: Option<AgentSetup>,
}

/// The kernel that runs an agent on an evaluation case, the commit that the agent starts from, and
/// the files that the case's check command needs.
struct AgentSetup {
    kernel: Kernel,
    start: Oid,
    check_files: Vec<(String, Vec<u8>)>,
}

impl PreparedCase {
    /// Prepares a case for its trials. If `kernel` is given, it is used in place of the case's own
    /// kernel.
    pub fn new(project: &Project, case: Case, kernel: Option<&str>) -> Result<Self> {
        let grant = case.judge.grant();
        if !grant.is_allowed(project)? {
            let command = text::code(&grant.target, 200);
            let error = Error::new(format!("the command {command} is not trusted in this clone"));
            return Err(error.hint("read it, then run `penta trust`; CI passes --trust"));
        }
        let agent_setup = match case.judge {
            Judge::Evaluator(_) => None,
            _ => Some(AgentSetup::of(project, &case, kernel)?),
        };
        let seconds = case.file.timeout_seconds.unwrap_or(project.config.eval.timeout_seconds);
        Ok(Self { case, timeout: Duration::from_secs(seconds.get().into()), agent_setup })
    }
}

impl AgentSetup {
    fn of(project: &Project, case: &Case, kernel: Option<&str>) -> Result<Self> {
        let revision = case.file.start.as_deref().unwrap_or("HEAD");
        let start = project.repo.resolve(revision)?.ok_or_else(|| {
            Error::new(format!(
                "this clone has no commit {} to start from",
                text::code(revision, 80)
            ))
            .in_file(&case.path)
            .hint("fetch the whole history, or change `start`")
        })?;
        let current_files = project.files()?;
        let read = |path: &String| match current_files.read(path)? {
            Some(content) => Ok((path.clone(), content)),
            None => Err(Error::new(format!("there is no file {}", text::code(path, 200)))
                .in_file(&case.path)
                .hint("`check_files` are paths from the repository's root")),
        };
        let check_files =
            case.file.check_files.iter().flatten().map(read).collect::<Result<_>>()?;
        let is_chosen = kernel.is_some() || case.is_kernel_chosen(project)?;
        let kernel =
            kernel.or(case.file.kernel.as_deref()).or(project.config.eval.kernel.as_deref());
        Ok(Self { kernel: trust::kernel(project, kernel, is_chosen)?, start, check_files })
    }
}

impl Scorer {
    pub fn new(project: &Project) -> Result<Self> {
        let root = project.repo.root().to_owned();
        Ok(Self { project: Mutex::new(project.with_folder(&root)?), root })
    }

    /// Runs a case once with a version of the skills and memory. `overlay` has the paths and texts
    /// of files that are written over that version, such as a candidate skill.
    pub fn trial(
        &self,
        ready: &PreparedCase,
        version: &Version,
        overlay: &[(String, String)],
    ) -> Trial {
        let mut work = Work::default();
        let mut steps = Vec::new();
        let grade = match &ready.agent_setup {
            Some(agent_setup) => {
                self.attempt(ready, agent_setup, version, overlay, &mut work, &mut steps)
            }
            None => self.evaluate(ready, version, overlay),
        };
        let project = self.project();
        // A secret that one part of the trial gives away is removed from all of them.
        let mut redactor = project.redactor();
        steps.iter().for_each(|step| redactor.learn_step(step));
        let verdict = match &grade {
            Ok(grade) => grade.feedback.as_ref(),
            Err(error) => Some(&error.message),
        };
        let texts = [Some(&ready.case.task), work.answer.as_ref(), verdict];
        texts.into_iter().flatten().for_each(|text| redactor.learn(text));

        let grade = digest_of(steps, &redactor).and_then(|trace| {
            work.trace = trace;
            grade
        });
        let clean = |words: &str| shorten(&redactor.text(&text::visible(words)));
        work.answer = work.answer.as_deref().map(clean);
        match grade {
            Ok(Grade { score, feedback, tokens }) => {
                work.tokens = work.tokens.into_iter().chain(tokens).reduce(u64::saturating_add);
                Trial::Scored(Score {
                    value: score,
                    feedback: clean(&feedback.unwrap_or_default()),
                    work,
                })
            }
            Err(error) => {
                Trial::Error { error: Error { message: clean(&error.message), ..error }, work }
            }
        }
    }

    /// Passes the warnings from running evaluation cases on to `project`, such as a warning about a
    /// note that could not be read.
    pub fn close(self, project: &Project) {
        self.project().take_warnings().into_iter().for_each(|warning| project.warn(warning));
    }

    /// Has an agent attempt an evaluation case in a temporary worktree, and then runs the case's
    /// check command there.
    fn attempt(
        &self,
        ready: &PreparedCase,
        agent_setup: &AgentSetup,
        version: &Version,
        overlay: &[(String, String)],
        work: &mut Work,
        steps: &mut Vec<Step>,
    ) -> Result<Grade> {
        let case = &ready.case;
        let agent = case.agent();
        let request = Request {
            id: &format!("eval {}", case.name),
            task: &case.task,
            agent: &agent,
            kernel: &agent_setup.kernel,
            start: agent_setup.start,
            knowledge: Some(version),
            overlay,
            timeout: ready.timeout,
        };
        let prepared = attempt::prepare(&self.project(), &request)?;
        let attempt = prepared.run()?;
        work.answer = attempt.answer.clone();
        work.tokens = attempt.tokens;
        *steps = attempt.steps().to_vec();
        match &attempt.ending {
            Ending::Completed => {}
            Ending::NotStarted(error) => return Err(error.clone()),
            ending => return Err(Error::new(format!("the kernel {ending}"))),
        }
        let worktree = &attempt.worktree;
        for (path, content) in &agent_setup.check_files {
            attempt::put(&worktree.folder().join(path), content)?;
        }
        let is_agents_fault = |fault: &StartFault| {
            let repo = &self.project().repo;
            let mut changes = worktree.changes(repo, worktree.tree(repo)?)?;
            changes.retain(|it| agent_setup.check_files.iter().all(|(path, _)| *path != it.path));
            Ok(fault.is_due_to(&case.task, &changes))
        };
        let answer = attempt.answer.as_deref().unwrap_or_default();
        self.judge(ready, worktree.folder(), answer, &[], is_agents_fault)
    }

    /// Runs a case's evaluator on a temporary copy of the skills and memory.
    fn evaluate(
        &self,
        ready: &PreparedCase,
        version: &Version,
        overlay: &[(String, String)],
    ) -> Result<Grade> {
        let copy = tempfile::Builder::new().prefix("penta-eval-").tempdir();
        let copy = copy.could_not("make a temporary folder")?;
        let knowledge = copy.path().join("knowledge");
        let skills = copy.path().join("skills");
        version.copy_to(&knowledge, &skills, overlay)?;
        let knowledge = knowledge.to_string_lossy();
        let skills = skills.to_string_lossy();
        let env = [("PENTA_KNOWLEDGE", &*knowledge), ("PENTA_SKILLS", &*skills)];
        self.judge(ready, &self.root, &ready.case.task, &env, |_| Ok(false))
    }

    /// Runs a case's check or evaluator, and reads its grade. A command that cannot start is an
    /// error, unless it is a check that is judged by its exit code and the agent's changes broke
    /// it.
    fn judge(
        &self,
        ready: &PreparedCase,
        folder: &Path,
        input: &str,
        env: &[(&str, &str)],
        is_agents_fault: impl Fn(&StartFault) -> Result<bool>,
    ) -> Result<Grade> {
        let case = &ready.case;
        let file = self.root.join(&case.path);
        let file = file.to_string_lossy();
        let data = case.file.data.clone().unwrap_or_default().to_string();
        let about = [
            ("PENTA_CASE", case.name.as_str()),
            ("PENTA_CASE_FILE", &file),
            ("PENTA_CASE_DATA", &data),
        ];
        let command = case.judge.command();
        let env = &[&about, env].concat();
        let job = Job { command, folder, input: input.as_bytes(), env, timeout: ready.timeout };
        let ended = job.run();
        let (role, is_plain) = match case.judge {
            Judge::Check(_) => ("check", true),
            Judge::ScoredCheck(_) => ("check", false),
            Judge::Evaluator(_) => ("evaluator", false),
        };
        let not_started = |fault: StartFault| fault.error(&format!("the {role}"));
        match StartFault::of_run(&job, &ended) {
            Some(fault) if is_plain && is_agents_fault(&fault)? => {
                return Ok(Grade::of_broken_check(ended));
            }
            Some(fault) => return Err(not_started(fault)),
            None => {}
        }
        let finished = ended?;
        if is_plain {
            return Grade::of_exit_code(&finished);
        }
        // A line such as `./test && echo 1 || echo 0` prints a zero when its test is missing.
        let grade = Grade::of_output(role, &finished)?;
        match StartFault::in_output(&job, &finished).filter(|_| grade.score == 0.0) {
            Some(fault) if !finished.stderr.trim().is_empty() && !is_agents_fault(&fault)? => {
                Err(not_started(fault))
            }
            _ => Ok(grade),
        }
    }

    fn project(&self) -> MutexGuard<'_, Project> {
        self.project.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn digest_of(steps: Vec<Step>, redactor: &Redactor<'_>) -> Result<Vec<Step>> {
    let redacted = |step| redactor.step(step, &mut Vec::new()).into_inner();
    let steps: Vec<_> = steps.into_iter().map(redacted).collect();
    digest::parse(&digest::render(&steps, AllowedText { text: true, prompts: true })?)
}

/// Cuts the middle out of a long text. The end is kept because test runners print their summary
/// last. Call this after redaction, so that the cut cannot split a secret.
fn shorten(words: &str) -> String {
    match words.len() {
        ..=MAX_TEXT => words.into(),
        size => {
            let head = text::head(words, MAX_TEXT / 2);
            let tail = text::tail(words, MAX_TEXT / 2);
            format!("{head}\n[cut from {size} bytes]\n{tail}")
        }
    }
}
