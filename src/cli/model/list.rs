//! Implements `penta model list`, which shows the configured models.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::base::Result;
use crate::base::model::{Backend, Kind, Purpose};
use crate::cli::{Exit, Invocation};
use crate::store::config;
use crate::store::trust;

/// Show each back end, what it is used for, and whether it is ready, without calling any
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta model list")]
pub struct Args {}

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    /// The name by which the server knows the model, or `None` for a back end that is a command.
    model: Option<&'a str>,
    target: String,
    /// For each purpose, such as review, the back end's position in the order in which models are
    /// tried, counted from 1.
    purposes: BTreeMap<&'static str, usize>,
    trusted: bool,
    /// The environment variable that should hold the back end's key, if that variable is unset or
    /// empty.
    missing_key: Option<&'a str>,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let project = invocation.project()?;
        let settings = &project.config.models;
        let models = trust::models(project)?;
        let rows = settings.backends.iter().map(|(name, Backend { kind, .. })| {
            let place = |purpose: Purpose| {
                let at = settings.chain(purpose).iter().position(|(other, _)| other == name)?;
                Some((purpose.name(), at + 1))
            };
            let endpoint = match kind {
                Kind::Api(endpoint) => Some(endpoint),
                Kind::Command(_) => None,
            };
            let is_unset = |name: &&str| std::env::var(name).unwrap_or_default().trim().is_empty();
            Row {
                name,
                model: endpoint.map(|it| it.model.as_str()),
                target: kind.to_string(),
                purposes: Purpose::ALL.into_iter().filter_map(place).collect(),
                trusted: models.is_trusted(name),
                missing_key: endpoint.and_then(|it| it.key_env.as_deref()).filter(is_unset),
            }
        });
        invocation.show(&rows.collect::<Vec<_>>(), |page, rows| {
            if rows.is_empty() {
                page.next("No model is set up. To use one, fill in `models` in", config::PATH);
                return;
            }
            page.table(["NAME", "ASKED TO", "STATE", "TARGET"], rows.iter().map(Row::cells));
            for purpose in Purpose::ALL.into_iter().filter(|purpose| !models.has(*purpose)) {
                page.line(format_args!("No model is set up to {purpose}."));
            }
            if rows.iter().any(|row| !row.trusted) {
                page.blank().next("To let this clone use them", "penta trust");
            }
        })
    }
}

impl Row<'_> {
    fn cells(&self) -> [String; 4] {
        let purpose = |(purpose, place): (&&str, &usize)| match place {
            1 => purpose.to_string(),
            _ => format!("{purpose} (#{place})"),
        };
        let purposes: Vec<_> = self.purposes.iter().map(purpose).collect();
        let state = match (self.trusted, self.missing_key) {
            (false, _) => "not trusted",
            (true, Some(_)) => "no key",
            (true, None) => "ready",
        };
        let model = self.model.map(|model| format!("{model} at ")).unwrap_or_default();
        [self.name.into(), purposes.join(", "), state.into(), model + &self.target]
    }
}
