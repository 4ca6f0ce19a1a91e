//! Finds privacy settings that have no effect because they are misspelt or in the wrong place.
//! Nothing may be pushed while such a setting exists.

use serde_json::Value;

use crate::base::document::{Document, Fields, plain_yaml};
use crate::base::{Error, Result, text};

/// A privacy setting, which decides what data leaves this machine.
#[derive(Clone, Copy)]
struct Setting {
    section: &'static str,
    key: &'static str,
    /// The value that differs from the default if the setting is a switch, or `None` if it is a
    /// list.
    switched: Option<bool>,
}

const SETTINGS: [Setting; 4] = [
    Setting { section: "library", key: "journal_text", switched: Some(false) },
    Setting { section: "library", key: "share_prompts", switched: Some(true) },
    Setting { section: "gepa", key: "mine_tenants", switched: Some(true) },
    Setting { section: "redact", key: "patterns", switched: None },
];

/// The words which suggest that an unknown key was meant as a privacy setting.
const PRIVACY_WORDS: [&str; 7] =
    ["journal", "prompt", "redact", "secret", "priva", "tenant", "pattern"];

/// Finds the privacy settings in a settings file that have no effect. `unknown` has the dotted
/// paths of the front matter's keys that penta does not know.
pub fn in_settings_file(file: &Document, unknown: &[String]) -> Result<Vec<Error>> {
    let fields = file.fields()?;
    let paths = dotted_paths(&fields);
    let misspelt = unknown.iter().filter_map(|key| {
        let hint = hint_for_unknown_key(key, &paths)?;
        let message = format!("{} is not a setting, so it has no effect", text::code(key, 80));
        Some(file.error_at(key, message).hint(hint))
    });
    Ok(misspelt.chain(below_front_matter(file)?).collect())
}

/// Finds the privacy settings that were written below the front matter, where they have no effect.
pub fn below_front_matter(file: &Document) -> Result<Vec<Error>> {
    let first_line = file.line_at(file.text().len() - file.body().len());
    let error = |(index, setting): (usize, Setting)| {
        let message = format!("`{}` has no effect here, below the front matter", setting.key);
        Error::new(message).at(file.path(), first_line + index).hint(setting.how_to_write())
    };
    Ok(stray_settings(file.body(), &file.fields()?).into_iter().map(error).collect())
}

/// Finds privacy settings in a file that penta does not read. `in_force` is the front matter of the
/// real settings file.
pub fn in_other_file(path: &str, content: &str, in_force: &Fields) -> Vec<Error> {
    let error = |(index, setting): (usize, Setting)| {
        let message =
            format!("`{}` has no effect here: penta does not read this file", setting.key);
        Error::new(message).at(path, index + 1).hint(setting.how_to_write())
    };
    stray_settings(content, in_force).into_iter().map(error).collect()
}

impl Setting {
    /// Finds the privacy setting that a key was meant to be, allowing for letter case and small
    /// typos.
    fn meant_by(key: &str) -> Option<Self> {
        let nearest = text::nearest(key, SETTINGS.iter().map(|setting| setting.key))?;
        SETTINGS.into_iter().find(|setting| setting.key == nearest)
    }

    fn how_to_write(self) -> String {
        let value = self.switched.map_or("['PATTERN']".into(), |value| value.to_string());
        format!(
            "write `{}: {{{}: {value}}}` between the `---` lines at the top of .penta/config.md, or remove it",
            self.section, self.key
        )
    }

    /// Tells whether a misplaced privacy setting asks for a value that the real settings do not
    /// have. `value` is the text after the setting's colon.
    fn asks_for_more(self, value: &str, following: &[&str], in_force: &Fields) -> bool {
        let in_force = in_force.get(self.section).and_then(|section| section.get(self.key));
        match self.switched {
            Some(switched) => {
                parse_switch(value) == Some(switched) && in_force != Some(&switched.into())
            }
            None => {
                let known = in_force.and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
                list_items(value, following).iter().any(|item| !known.contains(item))
            }
        }
    }
}

