//! Defines the settings for how long full traces are kept, and where a team shares them.

use std::fmt;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Traces {
    /// The age in days after which `penta library prune` deletes a run's full trace.
    pub keep_days: u32,
    /// Where the team shares full traces. With no store, traces stay on this machine.
    pub store: Option<Store>,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "RawStore")]
#[schemars(!try_from, with = "RawStore")]
pub enum Store {
    /// A shared folder, whose path is absolute or relative to the repository's root.
    Folder(PathBuf),
    Bucket(Bucket),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Bucket {
    pub endpoint: String,
    pub name: String,
    pub region: String,
    /// The folder in the bucket that holds the traces. It is empty or ends in `/`.
    pub prefix: String,
    pub addressing: Addressing,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Addressing {
    Path,
    Virtual,
}

impl Addressing {
    /// Returns path style, which servers of one's own need, unless the endpoint belongs to a
    /// provider that refuses it.
    fn default_for(endpoint: &str) -> Self {
        const VIRTUAL_ONLY: [&str; 3] = [".aliyuncs.com", ".myqcloud.com", ".myhuaweicloud.com"];
        let address = endpoint.parse::<ureq::http::Uri>().unwrap_or_default();
        let host = address.host().unwrap_or_default();
        if VIRTUAL_ONLY.iter().any(|it| host.ends_with(it)) { Self::Virtual } else { Self::Path }
    }
}

#[derive(Deserialize, JsonSchema)]
struct RawStore {
    /// A shared folder, whose path is absolute or relative to the repository's root.
    folder: Option<PathBuf>,
    /// The name of an S3 bucket to use in place of a folder.
    bucket: Option<String>,
    /// The address of the bucket's server.
    endpoint: Option<String>,
    /// The bucket's region. The default is `us-east-1`.
    region: Option<String>,
    /// The folder in the bucket that holds the traces.
    prefix: Option<String>,
    /// Whether the bucket's name goes into the address's `path`, or before its host (`virtual`).
    /// The default is `virtual` for Alibaba, Tencent and Huawei Cloud, and otherwise `path`.
    addressing: Option<Addressing>,
}

impl Default for Traces {
    fn default() -> Self {
        Self { keep_days: 30, store: None }
    }
}

impl TryFrom<RawStore> for Store {
    type Error = &'static str;

    fn try_from(raw: RawStore) -> Result<Self, Self::Error> {
        match (raw.folder, raw.bucket, raw.endpoint) {
            (Some(folder), None, None) => Ok(Self::Folder(folder)),
            (None, Some(name), Some(endpoint)) => {
                let parts = raw
                    .prefix
                    .iter()
                    .flat_map(|prefix| prefix.split('/'))
                    .filter(|part| !part.is_empty());
                Ok(Self::Bucket(Bucket {
                    endpoint: endpoint.trim_end_matches('/').to_owned(),
                    name,
                    addressing: raw.addressing.unwrap_or(Addressing::default_for(&endpoint)),
                    region: raw.region.unwrap_or_else(|| "us-east-1".into()),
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
