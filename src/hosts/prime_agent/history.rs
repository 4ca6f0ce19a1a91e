//! PrimeAgent's history: pi's files, with the children among their parent's artifacts.

use std::path::Path;

use super::pi;
use super::search::Search;

pub fn find(search: &mut Search<'_>, home: &Path) {
    for name in ["sessions", "session-artifacts"] {
        search.take_from(&home.join(".prime/agent").join(name), pi::header);
    }
}
