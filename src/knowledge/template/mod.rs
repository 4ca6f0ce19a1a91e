//! Reads task templates, which are tasks that are written once and queued many times.
//!
//! [`terms`] defines the options that a template shares with a task, and [`schedule`] works out
//! when a template is due.

mod schedule;
mod terms;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use self::schedule::Schedule;
pub use self::terms::Terms;

use crate::base::document::Document;
use crate::base::git::Snapshot;
use crate::base::trace::lenient;
use crate::base::{Error, Result, text};
use crate::knowledge::skill::name_of;
use crate::store::project::Project;

pub const FOLDER: &str = ".penta/tasks";
/// The placeholder in a template's body that is replaced by the text given when a task is queued.
const PLACEHOLDER: &str = "{{text}}";
const KEYS: [&str; 12] = [
    "description",
    "schedule",
    "time_zone",
    "after",
    "priority",
    "agent",
    "kernel",
    "timeout_seconds",
    "retries",
    "check",
    "must_change",
    "must_mend",
];

macro_rules! built_in {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../../templates/tasks/", $name, ".md")))),*]
    };
}

/// The templates that come with penta, which the watcher queues. A project's template of the same
/// name replaces a built-in one.
const BUILT_IN: [(&str, &str); 5] =
    built_in!["fix-check", "fix-files", "fix-wiki", "investigate", "review-memory"];

/// A task template whose file has been read and validated.
#[derive(Debug, Clone, Serialize)]
pub struct Template {
    pub name: String,
    /// The path of the template's file, or `None` for a template that comes with penta.
    pub path: Option<String>,
    pub description: String,
    pub schedule: Option<Schedule>,
    /// The templates whose tasks are queued along with this template's task, and are done first.
    pub after: Vec<String>,
    #[serde(flatten)]
    pub terms: Terms,
    #[serde(skip)]
    body: String,
}

/// The keys of a task template's front matter that describe and schedule the template, as opposed
/// to the [`Terms`] that say how its task is done.
#[derive(Default, Deserialize)]
#[serde(default)]
struct TemplateKeys {
    description: Option<String>,
    schedule: Option<String>,
    time_zone: Option<String>,
    #[serde(deserialize_with = "lenient::list")]
    after: Vec<String>,
}

/// All the task templates by name, including the invalid ones. An invalid template blocks only the
/// templates that depend on it.
pub struct Registry {
    by_name: BTreeMap<String, Result<Template>>,
}

/// Lists the task templates that can be used, and warns of each one that cannot.
pub fn templates(project: &Project) -> Result<Vec<Template>> {
    Ok(Registry::read(&project.files()?)?.all().filter_map(|it| project.or_warn(it)).collect())
}

pub fn is_template(path: &str) -> bool {
    path.ends_with(".md") && !path.ends_with("/README.md")
}

impl Registry {
    pub fn read(files: &Snapshot<'_>) -> Result<Self> {
        let built_in = BUILT_IN.map(|(name, text)| {
            let template = Document::parse(name, text).and_then(|file| Template::read(&file));
            (name.to_owned(), template.map(|it| Template { path: None, ..it }))
        });
        let paths = files.list_through(FOLDER)?.into_iter();
        let paths = paths.filter(|it| is_template(it));
        let own = paths.filter_map(|path| {
            let file = Document::read(files, &path).transpose()?;
            Some((name_of(&path).to_owned(), file.and_then(|file| Template::read(&file))))
        });
        Ok(Self { by_name: built_in.into_iter().chain(own).collect() })
    }

    /// Lists each task template, or the reason why it cannot be used.
    pub fn all(&self) -> impl Iterator<Item = Result<Template>> {
        self.by_name
            .keys()
            .filter_map(|name| self.chain(name).map(|mut it| it.pop().cloned()).transpose())
    }

    /// Lists the templates that a template depends on through `after`, each once and in the order
    /// in which to do them, and then the template itself.
    pub fn chain(&self, name: &str) -> Result<Vec<&Template>> {
        let mut chain = Vec::new();
        self.visit(name, &mut Vec::new(), &mut chain)?;
        Ok(chain)
    }

    /// Adds a template to `chain` after its dependencies. `ancestors` holds the templates that led
    /// to this one, by which a cycle is detected.
    fn visit<'r>(
        &'r self,
        name: &str,
        ancestors: &mut Vec<&'r Template>,
        chain: &mut Vec<&'r Template>,
    ) -> Result<()> {
        let placed = |error: Error| match ancestors.last().and_then(|it| it.path.as_ref()) {
            Some(path) => error.in_file(path),
            None => error,
        };
        let template = self.by_name.get(name).ok_or_else(|| placed(self.unknown(name)))?;
        let template = template.as_ref().map_err(Error::clone)?;
        if let Some(first) = ancestors.iter().position(|it| it.name == name) {
            let names: Vec<_> =
                ancestors[first..].iter().map(|it| &*it.name).chain([name]).collect();
            let error = Error::new(format!("a dependency cycle: {}", names.join(" after ")));
            return Err(placed(error.hint("take one of these out of its `after`")));
        }
        if chain.iter().all(|it| it.name != name) {
            ancestors.push(template);
            template.after.iter().try_for_each(|name| self.visit(name, ancestors, chain))?;
            chain.extend(ancestors.pop());
        }
        Ok(())
    }

    fn unknown(&self, name: &str) -> Error {
        let hint = match text::nearest(name, self.by_name.keys().map(String::as_str)) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "`penta task templates` shows what there is".into(),
        };
        Error::new(format!("there is no task template {}", text::code(name, 80))).hint(hint)
    }
}

impl Template {
    pub fn read(file: &Document) -> Result<Self> {
        if let Some(key) = file.fields()?.keys().find(|key| !KEYS.contains(&key.as_str())) {
            let error = file.error_at(key, format!("a task template has no `{key}`"));
            return Err(error.hint(format!("its keys are {}", KEYS.join(", "))));
        }
        let TemplateKeys { description, schedule, time_zone, after } = file.data()?;
        let body = file.body().trim().replace("\r\n", "\n").replace("{{ text }}", PLACEHOLDER);
        let Some(first_line) = body.lines().next() else {
            let error = Error::new("this template has no text").in_file(file.path());
            return Err(error.hint("write the task below the front matter"));
        };
        if schedule.is_some() && body.contains(PLACEHOLDER) {
            let error = file
                .error_at("schedule", format!("a schedule has nothing to put in {PLACEHOLDER}"));
            return Err(error.hint("write the task out in full"));
        }
        Ok(Self {
            name: name_of(file.path()).into(),
            path: Some(file.path().into()),
            description: description.unwrap_or_else(|| text::line(first_line, 100)),
            schedule: schedule.map(|it| Schedule::read(file, it, time_zone)).transpose()?,
            terms: file.data()?,
            after,
            body,
        })
    }

    /// Returns a template's body with `given` in place of `{{text}}`, or appended if the body has
    /// no such placeholder.
    pub fn filled(&self, given: &str) -> Result<String> {
        match (self.body.contains(PLACEHOLDER), given) {
            (true, "") => Err(Error::new(format!("the template `{}` needs a text", self.name))
                .hint(format!("add one: penta task add --template {} TEXT", self.name))),
            (true, _) => Ok(self.body.replace(PLACEHOLDER, given)),
            (false, _) => Ok(format!("{}\n\n{given}", self.body).trim_end().into()),
        }
    }
}
