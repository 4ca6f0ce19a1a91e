//! Adds a task to the queue. If its template names other templates in `after`, a task is queued for
//! each of those too, to be done first.

use jiff::Timestamp;
use serde::Serialize;

use super::history::TaskLog;
use super::queue::Queue;
use super::step::{Entry, Opening, Step};
use crate::base::{Error, Result, hash, text};
use crate::knowledge::template::{Registry, Template, Terms};
use crate::store::project::Project;

const ID_LENGTH: usize = 12;
const MAX_TEXT: usize = 32_000;

/// A request to queue a task, from a person, a template's schedule or the watcher.
#[derive(Debug, Default)]
pub struct NewTask {
    pub text: String,
    pub template: Option<String>,
    /// An optional key that determines the task's id, so that adding the same key twice, in any
    /// clone, gives one task. Without a key, the task is always new.
    pub key: Option<String>,
    pub priority: Option<i32>,
    /// Prefixes of the ids of the tasks that have to be done first.
    pub after: Vec<String>,
    pub not_before: Option<Timestamp>,
    pub terms: Terms,
}

/// The result of adding a task to the queue.
#[derive(Debug, Serialize)]
pub struct Added {
    pub id: String,
    /// Whether a new task was queued. It is false if a task with the same key already existed.
    pub created: bool,
    /// The ids of the prerequisite tasks that were queued along with this task, because its
    /// template names their templates in `after`.
    pub with: Vec<String>,
}

/// Queues a task, unless a task with the same key exists already.
pub fn add(project: &Project, new: &NewTask, now: Timestamp) -> Result<Added> {
    let given = new.check(project)?;
    let unique = || format!("{now} {} {given}", std::process::id());
    let key = new.key.clone().unwrap_or_else(unique);
    let user = project.tenant.as_ref().map_or("", |it| it.as_str());
    let id_of = |part: &str| hash::of(&[user, &key, part])[..ID_LENGTH].to_owned();
    let id = id_of("");
    let mut log = TaskLog::open(project)?;
    if log.contains(&id)? {
        return Ok(Added { id, created: false, with: Vec::new() });
    }

    let registry = Registry::read(&project.files()?)?;
    let mut earlier = match &new.template {
        Some(name) => registry.chain(name)?,
        None => Vec::new(),
    };
    let own = earlier.pop();
    let after = dependencies(project, &new.after, now)?;
    let first_step = |template: Option<&Template>, terms: Terms, title: &str| -> Result<Entry> {
        let names = template.iter().flat_map(|it| &it.after);
        let opening = Opening {
            title: text::line(&project.redactor().text(title), 100),
            template: template.map(|it| it.name.clone()),
            user: project.tenant.clone(),
            after: after.iter().cloned().chain(names.map(|name| id_of(name))).collect(),
            not_before: new.not_before,
            terms: terms.or(template.map(|it| it.terms.clone()).unwrap_or_default()),
        };
        let text = match template {
            Some(template) => template.filled(&given)?,
            None => given.clone(),
        };
        Ok(Entry::new(project, now, Step::Added(opening.into()), &text))
    };
    let terms = Terms { priority: new.priority.or(new.terms.priority), ..new.terms.clone() };
    let title = given.lines().next().or(own.map(|it| &*it.description)).unwrap_or_default();
    log.add_first(&id, first_step(own, terms.clone(), title)?);
    for template in &earlier {
        let terms =
            Terms { priority: terms.priority, kernel: terms.kernel.clone(), ..Terms::default() };
        let entry = first_step(Some(template), terms, &template.description)?;
        log.add_first(&id_of(&template.name), entry);
    }
    log.commit(&format!("Add task {id}"))?;
    Ok(Added { id, created: true, with: earlier.iter().map(|it| id_of(&it.name)).collect() })
}

/// Tells whether a text has the form of a full task id.
pub(super) fn is_id(text: &str) -> bool {
    text.len() == ID_LENGTH && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Expands the id prefixes that a user typed to the full ids of tasks.
fn dependencies(project: &Project, typed: &[String], now: Timestamp) -> Result<Vec<String>> {
    if typed.is_empty() {
        return Ok(Vec::new());
    }
    Queue::read(project, now)?.full_ids(typed)
}

impl NewTask {
    /// Validates a new task, and returns its text trimmed and without invisible characters.
    fn check(&self, project: &Project) -> Result<String> {
        let given = text::visible(&self.text.replace("\r\n", "\n")).trim().to_owned();
        let has_secret = |text: &str| !project.redactor().secrets(text).is_empty();
        if given.is_empty() && self.template.is_none() {
            return Err(Error::new("the task is empty")
                .hint("say what is to be done, or name a --template"));
        }
        if given.len() > MAX_TEXT {
            return Err(Error::new(format!(
                "the task is over {} bytes long",
                text::number(MAX_TEXT)
            ))
            .hint("commit the details as a file, and name that in the task"));
        }
        if self.terms.check.as_ref().is_some_and(|command| has_secret(&command.to_string())) {
            return Err(Error::new("the check command holds a secret, and tasks are shared")
                .hint("have it read an environment variable"));
        }
        if has_secret(&given) {
            project.warn(Error::new(
                "a secret was taken out of the task, so its agent will not see it",
            ));
        }
        Ok(given)
    }
}
