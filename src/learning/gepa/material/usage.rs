//! Records which tools and commands a run chose to use, and when.

use crate::base::trace::action::{Action, Effect, Style};
use crate::base::trace::{Call, Reply};

/// The name that stands for any shell command that writes a file, such as `cat > f` or `sed -i`.
pub const FILE_EDIT: &str = "(edit)";

/// A summary of all of a run's calls to one command.
pub struct Use {
    pub tool: Box<str>,
    pub name: Box<str>,
    /// Every option that the run ever gave to the command.
    pub flags: Vec<Box<str>>,
    /// The turn in which the command was first called, counted from the start of the run.
    pub first: u32,
    /// The turn in which the command was last called.
    pub last: u32,
    pub times: u32,
    pub effect: Effect,
    /// Whether any of a run's calls to this command failed.
    pub failed: bool,
}

/// Adds calls to a run's `uses`. Calls that responded to an error are left out, since they belong
/// to the lessons about that error.
pub fn add(calls: &[Call<'_>], actions: &[Action], responding: &[bool], uses: &mut Vec<Use>) {
    let start = uses.iter().map(|it| it.last).max().unwrap_or(0);
    for ((call, action), &is_response) in calls.iter().zip(actions).zip(responding) {
        if is_response || call.reply == Reply::Stopped || action.head.is_empty() || action.is_idle()
        {
            continue;
        }
        let is_edit = action.effect == Effect::EditsFiles && action.style == Style::Shell;
        let name = if is_edit { FILE_EDIT } else { &action.head };
        let turn = start + call.turn as u32;
        let at = uses.iter().position(|it| *it.name == *name).unwrap_or_else(|| {
            uses.push(Use {
                tool: call.tool.into(),
                name: name.into(),
                flags: Vec::new(),
                first: turn,
                last: turn,
                times: 0,
                effect: action.effect,
                failed: false,
            });
            uses.len() - 1
        });
        let known = &mut uses[at];
        known.last = turn;
        known.times += 1;
        known.failed |= call.reply.failure().is_some();
        let options = action
            .flags
            .iter()
            .filter(|flag| action.effect == Effect::Other && flag.starts_with('-'));
        for flag in options {
            if !known.flags.iter().any(|it| **it == **flag) {
                known.flags.push(flag.as_str().into());
            }
        }
    }
}
