//! Sets and removes keys of a document's front matter, while every other byte stays as it is.

use serde_json::Value;

use super::{Document, Fields, yaml_editor};
use crate::base::{Error, Result};

impl Document {
    /// Returns the document with the given top-level keys set, and those given as null removed.
    /// Comments, other keys, line endings and the body are kept.
    pub fn with_keys(&self, keys: &Fields) -> Result<Self> {
        let mut wanted = self.fields()?;
        for (key, value) in keys {
            match value {
                Value::Null => wanted.shift_remove(key),
                _ => wanted.insert(key.clone(), value.clone()),
            };
        }
        let cannot_edit = || {
            Error::new("this front matter cannot be edited without rewriting it")
                .at(&self.path, self.first_yaml_line())
                .hint("write it as plain `key: value` lines, without anchors")
        };
        let mut yaml = yaml_editor::edit(self.yaml(), &wanted).ok_or_else(cannot_edit)?;
        let newline = self.newline();
        if self.yaml().is_empty() {
            // The editor had no line from which to learn the file's line ending.
            yaml = yaml.replace('\n', newline);
        }
        let body = self.layout.body;
        let edited = match self.layout.yaml.clone() {
            Some(range) => self.with_replaced(range, &yaml)?,
            None => self.with_replaced(body..body, &format!("---{newline}{yaml}---{newline}"))?,
        };
        if edited.strict_fields().ok() != Some(&wanted) {
            return Err(cannot_edit());
        }
        Ok(edited)
    }
}
