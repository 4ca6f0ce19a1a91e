//! Lists the skills that come with penta and tell agents how to use it.

use crate::store::config::Module;

/// A skill that comes with penta, with the module that it is about.
pub struct Bundled {
    pub name: &'static str,
    pub module: Module,
    pub text: &'static str,
    /// Whether a host's hooks already do what this built-in skill describes, so that only agents
    /// without those hooks need the skill.
    pub is_done_by_hooks: bool,
}

macro_rules! bundled {
    ($($name:literal: $module:ident, is_done_by_hooks: $is_done_by_hooks:literal);*) => {
        [$(Bundled {
            name: $name,
            module: Module::$module,
            text: include_str!(concat!("../../../skills/", $name, "/SKILL.md")),
            is_done_by_hooks: $is_done_by_hooks,
        }),*]
    };
}

pub const BUNDLED: [Bundled; 7] = bundled! {
    "sub-agent-archiver": Library, is_done_by_hooks: true;
    "liquid-cluster": Cluster, is_done_by_hooks: false;
    "memory-system": Memory, is_done_by_hooks: false;
    "memory-inheritance": Memory, is_done_by_hooks: true;
    "wiki-knowledge": Wiki, is_done_by_hooks: false;
    "gepa": Gepa, is_done_by_hooks: false;
    "quality-gate": Gate, is_done_by_hooks: false
};

/// Tells whether the skill at `path` has the name of a skill that comes with penta.
pub fn is_bundled(path: &str) -> bool {
    Bundled::at(path).is_some()
}

impl Bundled {
    /// Finds the bundled skill that has the name of the skill at `path`.
    pub fn at(path: &str) -> Option<&'static Self> {
        BUNDLED.iter().find(|skill| skill.name == super::name_of(path))
    }
}
