use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::*;

fn doc(text: &str) -> Document {
    Document::parse("a.md", text).unwrap()
}

fn fault(text: &str) -> String {
    Document::parse("a.md", text).and_then(|doc| doc.fields()).unwrap_err().to_string()
}

fn keys(value: Value) -> Fields {
    to_fields(&value).unwrap()
}

#[test]
fn front_matter_is_found_however_it_was_saved() {
    for (text, body, plain) in [
        ("---\na: 1\n---\n\nx\n\n", "\nx\n\n", true),
        ("--- \r\na: 1\r\n--- \r\nx\r\n", "x\r\n", true),
        ("---\n  a: 1\n---", "", true),
        ("---\na:\t1\n---\n", "", true),
        ("\u{feff}---\na: 1\n---\nx", "x", false),
        ("\n\n---\na: 1\n---\nx", "x", false),
        ("---\na: 1\n...\nkept\n---\nx", "kept\n---\nx", false),
    ] {
        let doc = doc(text);
        assert_eq!(doc.fields().unwrap(), keys(json!({"a": 1})), "{text:?}");
        assert_eq!((doc.body(), doc.is_plainly_fenced()), (body, plain), "{text:?}");
    }
    assert_eq!(doc("---\na: |\n  ---\n---\n").fields().unwrap()["a"], "---\n");
    assert!(doc("---\n# only a comment\n---\n").fields().unwrap().is_empty());
    assert_eq!(doc("# Title\n---\n").body(), "# Title\n---\n");
}

#[test]
fn faults_name_the_line_of_the_file() {
    assert!(fault("\n---\na: 1\n").starts_with("a.md:2: the front matter that opens here"));
    assert!(
        fault("\n---\na: 1\nb: 2\na: 3\n---\n").starts_with("a.md:5: the key `a` appears twice")
    );
    assert!(fault("---\na: 1\nb: Use when: x\n---\n").starts_with("a.md:3: mapping values"));
    assert!(fault("---\n- a\n---\n").contains("not a set of `key: value` lines"));
    let typed = doc("---\n\na: 1\nb: x\n---\n").data::<std::collections::BTreeMap<String, u8>>();
    assert_eq!(typed.unwrap_err().line(), Some(4));
    assert_eq!(Document::parse("a.md", &b"ok\ncaf\xe9"[..]).unwrap_err().line(), Some(2));
}

#[test]
fn text_that_looks_like_a_number_stays_text() {
    let doc = doc("---\na: 007\nb: 1e3\nc: 1.10\nd: 12e4567\ne: no\n---\n");
    let data: std::collections::BTreeMap<String, String> = doc.data().unwrap();
    assert!(data.values().eq(["007", "1e3", "1.10", "12e4567", "no"]));
    let text = Document::render(&json!({"a": "no", "b": "2025-01-01", "c": "12:30"}), "").unwrap();
    assert_eq!(text, "---\na: \"no\"\nb: \"2025-01-01\"\nc: \"12:30\"\n---\n");
}

#[test]
fn bombs_are_refused() {
    let wrapped = |yaml: String| fault(&format!("---\n{yaml}\n---\n"));
    let flat = format!("a: &a [{}]\nb: [{}]", "x,".repeat(10_000), "*a,".repeat(10_000));
    assert!(wrapped(flat).contains("aliases expand"));
    let nested = (1..10).map(|n| format!("k{n}: &k{n} [{}]\n", format!("*k{},", n - 1).repeat(9)));
    let message = wrapped(format!("k0: &k0 x\n{}", nested.collect::<String>()));
    assert!(message.contains("aliases expand") || message.contains("repetition"), "{message}");
    assert!(wrapped(format!("a: {}", "[".repeat(50_000))).contains("limit of 32"));
    assert!(wrapped(format!("a:\n{}x", "- ".repeat(30_000))).contains("limit of 32"));
    assert!(wrapped(format!("a: {}", "x".repeat(70_000))).contains("64 KiB"));
    assert!(fault(&"x".repeat(5 << 20)).contains("4 MiB"));
}

#[test]
fn text_full_of_brackets_is_not_taken_for_a_bomb() {
    let fields = keys(json!({"a": "[\\\"{".repeat(600), "b": [["{"]]}));
    assert_eq!(doc(&Document::render(&fields, "").unwrap()).fields().unwrap(), fields);
}

#[test]
fn loose_reading_takes_an_unquoted_colon_as_text() {
    let doc = doc("---\nname: x\ndescription: Use when: always\ntools: [a]\n---\n");
    let expected = json!({"name": "x", "description": "Use when: always", "tools": ["a"]});
    assert_eq!(doc.loose_fields(), keys(expected));
}

