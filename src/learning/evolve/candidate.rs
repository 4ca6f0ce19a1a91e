//! Defines a candidate: a version of the skill that `gepa evolve` tries out, described by its edits
//! to the original skill.

use std::collections::BTreeSet;

use crate::base::Result;
use crate::base::document::{Document, Revision};

/// A version of the evolving skill, with the edits that make it from the original.
#[derive(Debug, Clone)]
pub struct Candidate {
    /// The edits to the original skill. No edit in the list undoes or changes an earlier edit.
    pub edits: Vec<Revision>,
    pub skill: Document,
}

impl Candidate {
    /// Makes a candidate by applying `edits` to the skill `start`. Adopting the candidate applies
    /// the same edits in the same way, so what lands is what was measured.
    pub fn of(start: &Document, edits: Vec<Revision>) -> Result<Self> {
        let skill = edits.iter().try_fold(start.clone(), |skill, edit| skill.revised(edit))?;
        Ok(Self { edits, skill })
    }

    /// Returns the edits that make this version of the skill, followed by the edits in `further`.
    /// Edits to the same line are combined, and dropped if they cancel out.
    pub fn edits_followed_by(&self, further: &[Revision]) -> Vec<Revision> {
        let mut edits = self.edits.clone();
        for edit in further {
            let is_same_line = |it: &&mut Revision| match &edit.old {
                Some(_) => it.new == edit.old,
                None => it.new.is_none() && it.old == edit.new,
            };
            match edits.iter_mut().find(is_same_line) {
                Some(earlier) => earlier.new.clone_from(&edit.new),
                None => edits.push(edit.clone()),
            }
        }
        edits.retain(|edit| edit.old != edit.new);
        edits
    }

    /// Merges the edits of two versions of a skill, taking each section from the version that
    /// changed it since their common `ancestor`. Where both changed a section, the edits of `self`
    /// stay, and gain the lines that only `other` added.
    pub fn merged(&self, other: &Self, ancestor: &Self) -> Vec<Revision> {
        let sections = [self, other].into_iter().flat_map(|it| &it.edits).map(|it| &it.section);
        let of_section = |section| {
            let [ours, theirs, common] = [self, other, ancestor].map(|it| it.edits_in(section));
            if ours == common {
                return theirs;
            }
            let is_new = |edit: &&Revision| {
                edit.old.is_none() && !common.contains(edit) && !ours.contains(edit)
            };
            [ours.clone(), theirs.into_iter().filter(is_new).collect()].concat()
        };
        BTreeSet::from_iter(sections).into_iter().flat_map(of_section).cloned().collect()
    }

    fn edits_in(&self, section: &String) -> Vec<&Revision> {
        self.edits.iter().filter(|edit| edit.section == *section).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::{Candidate, Document, Revision};

    fn edit(section: &str, old: &str, new: &str) -> Revision {
        let words = |text: &str| Some(text.to_owned()).filter(|it| !it.is_empty());
        Revision { section: section.into(), old: words(old), new: words(new) }
    }

    fn after(edits: &[Revision]) -> Candidate {
        let start = Document::parse("s.md", "## A\n\n- a\n\n## B\n\n- b\n").unwrap();
        let edits = Candidate::of(&start, Vec::new()).unwrap().edits_followed_by(edits);
        Candidate::of(&start, edits).unwrap()
    }

    #[test]
    fn edits_to_one_line_become_one_or_none() {
        let edits =
            [edit("A", "", "x"), edit("A", "x", "y"), edit("B", "b", ""), edit("B", "", "b")];
        assert_eq!(after(&edits).edits, [edit("A", "", "y")]);
    }

    #[test]
    fn a_merge_takes_each_section_from_the_side_that_changed_it() {
        let common = [edit("B", "", "shared")];
        let ours = after(&[&common[..], &[edit("A", "a", "ours")]].concat());
        let theirs =
            [edit("B", "shared", "better"), edit("A", "a", "theirs"), edit("A", "", "extra")];
        let merged = ours.merged(&after(&[&common[..], &theirs].concat()), &after(&common));
        assert_eq!(
            after(&merged).skill.text(),
            "## A\n\n- ours\n- extra\n\n## B\n\n- b\n- better\n"
        );
    }
}
