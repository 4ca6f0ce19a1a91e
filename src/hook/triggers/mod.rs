//! Gives an agent the rules whose triggers fire on a tool call, or blocks the call for them.
//!
//! This runs for every shell call, so while there is nothing to say it starts no process, parses no
//! settings and writes nothing. [`index`] holds the work tree's triggers in one file, and
//! [`prefilter`] rules most of them out without a search. Start with [`due`].

mod index;
mod prefilter;

use std::cmp::Reverse;
use std::time::Instant;

use serde_json::Value;

use super::is_served;
use super::ledger::Ledger;
use crate::base::git::{Location, Repo};
use crate::base::trace::AgentId;
use crate::base::{Result, text};
use crate::hosts::HookHost;
use crate::hosts::hook::{CallKey, Reply, ToolCall};
use crate::knowledge::skill::{Occasion, Trigger};
use crate::learning::context;
use crate::store::hook_log::record_fault;
use index::IndexedRule;
use prefilter::Prefilter;

/// The most rules that are given to an agent with one tool call, since an agent skims a longer
/// list. Further rules are given with the next call that matches their triggers.
const MOST_AT_A_TIME: usize = 3;

/// The rules whose triggers match a tool call, and that are to be given to the agent that made the
/// call.
pub struct Delivery {
    repo: Repo,
    host: HookHost,
    run: String,
    call: CallKey,
    /// The rules to give to the agent. Those with the longest triggers come first, since they are
    /// the most specific.
    rules: Vec<IndexedRule>,
}

/// Finds the rules to give to an agent because their triggers match its tool call, or returns
/// `None` if there are none. `called` is the host whose hook was called. An error is logged, and
/// does not stop the tool call.
pub fn due(
    called: HookHost,
    payload: &Value,
    call: &ToolCall<'_>,
    deadline: Instant,
) -> Option<Delivery> {
    let host = called.sender_of(payload);
    let location = Location::find(&called.folder(payload)).filter(|it| is_served(called, it))?;
    if called.is_answered_by_another_hook(payload, &location.root) {
        return None;
    }
    let mut rules = fired(&location, host, call, deadline);
    if rules.is_empty() {
        return None;
    }
    let mut ledger = Ledger::read(&location, host, &call.run);
    if call.agent.as_ref().is_some_and(AgentId::is_main) {
        ledger.in_context.add(context::given_to_kernel(&location));
    }
    let agent = ledger.agent.as_ref().or(call.agent.as_ref());
    rules.retain(|rule| rule.is_for(agent) && is_news(rule, &ledger));
    if rules.iter().any(|rule| rule.blocks) {
        rules.retain(|rule| rule.blocks);
    }
    if rules.is_empty() {
        return None;
    }
    // Git refuses a repository that another user owns, whose index cannot be trusted either.
    let repo = Repo::discover(&location.root).ok()?;
    let key = CallKey::new(call.id, call.shell_line());
    Some(Delivery { repo, host, run: call.run.clone(), call: key, rules })
}

/// Lists the rules whose triggers fire on a call at this moment, the longest triggers first.
fn fired(
    location: &Location,
    host: HookHost,
    call: &ToolCall<'_>,
    deadline: Instant,
) -> Vec<IndexedRule> {
    let script = call.script.map(|it| it.text()).unwrap_or_default();
    let output = call.output.as_deref().unwrap_or_default();
    let (in_script, in_output) = (Prefilter::of(script), Prefilter::of(output));
    let is_before = call.output.is_none();
    let hints_at_commands = is_before == host.hooks().adds_context_before_a_call();
    let fires = |trigger: &Trigger| match trigger.occasion {
        Occasion::Command => in_script.may_hold(&trigger.text) && trigger.fires_on_command(script),
        Occasion::Error => {
            in_output.may_hold(&trigger.text) && trigger.fires_after(call.shell_line(), output)
        }
    };
    let mut found = index::rules_where(location, host, deadline, fires);
    found.retain(|(trigger, rule)| match trigger.occasion {
        Occasion::Command if rule.blocks => is_before,
        Occasion::Command => hints_at_commands,
        Occasion::Error => true,
    });
    found.sort_by_key(|(trigger, _)| Reverse(trigger.text.len()));
    found.into_iter().map(|(_, rule)| rule).collect()
}

/// Tells whether a rule whose trigger matched has to be given to the agent, because it blocks the
/// tool call or the agent does not have it yet.
fn is_news(rule: &IndexedRule, ledger: &Ledger) -> bool {
    rule.blocks || !ledger.has_rule(&rule.id, &rule.version)
}

impl Delivery {
    /// Tells whether any of the rules that match a tool call forbids running that call.
    pub fn blocks(&self) -> bool {
        self.rules.iter().any(|rule| rule.blocks)
    }

    /// Passes the hook's reply with the matching rules to `answer`, and records the rules as given
    /// if `answer` says that the host got them. A rule that was meanwhile given with a parallel
    /// tool call is left out.
    pub fn send(self, mut answer: impl FnMut(Reply) -> bool) {
        if let Err(error) = self.send_and_record(&mut answer) {
            // A block holds even if it cannot be recorded.
            if self.blocks() {
                answer(self.reply(&Vec::from_iter(self.rules.iter().take(MOST_AT_A_TIME))));
            }
            record_fault(&self.repo, Some(self.host), &error);
        }
    }

    fn send_and_record(&self, answer: &mut impl FnMut(Reply) -> bool) -> Result<()> {
        Ledger::change(&self.repo.location(), self.host, &self.run, |ledger| {
            let news = self.rules.iter().filter(|rule| is_news(rule, ledger));
            let rules = Vec::from_iter(news.take(MOST_AT_A_TIME));
            if !rules.is_empty() && answer(self.reply(&rules)) {
                rules.iter().for_each(|rule| ledger.add_rule(&rule.id, &rule.version, &self.call));
            }
        })
    }

    fn reply(&self, rules: &[&IndexedRule]) -> Reply {
        let list: String = rules.iter().map(|rule| text::item(&rule.text) + "\n").collect();
        if self.blocks() {
            Reply::Refusal(format!("This project's rules do not allow this call:\n{list}"))
        } else {
            Reply::Context(format!("This project's rules for this call, from past runs:\n{list}"))
        }
    }
}
