//! Writes the rule for a topic in Chinese.

use super::named_folder;
use crate::base::trace::failure::{CheckKind, check_kind};
use crate::base::trace::response::Response;
use crate::learning::gepa::wording::{code, list};
use crate::learning::topics::command::{ProjectCommand, Purpose};
use crate::learning::topics::cure::{Absent, Linter, Observed, Sort};

/// Writes a rule in Chinese that says how to avoid a failure. `error` is the failure's error as a
/// code span.
pub fn preventive(cure: &Observed, error: Option<String>) -> Option<String> {
    let subjects: Vec<_> = cure.changes.iter().map(|it| it.subject().to_owned()).collect();
    let all = list(&subjects, " 和 ");
    let commands = match &cure.commands[..] {
        [] => "命令".to_owned(),
        some => format!(" {} ", list(some, "、")),
    };
    let advice = match cure.changes.first()? {
        Response::Repeat => return None,
        Response::Step(step) if check_kind(step.name()) == Some(CheckKind::Install) => {
            format!("在新的检出目录或工作树中先运行 {all}")
        }
        Response::Step(_) => format!("运行{commands}之前先运行 {all}"),
        Response::With(_) => match &cure.path {
            Some(path) => format!("对 {} 运行{commands}时加上 {all}", code(path)),
            None => format!("运行{commands}时加上 {all}"),
        },
        Response::Without(_) => format!("运行{commands}时不要加 {all}"),
        Response::Unwrapped(_) => format!("不要在{commands}前加 {all}"),
        Response::Swap(from, _) => format!("用 {all}，不要用 {}", code(from)),
        Response::Reshape(..) => {
            let pair = |change: &Response| match change {
                Response::Reshape(from, to) => {
                    Some(format!("用 {}，不要用 {}", code(to), code(from)))
                }
                _ => None,
            };
            let pairs = Vec::from_iter(cure.changes.iter().filter_map(pair)).join("；");
            format!("运行{commands}时{pairs}")
        }
        Response::After(command) => {
            format!("在{commands}前面加上 {}", code(&format!("{command} &&")))
        }
        Response::Quote => "含有空格或 `*`、`?`、`[`、`&` 等符号的参数要加引号".into(),
        Response::InFolder(folder) => format!("在{}下运行{commands}", named_folder(folder)),
        Response::Variable(it) if it.contains('=') => format!("运行{commands}时设置 {all}"),
        Response::Variable(_) => format!("运行{commands}时把 {all} 指向可写的临时目录"),
        Response::AskApproval => format!("{}需要申请批准在沙箱外运行", commands.trim_start()),
        Response::Instead(_) => format!("用 {all}，不要用{commands}"),
        Response::Through(_) => format!("通过 {all} 运行{commands}"),
    };
    let reason = error.map(|error| format!("，否则会报错 {error}"));
    Some(format!("{}{}。", advice.trim_end(), reason.unwrap_or_default()))
}

/// Writes a rule in Chinese that says what to do when a sandbox blocks a command. `commands` are
/// those that it has blocked.
pub fn when_blocked(commands: &[String]) -> String {
    let such_as = (!commands.is_empty()).then(|| format!(" {} 等", list(commands, "、")));
    format!("当{}命令被沙箱拦下时，申请批准在沙箱外运行。", such_as.unwrap_or_default())
}

/// Writes a rule in Chinese that says which environment variables to set when a sandbox keeps
/// commands from writing to a folder.
pub fn writable_folder(variables: &[String]) -> String {
    format!("在沙箱中把 {} 指向可写的临时目录：默认目录在沙箱中是只读的。", list(variables, " 和 "))
}

/// Writes a rule in Chinese that says that an option, script, skill or file does not exist.
pub fn absent(Absent { sort, name, instead }: &Absent) -> String {
    let name = code(name);
    let fact = match sort {
        Sort::File => format!("本项目没有 {name}"),
        Sort::OptionOf(command) => format!("不要给 {} 传 {name}：它没有这个选项", code(command)),
        Sort::FieldOf(command) => format!("不要向 {} 请求 {name}：它没有这个字段", code(command)),
        Sort::TaskOf(runner) => format!("本项目的 {} 没有 {name}", code(runner)),
        Sort::Skill => format!("不要把 {name} 当作技能或子智能体调用：它并不存在"),
    };
    let advice = instead.as_deref().map(|it| format!("改用 {}。", code(it)));
    format!("{fact}。{}", advice.unwrap_or_default())
}

/// Writes a rule in Chinese that says how to pass a linter or a format check.
pub fn linter(Linter { name, check, fixer, rules, messages }: &Linter) -> String {
    let advice = match (fixer.as_deref().map(code), check.as_deref().map(code)) {
        (Some(fixer), Some(check)) => format!("修改后先运行 {fixer}，再运行 {check}。"),
        (Some(fixer), None) => format!("修改后先运行 {fixer}，再提交。"),
        (None, Some(check)) => format!("代码要能通过 {check}，完成前运行一次。"),
        (None, None) => format!("代码要能通过 {} 的检查。", name.as_deref().unwrap_or("linter")),
    };
    let described = rules.iter().map(|rule| match messages.get(rule) {
        Some(message) => format!("{}（{message}）", code(rule)),
        None => code(rule),
    });
    let broken = (!rules.is_empty())
        .then(|| format!("最常违反的规则：{}。", Vec::from_iter(described).join("、")));
    format!("{advice}{}", broken.unwrap_or_default())
}

/// Writes a rule in Chinese that says which commands the project is built and checked with.
pub fn commands(project: &ProjectCommand) -> String {
    let lines: Vec<_> = project.needed.iter().map(|(_, line)| line.clone()).collect();
    if project.before_commit {
        return format!("提交前运行 {}。", list(&lines, "，再运行 "));
    }
    format!("{}用 {}。", aim(project.purpose()), list(&lines, "，再用 "))
}

fn aim(purpose: Purpose) -> &'static str {
    match purpose {
        Purpose::Install => "安装依赖",
        Purpose::Generate => "生成代码",
        Purpose::Migrate => "迁移数据库",
        Purpose::Format => "格式化",
        Purpose::Lint => "静态检查",
        Purpose::TypeCheck => "类型检查",
        Purpose::Build => "构建",
        Purpose::Test => "测试",
        Purpose::AllChecks => "运行全部检查",
        Purpose::Integration => "集成测试",
        Purpose::EndToEnd => "端到端测试",
        Purpose::Release => "发布",
        Purpose::Other => "常用任务",
    }
}
