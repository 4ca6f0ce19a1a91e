//! Plans the edit of one file of an install: a whole file of penta's, or penta's entries in a file
//! of the user's.

use std::path::Path;

use super::hooks::HookEntries;
use super::instructions::Section;
use super::mcp;
use crate::base::Result;
use crate::base::git::Repo;
use crate::hosts::HookHost;
use crate::hosts::install::{Content, Part};
use crate::setup::install::checksum::Found;
use crate::setup::install::plan::{Action, Plan};
use crate::setup::install::receipt::Receipt;
use crate::setup::install::settings::{self, Addition};

/// The way to write one of the files that a host needs, or to add penta's entries to it, and to
/// undo that again.
pub enum PartEditor {
    /// The whole file that is installed for a host belongs to penta, and has this text.
    File(&'static str),
    /// The file belongs to the user, and an install adds these entries of penta's to it.
    Entry(Box<dyn Addition>),
}

/// An install or an uninstall while it is being planned: its steps so far, and the record of how to
/// restore the user's files.
pub struct Job {
    pub plan: Plan,
    pub receipt: Receipt,
}

impl PartEditor {
    pub fn new(host: HookHost, part: &'static Part) -> Self {
        let host = host.name();
        Self::Entry(match &part.content {
            Content::File(text) | Content::GuardedFile { text, .. } => return Self::File(text),
            Content::Hooks(file) => Box::new(HookEntries { host, file }),
            Content::McpServerInJson => Box::new(mcp::InJson),
            Content::McpServerInToml => Box::new(mcp::InToml),
            &Content::PluginAndMcpServerInYaml(plugins) => Box::new(mcp::InYaml { plugins }),
            Content::Instructions => Box::new(Section::instructions(host)),
            Content::ImportOfInstructions => Box::new(Section::import(host)),
        })
    }

    /// Tells whether the file at `path` is one that penta wrote, or has penta's entries.
    pub fn is_at(&self, path: &Path) -> Result<bool> {
        match self {
            Self::File(_) => Ok(Found::at(path)?.is_written_by_penta()),
            Self::Entry(entry) => {
                let text = settings::read(path)?.unwrap_or_default();
                settings::inspect_text(path, &text, |text| Ok(entry.remove(text)? != text))
            }
        }
    }

    /// Plans to write penta's file at `path`, or to add penta's entries to the user's file there.
    /// `is_first` marks a host's first install, when everything already in the file counts as the
    /// user's, even if it looks like penta's entries.
    pub fn put(&self, job: &mut Job, path: &Path, is_first: bool) -> Result<()> {
        let entry = match self {
            Self::File(text) => return job.write(path, text),
            Self::Entry(entry) => entry,
        };
        let old = settings::read(path)?;
        let new = settings::edit_text(path, old.as_deref().unwrap_or(""), |it| entry.add(it))?;
        if is_first || !self.is_at(path)? {
            let stripped = settings::edit_text(path, &new, |it| entry.remove(it))?;
            job.receipt.note_file(path, old.as_deref(), &stripped);
        }
        match old {
            Some(old) if old == new => job.plan.keep(path, "it has what penta needs"),
            Some(_) => job.plan.step(path, Action::Add { what: entry.what(), text: new }),
            None => {
                job.receipt.note_folder(path);
                job.plan.step(path, Action::Write { text: new, executable: false });
            }
        }
        Ok(())
    }

    /// Plans to remove penta's file at `path`, or penta's entries from the user's file there, and
    /// then the folders below `base` that are left empty.
    pub fn take(&self, job: &mut Job, path: &Path, base: &Path) -> Result<()> {
        let Self::Entry(entry) = self else { return job.remove(path, base) };
        let Some(old) = settings::read(path)? else { return Ok(()) };
        let stripped = settings::edit_text(path, &old, |it| entry.remove(it))?;
        match job.receipt.take_original(path, &stripped) {
            _ if stripped == old && !old.contains("penta") => {}
            None if stripped.is_empty() => {
                job.plan.step(path, Action::Remove);
                job.tidy_above(path, base);
            }
            original => match original.unwrap_or(stripped) {
                text if text == old => job.plan.keep(path, "nothing in it is as penta wrote it"),
                text => job
                    .plan
                    .step(path, Action::TakeOut { what: entry.what_was_removed(&text), text }),
            },
        }
        Ok(())
    }
}

impl Job {
    pub fn new(repo: &Repo) -> Result<Self> {
        Ok(Self { plan: Plan::new(repo), receipt: Receipt::load(repo)? })
    }

    pub fn write(&mut self, path: &Path, text: &str) -> Result<()> {
        self.receipt.note_folder(path);
        Found::at(path)?.write(&mut self.plan, path, text, false);
        Ok(())
    }

    pub fn remove(&mut self, path: &Path, base: &Path) -> Result<()> {
        let found = Found::at(path)?;
        let is_ours = matches!(found, Found::Ours(_));
        found.remove(&mut self.plan, path);
        if is_ours {
            self.tidy_above(path, base);
        }
        Ok(())
    }

    /// Plans to remove the folders between a file and `base` if they end up empty, except those
    /// that were there before the install.
    pub fn tidy_above(&mut self, file: &Path, base: &Path) {
        let is_new =
            |it: &&Path| it.starts_with(base) && *it != base && !self.receipt.was_there(it);
        for folder in file.ancestors().skip(1).take_while(is_new) {
            self.plan.step(folder, Action::Tidy);
        }
    }
}
