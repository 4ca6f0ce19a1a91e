//! Tests a command that serves as a model, and that penta ends the processes which the command
//! starts.

use std::time::{Duration, Instant};

use super::{ask, cause_of_fallback, with_backend, with_chain};
use crate::support::model_server::{ModelServer, Response};
use crate::support::sandbox::{PENTA, Sandbox, run};

/// A shell script that starts a background process and writes the process's id to the file `id`.
const BACKGROUND_JOB: &str = "sleep 120 & echo $! > id.new; mv id.new id";

#[track_caller]
fn eventually(condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(30), "the condition never became true");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[track_caller]
fn assert_background_job_ends(repo: &Sandbox) {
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
fn a_list_of_arguments_runs_without_a_shell_and_need_not_read_its_input() {
    let repo = with_backend("{command: [echo, '$HOME; *']}");
    let output = repo.penta_with_input(&["model", "ask", "-"], "word ".repeat(50_000)).ok();
    assert_eq!(output.stdout, "$HOME; *\n");
}

#[test]
fn a_command_that_gives_no_complete_answer_falls_back_to_the_next_model() {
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
fn no_process_outlives_an_answer_or_a_timeout() {
    let repo = with_backend(&format!("{{command: '{BACKGROUND_JOB}; echo Hi'}}"));
    ask(&repo, &["--timeout", "60"]).ok();
    assert_background_job_ends(&repo);

    let repo =
        with_backend(&format!("{{command: 'trap \"\" TERM; {BACKGROUND_JOB}; echo Half; wait'}}"));
    ask(&repo, &["--timeout", "2"]).exits(2).says("timed out");
    assert_background_job_ends(&repo);
}

#[test]
fn no_process_outlives_a_killed_penta() {
    let repo = with_backend(&format!("{{command: 'cat; {BACKGROUND_JOB}; wait'}}"));
    let mut penta = repo.command(PENTA, &["model", "ask", "Hello"]).spawn().unwrap();
    eventually(|| repo.path("id").exists());
    penta.kill().unwrap();
    penta.wait().unwrap();
    assert_background_job_ends(&repo);
}