/// Says how to correct an unknown key, if it or a key inside it looks like a privacy setting.
fn hint_for_unknown_key(key: &str, paths: &[String]) -> Option<String> {
    let inside = format!("{key}.");
    let names: Vec<_> = paths
        .iter()
        .filter(|path| *path == key || path.starts_with(&inside))
        .flat_map(|path| path.split('.'))
        .collect();
    if let Some(setting) = names.iter().find_map(|name| Setting::meant_by(name)) {
        return Some(setting.how_to_write());
    }
    let suggests_privacy =
        |name: &&str| PRIVACY_WORDS.iter().any(|it| name.to_lowercase().contains(it));
    let is_about_privacy = match key.split_once('.') {
        Some(("library", rest)) => {
            let first = rest.split('.').next().unwrap_or_default();
            text::nearest(first, ["markers", "aliases"]).is_none()
        }
        Some(("redact", _)) => true,
        Some(("watch", _)) => false,
        _ => names.iter().any(suggests_privacy),
    };
    is_about_privacy.then(|| {
        let known = SETTINGS.map(|setting| format!("`{}.{}`", setting.section, setting.key));
        format!("correct or remove it; the privacy settings are {}", known.join(", "))
    })
}

/// Lists the dotted path of every key, such as `library` and `library.markers`.
fn dotted_paths(fields: &Fields) -> Vec<String> {
    let mut paths = Vec::new();
    for (key, value) in fields {
        paths.push(key.clone());
        let inner = value.as_object().map(dotted_paths).unwrap_or_default();
        paths.extend(inner.iter().map(|path| format!("{key}.{path}")));
    }
    paths
}

/// Finds the lines of a text that give a privacy setting a value which is not in force. The text
/// need not be valid YAML. Lines are counted from 0.
fn stray_settings(content: &str, in_force: &Fields) -> Vec<(usize, Setting)> {
    let lines: Vec<_> = content.lines().collect();
    let mut found = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        if !opens_with_key(line) {
            continue;
        }
        let line = line.split(" #").next().unwrap_or_default();
        for (at, sign) in line.match_indices([':', '=', '：']) {
            let value = line[at + sign.len()..].trim();
            if let Some(setting) = Setting::meant_by(last_key(&line[..at]))
                && setting.asks_for_more(value, &lines[index + 1..], in_force)
            {
                found.push((index, setting));
            }
        }
    }
    found
}

/// Returns whether a line looks like a setting, and not like a comment or a sentence that mentions
/// one.
fn opens_with_key(line: &str) -> bool {
    line.split_once([':', '=', '：'])
        .is_some_and(|(key, _)| !key.contains(['#', '`']) && key.split_whitespace().count() <= 2)
}

/// Returns the last key in a text, without the names of the sections that contain it.
fn last_key(text: &str) -> &str {
    let key = text.rsplit([':', '{', ',', '.']).next().unwrap_or_default();
    key.trim_matches(|c: char| !c.is_alphanumeric())
}

fn parse_switch(value: &str) -> Option<bool> {
    let word = value.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty())?;
    match word.to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

/// Reads the list that follows a colon, or the `- item` lines below it. A value that is not a list
/// counts as one item.
fn list_items(value: &str, following: &[&str]) -> Vec<Value> {
    let list = if value.is_empty() {
        let lines = following.iter().map(|line| line.trim());
        let lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
        lines.take_while(|line| line.starts_with("- ")).collect::<Vec<_>>().join("\n")
    } else if value.starts_with('[') {
        value.trim_end_matches(['}', ',', ' ']).to_owned()
    } else {
        value.to_owned()
    };
    if list.is_empty() {
        return Vec::new();
    }
    let yaml = format!("list:\n  {}", list.replace('\n', "\n  "));
    match plain_yaml(&yaml).map(|mut fields| fields.remove("list")) {
        Ok(Some(Value::Array(items))) => items,
        _ => vec![list.into()],
    }
}
