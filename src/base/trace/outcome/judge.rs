//! Weighs the evidence in a run, and decides its outcome.

use super::checks::{self, Verdict};
use super::work::{Attempt, Work};
use super::{Basis, Ending, Markers, Outcome, OutcomeSource, answer};
use crate::base::trace::{Reply, Run, Step};

/// The fewest bytes that an agent's final answer needs to be taken for a report of results, and not
/// for a brief closing remark.
const MIN_REPORT: usize = 120;

/// A run's outcome as penta works it out, with the evidence that it rests on.
pub struct Judgement {
    pub outcome: Outcome,
    pub source: OutcomeSource,
    pub basis: Basis,
    /// Whether the run has a tool call, an answer, and no error that it did not recover from. A
    /// clean success counts as a high-quality run.
    pub clean: bool,
}

/// Works out a run's outcome from what its source states, from how it ended, or else from its
/// answer and its tool calls.
pub fn judge(run: &Run, markers: &Markers) -> Judgement {
    let evidence = Evidence::of(run);
    let marked = evidence.answer.and_then(|answer| markers.find(answer));
    let (outcome, basis) = match (run.header.outcome, run.header.origin.ending) {
        (Some(stated), _) => (stated, Basis::Stated),
        (_, Some(Ending::TurnLimit)) => (Outcome::Failure, Basis::TurnLimit),
        (_, Some(Ending::ApiError)) => (Outcome::Unknown, Basis::ApiError),
        (_, Some(Ending::Interrupted)) => (Outcome::Unknown, Basis::Interrupted),
        _ if evidence.work.was_all_stopped() => (Outcome::Unknown, Basis::Refused),
        _ => match evidence.answer {
            Some(answer) => evidence.judge_answered(answer, marked),
            None => evidence.judge_unanswered(),
        },
    };
    let source = match basis {
        Basis::Stated => OutcomeSource::Stated,
        Basis::TurnLimit | Basis::ApiError | Basis::Interrupted => OutcomeSource::Host,
        _ if outcome == Outcome::Unknown => OutcomeSource::None,
        _ if marked == Some(outcome) => OutcomeSource::Marker,
        _ => OutcomeSource::Inferred,
    };
    Judgement { outcome, source, basis, clean: evidence.is_clean() }
}

/// The parts of a run that bear on its outcome.
struct Evidence<'a> {
    run: &'a Run,
    work: Work<'a>,
    /// The agent's answer to the user's last request in the run, if it gave one.
    answer: Option<&'a str>,
    /// The position among the run's steps at which the work on the last request begins.
    last_request: usize,
}

impl<'a> Evidence<'a> {
    fn of(run: &'a Run) -> Self {
        let work = Work::of(&run.steps);
        let asks_for_more = |step: &Step| match step {
            Step::Prompt { text } => !answer::only_thanks(text),
            _ => matches!(step, Step::Correction { .. }),
        };
        let ends_turn =
            |step: &Step| asks_for_more(step) || matches!(step, Step::FinalAnswer { .. });

        // The last answer stands unless the agent was asked for more, or went back to work.
        let last = run.steps.iter().enumerate().rfind(|(_, step)| ends_turn(step));
        let answer = match last {
            Some((at, Step::FinalAnswer { text })) => Some((at, text.as_str())),
            _ => None,
        };
        let answer = answer.filter(|(at, text)| {
            !text.trim().is_empty() && work.since(*at).iter().all(Attempt::is_harmless)
        });
        let before_answer = &run.steps[..answer.map_or(run.steps.len(), |(at, _)| at)];
        let last_request = before_answer.iter().rposition(ends_turn).unwrap_or(0);
        Self { run, work, answer: answer.map(|(_, text)| text), last_request }
    }

    /// Works out the outcome of a run in which the agent gave a final answer. `marked` is the
    /// outcome that the answer states with a marker such as `[SUCCESS]`.
    fn judge_answered(&self, answer: &str, marked: Option<Outcome>) -> (Outcome, Basis) {
        let verdict = checks::after_last_edit(&self.work);
        let failed_check = verdict.filter(|it| !it.passed && !self.went_on_after(*it));
        let passed_check = verdict.filter(|it| it.passed);
        let failure = |basis| (Outcome::Failure, failed_check.map_or(basis, Verdict::basis));
        let success = |basis| (Outcome::Success, passed_check.map_or(basis, Verdict::basis));

        if marked == Some(Outcome::Failure) {
            return failure(Basis::Marker);
        }
        if answer::gives_up(answer) {
            let was_refused = self.last_work().is_some_and(|it| it.call.reply == Reply::Stopped);
            let refused = (Outcome::Unknown, Basis::Refused);
            return if was_refused { refused } else { failure(Basis::GaveUp) };
        }
        match failed_check {
            Some(check) if self.is_explained(check) => {
                return (Outcome::Success, Basis::FailureExplained);
            }
            Some(check) => return (Outcome::Failure, check.basis()),
            None if marked.is_some() => return success(Basis::Marker),
            // A partial reading may lack results that the run's own transcript holds.
            None if self.work.has_no_results() && !self.run.header.origin.partial => {
                return (Outcome::Unknown, Basis::NoResults);
            }
            None => {}
        }
        let is_confirmed = passed_check.is_some_and(|it| it.step >= self.last_request);
        match self.last_failure() {
            Some(failed) if !is_confirmed && !self.reports_despite(answer, failed) => {
                // A call that came after the failure may have shown that all was well.
                let is_last = self.work.since(failed.call.step).iter().all(|it| !it.succeeded());
                let outcome = if is_last { Outcome::Failure } else { Outcome::Unknown };
                (outcome, Basis::LastCallFailed)
            }
            _ => success(Basis::Answer),
        }
    }

