//! Decides who a review desk is written for, and so whether it may quote what people typed.

use crate::base::{Error, Result};

/// The environment variable that CI services set.
const CI: &str = "CI";

/// Who may read a review desk.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    /// The page may be sent on or published. It holds nothing that a person typed to an agent, even
    /// if the settings let the journal hold that.
    Team,
    /// The page stays in the git folder, and quotes people from the traces on this machine.
    ThisMachine,
}

impl Audience {
    /// Chooses the audience. A private page is refused in CI, where a job may publish any file.
    pub fn choose(is_private: bool) -> Result<Self> {
        if !is_private {
            return Ok(Self::Team);
        }
        if std::env::var(CI).is_ok_and(|value| !["", "0", "false"].contains(&value.as_str())) {
            return Err(Error::new(
                "a private page quotes people, so it is not written where the variable CI is set",
            )
            .hint("leave out --private"));
        }
        Ok(Self::ThisMachine)
    }

    pub fn is_private(self) -> bool {
        self == Self::ThisMachine
    }
}
