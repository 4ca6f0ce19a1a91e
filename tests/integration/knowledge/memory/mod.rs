//! Tests memory and what is built on it: search, context, relayed results and routing. This file
//! has the helpers that write notes, stages and rules, which tests in other folders use too.

mod compact;
mod context;
mod notes;
mod relay;
mod routing;
mod search;
mod tenants;

use crate::support::sandbox::Sandbox;

impl Sandbox {
    /// Adds a note with `penta memory add`, and returns its id.
    #[track_caller]
    pub fn add_note(&self, text: &str, options: &[&str]) -> String {
        self.json(&[&["memory", "add", text], options].concat())["id"].as_str().unwrap().into()
    }

    /// Writes an agent file that sets the stage by override, and leaves the file uncommitted.
    pub fn set_stage(&self, agent: &str, stage: &str) {
        let file = format!("---\nstage: {stage}\noverride: {{by: T, reason: a test}}\n---\n");
        self.write(&format!(".memory/agents/{agent}.md"), file);
    }

    /// Returns the text that `penta context` gives an agent for a task.
    #[track_caller]
    pub fn context(&self, agent: &str, task: &str, options: &[&str]) -> String {
        self.penta(&[&["context", agent, "--task", task], options].concat()).ok().stdout
    }

    /// Writes a rule into a skill and records it as applied, as accepting a suggestion would.
    pub fn adopt_rule(&self, id: &str, agent: &str, skill: &str, rule: &str) {
        let target = format!(".claude/skills/{skill}/SKILL.md");
        let front_matter =
            format!("id: {id}\nkind: recovery\nrule: {rule}\ntarget: {target}\nagents: [{agent}]");
        self.write(&format!(".gepa/applied/{id}.md"), format!("---\n{front_matter}\n---\n"));
        let old = std::fs::read_to_string(self.path(&target)).unwrap_or_else(|_| {
            format!("---\nname: {skill}\ndescription: All about {skill}.\n---\n\n## Lessons from past runs\n\n")
        });
        self.write(&target, format!("{old}- {rule} <!-- penta:{id} -->\n"));
    }

    /// Runs a penta command that proposes a review branch, and accepts that branch.
    #[track_caller]
    pub fn propose_and_accept(&self, args: &[&str]) {
        self.penta(&["review", "accept", self.json(args)["branch"].as_str().unwrap()]).ok();
    }
}

/// Asserts that `text` contains every string in `present` and none in `absent`.
#[track_caller]
pub fn assert_contains(text: &str, present: &[&str], absent: &[&str]) {
    for part in present {
        assert!(text.contains(part), "no {part:?} in\n{text}");
    }
    for part in absent {
        assert!(!text.contains(part), "{part:?} is in\n{text}");
    }
}
