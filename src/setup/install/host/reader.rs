//! Reads and parses a host's settings files for code in `hosts`, which cannot import the JSON, YAML
//! and TOML parsers in `setup`.

use std::path::Path;

use serde_json::Value;

use crate::base::Result;
use crate::hosts::install::SettingsReader;
use crate::setup::install::settings::{self, json, toml, yaml};

/// Reads settings files from the disk.
pub struct DiskReader;

impl SettingsReader for DiskReader {
    fn text(&self, path: &Path) -> Result<String> {
        Ok(settings::read(path)?.unwrap_or_default())
    }

    fn json(&self, path: &Path) -> Result<Value> {
        settings::inspect_text(path, &self.text(path)?, json::value)
    }

    fn yaml(&self, path: &Path) -> Result<Value> {
        settings::inspect_text(path, &self.text(path)?, yaml::value)
    }

    fn toml(&self, path: &Path) -> Result<toml_edit::DocumentMut> {
        settings::inspect_text(path, &self.text(path)?, |text| Ok(toml::parse(text)?.into_mut()))
    }
}
