//! Defines how a reader learns that a transcript's row has already been counted for another
//! session, as the rows have that a fork copies from its parent.

use jiff::Timestamp;

use crate::base::Result;

/// One row of a transcript. A copy of the row has the same id and time, in another session.
pub struct RowId<'a> {
    pub session: &'a str,
    /// An id that no other row has, on any machine.
    pub id: &'a str,
    pub time: Timestamp,
}

/// Remembers which session each row counts for.
pub trait RowClaims {
    /// Tells whether a row counts for another session, and not for the one that it names.
    fn is_taken(&mut self, row: &RowId<'_>) -> Result<bool>;

    /// Returns the hash of the id of the session that a row counts for, once [`Self::is_taken`] or
    /// [`Self::claim`] has found the row to be taken.
    fn owner(&self, row: &RowId<'_>) -> Option<String>;

    /// Makes a row count for its session, unless it is taken. Returns whether it counts for that
    /// session now.
    fn claim(&mut self, row: &RowId<'_>) -> Result<bool>;
}
