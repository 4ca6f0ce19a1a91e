//! Adds the entry that starts `penta mcp` to a host's settings, and takes it out again. An entry
//! named `penta` that is there already is left as it is.

use serde_json::{Value, json};

use crate::base::Result;
use crate::hosts::install::mcp_server;
use crate::setup::install::settings::json::{self, Key};
use crate::setup::install::settings::toml::Table;
use crate::setup::install::settings::{Addition, yaml};

const WHAT: &str = "the MCP server";

/// The MCP server's entry in a JSON file.
pub struct InJson;
/// The MCP server in a YAML file, together with penta's name in the file's list of plugins.
pub struct InYaml {
    /// The two keys that lead to the list of enabled plugins.
    pub plugins: [&'static str; 2],
}

/// The MCP server's table in a TOML file.
pub struct InToml;

/// The commands that penta may have written into a host's settings to start its MCP server, on any
/// platform.
const COMMANDS: [&[&str]; 2] = [mcp_server::THROUGH_SHELL, mcp_server::DIRECT];

impl InToml {
    fn table(command: &[&str]) -> Table {
        // JSON's strings and arrays are TOML's too.
        let body = format!("command = {}\nargs = {}\n", json!(command[0]), json!(command[1..]));
        Table { what: WHAT, path: ["mcp_servers", "penta"], body }
    }
}

impl Addition for InToml {
    fn what(&self) -> &'static str {
        WHAT
    }

    fn add(&self, text: &str) -> Result<String> {
        Self::table(mcp_server::command()).add(text)
    }

    fn remove(&self, text: &str) -> Result<String> {
        COMMANDS.into_iter().try_fold(text.to_owned(), |text, it| Self::table(it).remove(&text))
    }
}

impl InJson {
    const PATH: [&str; 2] = ["mcpServers", "penta"];

    fn server(command: &[&str]) -> Value {
        json!({"type": "stdio", "command": command[0], "args": command[1..]})
    }
}

impl Addition for InJson {
    fn what(&self) -> &'static str {
        WHAT
    }

    fn add(&self, text: &str) -> Result<String> {
        if json::value(text)?[Self::PATH[0]][Self::PATH[1]].is_object() {
            return Ok(text.to_owned());
        }
        json::insert(text, &Self::PATH, &Self::server(mcp_server::command()))
    }

    fn remove(&self, text: &str) -> Result<String> {
        if !COMMANDS.map(Self::server).contains(&json::value(text)?[Self::PATH[0]][Self::PATH[1]]) {
            return Ok(text.to_owned());
        }
        json::remove(text, &Self::PATH.map(Key::Name))
    }
}

impl InYaml {
    const PATH: [&str; 2] = ["mcp_servers", "penta"];

    fn server() -> Value {
        json!({"command": "penta", "args": ["mcp"]})
    }
}

impl Addition for InYaml {
    fn what(&self) -> &'static str {
        "the plugin and the MCP server"
    }

    fn add(&self, text: &str) -> Result<String> {
        let text = yaml::insert(text, self.plugins, &json!(["penta"]))?;
        yaml::insert(&text, Self::PATH, &Self::server())
    }

    fn remove(&self, text: &str) -> Result<String> {
        let mut text = text.to_owned();
        if yaml::value(&text)?[Self::PATH[0]][Self::PATH[1]] == Self::server() {
            text = yaml::remove(&text, &Self::PATH)?;
        }
        let [holder, list] = self.plugins;
        yaml::remove(&text, &[holder, list, "penta"])
    }
}
