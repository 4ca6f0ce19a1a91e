//! Tells what a project's command is for.

/// What a command does for a project. The variants are in the order in which such commands are
/// usually run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Purpose {
    Install,
    Generate,
    Migrate,
    Format,
    Lint,
    TypeCheck,
    Build,
    Test,
    /// The command runs several of the project's checks, as `make check` does.
    AllChecks,
    EndToEnd,
    Release,
}

impl Purpose {
    /// Returns the words that complete "To ..., run this command".
    pub fn verb(self) -> &'static str {
        match self {
            Self::Install => "install dependencies",
            Self::Generate => "generate code",
            Self::Migrate => "migrate the database",
            Self::Format => "format",
            Self::Lint => "lint",
            Self::TypeCheck => "check types",
            Self::Build => "build",
            Self::Test => "test",
            Self::AllChecks => "run the checks",
            Self::EndToEnd => "run the end-to-end tests",
            Self::Release => "release",
        }
    }
}
