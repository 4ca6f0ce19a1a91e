//! Checks that front matter and Markdown read back as they were written, and that an edit keeps
//! everything else.

use serde_json::{Value, json};

use crate::base::document::{Document, Fields, Revision};

pub fn front_matter(input: &[u8]) {
    let Ok((file, fault)) = Document::parse_leniently("a.md", input.into()) else { return };
    assert_eq!(file.text().as_bytes(), input);
    assert!(file.text().ends_with(file.body()));
    assert!(fault.is_none_or(|it| it.line().is_some()));

    let repaired =
        |splices| Document::parse_leniently("a.md", file.spliced(splices).into()).unwrap().0;
    for after in [repaired(file.plain_fences()), repaired(file.quoted_values())] {
        assert_eq!((after.body(), after.loose_fields()), (file.body(), file.loose_fields()));
    }

    let Ok(fields) = file.fields() else { return };
    let keys = fields.keys().take(3).map(String::as_str).chain(["added"]);
    for (key, value) in
        keys.flat_map(|key| [(key, json!("a: b")), (key, json!([1])), (key, json!(null))])
    {
        let edit = Fields::from_iter([(key.to_owned(), value.clone())]);
        let Ok(after) = file.with_keys(&edit) else { continue };
        let mut rest = after.fields().unwrap();
        assert_eq!(rest.shift_remove(key).unwrap_or_default(), value);
        assert!(rest.iter().eq(fields.iter().filter(|it| it.0 != key)));
        assert_eq!(after.body(), file.body());
        if !fields.contains_key(key) {
            let mut lines = after.text().trim_start_matches('\u{feff}').lines();
            let mut old = file.text().trim_start_matches('\u{feff}').lines();
            assert!(old.all(|line| lines.any(|it| it == line)), "a new key changed a line");
        }
    }
}

/// Checks that the input reads back from YAML as a text, and also as a value if the input is JSON.
pub fn yaml_writer(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let value = serde_json::from_str(&text).ok().filter(is_storable);
    let fields = json!({"text": text, "list": [text, {"a": text}], "value": value});
    let written = Document::render(&fields, &text).unwrap();
    let file = match Document::parse("a.md", written) {
        Err(error) if error.message.contains("64 KiB") => return,
        file => file.unwrap(),
    };
    assert_eq!(Value::from(file.fields().unwrap()), fields);
    assert_eq!(file.body().strip_prefix('\n').unwrap_or_default(), text);

    let edit = Fields::from_iter([("text".into(), json!({"a": 1})), ("list".into(), json!(1))]);
    assert_eq!(file.with_keys(&edit).unwrap().fields().unwrap()["value"], fields["value"]);
}

/// Tells whether a value is within penta's limit on nesting, and within YAML's limit of 1,024 bytes
/// for a written key.
fn is_storable(value: &Value) -> bool {
    fn fits(value: &Value, levels: usize) -> bool {
        match value {
            Value::Array(items) => levels > 0 && items.iter().all(|it| fits(it, levels - 1)),
            Value::Object(keys) => {
                levels > 0 && keys.iter().all(|(key, it)| key.len() < 150 && fits(it, levels - 1))
            }
            _ => true,
        }
    }
    fits(value, 31)
}

pub fn markdown(input: &[u8]) {
    const HEAD: &str = "---\nname: a\n---\n";
    let Ok(file) = Document::parse("a.md", [HEAD.as_bytes(), input].concat()) else { return };
    let spans = file.links().iter().map(|it| &it.span);
    assert!(spans.into_iter().all(|span| file.text().get(span.clone()).is_some()));
    assert!(file.code().all(|code| file.body().contains(code)));

    for passage in file.passages().iter().take(4) {
        let after = file.without(passage).unwrap();
        assert!(after.text().starts_with(HEAD) && after.text().len() < file.text().len());
    }
    for statement in file.statements().into_iter().take(4) {
        for new in [None, Some("Other words.".to_owned())] {
            let (section, old) = (statement.section.clone(), Some(statement.text.clone()));
            let after = file.revised(&Revision { section, old, new });
            assert!(after.is_err() || after.is_ok_and(|it| it.text().starts_with(HEAD)));
        }
    }
    if let Ok(after) = file.with_item("Rules", "A new rule.") {
        let mut bytes = after.text().bytes();
        assert!(
            file.text().bytes().all(|old| bytes.any(|it| it == old)),
            "an item took bytes away"
        );
    }
}
