//! Asks git who the author and the committer of a new commit are.

use std::collections::HashMap;

use super::Repo;

/// One of the two roles that a git commit records: author or committer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Author,
    Committer,
}

/// A cache of the author and committer lines that git reported during one second. Each line ends in
/// the time in whole seconds, so within that second git would give the same answer.
#[derive(Default)]
pub(super) struct RecentIdentities {
    second: i64,
    by_role: HashMap<Role, Option<String>>,
}

impl Repo {
    /// Returns the user's name as git would record it in a commit, if git knows a name.
    pub fn user_name(&self) -> Option<String> {
        let identity = self.identity(Role::Author)?;
        identity.split_once(" <").map(|(name, _)| name.to_owned())
    }

    /// Returns the name, address and time that git would write into a commit now, if git knows them.
    pub(super) fn identity(&self, role: Role) -> Option<String> {
        let second = jiff::Timestamp::now().as_second();
        let mut recent = self.identities.borrow_mut();
        if recent.second != second {
            *recent = RecentIdentities { second, by_role: HashMap::new() };
        }
        let variable = match role {
            Role::Author => "GIT_AUTHOR_IDENT",
            Role::Committer => "GIT_COMMITTER_IDENT",
        };
        let ask_git = || self.git().args(["var", variable]).text().ok();
        recent.by_role.entry(role).or_insert_with(ask_git).clone()
    }
}
