//! Tests that `eval` tells a check that could not start from a check that found a failure.

use super::{case, eval, with_kernel};

/// The scripts and project files that the checks in these tests run, as path and content.
const FILES: [(&str, &str); 28] = [
    ("requirements-dev.txt", "\u{feff}Acme-Client>=2\r\n# tools\r\npython-fancy\r\n"),
    ("pyproject.toml", "[project]\nname = \"ledger\"\ndependencies = [\"zorp[all]>=1\"]\n"),
    ("declared.py", "import acme_client\nassert acme_client.get()\n"),
    ("known.py", "import xgboost\nassert xgboost.train\n"),
    ("answer.py", "import sys, matcher\nassert matcher.fits(sys.stdin.read())\n"),
    ("first.py", "from ledger import total\nassert total() == 3\n"),
    ("sub/far.py", "import calc\nassert calc.add(1, 2) == 3\n"),
    ("venv.sh", "set -e\nsource .venv/bin/activate\ntrue\n"),
    ("unset.sh", "set -u\necho \"$NO_SUCH_URL\"\n"),
    ("demands.sh", ": \"${NO_SUCH_URL:?give the address}\"\n"),
    ("format.sh", "bad=$(no-such-fmt -l .)\nif [ -n \"$bad\" ]; then exit 1; fi\necho ok >&2\n"),
    ("colour.sh", "red=$(no-such-tput setaf 1)\necho \"${red}ok\"\n"),
    ("plain.sh", "true\n"),
    ("needs.sh", "no-such-tool --all\n"),
    ("broken.sh", "fi\n"),
    ("imports.py", "import no_such_package\n"),
    ("typo.py", "import sys\nprnit(sys.argv)\n"),
    ("unparsed.py", "def f(:\n"),
    ("stub.py", "raise NotImplementedError('to do')\n"),
    ("secret.py", "import os\nos.environ['NO_SUCH_KEY']\n"),
    ("early.py", "import os, sys\nos.nothing()\nprint(sys.stdin.read())\n"),
    ("late.py", "import sys\nsys.stdin.read().nothing()\n"),
    ("calc.py", "def add(a, b):\n    return a - b\n"),
    ("adds.py", "import calc\nassert calc.add(1, 2) == 3\n"),
    ("raises.py", "import calc\nif calc.add(1, 2) != 3:\n    raise ValueError('wrong')\n"),
    ("reads.py", "print(open('out.txt').read())\n"),
    ("uses.py", "import unparsed\n"),
    ("Makefile", "fails:\n\tfalse\nneeds:\n\tno-such-tool\n"),
];

/// Runs one case for each pair of a check and a task, and asserts that all end in `state`. The
/// kernel runs any line of the task that starts with `$ `. `extra_keys` goes into the front matter.
fn assert_state(state: &str, cases: &[(&str, &str)], extra_keys: &str) {
    let repo = with_kernel(r#"eval "$(sed -n 's/^[$] //p')"; echo 1204"#);
    for (path, text) in FILES {
        repo.write(path, text);
    }
    repo.commit("Add checks");
    for (number, (check, task)) in cases.iter().enumerate() {
        let file = format!("---\ncheck: {check:?}\n{extra_keys}\n---\n{task}\n");
        repo.write(&format!(".penta/evals/{number}.md"), file);
    }
    let report = eval(&repo, &["--json"]).json();
    for (number, (check, task)) in cases.iter().enumerate() {
        let result = case(&report, &number.to_string());
        assert_eq!(result["state"], state, "{check} after {task}: {result:#}");
    }
}

#[test]
fn a_check_that_tested_nothing_is_an_error() {
    let checks = [
        "python3 gone.py",
        "python3 gone.py 2>&1",
        "python3 -m gone",
        "python3 -m gone.cli",
        "python3 -m unittest gone",
        "sh gone.sh",
        "bash gone.sh",
        "perl gone.pl",
        "./plain.sh",
        "cd gone && true",
        "grep -q 1204 && no-such-tool",
        "no-such-tool | tail -1",
        "! no-such-tool",
        "python3 gone.py | grep -q ok",
        "sh needs.sh",
        "sh broken.sh",
        "bash broken.sh",
        "grep 'unclosed",
        "python3 imports.py",
        "python3 typo.py",
        "python3 unparsed.py",
        "python3 stub.py",
        "python3 secret.py",
        "python3 -c 'prnit(1)'",
        "python3 early.py",
        "python3 -m unittest imports",
        "python3 -m unittest discover -s gone",
        "bash -c 'source gone.sh'",
        "diff - expected.txt",
        "make gone",
        "make needs",
        "python3 declared.py",
        "python3 known.py",
        "python3 answer.py",
        "python3 sub/far.py",
        "python3 -c 'import fancy; fancy.go()'",
        "python3 -c 'import zorp; zorp.go()'",
        "test -z \"$(no-such-fmt -l .)\"",
        "test -z \"$(no-such-fmt -l .)\" || exit 1",
        "sh format.sh",
        "bash venv.sh",
        "bash -c 'source .env && true'",
        "bash unset.sh",
        "sh unset.sh",
        "bash demands.sh",
        "git no-such-extension fsck",
    ];
    assert_state("error", &checks.map(|check| (check, "Count the orders.")), "");
}

#[test]
fn a_check_that_found_a_fault_in_the_work_is_a_failure() {
    let cases = [
        ("python3 adds.py", "Fix the sum."),
        ("python3 raises.py", "Fix the sum."),
        ("python3 reads.py", "Write the total down."),
        ("python3 late.py", "Count."),
        ("python3 -m unittest adds", "Fix the sum."),
        ("python3 uses.py", "Fix the build."),
        ("python3 -m py_compile unparsed.py", "Fix the build."),
        ("python3 typo.py", "Fix the crash in typo.py."),
        ("grep -q 1 out.txt", "Write the total down."),
        ("make fails", "Count."),
        ("python3 first.py", "Make the tests pass."),
        ("python3 -m unittest first", "Make the tests pass."),
        ("python3 -c 'import greet'", "Write a greeter."),
        ("bash -c 'wc < out.txt'", "Write the total down."),
        ("bash unset.sh", "Give unset.sh a default address."),
        ("python3 hello.py", "Write hello.py."),
        ("python3 -m greet", "Write a module called greet."),
        ("make lint", "Add a lint target."),
        ("sh plain.sh", "$ rm pl*.sh"),
        ("make fails", "$ rm Make*"),
        ("python3 adds.py", "$ rm cal*"),
        ("python3 adds.py", "$ echo import nothing_$$ >> $(ls cal*)"),
        ("python3 x1.py", "$ echo 'def f(:' > x$((0 + 1)).py"),
        ("./x1", "$ echo true > x$((0 + 1))"),
    ];
    assert_state("failed", &cases, "");
}

#[test]
fn a_zero_that_is_printed_for_a_missing_test_is_an_error() {
    let scored = |state, test: &str| {
        let check = format!("{test} && echo 1 || echo 0");
        assert_state(state, &[(&check, "Count.")], "scored: true");
    };
    scored("error", "python3 gone.py");
    scored("scored", "python3 adds.py");
}

#[test]
fn a_check_that_can_do_without_a_missing_program_passes() {
    let checks = ["sh colour.sh", "test -n \"$(no-such-tool || echo 1)\"", "no-such-tool || true"];
    assert_state("passed", &checks.map(|check| (check, "Count.")), "");
}
