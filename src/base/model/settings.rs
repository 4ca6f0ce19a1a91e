//! Parses the `models` section of the settings: the back ends, and which of them serve each
//! purpose.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::budget::Limits;
use super::{Backend, Kind, Purpose};
use crate::base::text;

/// The model back ends, and which of them serve each purpose. Every name has to refer to a back end
/// or a chain.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(try_from = "RawSettings")]
#[schemars(!try_from, with = "RawSettings", rename = "Models")]
pub struct Settings {
    pub backends: BTreeMap<String, Backend>,
    pub budget: Limits,
    chains: BTreeMap<String, Vec<String>>,
    purposes: Purposes,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Models")]
struct RawSettings {
    /// The back ends, by name. With none, no model is ever called. Each is used only after `penta
    /// trust`.
    backends: Option<BTreeMap<String, Backend>>,
    /// Named lists of back ends, which are tried in order.
    chains: Option<BTreeMap<String, Vec<String>>>,
    #[serde(rename = "use")]
    purposes: Option<Purposes>,
    budget: Option<Limits>,
}

/// The chain or back end to use for each purpose. It may be left out if there is only one back end.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
struct Purposes {
    /// The model for each purpose that names none of its own, except `watch`.
    default: Option<String>,
    /// The model that decides a task's class when the rules cannot.
    classify: Option<String>,
    /// The model that reviews deliverables at a gate.
    review: Option<String>,
    /// The model that repairs what a review has found.
    solve: Option<String>,
    /// The model that rewords rules, and proposes edits in `gepa evolve`.
    reflect: Option<String>,
    /// The model that the watcher asks. The watcher runs unattended, so it never uses the default.
    watch: Option<String>,
}

impl Settings {
    /// Lists the back ends to try for `purpose`, in order, each with its name.
    pub fn chain(&self, purpose: Purpose) -> Vec<(&str, &Backend)> {
        let Purposes { default, classify, review, solve, reflect, watch } = &self.purposes;
        let name = match purpose {
            Purpose::Classify => classify.as_ref().or(default.as_ref()),
            Purpose::Review => review.as_ref().or(default.as_ref()),
            Purpose::Solve => solve.as_ref().or(default.as_ref()),
            Purpose::Reflect => reflect.as_ref().or(default.as_ref()),
            Purpose::Watch => watch.as_ref(),
        };
        let Some(name) = name else { return Vec::new() };
        let names = self.chains.get(name).map_or(std::slice::from_ref(name), Vec::as_slice);
        names.iter().filter_map(|name| Some((name.as_str(), self.backends.get(name)?))).collect()
    }

    pub(super) fn drop_fallbacks(&mut self) {
        self.chains.values_mut().for_each(|names| names.truncate(1));
    }

    pub(super) fn key_variables(&self) -> impl Iterator<Item = &str> {
        self.backends.values().filter_map(|backend| match &backend.kind {
            Kind::Api(endpoint) => endpoint.key_env.as_deref(),
            Kind::Command(_) => None,
        })
    }
}

impl Purposes {
    fn names(&self) -> impl Iterator<Item = &String> {
        [&self.default, &self.classify, &self.review, &self.solve, &self.reflect, &self.watch]
            .into_iter()
            .flatten()
    }
}

impl TryFrom<RawSettings> for Settings {
    type Error = String;

    fn try_from(raw: RawSettings) -> Result<Self, String> {
        let backends = raw.backends.unwrap_or_default();
        let chains = raw.chains.unwrap_or_default();
        let mut purposes = raw.purposes.unwrap_or_default();
        for (chain, names) in &chains {
            if backends.contains_key(chain) {
                return Err(format!("`{chain}` names both a chain and a back end"));
            }
            if names.is_empty() {
                return Err(format!("the chain `{chain}` is empty"));
            }
            for name in names {
                check_name(name, backends.keys(), &format!("the chain `{chain}`"), "back end")?;
            }
        }
        for name in purposes.names() {
            check_name(name, chains.keys().chain(backends.keys()), "`use`", "chain or back end")?;
        }
        if purposes.names().next().is_none() {
            if backends.len() > 1 {
                return Err(
                    "say which chain or back end to ask, with `use: {default: NAME}`".into()
                );
            }
            purposes.default = backends.keys().next().cloned();
        }
        Ok(Self { backends, budget: raw.budget.unwrap_or_default(), chains, purposes })
    }
}

fn check_name<'a>(
    name: &str,
    among: impl Iterator<Item = &'a String>,
    place: &str,
    noun: &str,
) -> Result<(), String> {
    let among: Vec<_> = among.map(String::as_str).collect();
    if among.contains(&name) {
        return Ok(());
    }
    let guess = text::nearest(name, among).map(|meant| format!("; did you mean `{meant}`?"));
    Err(format!("{place} names `{name}`, which is not a known {noun}{}", guess.unwrap_or_default()))
}
