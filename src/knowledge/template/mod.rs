//! Task templates: tasks that are written once and queued many times.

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
const SLOT: &str = "{{text}}";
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

/// What `watch` queues. A file of the same name takes the place of one.
const BUILT_IN: [(&str, &str); 5] =
    built_in!["fix-check", "fix-files", "fix-wiki", "investigate", "review-memory"];

#[derive(Debug, Clone, Serialize)]
pub struct Template {
    pub name: String,
    /// Absent for one that comes with penta.
    pub path: Option<String>,
    pub description: String,
    pub schedule: Option<Schedule>,
    /// The templates whose tasks are queued with its own, and done first.
    pub after: Vec<String>,
    #[serde(flatten)]
    pub terms: Terms,
    #[serde(skip)]
    body: String,
}

/// What a template has beside its [`Terms`].
#[derive(Default, Deserialize)]
#[serde(default)]
struct Heading {
    description: Option<String>,
    schedule: Option<String>,
    time_zone: Option<String>,
    #[serde(deserialize_with = "lenient::list")]
    after: Vec<String>,
}

/// By name. A broken one is in the way only of those that need it.
pub struct Registry(BTreeMap<String, Result<Template>>);

/// Those that can be used. Each of the others is a warning.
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
        Ok(Self(built_in.into_iter().chain(own).collect()))
    }

    /// Each one, or why it cannot be used.
    pub fn all(&self) -> impl Iterator<Item = Result<Template>> {
        self.0
            .keys()
            .filter_map(|name| self.chain(name).map(|mut it| it.pop().cloned()).transpose())
    }

    /// All that a template comes after, each once and in an order to do them in, and then itself.
    pub fn chain(&self, name: &str) -> Result<Vec<&Template>> {
        let mut chain = Vec::new();
        self.visit(name, &mut Vec::new(), &mut chain).map(|()| chain)
    }

    fn visit<'r>(
        &'r self,
        name: &str,
        way: &mut Vec<&'r Template>,
        chain: &mut Vec<&'r Template>,
    ) -> Result<()> {
        let placed = |error: Error| match way.last().and_then(|it| it.path.as_ref()) {
            Some(path) => error.in_file(path),
            None => error,
        };
        let template = self.0.get(name).ok_or_else(|| placed(self.unknown(name)))?;
        let template = template.as_ref().map_err(Error::clone)?;
        if let Some(first) = way.iter().position(|it| it.name == name) {
            let names: Vec<_> = way[first..].iter().map(|it| &*it.name).chain([name]).collect();
            let error = Error::new(format!("a dependency cycle: {}", names.join(" after ")));
            return Err(placed(error.hint("take one of these out of its `after`")));
        }
        if chain.iter().all(|it| it.name != name) {
            way.push(template);
            template.after.iter().try_for_each(|name| self.visit(name, way, chain))?;
            chain.extend(way.pop());
        }
        Ok(())
    }

    fn unknown(&self, name: &str) -> Error {
        let hint = match text::nearest(name, self.0.keys().map(String::as_str)) {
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
        let Heading { description, schedule, time_zone, after } = file.data()?;
        let body = file.body().trim().replace("\r\n", "\n").replace("{{ text }}", SLOT);
        let Some(first_line) = body.lines().next() else {
            let error = Error::new("this template has no text").in_file(file.path());
            return Err(error.hint("write the task below the front matter"));
        };
        if schedule.is_some() && body.contains(SLOT) {
            let error =
                file.error_at("schedule", format!("a schedule has nothing to put in {SLOT}"));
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

    /// Its text, with `given` in its slot, or else at its end.
    pub fn filled(&self, given: &str) -> Result<String> {
        match (self.body.contains(SLOT), given) {
            (true, "") => Err(Error::new(format!("the template `{}` needs a text", self.name))
                .hint(format!("add one: penta task add --template {} TEXT", self.name))),
            (true, _) => Ok(self.body.replace(SLOT, given)),
            (false, _) => Ok(format!("{}\n\n{given}", self.body).trim_end().into()),
        }
    }
}
