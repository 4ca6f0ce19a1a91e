//! Finds where in a gate's deliverable its sensitive operations and its findings are. The journal
//! holds only what was found, so the places come from the copy on this machine.

use serde::Serialize;

use super::deliverable::{Deliverable, Part};
use super::finding::Severity;
use super::policy::Policy;
use super::sensitive::{self, Search};
use super::{copies, log};
use crate::base::{Result, text};
use crate::store::project::Project;

/// The most characters that are quoted of a deliverable's line when a gate shows where a finding
/// is.
const MAX_LINE: usize = 300;

/// A sensitive operation or a reviewer's finding in a gate's deliverable, with the file and line
/// where it is.
#[derive(Debug, Serialize)]
pub struct Located {
    /// The severity of a finding. A sensitive operation has none.
    severity: Option<Severity>,
    what: String,
    /// Where in the deliverable the finding or sensitive operation is. It is `None` if the
    /// deliverable is not on this machine, or the finding quotes nothing from it.
    pub place: Option<Place>,
}

#[derive(Debug, Serialize)]
pub struct Place {
    /// The path of the file in which a gate found something, or a label such as "the answer" if it
    /// was found in the task or the answer.
    name: String,
    line: Option<usize>,
    /// The text of the line in which a gate found something, with secrets redacted.
    pub text: Option<String>,
}

/// Lists the sensitive operations and then the findings of the gate whose id starts with `id`. An
/// operation that is in several places is listed for each.
pub fn locate(project: &Project, id: &str) -> Result<Vec<Located>> {
    let gate = log::read(project, id)?;
    let work = copies::current(project, &gate).unwrap_or_default();
    let search = Policy::read(project)?.sensitive;
    let mut found = Vec::new();
    let mut add = |what: String, place| found.push(Located { severity: None, what, place });

    let mut unplaced = gate.opening.sensitive.clone();
    let in_task = search.in_task(&work.task, gate.opening.classification.class);
    let task = || Place { name: "the task".into(), line: None, text: None };
    let mut places = Vec::from_iter(in_task.into_iter().map(|it| (it, task())));
    for part in &work.parts {
        let lines = lines_of_operations(&search, part);
        places.extend(lines.into_iter().map(|(it, line)| (it, Place::of(project, part, line))));
    }
    for (operation, place) in places {
        let name = sensitive::name(project, &operation);
        if gate.opening.sensitive.contains(&name) {
            unplaced.retain(|it| *it != name);
            add(name, Some(place));
        }
    }
    unplaced.into_iter().for_each(|name| add(name, None));

    found.extend(gate.findings().into_iter().map(|it| Located {
        place: place_of_quote(project, &work, &it.quote),
        severity: Some(it.severity),
        what: it.problem,
    }));
    Ok(found)
}

/// Lists the sensitive operations in one part of a deliverable, each with the position of its line
/// if that can be told. A line that the change left as it was does not count.
fn lines_of_operations(search: &Search, part: &Part) -> Vec<(String, Option<usize>)> {
    let mut found = Vec::new();
    for operation in search.in_part(part) {
        let first_word = operation.split_whitespace().next().unwrap_or_default().to_lowercase();
        let is_old =
            |line: &str| part.before.iter().flat_map(|it| it.lines()).any(|old| old == line);
        let is_taken = |at: usize| found.contains(&(operation.clone(), Some(at)));
        let lines = part.text.iter().flat_map(|it| it.lines()).enumerate();
        let mut candidates = lines.filter(|&(at, line)| {
            line.to_lowercase().contains(&first_word) && !is_taken(at) && !is_old(line)
        });
        // A statement that spans several lines is not found in any one of them.
        let has_it_alone = |&(_, line): &(usize, &str)| {
            let alone = Part { path: part.path.clone(), text: Some(line.into()), before: None };
            search.in_part(&alone).contains(&operation)
        };
        let line = candidates.clone().find(has_it_alone).or_else(|| candidates.next());
        found.push((operation, line.map(|(at, _)| at)));
    }
    found
}

fn place_of_quote(project: &Project, work: &Deliverable, quote: &str) -> Option<Place> {
    let opening = quote.lines().map(str::trim).find(|line| !line.is_empty())?;
    work.parts.iter().find_map(|part| {
        let at = part.text.as_ref()?.lines().position(|line| line.contains(opening))?;
        Some(Place::of(project, part, Some(at)))
    })
}

impl Place {
    /// Describes a place in one part of a deliverable by the part's name and, if `at` is given, by
    /// the number and text of that line. `at` counts from 0.
    fn of(project: &Project, part: &Part, at: Option<usize>) -> Self {
        let line = at.and_then(|at| part.text.as_ref()?.lines().nth(at));
        Self {
            name: part.path.clone().unwrap_or_else(|| "the answer".into()),
            line: at.map(|at| at + 1),
            text: line.map(|it| text::line(&project.redactor().text(it), MAX_LINE)),
        }
    }
}
