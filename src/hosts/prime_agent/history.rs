//! Finds PrimeAgent's history: sessions in pi's format, with sub-agents among their parent's
//! artifacts.

use std::path::Path;

use super::USER_FOLDER;
use crate::hosts::common::history::{History, Search};
use crate::hosts::common::transcript::Format;
use crate::hosts::common::user_folder::named_by;
use crate::hosts::pi;

pub struct PrimeAgentHistory;

impl History for PrimeAgentHistory {
    fn find(&self, search: &mut Search<'_>, home: &Path) {
        let usual = USER_FOLDER.path(home).join("sessions");
        for sessions in [usual].into_iter().chain(named_by("PRIME_AGENT_SESSION_DIR", home)) {
            search.take_from(&sessions, pi::history::header);
            search.take_from(&sessions.with_file_name("session-artifacts"), pi::history::header);
        }
    }

    fn format(&self) -> Option<Box<dyn Format>> {
        // PrimeAgent writes pi's format.
        None
    }
}
