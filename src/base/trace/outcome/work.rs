//! Works out how a run's tool calls went: which failures mattered, and which were made up for.

use std::cell::{LazyCell, OnceCell};
use std::collections::HashMap;

use crate::base::trace::action::{self, Action, Effect};
use crate::base::trace::{Call, Reply, Step, calls};

/// The commands that only inspect, wait or tidy up, although their names do not show it. A run's
/// finished work still counts as finished when one of them fails.
const HARMLESS_COMMANDS: [&str; 19] = [
    "cmp",
    "date",
    "kill",
    "killall",
    "lsof",
    "open",
    "pgrep",
    "pkill",
    "rm",
    "rmdir",
    "sleep",
    "xdg-open",
    "git blame",
    "git branch",
    "git check-ignore",
    "git grep",
    "git ls-files",
    "git ls-remote",
    "git rev-parse",
];
/// The arguments with which a command only shows information, as `view` in `gh pr view`.
const LOOKING_ARGUMENTS: [&str; 7] = ["checks", "diff", "list", "logs", "show", "status", "view"];
/// What git prints when it fails only because the work has been committed already.
const NOTHING_TO_DO: [&str; 2] = ["nothing to commit", "nothing added to commit"];
/// How many of the successful tool calls after a failure are searched first for one that makes up
/// for it, since most fixes come soon.
const SOON: usize = 32;

/// A tool call with what it was trying to do.
pub struct Attempt<'a> {
    pub call: Call<'a>,
    /// The tool call's command, options and operands. They are parsed only on demand, since most
    /// calls do not affect the run's outcome.
    action: OnceCell<Action>,
    /// The output of the tool call. For a call that succeeded, it may have been cut down to its
    /// start.
    pub output: &'a str,
}

impl<'a> Attempt<'a> {
    pub fn action(&self) -> &Action {
        self.action.get_or_init(|| Action::of(&self.call, false))
    }

    pub fn succeeded(&self) -> bool {
        self.call.reply == Reply::Success
    }

    /// Returns the call's output if it failed, whether the host or only the output says so.
    pub fn failure(&self) -> Option<&'a str> {
        self.call.reply.failure()
    }

    /// Returns the whole shell line of the call, if it runs one.
    pub fn shell_line(&self) -> Option<String> {
        action::shell_line(self.call.tool, self.call.input)
    }

    /// Tells whether the call only reads, plans or tidies up, or had nothing left to do.
    pub fn is_harmless(&self) -> bool {
        let Action { head, operands, effect, style, .. } = self.action();
        let is_shell = *style == action::Style::Shell;
        let looks = operands.first().is_some_and(|it| LOOKING_ARGUMENTS.contains(&it.as_str()));
        let program = head.split(' ').next().unwrap_or_default();
        let is_listed = [head.as_str(), program].iter().any(|it| HARMLESS_COMMANDS.contains(it));
        let had_nothing_to_do = |output: &str| NOTHING_TO_DO.iter().any(|it| output.contains(it));
        *effect == Effect::Reads
            || self.only_plans()
            || (is_shell && (looks || is_listed))
            || (head == "git commit" && self.failure().is_some_and(had_nothing_to_do))
    }

    /// Tells whether the call goes to a tool with which the agent only thinks or keeps its plan.
    pub fn only_plans(&self) -> bool {
        self.action().style != action::Style::Shell && self.action().is_idle()
    }
}

/// The tool calls of a run, in order.
pub struct Work<'a> {
    pub attempts: Vec<Attempt<'a>>,
}

impl<'a> Work<'a> {
    pub fn of(steps: &'a [Step]) -> Self {
        let attempt = |call: Call<'a>| {
            let output = call.reply_step.and_then(|at| steps[at].text()).unwrap_or_default();
            Attempt { action: OnceCell::new(), output, call }
        };
        Self { attempts: calls(steps).into_iter().map(attempt).collect() }
    }

    /// Returns the calls from the step with the index `step` on.
    pub fn since(&self, step: usize) -> &[Attempt<'a>] {
        &self.attempts[self.attempts.partition_point(|it| it.call.step < step)..]
    }

    /// Tells whether any call gave the agent a result to work with.
    pub fn has_success(&self) -> bool {
        self.attempts.iter().any(Attempt::succeeded)
    }

    /// Tells whether the agent tried to work, and every call was refused or stopped.
    pub fn was_all_stopped(&self) -> bool {
        let mut real = self.attempts.iter().filter(|it| !it.only_plans()).peekable();
        real.peek().is_some() && real.all(|it| it.call.reply == Reply::Stopped)
    }

    /// Tells whether the run has calls, and the transcript holds the result of none.
    pub fn has_no_results(&self) -> bool {
        !self.attempts.is_empty() && self.attempts.iter().all(|it| it.call.reply == Reply::Missing)
    }

    /// Tells whether a later call made up for each of some failed calls, by succeeding at the same
    /// command or at the same work.
    pub fn recovered_from<'w>(
        &'w self,
        mut failures: impl Iterator<Item = &'w Attempt<'a>>,
    ) -> bool {
        let successes: Vec<_> = self.attempts.iter().filter(|it| it.succeeded()).collect();
        let last_turns = LazyCell::new(|| -> HashMap<_, _> {
            successes.iter().map(|it| (it.action().attempt(), it.call.turn)).collect()
        });
        failures.all(|failed| {
            let (call, action) = (&failed.call, failed.action());
            let later = &successes[successes.partition_point(|it| it.call.turn <= call.turn)..];
            let replaces =
                |it: &&Attempt<'_>| call.tool.is_empty() || it.action().is_substitute_for(action);
            let retries = |it: &&Attempt<'_>| it.action().is_retry_of(action);
            let is_retried_at_all =
                || last_turns.get(&action.attempt()).is_some_and(|&turn| turn > call.turn);
            later.iter().take(SOON).any(retries)
                || later.len() > SOON && is_retried_at_all()
                || later.iter().any(replaces)
        })
    }
}
