//! Finds PrimeAgent's history: sessions in pi's format, with sub-agents among their parent's
//! artifacts.

use std::path::Path;

use super::USER_FOLDER;
use crate::hosts::common::history::{History, Search};
use crate::hosts::common::transcript::Format;
use crate::hosts::pi;

pub struct PrimeAgentHistory;

impl History for PrimeAgentHistory {
    fn find(&self, search: &mut Search<'_>, home: &Path) {
        for name in ["sessions", "session-artifacts"] {
            search.take_from(&USER_FOLDER.path(home).join(name), pi::history::header);
        }
    }

    fn format(&self) -> Option<Box<dyn Format>> {
        // PrimeAgent writes pi's format.
        None
    }
}
