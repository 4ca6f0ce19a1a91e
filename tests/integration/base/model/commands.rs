//! A command as a model, and what becomes of the processes that it starts.

use std::time::{Duration, Instant};

use super::{ask, cause_of_fallback, with_backend, with_chain};
use crate::support::model_server::{ModelServer, Response};
use crate::support::sandbox::{PENTA, Sandbox, run};

/// Starts a process in the background, and writes down its id.
const LINGER: &str = "sleep 120 & echo $! > id.new; mv id.new id";

#[track_caller]
fn eventually(is_so: impl Fn() -> bool) {
    let started = Instant::now();
    while !is_so() {
        assert!(started.elapsed() < Duration::from_secs(30), "it never came about");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[track_caller]
fn assert_nothing_lingers(repo: &Sandbox) {
    let id = repo.read("id");
    eventually(|| {
        let state = run(&mut repo.command("ps", &["-o", "stat=", "-p", id.trim()]), "").stdout;
        state.trim().is_empty() || state.trim().starts_with('Z')
    });
}

#[test]
fn a_command_gets_the_marked_prompt_in_the_root_and_without_gits_variables() {
    let script = r#"cat; echo " $PENTA_INTERNAL $PENTA_PURPOSE ${GIT_INDEX_FILE-unset}"; ls"#;
    let repo = with_backend(&format!("{{command: '{script}'}}"));
    let mut command =
        repo.at("sub").command(PENTA, &["model", "ask", "Hello", "--purpose", "solve"]);
    let output = run(command.env("GIT_INDEX_FILE", repo.path(".git/index")), "").ok();
    assert_eq!(output.stdout, "[penta:internal]\nHello 1 solve unset\nsub\n");
}

#[test]
fn words_go_through_no_shell_and_input_need_not_be_read() {
    let repo = with_backend("{command: [echo, '$HOME; *']}");
    let output = repo.penta_with_input(&["model", "ask", "-"], "word ".repeat(50_000)).ok();
    assert_eq!(output.stdout, "$HOME; *\n");
}

#[test]
fn a_command_that_gives_no_whole_answer_falls_through() {
    let second = ModelServer::scripted([Response::says("Hi")]);
    for (command, cause) in [
        ("'echo Half; echo Not logged in >&2; exit 3'", "the command exited with 3: Not logged in"),
        ("'echo Half; kill -9 $$'", "the command was killed"),
        ("'true'", "the reply was empty"),
        ("'yes | head -c 9000000'", "over 4 MiB"),
        ("[no-such-program]", "could not start `no-such-program`"),
    ] {
        let repo = with_chain(&format!("{{command: {command}}}"), &second, "");
        let answer = ask(&repo, &[]).ok().json();
        assert!(cause_of_fallback(&answer).contains(cause), "{cause}: {answer}");
    }
}

#[test]
fn a_commands_own_key_is_not_quoted() {
    let repo = with_backend("{command: 'echo Refused $HOST_TOKEN >&2; exit 1'}");
    let mut command = repo.command(PENTA, &["model", "ask", "Hello"]);
    run(command.env("HOST_TOKEN", super::KEY), "").exits(2).says("Refused [redacted:key]");
}

#[test]
fn nothing_outlives_an_answer_or_a_timeout() {
    let repo = with_backend(&format!("{{command: '{LINGER}; echo Hi'}}"));
    ask(&repo, &["--timeout", "60"]).ok();
    assert_nothing_lingers(&repo);

    let repo = with_backend(&format!("{{command: 'trap \"\" TERM; {LINGER}; echo Half; wait'}}"));
    ask(&repo, &["--timeout", "2"]).exits(2).says("timed out");
    assert_nothing_lingers(&repo);
}

#[test]
fn nothing_outlives_a_killed_penta() {
    let repo = with_backend(&format!("{{command: 'cat; {LINGER}; wait'}}"));
    let mut penta = repo.command(PENTA, &["model", "ask", "Hello"]).spawn().unwrap();
    eventually(|| repo.path("id").exists());
    penta.kill().and_then(|()| penta.wait()).unwrap();
    assert_nothing_lingers(&repo);
}
