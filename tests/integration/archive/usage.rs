//! Tests that tokens are recorded by model and by kind, and that each request counts once.

use serde_json::{Value, json};

use super::outside_data::data;
use crate::support::runs::lines;
use crate::support::sandbox::{Sandbox, pick, row};

const KINDS: [&str; 4] = ["input", "output", "cache_read", "cache_write"];

fn stats(repo: &Sandbox) -> Value {
    repo.json(&["library", "stats"])
}

/// Builds the line that opens a run whose task is its id, with `more` keys.
fn run(id: &str, more: Value) -> Value {
    let mut run = json!({"type": "run", "id": id, "agent": "clerk", "task": id});
    run.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    run
}

#[test]
fn stated_usage_is_totalled_exported_and_taken_away_again() {
    let repo = Sandbox::new();
    let own = json!({
        "large": {"input": 1000, "output": "200", "cache_write": 50, "cache_write_1h": 20},
        "small": {"input_tokens": 7, "cache_read_input_tokens": 3}});
    let openai = json!({"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110,
        "prompt_tokens_details": {"cached_tokens": 60}});
    repo.import(lines([
        run("own", json!({"usage": own})),
        run("openai", json!({"model": "small", "usage": openai})),
        run("object", json!({"tokens": {"input": 1, "output": 2}})),
        run("bare", json!({"tokens": 5000})),
    ]));
    let totals = stats(&repo);
    assert_eq!(
        totals["tokens"],
        json!({"input": 1048, "output": 212, "cache_read": 63, "cache_write": 50,
            "cache_write_1h": 20, "not_broken_down": 5000, "total": 6373})
    );
    assert_eq!(pick(&totals["models"]["small"], &KINDS), json!([47, 10, 63, 0]));
    assert_eq!(totals["models"]["unknown"]["total"], 3);
    repo.penta(&["library", "stats"]).ok().matches_snapshot("library_stats_tokens");

    let copy = Sandbox::new();
    copy.import(repo.penta(&["library", "export"]).ok().stdout);
    assert_eq!(stats(&copy), totals);

    let all = repo.json(&["library", "list"]);
    let own = row(&all, "task", "own");
    assert_eq!(own["tokens"], 1260);
    repo.penta(&["library", "forget", own["id"].as_str().unwrap()]).ok();
    let totals = stats(&repo);
    assert_eq!((&totals["tokens"]["total"], totals["models"].get("large")), (&json!(5113), None));
}

#[test]
fn a_usage_that_cannot_be_read_is_named_and_its_run_is_kept() {
    for (usage, why) in [
        (json!({"m": {"input": -1}}), "is not a count"),
        (json!({"m": {"input": 1, "ouput": 2}}), "a misspelling of `output`"),
        (json!("plenty"), "has no count"),
    ] {
        let repo = Sandbox::new();
        let file = lines([run("a", json!({"usage": usage, "tokens": 9}))]);
        repo.penta_with_input(&["library", "import", "-"], file).ok().says(why);
        assert_eq!(pick(&stats(&repo)["tokens"], &["not_broken_down", "total"]), json!([9, 9]));
    }
}

#[test]
fn usage_does_not_change_the_id_of_a_run_that_is_known_by_its_content() {
    let repo = Sandbox::new();
    repo.import(lines([json!({"type": "run", "agent": "a"})]));
    repo.import(lines([json!({"type": "run", "agent": "a", "usage": {"input": 4}})]));
    let totals = stats(&repo);
    assert_eq!(json!([totals["runs"], totals["tokens"]["input"]]), json!([1, 4]));
}

#[test]
fn model_names_are_redacted_and_bounded_and_no_token_is_lost() {
    let repo = Sandbox::new();
    let secret = format!("ghp_{}", "Zq8Lm3Vt7Xc1".repeat(3));
    let long = (0..1000).map(|n| (format!("{n} {}", "long ".repeat(100)), json!({"input": 1})));
    let odd = [&secret, "<<", "a: [b\n#", " ", "ACME-42"];
    let odd = odd.map(|name| (name.to_owned(), json!({"input": 100})));
    repo.import(lines([run("a", json!({"usage": Value::from_iter(long.chain(odd))}))]));
    let totals = stats(&repo);
    assert_eq!(totals["tokens"]["input"], 1500);
    assert_eq!(totals["models"].as_object().unwrap().len(), 32);
    assert!(!repo.all_objects().contains(&secret));
    assert!(!repo.penta(&["library", "export"]).ok().stdout.contains(&secret));

    // A pattern that is added later is applied before the first push.
    repo.configure("redact: {patterns: ['ACME-\\d+']}");
    repo.git(&["init", "-q", "--bare", "../shared"]);
    repo.git(&["remote", "add", "origin", "../shared"]);
    repo.penta(&["sync", "--yes"]).ok();
    let pushed = repo.at("../shared").all_objects();
    assert!(pushed.contains("usage:") && !pushed.contains("ACME-42"));
    assert_eq!(stats(&repo)["tokens"], totals["tokens"]);
}

