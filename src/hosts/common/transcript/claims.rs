//! Defines how a reader learns that a transcript's row has already been counted for another
//! session, as the rows have that a fork copies from its parent.

use jiff::Timestamp;

use crate::base::Result;

/// The identity of one row of a transcript. When a forked session copies the row, the copy has the
/// same id and time but another session.
pub struct RowId<'a> {
    pub session: &'a str,
    /// The id of a transcript's row, which no other row has on any machine.
    pub id: &'a str,
    pub time: Timestamp,
}

/// Remembers which session owns each transcript row, so that a row which a forked session has
/// copied is counted only once.
pub trait RowClaims {
    /// Tells whether a transcript row is already owned by another session than the one that it
    /// names, which means that the row is a copy.
    fn is_taken(&mut self, row: &RowId<'_>) -> Result<bool>;

    /// Returns the hash of the id of the session that owns a transcript row, once
    /// [`Self::is_taken`] or [`Self::claim`] has found that another session owns it.
    fn owner(&self, row: &RowId<'_>) -> Option<String>;

    /// Records a transcript row as owned by the session that it names, unless another session owns
    /// it already. Returns whether the named session owns it now.
    fn claim(&mut self, row: &RowId<'_>) -> Result<bool>;
}
