//! The calls and tokens that one command may spend.
//!
//! A call holds the most that it could cost before it starts, so calls that run at the same time
//! cannot overspend together.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::text;

/// The most that one penta command may spend.
#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "ModelBudget")]
pub struct Limits {
    /// Retries count.
    pub calls: u32,
    /// In and out together.
    pub tokens: u64,
}

pub struct Budget {
    limits: Limits,
    ledger: Mutex<Ledger>,
    settled: Condvar,
}

#[derive(Default)]
struct Ledger {
    calls: u32,
    spent: u64,
    held: u64,
}

/// Leave to make one call.
#[must_use]
pub struct Hold<'b> {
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
        Self { limits, ledger: Mutex::default(), settled: Condvar::new() }
    }

    /// If only what other calls hold is in the way, this waits for them until `deadline`.
    pub fn hold(&self, tokens: u64, deadline: Instant) -> Result<Hold<'_>, String> {
        let mut ledger = self.ledger();
        loop {
            if ledger.calls >= self.limits.calls {
                let calls = text::count(self.limits.calls, "call");
                return Err(format!("the budget of {calls} is spent; raise `models.budget.calls`"));
            }
            let left = self.limits.tokens.saturating_sub(ledger.spent);
            if tokens <= left.saturating_sub(ledger.held) {
                ledger.calls += 1;
                ledger.held += tokens;
                return Ok(Hold { budget: self, tokens });
            }
            let time = deadline.saturating_duration_since(Instant::now());
            if tokens > left || time.is_zero() {
                return Err(format!(
                    "the call could take {}, and the budget has {} free; raise `models.budget.tokens`",
                    text::count(tokens, "token"),
                    text::number(left.saturating_sub(ledger.held)),
                ));
            }
            ledger =
                self.settled.wait_timeout(ledger, time).unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    pub fn covers(&self, tokens: u64) -> bool {
        self.ledger().spent.saturating_add(tokens) <= self.limits.tokens
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Hold<'_> {
    pub fn settle(self, cost: u64) {
        let mut ledger = self.budget.ledger();
        ledger.held -= self.tokens;
        ledger.spent = ledger.spent.saturating_add(cost);
        self.budget.settled.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::thread;
    use std::time::Duration;

    use super::*;

    /// How many of 32 parallel calls are made, when each holds 100 tokens and costs `cost`.
    fn made(limits: Limits, cost: u64) -> usize {
        let (budget, deadline) = (Budget::new(limits), Instant::now() + Duration::from_secs(60));
        let call = || {
            let hold = budget.hold(100, deadline).ok()?;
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
