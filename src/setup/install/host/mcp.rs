//! Adds the entry that starts `penta mcp` to a host's settings, and takes it out again. No host
//! requires the server, so where penta is missing the host lists the server as failed and carries
//! on.

use serde_json::{Value, json};

use crate::base::Result;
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
pub const IN_TOML: Table = Table {
    what: WHAT,
    path: ["mcp_servers", "penta"],
    body: "command = \"penta\"\nargs = [\"mcp\"]\n",
};

impl InJson {
    const PATH: [&str; 2] = ["mcpServers", "penta"];

    fn server() -> Value {
        json!({"type": "stdio", "command": "penta", "args": ["mcp"]})
    }
}

impl Addition for InJson {
    fn what(&self) -> &'static str {
        WHAT
    }

    fn add(&self, text: &str) -> Result<String> {
        json::insert(text, &Self::PATH, &Self::server())
    }

    fn remove(&self, text: &str) -> Result<String> {
        if json::value(text)?[Self::PATH[0]][Self::PATH[1]] != Self::server() {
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
