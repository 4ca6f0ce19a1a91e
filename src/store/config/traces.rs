//! How long full traces are kept, and where a team shares them.

use std::fmt;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Traces {
    /// `penta library prune` drops the full traces of runs that are older.
    pub keep_days: u32,
    /// With none, traces stay on this machine.
    pub store: Option<Store>,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "Spelled")]
#[schemars(!try_from, with = "Spelled")]
pub enum Store {
    /// Absolute, or from the repository's root.
    Folder(PathBuf),
    Bucket(Bucket),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Bucket {
    pub endpoint: String,
    pub name: String,
    pub region: String,
    /// Empty, or ending in `/`.
    pub prefix: String,
}

#[derive(Deserialize, JsonSchema)]
struct Spelled {
    /// A shared folder: absolute, or from the repository's root.
    folder: Option<PathBuf>,
    /// An S3 bucket, in place of a folder.
    bucket: Option<String>,
    /// The address of the bucket's server.
    endpoint: Option<String>,
    /// The bucket's region. `us-east-1`, when absent.
    region: Option<String>,
    /// The folder in the bucket.
    prefix: Option<String>,
}

impl Default for Traces {
    fn default() -> Self {
        Self { keep_days: 30, store: None }
    }
}

impl TryFrom<Spelled> for Store {
    type Error = &'static str;

    fn try_from(spelled: Spelled) -> Result<Self, Self::Error> {
        match (spelled.folder, spelled.bucket, spelled.endpoint) {
            (Some(folder), None, None) => Ok(Self::Folder(folder)),
            (None, Some(name), Some(endpoint)) => {
                let parts = spelled
                    .prefix
                    .iter()
                    .flat_map(|prefix| prefix.split('/'))
                    .filter(|part| !part.is_empty());
                Ok(Self::Bucket(Bucket {
                    endpoint: endpoint.trim_end_matches('/').to_owned(),
                    name,
                    region: spelled.region.unwrap_or_else(|| "us-east-1".into()),
                    prefix: parts.map(|part| format!("{part}/")).collect(),
                }))
            }
            _ => Err("a trace store is either a `folder`, or a `bucket` with its `endpoint`"),
        }
    }
}

impl fmt::Display for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(folder) => write!(f, "the folder {}", folder.display()),
            Self::Bucket(Bucket { endpoint, name, prefix, .. }) => {
                write!(f, "the bucket {endpoint}/{name}/{prefix}")
            }
        }
    }
}