    /// Works out the outcome of a run whose transcript ends before the agent's final answer.
    fn judge_unanswered(&self) -> (Outcome, Basis) {
        let verdict = checks::after_last_edit(&self.work);
        let last_call = self.work.attempts.last().map(|it| it.call.step);
        // A conversation can always go on, so a failure at its end may yet be repaired.
        let may_go_on = self.run.header.origin.conversation && self.work.has_success();
        let last_failure = self.last_failure().filter(|it| Some(it.call.step) == last_call);
        if last_failure.is_some() && !may_go_on {
            let failed_check = verdict.filter(|it| !it.passed);
            return (Outcome::Failure, failed_check.map_or(Basis::LastCallFailed, Verdict::basis));
        }
        let commits = |it: &Attempt<'_>| {
            it.call.reply != Reply::Stopped
                && it.shell_line().is_some_and(|it| it.contains("git commit"))
        };
        let is_handed_in = self.last_work().is_some_and(commits);
        let is_tested = |check: Verdict| check.is_test && check.step >= self.last_request;
        let unfinished = (Outcome::Unknown, Basis::NoAnswer);
        match verdict {
            _ if self.last_failure().is_some() => unfinished,
            Some(check) if !check.passed => unfinished,
            Some(check) if is_handed_in || is_tested(check) => (Outcome::Success, check.basis()),
            None if is_handed_in && self.work.has_success() => (Outcome::Success, Basis::Committed),
            _ => unfinished,
        }
    }

    /// Returns the agent's last tool call, since the user's last request, that did more than read,
    /// plan or tidy up.
    fn last_work(&self) -> Option<&Attempt<'a>> {
        self.work.since(self.last_request).iter().rfind(|it| !it.is_harmless())
    }

    /// Returns the failed tool call with which the agent's work on the user's last request ended,
    /// unless a later call made up for it. A call that only reads, plans or tidies up counts only
    /// if no call in the run succeeded.
    fn last_failure(&self) -> Option<&Attempt<'a>> {
        let last =
            if self.work.has_success() { self.last_work() } else { self.work.attempts.last() };
        last.filter(|&it| it.failure().is_some() && !self.work.recovered_from([it].into_iter()))
    }

    /// Tells whether the agent answered after a failed test or build, and then did work for a later
    /// request. The user then saw the failure and went on, so the failure does not decide the run's
    /// outcome.
    fn went_on_after(&self, check: Verdict) -> bool {
        let mut answers = self.run.steps[check.step..].iter().zip(check.step..);
        let answered = answers.find(|(step, _)| matches!(step, Step::FinalAnswer { .. }));
        let later = answered.map_or(&[][..], |(_, at)| self.work.since(at));
        later.iter().any(|it| it.succeeded() && !it.is_harmless())
    }

    /// Tells whether the agent says after a failed check that its work did not cause the failure.
    fn is_explained(&self, check: Verdict) -> bool {
        self.run.steps[check.step..].iter().any(|step| match step {
            Step::FinalAnswer { text } | Step::Thinking { text } => answer::explains_failure(text),
            _ => false,
        })
    }

    /// Tells whether an agent's answer delivers a result although its last tool call failed. If the
    /// agent edited nothing, as in a code review, a failed test or build is itself such a result.
    fn reports_despite(&self, answer: &str, failed: &Attempt<'_>) -> bool {
        let is_finding =
            checks::is_check(failed) && !self.work.attempts.iter().any(checks::is_edit);
        let has_results = self.work.has_success() || is_finding;
        let is_report = answer.len() >= MIN_REPORT;
        has_results && is_report && (is_finding || !answer::opens_with_trouble(answer))
    }

    fn is_clean(&self) -> bool {
        // A search that finds nothing, or a file that is not there, is no failure of finished work.
        let has_success = self.work.has_success();
        let matters =
            |it: &&Attempt<'_>| it.failure().is_some() && !(has_success && it.is_harmless());
        !self.work.attempts.is_empty()
            && self.answer.is_some()
            && self.work.recovered_from(self.work.attempts.iter().rev().filter(matters))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::base::trace::{AgentId, ErrorKind, Header};

    /// Judges a run whose steps are written as `+command` (succeeds), `-command` (fails),
    /// `~command` (fails by its output), `?command` (is refused), `.command` (has no reply),
    /// `*file` (is edited), `>prompt` or `=answer`.
    fn judged(script: &[&str]) -> Judgement {
        let mut steps = Vec::new();
        for (at, line) in script.iter().enumerate() {
            let ((sign, text), id, output) = (line.split_at(1), at.to_string(), "x".to_owned());
            let call = |tool: &str, input| Step::ToolCall {
                id: id.clone(),
                tool: tool.into(),
                input,
                parallel: false,
                input_hash: None,
            };
            steps.push(match sign {
                "=" => Step::FinalAnswer { text: text.into() },
                ">" => Step::Prompt { text: text.into() },
                "*" => call("Edit", json!({"file_path": text})),
                _ => call("Bash", json!({"command": text})),
            });
            steps.extend(match sign {
                "+" | "*" | "~" => Some(Step::ToolResult { id, output, failed: sign == "~" }),
                "-" => Some(Step::Error { id, output, kind: ErrorKind::Tool }),
                "?" => Some(Step::Error { id, output, kind: ErrorKind::Refusal }),
                _ => None,
            });
        }
        judge(&Run { header: Header::new("run", AgentId::main()), steps }, &Markers::default())
    }

    fn assert_judged(cases: &[(&[&str], &str)]) {
        for (script, expected) in cases {
            let Judgement { outcome, basis, .. } = judged(script);
            assert_eq!(format!("{outcome} {}", basis.word()), *expected, "{script:?}");
        }
    }

    #[test]
    fn outcomes_follow_from_the_work() {
        let review = format!("=Two tests fail. {}", "The parser drops the last field. ".repeat(5));
        assert_judged(&[
            (&["-make", "+make", "=done"], "success answer"),
            (&["-npm install", "+pnpm install", "=done"], "success answer"),
            (&["+make", "=done", "-cat log"], "success answer"),
            (&["+make", "=done", ">Thanks!"], "success answer"),
            (&["+make", "=done", ">Now the docs"], "unknown no_answer"),
            (&["+make", "?git push", "=done"], "success answer"),
            (&["+git push", "-gh pr view", "=pushed"], "success answer"),
            (&["+cat a.c", "-cargo test", &review], "success answer"),
            (&["=hello"], "success answer"),
            (&["-make", "+ls", "=done"], "unknown last_call_failed"),
            (&["+ls", "-make", "=sorry"], "failure last_call_failed"),
            (&["-cat notes", "=not there"], "failure last_call_failed"),
            (&["*a.c", ".git commit -m x"], "success committed"),
            (&["+ls", ".make"], "unknown no_answer"),
            (&[".make", "=done"], "unknown no_results"),
            (&["?make", "?ls", "=[SUCCESS]"], "unknown refused"),
            (&["+ls", "?make", "=I could not build it."], "unknown refused"),
            (&["+make", "=[SUCCESS] or rather [FAILURE]"], "failure marker"),
        ]);
    }

    #[test]
    fn only_a_check_after_the_last_edit_is_evidence() {
        assert_judged(&[
            (&["-pytest", "*a.py", "+pytest", "=done"], "success tests_passed"),
            (&["*a.rs", "+cargo build", "=done"], "success build_passed"),
            (&["*a.rs", "+cargo test", "+cargo build", "=done"], "success tests_passed"),
            (&["*a.py", "+pytest", ".git commit -m x"], "success tests_passed"),
            (&["+sed -i s/a/b/ a.py && pytest", "=done"], "success tests_passed"),
            (&["*a.py", "~pytest | tail", "=[SUCCESS]"], "failure tests_failed"),
            (&["*a.rs", "-cargo test", "+cargo build", "*a.md", "=done"], "failure tests_failed"),
            (&["*a.py", "-pytest", "=That failure is pre-existing."], "success failure_explained"),
            (&["*a.py", "+pytest", "=I give up."], "failure gave_up"),
            (&["*a.py", "+pytest", "*a.py", "=done"], "success answer"),
            (&["*a.py", "-pytest", "+pytest t/a.py", "=done"], "success answer"),
            (&["*a.py", "+pytest --collect-only", "=done"], "success answer"),
            (&["*a.py", "+git stash", "-pytest", "+git stash pop", "=done"], "success answer"),
            (&["+pytest", "=done"], "success answer"),
        ]);
    }

    #[test]
    fn a_run_is_clean_if_it_made_up_for_every_failure_that_mattered() {
        assert!(judged(&["-make", "+make", "-cat log", "=done"]).clean);
        assert!(!judged(&["~make | tail", "+git push", "=done"]).clean);
        assert!(!judged(&["=hello"]).clean);
    }
}