#[test]
fn setting_keys_changes_nothing_else() {
    let before =
        "\u{feff}---\n# who\nstage: candidate # so far\nold:\n  a: 1\n# mine\nteam: 'x'\n---\nBody";
    let after =
        "\u{feff}---\n# who\nstage: permanent # so far\n# mine\nteam: 'x'\nnew:\n  b: 2\n---\nBody";
    let change = keys(json!({"stage": "permanent", "old": null, "new": {"b": 2}}));
    for newline in ["\n", "\r\n"] {
        let edited = doc(&before.replace('\n', newline)).with_keys(&change).unwrap();
        assert_eq!(edited.text(), after.replace('\n', newline));
    }
    assert_eq!(
        doc("Body").with_keys(&keys(json!({"a": 1}))).unwrap().text(),
        "---\na: 1\n---\nBody"
    );
    let aliased = doc("---\na: &shared [1]\nb: *shared\n---\n");
    assert!(aliased.with_keys(&keys(json!({"a": [1, 2]}))).is_err());
}

#[test]
fn yaml_is_edited_member_by_member_in_its_own_style() {
    for (before, wanted, after) in [
        ("{a: 1}\n", json!({"a": 1, "b": "no"}), "{a: 1, b: \"no\"}\n"),
        ("a: [x] # why\n", json!({"a": ["x", "z"]}), "a: [x, z] # why\n"),
        ("a:\n- x # why\n- z\n", json!({"a": ["w", "x"]}), "a:\n- w\n- x # why\n"),
        ("a:\r\n  b: 1\r\n", json!({"a": 1, "c": 2}), "a: 1\r\nc: 2\r\n"),
        ("# top\na: 1\n", json!({}), "# top\n"),
        ("---", json!({"a": 1}), "---\na: 1\n"),
    ] {
        assert_eq!(yaml_editor::edit(before, &keys(wanted)).unwrap(), after);
    }
}

#[test]
fn an_item_lands_in_its_section_and_not_in_a_code_block() {
    let with = |text| doc(text).with_item("Rules", "new").map(|doc| doc.text).unwrap();
    assert_eq!(with("## Rules\n\n- a\n\n## End\n"), "## Rules\n\n- a\n- new\n\n## End\n");
    assert_eq!(with("## Rules\r\n\r\nText.\r\n"), "## Rules\r\n\r\nText.\r\n\r\n- new\r\n");
    assert_eq!(with("```\n## Rules\n```"), "```\n## Rules\n```\n\n## Rules\n\n- new\n");
    assert!(doc("```\nopen").with_item("Rules", "new").is_err());
}

fn any_fields() -> impl Strategy<Value = Fields> {
    let text = || prop_oneof![any::<String>(), "(?s).{0,8}", "[-.: #'\"\nyn0-9e]{0,6}"];
    let leaf = prop_oneof![
        text().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<bool>().prop_map(Value::from),
        (0.0..1.0).prop_map(Value::from),
    ];
    let key = || prop_oneof!["[a-c]", "[a-z0-9 :#]{1,4}"];
    let value = leaf.prop_recursive(3, 12, 3, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((key(), inner), 0..3).prop_map(Value::from_iter),
        ]
    });
    prop::collection::vec((key(), value), 0..5).prop_map(Fields::from_iter)
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn what_is_written_reads_back(fields in any_fields(), body in "(?s).{1,30}|---\n.*") {
        let doc = doc(&Document::render(&fields, &body).unwrap());
        prop_assert_eq!(doc.fields().unwrap(), fields);
        prop_assert_eq!(doc.body(), format!("\n{body}"));
        prop_assert!(doc.is_plainly_fenced());
    }

    #[test]
    fn edits_keep_other_keys_and_the_body(old in any_fields(), new in any_fields(), crlf: bool) {
        let text = Document::render(&old, "Body\n").unwrap();
        let before = doc(&if crlf { text.replace('\n', "\r\n") } else { text });
        let after = before.with_keys(&new).unwrap();
        prop_assert_eq!(after.fields().unwrap(), old.into_iter().chain(new).collect::<Fields>());
        prop_assert_eq!(after.body(), before.body());
    }

    #[test]
    fn no_text_causes_a_panic(text in "(---\n)?([-:#&*\\[\\]{}'\"a \t\r\n]|é){0,40}(\n---\n)?") {
        if let Ok(doc) = Document::parse("a.md", text.as_str()) {
            prop_assert!(text.ends_with(doc.body()));
            let _ = (doc.loose_fields(), doc.with_keys(&keys(json!({"a": 1}))));
        }
    }
}
