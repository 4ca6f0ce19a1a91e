//! Adds penta's context to a sub-agent's task and removes it again, for hosts that take a context
//! in no other way.

/// Puts a context before a sub-agent's task. The host then stores the two together as the task.
pub fn with_context(task: &str, context: &str) -> String {
    format!(
        "<penta_context>\n{}</penta_context>\n\n{task}",
        context.replace("</penta_context", "< /penta_context")
    )
}

/// Returns a task without the context that [`with_context`] put before it.
pub fn without_context(task: &str) -> String {
    let after = task
        .trim_start()
        .strip_prefix("<penta_context>")
        .and_then(|it| it.split_once("</penta_context>"));
    after.map_or(task, |(_, task)| task).trim().to_owned()
}
