//! A seeded world in which the true lessons are known, and so are the things that only look like one.

use serde_json::{Value, json};

use crate::support::runs::lines;

/// SplitMix64.
pub struct Dice(pub u64);

impl Dice {
    pub fn roll(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((z ^ (z >> 31)) >> 11) as f64 / (1_u64 << 53) as f64
    }

    pub fn chance(&mut self, of: f64) -> bool {
        self.roll() < of
    }

    pub fn below(&mut self, end: usize) -> usize {
        (self.roll() * end as f64) as usize
    }
}

/// The steps of one run.
#[derive(Default)]
pub struct Play(Vec<Value>);

impl Play {
    /// A shell call that fails with `error` unless it `works`, which is returned.
    pub fn attempt(&mut self, command: &str, works: bool, error: &str) -> bool {
        let (id, reply) = (self.0.len(), if works { "tool_result" } else { "error" });
        self.0.push(
            json!({"type": "tool_call", "id": id, "tool": "Bash", "input": {"command": command}}),
        );
        self.0.push(json!({"type": reply, "id": id, "output": if works { "ok" } else { error }}));
        works
    }

    pub fn call(&mut self, command: &str) {
        self.attempt(command, true, "");
    }

    pub fn run(self, mut header: Value, success: bool) -> String {
        header["type"] = "run".into();
        header["outcome"] = if success { "success" } else { "failure" }.into();
        lines(
            [header]
                .into_iter()
                .chain(self.0)
                .chain([json!({"type": "final_answer", "text": "Done."})]),
        )
    }
}

/// Each planted lesson: its kind, and words that its rule must have.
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

/// Three agents of unequal skill try each task once. With `shuffled`, outcomes are dealt at random.
pub fn history(seed: u64, tasks: usize, shuffled: bool) -> String {
    let (mut dice, mut runs, mut outcomes) = (Dice(seed), Vec::new(), Vec::new());
    for task in 0..tasks {
        let is_hard = dice.chance(0.4);
        for (agent, skill) in [("strong", 0.15), ("middling", 0.0), ("weak", -0.15)] {
            let mut play = Play::default();
            let odds = skill
                + if is_hard { 0.35 } else { 0.6 }
                + habits(&mut dice, &mut play, skill, is_hard);
            obstacle(&mut dice, &mut play, task);
            decoy(&mut dice, &mut play, task);
            outcomes.push(dice.chance(odds));
            runs.push((play, json!({"id": task, "agent": agent, "kind": "shipping", "task": format!("Task {seed}-{task}")})));
        }
    }
    for at in (1..outcomes.len()).rev().filter(|_| shuffled) {
        outcomes.swap(at, dice.below(at + 1));
    }
    runs.into_iter()
        .zip(outcomes)
        .map(|((play, header), success)| play.run(header, success))
        .collect()
}

/// Returns what they add to the odds of success.
fn habits(dice: &mut Dice, play: &mut Play, skill: f64, is_hard: bool) -> f64 {
    // Decoys: one only tells the strong agent, and one only the hard task.
    for (command, odds) in [
        ("plan write", if skill > 0.0 { 0.9 } else { 0.1 }),
        ("debugger attach", if is_hard { 0.85 } else { 0.1 }),
    ] {
        if dice.chance(odds) {
            play.call(command);
        }
    }
    if dice.chance(0.4) {
        play.call("index lookup");
    } else {
        (0..6 + dice.below(4)).for_each(|n| play.call(&format!("grep -r word{n} src")));
    }
    let (checks_first, skips) = (dice.chance(0.5), dice.chance(0.3));
    let order =
        if checks_first { ["schema check", "migrate"] } else { ["migrate", "schema check"] };
    order.into_iter().for_each(|command| play.call(command));
    play.call(if skips { "release --no-checks" } else { "release" });
    0.35 * (f64::from(checks_first) - 0.3) - 0.35 * (f64::from(skips) - 0.3)
}

fn obstacle(dice: &mut Dice, play: &mut Play, n: usize) {
    let (command, error, step, retry) = match dice.below(8) {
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
                play.attempt(
                    &format!("pull pkg{n}"),
                    tries > 0 && dice.chance(0.35),
                    "HTTP 503 from the registry",
                )
            });
            if !works {
                play.call(&format!("mirror pkg{n}"));
            }
            return;
        }
        _ => {
            play.attempt("deploy", false, "error: session expired");
            if dice.chance(0.6) {
                play.call("cache clear");
            }
            play.attempt("deploy", false, "error: session expired");
            return;
        }
    };
    play.attempt(&command, false, &error);
    if dice.chance(0.3) {
        play.call("git status");
    }
    let knows = dice.chance(0.65);
    step.filter(|_| knows).into_iter().for_each(|step| play.call(step));
    play.attempt(&retry.filter(|_| knows).unwrap_or(command), knows && dice.chance(0.93), &error);
}

fn decoy(dice: &mut Dice, play: &mut Play, task: usize) {
    match dice.below(5) {
        // An accident of one task, however often it is met.
        _ if task == 0 => (0..5).for_each(|_| {
            play.attempt("link", false, "error: symbol clash");
            play.call("link --allow-clash");
        }),
        0 => drop(
            play.attempt("grep x a", false, "Exit code 1") || play.attempt("grep -i x a", true, ""),
        ),
        1 => drop(
            play.attempt("tox", false, "1 failed, 2 passed") || play.attempt("tox -x", true, ""),
        ),
        // Another call succeeds, and the failed work is never done.
        2 => drop(
            play.attempt("upload", false, "error: quota") || play.attempt("quota view", true, ""),
        ),
        // It passes one time in three, whatever is tried.
        3 => {
            play.attempt("sign", false, "error: clock skew");
            play.call(["ntp poke", "uptime", "hwclock"][dice.below(3)]);
            play.attempt("sign", dice.chance(0.33), "error: clock skew");
        }
        _ => {}
    }
}
