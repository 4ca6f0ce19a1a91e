//! Lists the skills that come with penta and tell agents how to use it.

use crate::store::config::Module;

/// A skill that comes with penta, with the module that it is about.
pub struct Bundled {
    pub name: &'static str,
    pub module: Module,
    pub text: &'static str,
}

macro_rules! bundled {
    ($($name:literal: $module:ident),*) => {
        [$(Bundled {
            name: $name,
            module: Module::$module,
            text: include_str!(concat!("../../../skills/", $name, "/SKILL.md")),
        }),*]
    };
}

pub const BUNDLED: [Bundled; 7] = bundled! {
    "sub-agent-archiver": Library,
    "liquid-cluster": Cluster,
    "memory-system": Memory,
    "memory-inheritance": Memory,
    "wiki-knowledge": Wiki,
    "gepa": Gepa,
    "quality-gate": Gate
};

/// Tells whether the skill at `path` has the name of a skill that comes with penta.
pub fn is_bundled(path: &str) -> bool {
    BUNDLED.iter().any(|skill| skill.name == super::name_of(path))
}
