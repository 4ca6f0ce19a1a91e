//! Tests recorded messages of tools that may not be installed where the integration tests run.

use std::time::Duration;

use super::*;
use crate::base::process::CommandLine;

fn fault(line: &str, files: &[(&str, &str)], code: i32, stderr: &str) -> Option<StartFault> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let command = &CommandLine::Shell(line.into());
    let job = Job { command, folder: folder.path(), input: &[], env: &[], timeout: Duration::MAX };
    let stderr = stderr.replace("HERE", &folder.path().to_string_lossy());
    let finished = Finished { code: Some(code), timed_out: false, stdout: String::new(), stderr };
    StartFault::of(&job, &finished)
}

const NO_JS_FILE: &str = "Error: Cannot find module 'HERE/a.js'\n    at Module._load (node:x:1)\n";
const NO_PACKAGE: &str = "Error: Cannot find module 'chai'\nRequire stack:\n- HERE/a.js\n";
const NO_SCRIPT: &str = "npm error Missing script: \"lint\"\nnpm error\nnpm error   npm run\n";
const NO_TARGET: &str = "make: *** No rule to make target 'lint'.  Stop.\n";
const NO_IMPORT: &str =
    "conftest.py:1: in <module>\n    import yaml\nE   ModuleNotFoundError: No module named 'yaml'";
const NO_JEST: &str = "sh: 1: jest: not found\nnpm error code 127\n";

#[test]
fn each_tools_message_names_what_is_missing() {
    let file = |path: &str| Cause::File(path.into());
    let program = |name: &str| Cause::Program { name: name.into(), is_in_command: false };
    let no_pytest = "make: pytest: No such file or directory\nmake: *** [Makefile:2: t] Error 127";
    let no_gem =
        "<internal:kernel_require.rb>:85:in `require': cannot load such file -- rspec (LoadError)";
    for (line, code, stderr, cause) in [
        ("pytest", 4, NO_IMPORT, Cause::Module("yaml".into())),
        ("node a.js", 1, NO_JS_FILE, file("a.js")),
        ("node a.js", 1, NO_PACKAGE, Cause::Module("chai".into())),
        ("npm run lint", 1, NO_SCRIPT, Cause::Target("lint".into())),
        ("npm test", 127, NO_JEST, program("jest")),
        ("make lint", 2, NO_TARGET, Cause::Target("lint".into())),
        ("make t", 2, no_pytest, program("pytest")),
        ("ruby a.rb", 1, "ruby: No such file or directory -- a.rb (LoadError)", file("a.rb")),
        ("ruby -e x", 1, no_gem, Cause::Module("rspec".into())),
        ("bash a.sh", 127, "bash: a.sh: No such file or directory", file("a.sh")),
        ("php -q a.php", 1, "Could not open input file: a.php", file("a.php")),
        ("lua a.lua", 1, "lua: 无法打开 a.lua", file("a.lua")),
        ("pytest t/a.py", 4, "ERROR: file or directory not found: t/a.py\n\n", file("t/a.py")),
        ("cargo test", 101, "error: could not find `Cargo.toml` in `HERE`", file("Cargo.toml")),
    ] {
        assert_eq!(fault(line, &[], code, stderr).map(|it| it.cause), Some(cause), "{stderr}");
    }
}

#[test]
fn a_command_that_ran_and_failed_has_no_start_fault() {
    for (line, code, stderr) in [
        ("make", 2, "make: *** No rule to make target 'a.c', needed by 'a'.  Stop."),
        ("make test", 2, "expected 3\nmake: *** [Makefile:2: test] Error 1"),
        ("cat out", 1, "cat: out: No such file or directory"),
        ("wc < out", 1, "bash: line 1: out: No such file or directory"),
        ("wc < out", 2, "sh: 1: cannot open out: No such file"),
        ("./t", 1, "./t: 1: tput: not found\nexpected 3"),
        ("./t", 1, "2 failed, 5 passed\nsh: 1: convert: not found"),
        ("./t", 1, "GET /orders: not found"),
        ("./t", 1, "error: customer 7: not found"),
        ("fast || slow", 0, "sh: 1: fast: not found"),
        ("node t.js", 1, "HERE/app.js:1\nf(\n  ^\n\nSyntaxError: Unexpected end of input"),
        ("node --check app.js", 1, "HERE/app.js:1\nf(\n  ^\n\nSyntaxError: Unexpected end"),
        ("node t.js", 1, "HERE/t.js:2\n  throw new Error('wrong')\n  ^\n\nError: wrong"),
    ] {
        let files = [
            ("app.js", "f("),
            ("t.js", "if (require('./sum')() != 3)\n  throw new Error('wrong')"),
        ];
        assert!(fault(line, &files, code, stderr).is_none(), "{stderr}");
    }
}

#[test]
fn the_work_is_to_blame_for_what_it_removed_added_or_was_asked_for() {
    let edit = |path: &str, before: &str, after: &str| ChangedFile {
        path: path.into(),
        before: Some(before.into()),
        after: Some(after.into()),
        has_new_mode: false,
    };
    let manifest = |before, after| Some(edit("package.json", before, after));
    for (stderr, task, change, is_to_blame) in [
        (NO_JS_FILE, "Write lib/a.js, which adds up", None, true),
        (NO_JS_FILE, "新建a.js", None, true),
        (NO_JS_FILE, "Write a, which adds up", None, true),
        (NO_JS_FILE, "Write a sum", None, false),
        (NO_JS_FILE, "Write data.js", None, false),
        (NO_JS_FILE, "Fix the sum so that `a.js` passes", None, false),
        (NO_JS_FILE, "Fix the sum. Verify it with `node a.js`.", None, false),
        (NO_SCRIPT, "Add a lint script", None, true),
        (NO_SCRIPT, "Fix the lint errors", manifest("{}", r#"{"version": 2}"#), false),
        (NO_SCRIPT, "Tidy up", manifest(r#"{"lint": "x"}"#, "{}"), true),
        (NO_TARGET, "Add a target called `lint`", None, true),
        (NO_JEST, "Add a jest test", manifest("jest", "jest 2"), false),
        (NO_JEST, "Add a test", manifest("mocha", "jest"), true),
        (NO_PACKAGE, "Use chai", Some(edit("a.js", "require('chai')", "require('chai');")), false),
        (NO_PACKAGE, "Add a test", Some(edit("a.js", "", "require('chai')")), true),
    ] {
        let fault = fault("npm test", &[], 1, stderr).unwrap();
        assert_eq!(fault.is_due_to(task, change.as_slice()), is_to_blame, "{task}");
    }
}

#[test]
fn a_missing_import_is_the_works_fault_unless_it_is_a_dependency() {
    let node = |name| format!("Error: Cannot find module '{name}'\nRequire stack:\n- HERE/t.js\n");
    let ruby = |name| format!("cannot load such file -- {name} (LoadError)\n\tfrom t.rb:1:in `x'");
    for (stderr, is_to_blame) in [
        (node("./slug"), true),
        (node("../lib/slug"), true),
        (node("./dist/slug"), false),
        (node("slug"), false),
        (node("./redis"), true),
        (node("./expected.json"), false),
        (ruby("HERE/lib/slug"), true),
        (ruby("slug"), true),
        (ruby("sluggish"), false),
        (ruby("minitest/autorun"), false),
    ] {
        let fault = fault("./t", &[("Gemfile", "gem 'sluggish'")], 1, &stderr).unwrap();
        assert_eq!(fault.is_due_to("Make the tests pass", &[]), is_to_blame, "{stderr}");
    }
}
