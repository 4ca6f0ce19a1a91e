//! Decides which of the bundled skills a project needs now. Every skill costs each conversation
//! some context, so a skill waits until its module is named in the settings or is in use.

use crate::base::git::Snapshot;
use crate::base::model::Purpose;
use crate::hosts;
use crate::knowledge::skill::{BUNDLED, Bundled};
use crate::knowledge::wiki;
use crate::quality::gate;
use crate::store::config::{Config, Module};

/// Lists the bundled skills that a project with these files and settings needs.
pub fn skills(files: &Snapshot<'_>, config: &Config) -> Vec<&'static Bundled> {
    let is_needed = |skill: &&Bundled| {
        config.names(skill.module)
            || config.is_on(skill.module)
                && !skill.is_done_by_hooks
                && is_in_use(files, config, skill.module)
    };
    BUNDLED.iter().filter(is_needed).collect()
}

fn is_in_use(files: &Snapshot<'_>, config: &Config, module: Module) -> bool {
    let files_in = |folder| files.list_through(folder).unwrap_or_default();
    match module {
        Module::Library | Module::Memory | Module::Gepa => true,
        Module::Cluster => {
            hosts::definition_folders().any(|folder| !files_in(folder.path).is_empty())
        }
        Module::Wiki => files_in(wiki::FOLDER).iter().any(|path| wiki::is_page(path)),
        Module::Gate => {
            !files_in(gate::ROLES_FOLDER).is_empty()
                || !config.models.chain(Purpose::Review).is_empty()
        }
    }
}
