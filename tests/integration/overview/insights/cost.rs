//! Tests the prices that `insights`, `library stats`, `cluster list` and the review desk share.

use serde_json::{Value, json};

use super::cents;
use super::history::Session;
use crate::archive::outside_data::data;
use crate::support::runs::lines;
use crate::support::sandbox::{Sandbox, pick, row};

#[test]
fn each_request_has_the_rate_of_its_kinds_its_length_and_its_speed() {
    let written = json!({"cache_creation_input_tokens": 150_000,
        "cache_creation": {"ephemeral_1h_input_tokens": 50_000}});
    let fast = json!({"input_tokens": 100_000, "speed": "fast"});
    let of_size = |prompt: u64| json!({"input_tokens": prompt, "output_tokens": 10_000});
    let requests = [
        ("us.anthropic.claude-haiku-4-5-20251001-v1:0", vec![written.clone(), written], 45),
        ("claude-sonnet-4-5-20250929", vec![of_size(200_000), of_size(200_000)], 150),
        ("claude-sonnet-4-5", vec![of_size(100_000), of_size(300_000), of_size(300_000)], 450),
        ("claude-opus-4-6", vec![fast.clone(), json!({"input_tokens": 100_000})], 350),
        ("claude-opus-4-5", vec![fast], 0),
        ("gpt-5-nightly", vec![of_size(5)], 0),
    ];
    let repo = Sandbox::empty();
    let mut session = Session::new("s", &repo.path("."), 1, "Spend");
    for (model, usages, _) in &requests {
        for usage in usages {
            (session.model, session.usage) = (*model, usage.clone());
            session.answers();
        }
    }
    session.save(&repo);

    let found = repo.json(&["insights"]);
    repo.penta(&["library", "import"]).ok();
    let stats = repo.json(&["library", "stats"]);
    let agents = repo.json(&["cluster", "list"]);
    for (model, _, cost) in requests {
        let rows = [
            row(&found["models"], "name", model),
            &stats["models"][model],
            &agents[0]["models"][model],
        ];
        assert_eq!(rows.map(|it| cents(&it["cost_usd"])), [cost; 3], "{model}");
    }
    for total in [&found, &stats, &stats["agents"]["main"], &agents[0]] {
        assert_eq!(cents(&total["cost_usd"]), 995);
        assert_eq!(total["unpriced"], json!(["claude-opus-4-5 (fast mode)", "gpt-5-nightly"]));
    }
    repo.penta(&["insights"]).ok().says("$9.95+").says("No price is known for");
    repo.penta(&["cluster", "list"]).ok().says("$9.95+").says("gpt-5-nightly no price");
    let desk = repo.read(repo.json(&["report"])["path"].as_str().unwrap());
    assert!(desk.contains(r#""total":"$9.95+""#) && desk.contains(r#""cost":"$4.50""#));

    let copy = Sandbox::empty();
    copy.import(repo.penta(&["library", "export"]).ok().stdout);
    assert_eq!(cents(&copy.json(&["library", "stats"])["cost_usd"]), 995);
}

#[test]
fn a_setting_adds_and_replaces_prices() {
    let repo = Sandbox::empty();
    let million = json!({"input": 1_000_000});
    let run = json!({"type": "run", "agent": "a", "usage": {"own": million, "gpt-5": million}});
    repo.write("runs.jsonl", lines([run]));
    let cost = || pick(&repo.json(&["insights", "runs.jsonl"]), &["cost_usd", "unpriced"]);
    assert_eq!(cost(), json!([1.25, ["own"]]));
    repo.configure("prices: {own: {input: 2, output: 9}, GPT-5: {input: 1, output: 9}}");
    assert_eq!(cost(), json!([3.0, []]));
    repo.configure("prices: {own: {input: -2, output: 9}}");
    repo.penta(&["insights", "runs.jsonl"]).exits(2).says("config.md:3");
}

#[test]
fn a_hosts_run_that_has_only_a_total_gets_an_estimate_and_any_other_no_price() {
    let repo = Sandbox::empty();
    let run = |source: &str| {
        json!({"type": "run", "id": source, "agent": "a", "model": "claude-opus-4-6",
            "tokens": 100_000_000, "penta": {"source": source, "id": format!("{:016}", source.len())}})
    };
    repo.import(lines([run("claude-code"), run("run")]));
    let stats = repo.json(&["library", "stats"]);
    assert_eq!([cents(&stats["cost_usd"]), cents(&stats["estimated_usd"])], [8438, 8438]);
    assert_eq!(stats["unpriced_tokens"], 100_000_000);
    repo.penta(&["library", "stats"]).ok().says("~$84.38+").says("is estimated");
}

#[test]
fn codex_is_priced_by_the_speed_of_each_turn() {
    let event = |payload: Value| json!({"type": "event_msg", "payload": payload});
    let tier = |tier| {
        event(json!({"type": "thread_settings_applied", "thread_settings": {"service_tier": tier}}))
    };
    let used = |total: u64| {
        event(json!({"type": "token_count", "info": {"total_token_usage": {"total_tokens": total},
            "last_token_usage": {"input_tokens": 100_000, "total_tokens": 100_000}}}))
    };
    let task = json!({"type": "message", "role": "user",
        "content": [{"type": "input_text", "text": "Spend"}]});
    let rollout = lines([
        json!({"type": "session_meta", "payload": {"id": "t", "cwd": "/gone"}}),
        json!({"type": "turn_context", "payload": {"model": "gpt-5.5"}}),
        json!({"type": "response_item", "payload": task}),
        tier("priority"),
        used(100_000),
        tier("default"),
        used(200_000),
    ]);
    let found = Sandbox::no_repository().penta_with_input(&["insights", "-", "--json"], rollout);
    assert_eq!(cents(&found.ok().json()["cost_usd"]), 175);
}

/// The figures are those of ccusage 20.0.24.
#[test]
#[ignore = "needs outside data"]
fn outside_data_of_claude_code_costs_what_ccusage_says() {
    let found = Sandbox::no_repository().json(&["insights", &data("transcripts/claude-code")]);
    assert_eq!((&found["tokens"]["total"], cents(&found["cost_usd"])), (&json!(39_330_787), 3113));
    assert_eq!(found["unpriced"], json!([]));
}
