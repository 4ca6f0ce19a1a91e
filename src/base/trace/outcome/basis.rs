//! Names the evidence that a run's outcome rests on, as a word for records and as a sentence.

/// The evidence that decided a run's outcome.
///
/// A record stores it as a plain word, so that a version of penta can read records with words that
/// were added after it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    Mark,
    Stated,
    Gate,
    TurnLimit,
    ApiError,
    Interrupted,
    Refused,
    GaveUp,
    TestsPassed,
    TestsFailed,
    BuildPassed,
    BuildFailed,
    Marker,
    NoResults,
    LastCallFailed,
    FailureExplained,
    Answer,
    Committed,
    NoAnswer,
}

impl Basis {
    const ALL: [Self; 19] = [
        Self::Mark,
        Self::Stated,
        Self::Gate,
        Self::TurnLimit,
        Self::ApiError,
        Self::Interrupted,
        Self::Refused,
        Self::GaveUp,
        Self::TestsPassed,
        Self::TestsFailed,
        Self::BuildPassed,
        Self::BuildFailed,
        Self::Marker,
        Self::NoResults,
        Self::LastCallFailed,
        Self::FailureExplained,
        Self::Answer,
        Self::Committed,
        Self::NoAnswer,
    ];

    /// Parses the word with which a run's record names the evidence for its outcome. Returns `None`
    /// for a word that this version of penta does not know.
    pub fn from_word(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|basis| basis.word() == word)
    }

    /// Returns the word with which a run's record names this kind of evidence for an outcome, in
    /// its `outcome_basis`.
    pub fn word(self) -> &'static str {
        match self {
            Self::Mark => "mark",
            Self::Stated => "stated",
            Self::Gate => "gate",
            Self::TurnLimit => "turn_limit",
            Self::ApiError => "api_error",
            Self::Interrupted => "interrupted",
            Self::Refused => "refused",
            Self::GaveUp => "gave_up",
            Self::TestsPassed => "tests_passed",
            Self::TestsFailed => "tests_failed",
            Self::BuildPassed => "build_passed",
            Self::BuildFailed => "build_failed",
            Self::Marker => "marker",
            Self::NoResults => "no_results",
            Self::LastCallFailed => "last_call_failed",
            Self::FailureExplained => "failure_explained",
            Self::Answer => "answer",
            Self::Committed => "committed",
            Self::NoAnswer => "no_answer",
        }
    }

    /// Returns a sentence that tells a person what the outcome rests on.
    pub fn sentence(self) -> &'static str {
        match self {
            Self::Mark => "A person marked the run.",
            Self::Stated => "The imported run states its own outcome.",
            Self::Gate => "A quality gate or a task's check judged the work.",
            Self::TurnLimit => "The host stopped the agent at its limit of turns.",
            Self::ApiError => "The run ended on an error from the model's API.",
            Self::Interrupted => "The run was interrupted before the agent answered.",
            Self::Refused => "The calls that the work needed were refused or stopped.",
            Self::GaveUp => "The agent's answer says that it did not get the task done.",
            Self::TestsPassed => "The project's tests passed after the last edit.",
            Self::TestsFailed => "The project's tests failed after the last edit.",
            Self::BuildPassed => "The project's build passed after the last edit.",
            Self::BuildFailed => "The project's build failed after the last edit.",
            Self::Marker => "The agent's answer reports the outcome with a marker.",
            Self::NoResults => "The transcript does not hold the result of any call.",
            Self::LastCallFailed => {
                "The last call that mattered failed, and nothing made up for it."
            }
            Self::FailureExplained => {
                "The tests or the build failed, but the agent says that its work is not the cause."
            }
            Self::Answer => {
                "The agent answered without giving up, and no test or build confirms its work."
            }
            Self::Committed => "The transcript ends as the agent commits its work.",
            Self::NoAnswer => "The transcript ends before the agent answered the last request.",
        }
    }

    /// Tells whether a run's outcome rests on a result of the project's own tests or build.
    pub fn is_check(self) -> bool {
        matches!(
            self,
            Self::TestsPassed | Self::TestsFailed | Self::BuildPassed | Self::BuildFailed
        )
    }
}
