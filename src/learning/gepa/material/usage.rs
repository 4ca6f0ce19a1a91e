//! Which tools and commands a run chose to use, and when.

use crate::base::trace::action::{Action, Effect, Style};
use crate::base::trace::{Call, Reply};

/// Stands for any shell command that writes a file, such as `cat > f` or `sed -i`.
pub const FILE_EDIT: &str = "(edit)";

pub struct Use {
    pub tool: Box<str>,
    pub name: Box<str>,
    /// The options that it was ever given.
    pub flags: Vec<Box<str>>,
    /// The first and the last turn in which it was called, counted in the run's uses.
    pub first: u32,
    pub last: u32,
    pub times: u32,
    pub effect: Effect,
    pub failed: bool,
}

/// What was called in response to an error belongs to the lessons about that error.
pub fn add(calls: &[Call<'_>], actions: &[Action], responding: &[bool], uses: &mut Vec<Use>) {
    let start = uses.iter().map(|it| it.last).max().unwrap_or(0);
    let chosen = calls.iter().zip(actions).zip(responding).filter(|(_, responding)| !**responding);
    for ((call, action), _) in chosen.filter(|((call, action), _)| {
        call.reply != Reply::Stopped && !action.head.is_empty() && !action.is_idle()
    }) {
        let is_edit = action.effect == Effect::EditsFiles && action.style == Style::Shell;
        let (name, turn) =
            (if is_edit { FILE_EDIT } else { &action.head }, start + call.turn as u32);
        let at = uses.iter().position(|it| *it.name == *name).unwrap_or_else(|| {
            let (flags, effect) = (Vec::new(), action.effect);
            uses.push(Use {
                tool: call.tool.into(),
                name: name.into(),
                flags,
                first: turn,
                last: turn,
                times: 0,
                effect,
                failed: false,
            });
            uses.len() - 1
        });
        let known = &mut uses[at];
        (known.last, known.times) = (turn, known.times + 1);
        known.failed |= matches!(call.reply, Reply::Error(_));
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
