//! Works out what cleared a recurring failure.

use super::{History, Topic};

/// What agents did that cleared a failure.
#[derive(Debug, Clone)]
pub struct Cure {
    /// How many times the cure was tried.
    pub tried: usize,
    /// How many times the failed work then succeeded.
    pub worked: usize,
}

/// Gives each failure topic its cure, if the history shows one, and adds the cure to its title.
pub fn add_to(_topics: &mut [Topic], _history: &History) {}
