//! Limits the model calls and tokens that one command may spend.
//!
//! A call reserves the most that it could cost before it starts, so calls that run at the same time
//! cannot overspend together.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::text;

/// The most model calls and tokens that one penta command may spend.
#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "ModelBudget")]
pub struct Limits {
    /// The most calls, including retries.
    pub calls: u32,
    /// The most tokens, counting input and output together.
    pub tokens: u64,
}

/// The model calls and tokens that a command has left. It can be shared between threads.
pub struct Budget {
    limits: Limits,
    usage: Mutex<Usage>,
    settled: Condvar,
}

#[derive(Default)]
struct Usage {
    calls: u32,
    spent: u64,
    reserved: u64,
}

/// Permission to make one model call, with the tokens that are reserved for it.
#[must_use]
pub struct Reservation<'b> {
    budget: &'b Budget,
    tokens: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { calls: 100, tokens: 2_000_000 }
    }
}

impl Budget {
    pub fn new(limits: Limits) -> Self {
        Self { limits, usage: Mutex::default(), settled: Condvar::new() }
    }

    /// Reserves one model call and `tokens` from a command's budget. If enough tokens would be left
    /// but for the reservations of running calls, it waits for those calls until `deadline`.
    pub fn reserve(&self, tokens: u64, deadline: Instant) -> Result<Reservation<'_>, String> {
        let mut usage = self.usage();
        loop {
            if usage.calls >= self.limits.calls {
                let calls = text::count(self.limits.calls, "call");
                return Err(format!("the budget of {calls} is spent; raise `models.budget.calls`"));
            }
            let left = self.limits.tokens.saturating_sub(usage.spent);
            if tokens <= left.saturating_sub(usage.reserved) {
                usage.calls += 1;
                usage.reserved += tokens;
                return Ok(Reservation { budget: self, tokens });
            }
            let time = deadline.saturating_duration_since(Instant::now());
            if tokens > left || time.is_zero() {
                return Err(format!(
                    "the call could take {}, and the budget has {} free; raise `models.budget.tokens`",
                    text::count(tokens, "token"),
                    text::number(left.saturating_sub(usage.reserved)),
                ));
            }
            let woken = self.settled.wait_timeout(usage, time);
            (usage, _) = woken.unwrap_or_else(PoisonError::into_inner);
        }
    }

    pub fn covers(&self, tokens: u64) -> bool {
        self.usage().spent.saturating_add(tokens) <= self.limits.tokens
    }

    fn usage(&self) -> MutexGuard<'_, Usage> {
        self.usage.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Reservation<'_> {
    /// Releases the reserved tokens, and charges the call's real cost to the budget.
    pub fn settle(self, cost: u64) {
        let mut usage = self.budget.usage();
        usage.reserved -= self.tokens;
        usage.spent = usage.spent.saturating_add(cost);
        self.budget.settled.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::thread;
    use std::time::Duration;

    use super::*;

    /// Counts how many of 32 parallel calls are made when each reserves 100 tokens and costs
    /// `cost`.
    fn made(limits: Limits, cost: u64) -> usize {
        let (budget, deadline) = (Budget::new(limits), Instant::now() + Duration::from_secs(60));
        let call = || {
            let hold = budget.reserve(100, deadline).ok()?;
            thread::sleep(Duration::from_millis(2));
            hold.settle(cost);
            Some(())
        };
        thread::scope(|scope| {
            let calls: Vec<_> = (0..32).map(|_| scope.spawn(call)).collect();
            calls.into_iter().filter_map(|call| call.join().unwrap()).count()
        })
    }

    #[test]
    fn parallel_calls_stay_within_both_limits() {
        assert_eq!(made(Limits { calls: 5, tokens: 10_000 }, 100), 5);
        assert_eq!(made(Limits { calls: 99, tokens: 350 }, 100), 3);
    }

    #[test]
    fn a_call_waits_for_tokens_that_others_only_hold() {
        assert_eq!(made(Limits { calls: 99, tokens: 200 }, 1), 32);
    }
}