#[test]
fn claude_code_counts_each_request_once_and_its_helpers_with_their_conversation() {
    let entry = |agent: Option<&str>, role: &str, message: Value| {
        json!({"type": role, "sessionId": "s", "agentId": agent, "isSidechain": agent.is_some(),
            "message": message})
    };
    let asked = |agent, text: &str| entry(agent, "user", json!({"content": text}));
    let answered = |agent, id: &str, model: &str, usage: Value| {
        entry(
            agent,
            "assistant",
            json!({"id": id, "model": model, "content": "Yes.", "usage": usage}),
        )
    };
    let whole = json!({"input_tokens": 1, "output_tokens": 20, "cache_read_input_tokens": 300,
        "cache_creation_input_tokens": 4000, "cache_creation": {"ephemeral_1h_input_tokens": 1000},
        "iterations": [
            {"type": "message", "input_tokens": 1, "output_tokens": 20},
            {"type": "advisor_message", "model": "advisor", "input_tokens": 500}]});
    let (compact, warmup, child) = (Some("acompact-1"), Some("a2"), Some("a3"));
    let repo = Sandbox::new();
    let write = |file: &str, rows: &[Value]| {
        repo.write(&format!("../history/{file}.jsonl"), lines(rows.to_vec()));
    };
    let streamed = answered(None, "m1", "large", json!({"input_tokens": 1, "output_tokens": 2}));
    write("s", &[asked(None, "Count"), streamed, answered(None, "m1", "large", whole)]);
    write(
        "s/subagents/agent-acompact-1",
        &[
            asked(compact, "Count the lines"),
            answered(compact, "m4", "small", json!({"input_tokens": 9})),
            asked(compact, "Summarize"),
            answered(compact, "m2", "large", json!({"input_tokens": 50_000})),
        ],
    );
    let warmed = answered(warmup, "m3", "small", json!({"input_tokens": 600}));
    write("agent-a2", &[asked(warmup, "Warmup"), warmed]);
    let counted = answered(child, "m4", "small", json!({"input_tokens": 9}));
    write("s/subagents/agent-a3", &[asked(child, "Count the lines"), counted]);

    repo.json(&["library", "import", "../history"]);
    let all = repo.json(&["library", "list"]);
    let usage = &row(&all, "agent", "main")["usage"];
    assert_eq!(
        usage["large"],
        json!({"input": 50_001, "output": 20, "cache_read": 300, "cache_write": 4000,
            "cache_write_1h": 1000})
    );
    assert_eq!(json!([usage["advisor"]["input"], usage["small"]["input"]]), json!([500, 600]));
    let totals = stats(&repo);
    assert_eq!(json!([totals["runs"], totals["tokens"]["total"]]), json!([2, 55_430]));
}

/// The total is ccusage's. It includes 339,170 tokens of two compaction agents.
#[test]
#[ignore = "needs outside data"]
fn outside_data_of_claude_code_has_the_tokens_that_ccusage_counts() {
    let repo = Sandbox::empty();
    repo.json(&["library", "import", &data("transcripts/claude-code")]);
    let totals = stats(&repo);
    assert_eq!(pick(&totals["tokens"], &["total", "not_broken_down"]), json!([39_330_787, 0]));
    for (model, tokens) in [
        ("claude-haiku-4-5-20251001", [94, 33, 299_487, 13_554]),
        ("claude-opus-4-5-20251101", [499, 4638, 2_830_466, 290_089]),
        ("claude-opus-4-6", [2792, 80_331, 33_624_959, 743_618]),
        ("claude-sonnet-4-5-20250929", [280, 12_703, 1_329_626, 97_618]),
    ] {
        assert_eq!(pick(&totals["models"][model], &KINDS), json!(tokens), "{model}");
    }
}

/// The total is the sum of the recordings' `token_usage_record` rows, one for each response. One of
/// them belongs to a turn that was taken back.
#[test]
#[ignore = "needs outside data"]
fn outside_data_of_codex_has_the_tokens_of_every_response() {
    let repo = Sandbox::empty();
    repo.json(&["library", "import", &data("hosts/codex")]);
    assert_eq!(pick(&stats(&repo)["tokens"], &["total", "not_broken_down"]), json!([4920, 0]));
}
