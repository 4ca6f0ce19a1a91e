//! Writes a lesson's advice as a rule in Chinese. Start with [`rule`]. `topic` writes the rules
//! for topics.

mod topic;

pub use topic::{absent, commands, linter, preventive, when_blocked, writable_folder};

use super::{code, errors, list};
use crate::base::trace::quote;
use crate::base::trace::response::Response;
use crate::learning::gepa::material::FILE_EDIT;
use crate::learning::gepa::patterns::{Advice, Habit, Relation, Remedy};
use crate::learning::topics::cure::ROOT;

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
    let command = if command.is_empty() { "命令".into() } else { format!(" {} ", code(command)) };
    format!("当{command}{how}时")
}

fn act(remedy: &Remedy) -> String {
    match remedy {
        Remedy::Steps { commands, corrects } => {
            let then = if *corrects { "根据结果修正调用" } else { "重试" };
            format!("先运行 {}，再{then}", list(commands, " 和 "))
        }
        Remedy::Change(response) => change(response),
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

/// Writes, in Chinese, the part of a rule that says how to change a call that has failed.
fn change(response: &Response) -> String {
    let subject = code(response.subject());
    match response {
        Response::Repeat => "重试".into(),
        Response::Step(_) => format!("先运行 {subject}，再重试"),
        Response::Variable(it) if !it.contains('=') => format!("把 {subject} 指向可写的临时目录"),
        Response::With(_) | Response::Variable(_) => format!("加上 {subject} 重试"),
        Response::Without(_) | Response::Unwrapped(_) => format!("去掉 {subject} 重试"),
        Response::Swap(from, _) | Response::Reshape(from, _) => {
            format!("把 {} 换成 {subject} 重试", code(from))
        }
        Response::After(command) => format!("在前面加上 {}", code(&format!("{command} &&"))),
        Response::Quote => "给参数加上引号".into(),
        Response::InFolder(folder) => format!("在{}下运行", named_folder(folder)),
        Response::AskApproval => "申请批准在沙箱外运行".into(),
        Response::Instead(_) => format!("改用 {subject}"),
        Response::Through(_) => format!("通过 {subject} 运行"),
    }
}

fn named_folder(folder: &str) -> String {
    if folder == ROOT { "仓库根目录".into() } else { format!(" {} 目录", code(folder)) }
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
