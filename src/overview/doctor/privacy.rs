//! Checks that the privacy settings take effect, and that no secret has already been shared.

use super::{Report, could_not_verify};
use crate::archive::{self, SharedPlace};
use crate::base::{Error, Severity, text};
use crate::store::journal::{LogKind, WithSecrets};
use crate::store::project::Project;

/// Reports the privacy settings that are faulty or overruled.
pub fn examine_settings(report: &mut Report, project: &Project) {
    for fault in project.privacy_faults().unwrap_or_else(|error| vec![error]) {
        let message = format!("{}, and `penta sync` pushes nothing", fault.message);
        report.broken("settings", "privacy", Error { message, ..fault });
    }
    for note in &project.overruled {
        report.add(Severity::Note, "settings", "privacy", note.clone());
    }
}

/// Reports each remote or trace store that holds text which today's settings would redact.
pub fn examine_shared(report: &mut Report, project: &Project) {
    match archive::shared_secrets(project) {
        Ok(places) => {
            for (place, records) in places {
                report.add(
                    Severity::Warning,
                    "journal",
                    "shared_secret",
                    describe(&place, &records),
                );
            }
        }
        Err(error) => {
            let detail = could_not_verify("that no secret is shared", error);
            report.add(Severity::Note, "journal", "shared_secret", detail);
        }
    }
}

fn describe(place: &SharedPlace, WithSecrets { runs, logs }: &WithSecrets) -> Error {
    let of_kind = |kind: LogKind| (logs.iter().filter(|log| log.kind == kind).count(), kind.noun());
    let counts = [(runs.len(), "run")].into_iter().chain(LogKind::ALL.map(of_kind));
    let counts: Vec<_> =
        counts.filter(|(count, _)| *count > 0).map(|(n, noun)| text::count(n, noun)).collect();
    let ids = runs.iter().map(|run| run.short()).chain(logs.iter().map(|it| it.id.as_str()));
    let ids = ids.collect::<Vec<_>>().join(" ");
    let (place, sync) = match place {
        SharedPlace::Remote(name) => {
            (format!("the journal on {name}"), format!("penta sync {}", text::shell_word(name)))
        }
        SharedPlace::TraceStore => ("the trace store".into(), "penta sync".into()),
    };
    Error::new(format!("{place} holds what would be redacted today, in {}", counts.join(", ")))
        .hint(format!(
            "change those secrets, then run `penta library forget {ids} --purge` and `{sync}`"
        ))
}
