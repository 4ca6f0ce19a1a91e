//! Tests completions, man pages, help, usage errors and the generated references.

use std::fs;
use std::path::Path;

use crate::support::sandbox::{Sandbox, run};

/// Runs `script` in `shell` and returns its output. The script can load the completions of
/// `program` from the file `completions`.
fn in_shell(shell: &str, program: &str, script: &str) -> String {
    let script = format!("{program} completions {shell} > completions\n{script}");
    run(&mut Sandbox::no_repository().command(shell, &["-c", &script]), "").ok().stdout
}

#[test]
#[cfg(unix)]
fn bash_completes_commands_options_and_values() {
    for (typed, expected) in [
        ("penta lib", "library"),
        ("penta library im", "import"),
        ("penta check --st", "--staged"),
        ("penta install cl", "claude-code"),
        ("penta check --format s", "sarif"),
        ("penta dr", ""),
        ("penta-harness gepa app", "apply"),
    ] {
        let script = format!(
            r#"source completions; COMP_WORDS=({typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            read -r _ _ function _ < <(complete -p "$COMP_WORDS" | sed 's/-o [a-z]* //g')
            "$function" "$COMP_WORDS" "${{COMP_WORDS[COMP_CWORD]}}" "${{COMP_WORDS[COMP_CWORD - 1]}}"
            echo "${{COMPREPLY[*]}}""#
        );
        let program = typed.split(' ').next().unwrap();
        assert_eq!(in_shell("bash", program, &script).trim(), expected, "{typed}");
    }
}

#[test]
#[ignore = "needs fish and zsh; .ci/run runs it"]
fn fish_completes_and_zsh_loads_its_script() {
    let offered = in_shell("fish", "penta", "source completions; complete -C 'penta library im'");
    assert!(offered.starts_with("import\tArchive runs"), "{offered}");
    let script = "autoload -U compinit; compinit -u; source ./completions; echo $_comps[penta]";
    assert_eq!(in_shell("zsh", "penta", script), "_penta\n");
}

#[test]
fn each_command_gets_a_man_page_with_its_example() {
    let outside_repo = Sandbox::no_repository();
    let written = outside_repo.json(&["man", "share/man1"]);
    for path in written.as_array().unwrap() {
        assert!(
            outside_repo.read(path.as_str().unwrap()).contains(".SH EXAMPLES\n.nf\npenta "),
            "{path}"
        );
    }
    assert!(outside_repo.read("share/man1/penta-library-prune.1").contains(r"prune \-\-days 7"));
    assert!(!outside_repo.read("share/man1/penta.1").contains("drain"));
    outside_repo.penta(&["man", "share/man1/penta.1"]).exits(2).says("could not write");
}

#[test]
#[ignore = "needs mandoc; .ci/run runs it"]
fn man_pages_are_valid() {
    let script = "penta man . && mandoc -T lint -W error *.1";
    run(&mut Sandbox::no_repository().command("sh", &["-c", script]), "").ok();
}

#[test]
fn a_usage_error_is_printed_as_json_when_json_was_asked_for() {
    let outside_repo = Sandbox::no_repository();
    let error = |args: &[&str]| outside_repo.penta(args).exits(2).json()["error"].clone();
    let misspelt = error(&["library", "lst", "--json"]);
    assert_eq!(misspelt["message"], "unrecognized subcommand 'lst'");
    assert!(misspelt["hint"].as_str().unwrap().contains("'list'"));
    assert!(error(&["--json", "gepa", "show"])["message"].as_str().unwrap().ends_with("<ID>"));
    assert_eq!(error(&["--json", "gepa"])["message"], "a command is missing");

    assert_eq!(outside_repo.penta(&["status", "--", "--json"]).exits(2).stdout, "");
    assert_eq!(outside_repo.penta(&["hook", "nobody", "--json"]).ok().stdout, "");
    assert_eq!(outside_repo.json(&["completions", "zsh"])["shell"], "zsh");
}

#[test]
fn the_first_page_of_help_lists_commands_by_topic() {
    let outside_repo = Sandbox::no_repository();
    outside_repo.penta(&["--help"]).ok().matches_snapshot("help");
    outside_repo.penta(&["help"]).ok().says("Start:\n  insights ");
    outside_repo.penta(&[]).exits(2).says("Start:\n  insights ");
}

#[test]
fn the_committed_references_are_current() {
    let outside_repo = Sandbox::no_repository();
    for path in outside_repo.json(&["reference", "docs/reference"]).as_array().unwrap() {
        let path = path.as_str().unwrap();
        let committed = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path));
        assert!(
            committed.unwrap() == outside_repo.read(path),
            "{path} is out of date: run `cargo run -- reference docs/reference`"
        );
    }
}

#[test]
#[cfg(unix)]
fn a_git_that_is_too_old_is_named_as_the_cause() {
    let repo = Sandbox::new();
    let with_git = |answer: &str, command: &str| {
        let git = format!(
            "#!/bin/sh\ncase $1 in --version) echo 'git version 2.37.1 (Apple Git-137.1)';; \
             {answer} *) PATH=${{PATH#*:}} exec git \"$@\";; esac\n"
        );
        repo.write("../old/git", git);
        let script = format!("chmod +x ../old/git; PATH=$PWD/../old:$PATH penta {command}");
        run(&mut repo.command("sh", &["-c", &script]), "")
    };
    with_git("", "doctor").says("git 2.37 is too old").says("install git 2.38 or newer");
    with_git("rev-parse) exit 129;;", "status").exits(2).says("git 2.37 is too old");
    with_git("rev-parse) echo --path-format;;", "status").exits(2).says("git 2.37 is too old");
}
