//! Writes a lesson's advice as a rule in Chinese.

use super::{code, errors, list, quote};
use crate::learning::gepa::material::FILE_EDIT;
use crate::learning::gepa::patterns::{Advice, Habit, Relation, Remedy};

pub fn rule(advice: &Advice) -> String {
    match advice {
        Advice::Recover { command, errors, remedy, never_repeat } => {
            let warning = if *never_repeat { "不要原样重复调用。" } else { "" };
            format!("{}，{}。{warning}", when(command, errors), act(remedy))
        }
        Advice::Refrain { command, errors, remedy: None } => {
            format!("{}，不要原样重复调用。先修改调用，或查明原因。", when(command, errors))
        }
        Advice::Refrain { command, errors, remedy: Some(remedy) } => {
            let attempt = match remedy {
                Remedy::Steps { commands, .. } => format!("运行 {}", list(commands, " 和 ")),
                other => act(other),
            };
            format!("{}，不要{attempt}，这解决不了问题。", when(command, errors))
        }
        Advice::NeverRepeat { tool, example } => {
            format!(
                "{} 调用失败时（例如 {}），不要原样重复。先修改调用，或查明原因。",
                code(tool),
                code(example)
            )
        }
        Advice::Adopt(habit) => format!("{}。", adopt(habit)),
        Advice::Avoid(Habit { subject, relation: Relation::OptionOf(command), .. }) => {
            format!("运行{}时避免加上 {}，它常伴随失败。", named(command), code(subject))
        }
        Advice::Avoid(habit) => format!("避免使用 {}，它常伴随失败。", code(&habit.subject)),
        Advice::Prefer { habit, over: Some(over) } => {
            format!("{}，而不是 {}，结果相同而开销更小。", adopt(habit), code(over))
        }
        Advice::Prefer { habit, over: None } => format!("{}，结果相同而开销更小。", adopt(habit)),
    }
}

fn when(command: &str, all: &[String]) -> String {
    let how = errors(all, " 或 ").map_or("失败".into(), |errors| format!("报错 {errors} "));
    format!("当 {} {how}时", code(command))
}

fn act(remedy: &Remedy) -> String {
    match remedy {
        Remedy::Steps { commands, corrects } => {
            let then = if *corrects { "根据结果修正调用" } else { "重试" };
            format!("先运行 {}，再{then}", list(commands, " 和 "))
        }
        Remedy::With(flag) => format!("加上 {} 重试", code(flag)),
        Remedy::Without(flag) => format!("去掉 {} 重试", code(flag)),
        Remedy::Swap { from, to } => format!("把 {} 换成 {} 重试", code(from), code(to)),
        Remedy::After(command) => format!("在前面加上 {}", code(&format!("{command} &&"))),
        Remedy::Through(wrapper) => format!("通过 {} 运行", code(wrapper)),
        Remedy::Instead { command, under: None } => format!("改用 {}", code(command)),
        Remedy::Instead { command, under: Some(folder) } => {
            format!("对 {} 下的路径改用 {}", code(folder), code(command))
        }
        Remedy::Retry { times, fallback } => {
            let then = fallback.as_ref().map(|it| format!("。如果仍然失败，{}", act(it)));
            format!("最多重试 {times} 次{}", then.unwrap_or_default())
        }
    }
}

fn adopt(Habit { subject, relation, .. }: &Habit) -> String {
    let subject = code(subject);
    match relation {
        Relation::Used => format!("使用 {subject}"),
        Relation::OptionOf(command) => format!("运行{}时加上 {subject}", named(command)),
        Relation::Before(other) => format!("在{}之前使用 {subject}", named(other)),
        Relation::After(other) => format!("在{}之后使用 {subject}", named(other)),
    }
}

fn named(command: &str) -> String {
    if command == FILE_EDIT {
        "修改文件".into()
    } else {
        format!(" {} ", code(&quote::command(command)))
    }
}
