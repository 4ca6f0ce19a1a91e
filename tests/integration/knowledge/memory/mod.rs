//! Memory, and what is built on it: search, context, the relay and routing.

mod compact;
mod context;
mod notes;
mod relay;
mod routing;
mod search;
mod tenants;

use crate::support::sandbox::Sandbox;

impl Sandbox {
    /// Adds a note, and returns its id.
    #[track_caller]
    pub fn note(&self, text: &str, options: &[&str]) -> String {
        self.json(&[&["memory", "add", text], options].concat())["id"].as_str().unwrap().into()
    }

    /// Gives an agent a stage by hand, uncommitted.
    pub fn stage(&self, agent: &str, stage: &str) {
        let file = format!("---\nstage: {stage}\noverride: {{by: T, reason: a test}}\n---\n");
        self.write(&format!(".memory/agents/{agent}.md"), file);
    }

    #[track_caller]
    pub fn context(&self, agent: &str, task: &str, options: &[&str]) -> String {
        self.penta(&[&["context", agent, "--task", task], options].concat()).ok().stdout
    }

    /// Puts a rule into a skill, as an accepted suggestion would.
    pub fn adopt(&self, id: &str, agent: &str, skill: &str, rule: &str) {
        let target = format!(".claude/skills/{skill}/SKILL.md");
        let front =
            format!("id: {id}\nkind: recovery\nrule: {rule}\ntarget: {target}\nagents: [{agent}]");
        self.write(&format!(".gepa/applied/{id}.md"), format!("---\n{front}\n---\n"));
        let old = std::fs::read_to_string(self.path(&target)).unwrap_or_else(|_| {
            format!("---\nname: {skill}\ndescription: All about {skill}.\n---\n\n## Lessons from past runs\n\n")
        });
        self.write(&target, format!("{old}- {rule} <!-- penta:{id} -->\n"));
    }

    #[track_caller]
    pub fn accept(&self, args: &[&str]) {
        self.penta(&["review", "accept", self.json(args)["branch"].as_str().unwrap()]).ok();
    }
}

/// Asserts which of some texts are in another.
#[track_caller]
pub fn holds(text: &str, present: &[&str], absent: &[&str]) {
    present.iter().for_each(|it| assert!(text.contains(it), "no {it:?} in\n{text}"));
    absent.iter().for_each(|it| assert!(!text.contains(it), "{it:?} is in\n{text}"));
}
