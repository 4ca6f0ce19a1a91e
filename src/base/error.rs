//! Defines penta's one error type, which says where something went wrong, what it was, and what to
//! do next.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The hint for a write that an agent's sandbox may have refused.
const IN_SANDBOX: &str =
    "if this is an agent's sandbox, use penta's MCP tools, or ask the user to run the command";

/// A file, and a line in that file when the line is known.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub path: String,
    pub line: Option<usize>,
}

/// A message that a person has to read: a failure, a refusal or a warning.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error {
    #[serde(flatten)]
    pub place: Option<Place>,
    pub message: String,
    /// Advice on what the reader should do about the error, if there is any.
    pub hint: Option<String>,
    /// Whether the command ran and its answer is no, which exits with 1. Any other error means that
    /// the command could not run, and exits with 2.
    #[serde(skip)]
    pub refusal: bool,
}

impl Error {
    pub fn new(message: impl Display) -> Self {
        Self { place: None, message: message.to_string(), hint: None, refusal: false }
    }

    /// Makes the error for a command that ran and whose answer is no, such as a refused edit. It
    /// exits with 1 and not with 2.
    pub fn refusal(message: impl Display) -> Self {
        Self { refusal: true, ..Self::new(message) }
    }

    pub fn hint(self, hint: impl Display) -> Self {
        Self { hint: Some(hint.to_string()), ..self }
    }

    /// Places the error on a line of a file.
    pub fn at(self, path: impl Display, line: usize) -> Self {
        Self { place: Some(Place { path: path.to_string(), line: Some(line) }), ..self }
    }

    /// Places the error in a file as a whole, with no line.
    pub fn in_file(self, path: impl Display) -> Self {
        Self { place: Some(Place { path: path.to_string(), line: None }), ..self }
    }

    /// Returns the path of the file that the error is about, or an empty string if there is none.
    pub fn path(&self) -> &str {
        self.place.as_ref().map_or("", |place| &place.path)
    }

    pub fn line(&self) -> Option<usize> {
        self.place.as_ref()?.line
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Some(Place { path, line: Some(line) }) => write!(f, "{path}:{line}: ")?,
            Some(Place { path, line: None }) => write!(f, "{path}: ")?,
            None => {}
        }
        f.write_str(&self.message)
    }
}

/// Turns another library's error into penta's [`Error`], and says what was being attempted.
pub trait Context<T> {
    /// Wraps an error in the message "could not ACTION: CAUSE", with a hint if the disk is full or
    /// read-only, or if permission is denied.
    fn could_not(self, action: impl Display) -> Result<T>;
}

impl<T, E: std::error::Error + 'static> Context<T> for Result<T, E> {
    fn could_not(self, action: impl Display) -> Result<T> {
        use std::io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem, StorageFull};
        self.map_err(|cause| {
            let error = Error::new(format!("could not {action}: {cause}"));
            let cause: &dyn std::error::Error = &cause;
            match cause.downcast_ref::<std::io::Error>().map(std::io::Error::kind) {
                Some(StorageFull) => error.hint("free some disk space, then run the command again"),
                Some(PermissionDenied) => error.hint("check the file's owner and permissions"),
                Some(ReadOnlyFilesystem) => error.hint(IN_SANDBOX),
                _ => error,
            }
        })
    }
}

/// Finds the one item whose id is `wanted` or starts with `wanted`. If there is no such item, the
/// error names the kind of item with `noun` and suggests running `list_command`.
pub fn by_prefix<T>(
    items: impl IntoIterator<Item = T>,
    id: impl Fn(&T) -> &str,
    wanted: &str,
    noun: &str,
    list_command: &str,
) -> Result<T> {
    let mut found: Vec<T> = items
        .into_iter()
        .filter(|item| !wanted.is_empty() && id(item).starts_with(wanted))
        .collect();
    if let Some(exact) = found.iter().position(|item| id(item) == wanted) {
        return Ok(found.swap_remove(exact));
    }
    match found.len() {
        1 => Ok(found.remove(0)),
        0 => Err(Error::new(format!("no {noun} matches `{wanted}`"))
            .hint(format!("`{list_command}` shows what there is"))),
        _ => {
            let names: Vec<_> = found.iter().take(5).map(id).collect();
            Err(Error::new(format!("more than one {noun} starts with `{wanted}`"))
                .hint(format!("type more of it, such as: {}", names.join(", "))))
        }
    }
}
