//! Tests how a task's result is handled when it seems to contain a secret.

use serde_json::json;

use super::{add, show, with_script_kernel, work};
use crate::support::sandbox::{Sandbox, column, pick};

fn token(seed: &str) -> String {
    format!("ghp_{}", seed.repeat(6))
}

fn failures(repo: &Sandbox) -> serde_json::Value {
    repo.json(&["library", "stats"])["failures"].clone()
}

#[test]
fn a_result_with_a_secret_stays_in_its_clone_until_a_person_has_read_it() {
    let [ann, bob] = with_script_kernel("gate: {approval_seconds: 0}").team(["ann", "bob"]);
    let (remote, secret) = (ann.at("../remote"), token("a1B2c3"));
    ann.write("../home/login.py", format!("# Log in\nlogin(token='{secret}')\n"));
    let id = add(&ann, "Test the login", r#"cp "$HOME/login.py" ."#, &["--check", "true"]);
    ann.penta(&["trust"]).ok();
    ann.penta(&["sync", "--yes"]).ok();

    work(&ann, &[]).exits(3).says("`login.py:2`").says(&format!("penta trust --result {id}"));
    ann.penta(&["status"]).ok().says("stuck task").says(&format!("trust --result {id}"));
    ann.penta(&["task", "retry", &id]).exits(1).says("has a result that is held");
    ann.penta(&["trust"]).ok();
    work(&ann, &["--trust"]).ok().says("No task is ready");
    bob.penta(&["sync"]).ok();
    bob.penta(&["trust", "--result", &id]).exits(1).says("holds no result");
    assert_eq!((failures(&ann), ann.json(&["review", "list"])), (json!(0), json!([])));
    assert!(!remote.all_objects().contains(&secret));

    ann.git(&["gc", "-q", "--prune=now"]);
    ann.penta(&["trust", "--result", &id]).ok().says("login.py:2");
    assert_eq!(ann.json(&["status"])["waiting_tasks"], json!([]));
    work(&ann, &[]).ok();
    assert_eq!(pick(&show(&ann, &id), &["state", "attempts", "kept"]), json!(["done", 1, []]));
    assert!(remote.git(&["show", &format!("penta/task/{id}:login.py")]).contains(&secret));
}

#[test]
fn a_secret_that_is_swapped_in_or_encoded_is_held_and_one_that_is_moved_is_not() {
    let repo = with_script_kernel("");
    let (old, new) = (token("a1B2c3"), token("z9Y8x7"));
    repo.write("old.txt", &old);
    repo.commit("Add a fixture");
    repo.write("../home/new", &new);
    let wide =
        format!("\u{feff}{new}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    repo.write("../home/wide", wide);
    for (script, template, state) in [
        ("mv old.txt moved.txt", None, "done"),
        (r#"cp "$HOME/new" old.txt"#, None, "waiting"),
        (r#"cp "$HOME/wide" wide.txt; echo x > x.txt"#, None, "waiting"),
        (r#"printf '\377\376a\0\n\0' > mixed.txt; cat "$HOME/new" >> mixed.txt"#, None, "waiting"),
        (r#"echo x > "$(cat "$HOME/new")""#, None, "waiting"),
        (r#"mkdir -p wiki; cp "$HOME/new" wiki/a.md"#, Some("--template=fix-wiki"), "waiting"),
    ] {
        let id = add(&repo, "Change", &format!("{script}; echo Changed"), template.as_slice());
        work(&repo, &[]);
        assert_eq!(show(&repo, &id)["state"], state, "{script}");
    }
    assert_eq!(failures(&repo), 0);
}

#[test]
fn a_secret_at_the_place_where_an_answer_is_cut_is_not_stored_in_part() {
    let (repo, secret) = (with_script_kernel(""), token("a1B2c3"));
    let filler = "word ".repeat(795);
    repo.write("../home/answer", format!("{filler}{secret} {}{secret}", &filler[..3960]));
    let id = add(&repo, "Report", r#"echo x > x.txt; cat "$HOME/answer""#, &[]);
    work(&repo, &[]).ok();
    let message = repo.git(&["log", "-1", &format!("penta/task/{id}")]);
    assert!(!(message + &repo.journal_text()).contains(&secret[..12]));
}

#[test]
fn with_no_text_in_the_journal_a_branch_quotes_neither_task_nor_answer() {
    let repo = with_script_kernel("library: {journal_text: false}");
    let id = add(&repo, "Count the walruses", "echo 3 > n.txt; echo Three walruses", &[]);
    work(&repo, &[]).ok();
    assert!(!repo.git(&["log", "-1", &format!("penta/task/{id}")]).contains("walruses"));
    assert_eq!(column(&repo.json(&["review", "list"]), "state"), ["ready"]);
}

#[test]
fn a_secret_that_only_a_file_reveals_is_removed_from_all_that_is_stored() {
    let (repo, value) = (with_script_kernel("tasks: {retries: 0}"), "Vt47nRw2hBq9");
    repo.write("../home/value", value);
    repo.write(".gitignore", "local.env\n");
    let role =
        "---\ncommand: 'test ! -e refused || { cat \"$HOME/value\"; false; }'\n---\nRefuses.\n";
    repo.write(".penta/gate/roles/strict.md", role);
    repo.commit("Add a reviewer");
    let write = |file: &str| {
        format!(r#"v=$(cat "$HOME/value"); echo "SMTP_PASSWORD=$v" > {file}; echo "It is $v now""#)
    };
    let print_value = r#"cat "$HOME/value""#;
    for (script, check, state) in [
        (write("mail.env"), "true".into(), "waiting"),
        (write("mail.env"), format!("{print_value}; false"), "failed"),
        (write("mail.env"), format!("{print_value}; exit 125"), "queued"),
        (format!("{}; {print_value} >&2; exit 3", write("mail.env")), "true".into(), "failed"),
        (format!("{}; echo 'f()' > refused", write("mail.env")), "true".into(), "failed"),
        (format!("{}; echo x > x.txt", write("local.env")), "true".to_owned(), "done"),
    ] {
        let id = add(&repo, "Set up mail", &script, &["--check", &check]);
        work(&repo, &[&id, "--trust"]);
        assert_eq!(show(&repo, &id)["state"], state, "{script} | {check}");
        if state == "queued" {
            work(&repo, &[&id, "--trust", "--check", &format!("{print_value}; false")]).exits(1);
        }
        let stored = repo.journal_text() + &repo.git(&["log", "--all", "--format=%B"]);
        assert!(!stored.contains(value), "{script} | {check}");
    }
    assert!(repo.journal_text().contains("It is [redacted:"));
}

#[test]
fn a_value_that_the_agent_takes_out_is_removed_and_an_ordinary_word_is_not() {
    let repo = with_script_kernel("");
    repo.write("db.env", "DB_PASSWORD=Vt47nRw2hBq9\nPGPASSWORD=postgres\n");
    repo.commit("Add the settings");
    let script =
        r#"echo "Removed $(sed -n 's/^DB.*=//p' db.env) for postgres"; echo '# x' > db.env"#;
    let id = add(&repo, "Clean up", script, &[]);
    work(&repo, &[]);
    assert_eq!(show(&repo, &id)["answer"], "Removed [redacted:custom] for postgres");
}
