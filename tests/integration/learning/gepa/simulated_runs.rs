//! Generates runs from a seed. The runs hold known lessons, and decoys that only look like lessons.

use serde_json::{Value, json};

use crate::support::runs::lines;

/// A seeded generator of random numbers, which uses the SplitMix64 algorithm.
pub struct Rng {
    state: u64,
}

impl Rng {
    pub fn new(seed: u64) -> Self {
        Self { state: seed }
    }

    /// Returns a number that is at least 0 and less than 1.
    fn fraction(&mut self) -> f64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.state ^ (self.state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((z ^ (z >> 31)) >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// Returns true with this probability.
    pub fn chance(&mut self, probability: f64) -> bool {
        self.fraction() < probability
    }

    /// Returns a whole number that is less than `end`.
    pub fn below(&mut self, end: usize) -> usize {
        (self.fraction() * end as f64) as usize
    }
}

/// The tool calls and results of one simulated run.
#[derive(Default)]
pub struct Steps {
    rows: Vec<Value>,
}

impl Steps {
    /// Adds a shell call, which fails with `error` unless `works` is true. Returns `works`.
    pub fn attempt(&mut self, command: &str, works: bool, error: &str) -> bool {
        let id = self.rows.len();
        let reply = if works { "tool_result" } else { "error" };
        self.rows.push(
            json!({"type": "tool_call", "id": id, "tool": "Bash", "input": {"command": command}}),
        );
        self.rows
            .push(json!({"type": reply, "id": id, "output": if works { "ok" } else { error }}));
        works
    }

    /// Adds a shell call that succeeds.
    pub fn call(&mut self, command: &str) {
        self.attempt(command, true, "");
    }

    /// Returns the whole run in the run format: the header, the steps and a final answer.
    pub fn into_run(self, mut header: Value, success: bool) -> String {
        header["type"] = "run".into();
        header["outcome"] = if success { "success" } else { "failure" }.into();
        lines(
            [header]
                .into_iter()
                .chain(self.rows)
                .chain([json!({"type": "final_answer", "text": "Done."})]),
        )
    }
}

/// The lessons that the runs hold, each as its kind and the words that its rule must contain.
pub const PLANTED: [(&str, &[&str]); 12] = [
    ("recovery", &["database", "run `make db-up`"]),
    ("recovery", &["no upstream", "with `--set-upstream origin"]),
    ("recovery", &["command not found", "use `pnpm test` instead"]),
    ("recovery", &["磁盘已满", "run `disk prune`"]),
    ("recovery", &["503", "retry it up to 2 times", "use `mirror` instead"]),
    ("recovery", &["No module named", "through `uv run`"]),
    ("recovery", &["unknown target", "`prod-eu` in place of `prod`"]),
    ("pitfall", &["session expired", "do not run `cache clear`"]),
    ("pitfall", &["session expired", "do not repeat"]),
    ("pitfall", &["Avoid running `release` with `--no-checks`"]),
    ("tools", &["`schema check` before `migrate`"]),
    ("path", &["`index lookup` rather than `grep`"]),
];

/// Returns the runs of three agents of unequal skill, who try each task once. With `shuffled`, the
/// outcomes are reassigned at random, so that no habit is related to success.
pub fn history(seed: u64, tasks: usize, shuffled: bool) -> String {
    let mut rng = Rng::new(seed);
    let mut runs = Vec::new();
    let mut outcomes = Vec::new();
    for task in 0..tasks {
        let is_hard = rng.chance(0.4);
        for (agent, skill) in [("strong", 0.15), ("middling", 0.0), ("weak", -0.15)] {
            let mut steps = Steps::default();
            let probability = skill
                + if is_hard { 0.35 } else { 0.6 }
                + add_habits(&mut rng, &mut steps, skill, is_hard);
            add_recurring_error(&mut rng, &mut steps, task);
            add_decoy(&mut rng, &mut steps, task);
            outcomes.push(rng.chance(probability));
            runs.push((steps, json!({"id": task, "agent": agent, "kind": "shipping", "task": format!("Task {seed}-{task}")})));
        }
    }
    if shuffled {
        for index in (1..outcomes.len()).rev() {
            outcomes.swap(index, rng.below(index + 1));
        }
    }
    runs.into_iter()
        .zip(outcomes)
        .map(|((steps, header), success)| steps.into_run(header, success))
        .collect()
}

/// Adds the calls that an agent makes by habit, and returns how much they change the probability of
/// success.
fn add_habits(rng: &mut Rng, steps: &mut Steps, skill: f64, is_hard: bool) -> f64 {
    // These two habits are decoys. The first goes with success only because the strong agent has
    // it, and the second goes with failure only because hard tasks call for it.
    for (command, probability) in [
        ("plan write", if skill > 0.0 { 0.9 } else { 0.1 }),
        ("debugger attach", if is_hard { 0.85 } else { 0.1 }),
    ] {
        if rng.chance(probability) {
            steps.call(command);
        }
    }
    if rng.chance(0.4) {
        steps.call("index lookup");
    } else {
        for n in 0..6 + rng.below(4) {
            steps.call(&format!("grep -r word{n} src"));
        }
    }
    let checks_first = rng.chance(0.5);
    let skips = rng.chance(0.3);
    let order =
        if checks_first { ["schema check", "migrate"] } else { ["migrate", "schema check"] };
    for command in order {
        steps.call(command);
    }
    steps.call(if skips { "release --no-checks" } else { "release" });
    0.35 * (f64::from(checks_first) - 0.3) - 0.35 * (f64::from(skips) - 0.3)
}

/// Adds one of the recurring errors that the planted lessons are about, and the agent's response.
/// `n` is the task's number, which varies the names in the calls.
fn add_recurring_error(rng: &mut Rng, steps: &mut Steps, n: usize) {
    let (command, error, fixing_step, retry) = match rng.below(8) {
        0 => (
            "make test".into(),
            format!("error: database 'app{n}' is down"),
            Some("make db-up"),
            None,
        ),
        1 => (
            "git push".into(),
            format!("fatal: branch f{n} has no upstream"),
            None,
            Some(format!("git push --set-upstream origin f{n}")),
        ),
        2 => (
            format!("npm test t{n}.js"),
            "npm: command not found".into(),
            None,
            Some(format!("pnpm test t{n}.js")),
        ),
        3 => ("pack".into(), format!("错误：磁盘已满（剩余 {n} MB）"), Some("disk prune"), None),
        4 => (
            format!("pytest t{n}.py"),
            "ModuleNotFoundError: No module named 'app'".into(),
            None,
            Some(format!("uv run pytest t{n}.py")),
        ),
        5 => (
            "ship --to prod".into(),
            "error: unknown target prod".into(),
            None,
            Some("ship --to prod-eu".into()),
        ),
        6 => {
            let works = (0..3).any(|tries| {
                steps.attempt(
                    &format!("pull pkg{n}"),
                    tries > 0 && rng.chance(0.35),
                    "HTTP 503 from the registry",
                )
            });
            if !works {
                steps.call(&format!("mirror pkg{n}"));
            }
            return;
        }
        _ => {
            steps.attempt("deploy", false, "error: session expired");
            if rng.chance(0.6) {
                steps.call("cache clear");
            }
            steps.attempt("deploy", false, "error: session expired");
            return;
        }
    };
    steps.attempt(&command, false, &error);
    if rng.chance(0.3) {
        steps.call("git status");
    }
    let knows_fix = rng.chance(0.65);
    if knows_fix && let Some(fixing_step) = fixing_step {
        steps.call(fixing_step);
    }
    let retry = match retry {
        Some(changed_command) if knows_fix => changed_command,
        _ => command,
    };
    steps.attempt(&retry, knows_fix && rng.chance(0.93), &error);
}

/// Adds, to most runs, an error and a response from which no lesson should be learned.
fn add_decoy(rng: &mut Rng, steps: &mut Steps, task: usize) {
    match rng.below(5) {
        // This error occurs on only one task, although many times.
        _ if task == 0 => {
            for _ in 0..5 {
                steps.attempt("link", false, "error: symbol clash");
                steps.call("link --allow-clash");
            }
        }
        0 => {
            steps.attempt("grep x a", false, "Exit code 1");
            steps.call("grep -i x a");
        }
        1 => {
            steps.attempt("tox", false, "1 failed, 2 passed");
            steps.call("tox -x");
        }
        // Another call succeeds, and the failed work is never done.
        2 => {
            steps.attempt("upload", false, "error: quota");
            steps.call("quota view");
        }
        // The retry succeeds one time in three, whatever is tried before it.
        3 => {
            steps.attempt("sign", false, "error: clock skew");
            steps.call(["ntp poke", "uptime", "hwclock"][rng.below(3)]);
            steps.attempt("sign", rng.chance(0.33), "error: clock skew");
        }
        _ => {}
    }
}
