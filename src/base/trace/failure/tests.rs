//! Checks the recognition of failures against made-up output in the style of each ecosystem.

use super::CheckKind::*;
use super::{check_kind, shows_failure};

#[test]
fn a_check_is_known_behind_wrappers_and_by_its_task() {
    for (command, kind) in [
        ("cd web && CI=1 pnpm --filter app test:unit 2>&1 | tail", Some(Test)),
        ("timeout 60 uv run python -m pytest -x", Some(Test)),
        ("docker compose exec -T app bundle exec rspec", Some(Test)),
        ("bash -lc 'cargo fmt && cargo +nightly nextest run'", Some(Test)),
        ("./gradlew :app:compileKotlin", Some(Build)),
        ("./scripts/run-tests.sh", Some(Test)),
        ("php artisan test", Some(Test)),
        ("xcodebuild -scheme App test", Some(Test)),
        ("make -j4", Some(Build)),
        ("npx tsc --noEmit", Some(Build)),
        ("go vet ./...", Some(Lint)),
        ("npm run format:check", Some(Format)),
        ("pip install pytest", Some(Install)),
        ("yarn add -D jest", Some(Install)),
        ("pytest --version", None),
        ("cargo run -- test", None),
        ("make clean", None),
        ("grep -rn pytest . && which tsc", None),
        ("git commit -m 'make test'", None),
    ] {
        assert_eq!(check_kind(command), kind, "{command}");
    }
}

#[test]
fn a_failure_is_seen_in_what_a_filter_left() {
    for (command, output) in [
        ("npx tsc | head", "src/a.ts(3,1): error TS2304: Cannot find name 'x'."),
        ("npx jest | tail -4", "Tests:       1 failed, 8 passed, 9 total\nTime: 2 s"),
        ("npx vitest run | tail", " Test Files  1 failed | 3 passed (4)"),
        ("npx eslint . | tail", "✖ 3 problems (1 error, 2 warnings)"),
        ("npx prettier -c . | tail", "[warn] a.ts\n[warn] Code style issues found in 1 file."),
        ("pnpm -r build | tail", "apps/web build: \u{1b}[31mType error: x is unknown"),
        ("pnpm build | tail -1", "\u{2009}ELIFECYCLE\u{2009} Command failed with exit code 1."),
        ("npm ci | tail", "npm error code ERESOLVE"),
        ("pytest -q | tail -1", "2 failed, 40 passed in 1.20s"),
        ("pytest | tail -1", "===== 1 warning, 1 error in 0.20s ====="),
        ("pytest | grep -n FAILED", "88:FAILED tests/a.py::test_b - KeyError: 1"),
        ("mypy . | tail -1", "Found 2 errors in 1 file (checked 9 source files)"),
        ("python a.py | tail", "Traceback (most recent call last):\n  f()\nKeyError: 'a'"),
        ("go test ./... | tail -2", "ok  \tx/a\t0.1s\nFAIL"),
        ("go vet ./... | head; go test | tail", "a.go:3:2: unreachable code\nok  \tx\t0.1s"),
        ("cargo check | grep ^error", "error[E0425]: cannot find value `x` in this scope"),
        ("cargo test | grep result", "test result: FAILED. 3 passed; 1 failed; 0 ignored"),
        ("mvn -q test | tail", "[ERROR] Tests run: 4, Failures: 0, Errors: 1, Skipped: 0"),
        ("./gradlew build | tail -2", "BUILD FAILED in 3s\n4 actionable tasks: 4 executed"),
        ("dotnet build | grep error", "/a b/P.cs(4,9): error CS1002: ; expected [/a/a.csproj]"),
        ("dotnet test | tail -1", "Failed!  - Failed:     1, Passed:     3, Skipped:     0"),
        ("bin/rails test | tail", "9 runs, 12 assertions, 0 failures, 1 errors, 0 skips"),
        ("bundle exec rspec | tail", "12 examples, 1 failure"),
        ("vendor/bin/phpunit | tail -1", "Tests: 4, Assertions: 6, Failures: 1."),
        ("swift build | tail", "/a/S.swift:3:5: error: cannot find 'x' in scope"),
        ("make | tail", "main.c:(.text+0x5): undefined reference to `run'"),
        ("pre-commit run | head", "check yaml.................Failed"),
        ("xcodebuild | tail", "** BUILD FAILED **"),
        ("(make) &> /tmp/o.log; tail /tmp/o.log", "make: *** [Makefile:2: all] Error 1"),
        ("docker build . | tail", "#8 1.52 E: Unable to locate package x"),
        ("git push | tail", " ! [rejected]        main -> main (fetch first)"),
        ("./check.sh; echo \"exit: $?\"", "exit: 2"),
        ("grep x *.kt | head", "zsh: no matches found: *.kt"),
        ("jq . a.json | head", "bash: line 1: jq: command not found"),
        ("cat -A a | head", "cat: illegal option -- A\nusage: cat [file ...]"),
    ] {
        assert!(shows_failure(command, output), "{command}");
    }
}

#[test]
fn what_was_shown_logged_or_only_warned_of_is_no_failure() {
    let failure = "sh: vite: command not found\n--- FAIL: TestA (0s)\nmake: *** [all] Error 1";
    for command in [
        "cat out",
        "tail -50 build.log | grep FAIL",
        "git log -3",
        "gh run view 1 --log | tail",
        "docker compose logs web",
        "ssh ci 'tail /var/log/build'",
        "find . -name out | xargs cat",
        "curl -s localhost/job/1 | tail",
        "python3 -c 'print(open(\"out\").read())'",
        "cat old.log; make test | tail",
        "cat out | python3 -c 'import sys; print(sys.stdin.read())'",
    ] {
        assert!(!shows_failure(command, failure), "{command}");
    }
    for (command, output) in [
        ("npm test | tail", "TypeError: expected\nerror: no db\nTests:       9 passed, 9 total"),
        ("npm test | grep -i error", "error: no db"),
        ("git commit -m x", "error: no db\n 9 pass\n 0 fail\n[main 1a2b3c4] x"),
        ("go test -v | head", "=== RUN   TestFail\nfatal: no remote\n--- PASS: TestFail (0s)"),
        ("npx eslint . | tail", "  1:1  warning  No error\n✖ 1 problem (0 errors, 1 warning)"),
        ("ruff check --fix | tail", "Found 2 errors (2 fixed, 0 remaining)."),
        ("cargo build | tail", "warning: unused `error`\n    Finished `dev` profile in 1s"),
        ("pytest | tail -1", "=== 3 passed, 1 xfailed in 0.1s ==="),
        ("dotnet build | tail", "    2 Warning(s)\n    0 Error(s)"),
        ("tsc | grep a.ts; echo \"exit: $?\"", "exit: 1"),
        ("./app --bogus; echo \"exit: $?\"", "Error: unknown flag: --bogus\nexit: 1"),
        ("make; grep -n FAIL a.sh", "3:FAIL"),
        ("ls a 2>&1 | head", "ls: a: No such file or directory"),
    ] {
        assert!(!shows_failure(command, output), "{command}");
    }
}
