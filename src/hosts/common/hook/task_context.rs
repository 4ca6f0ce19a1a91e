//! Adds penta's context to a sub-agent's task or a tool's result and removes it again, for hosts
//! that take a context in no other way.

/// Wraps the context that penta gives an agent in tags, so that it can later be told from the text
/// around it.
pub fn tagged(context: &str) -> String {
    let context = context.replace("</penta_context", "< /penta_context");
    format!("<penta_context>\n{context}</penta_context>")
}

/// Returns a tool's result without the [`tagged`] context at its end.
pub fn without_trailing_context(result: &str) -> &str {
    let before = result.strip_suffix("</penta_context>");
    let before = before.and_then(|it| it.rsplit_once("<penta_context>\n"));
    before.map_or(result, |(result, _)| result.trim_end())
}

/// Puts penta's context for a sub-agent before the text of its task. The host then stores the two
/// together as the task.
pub fn with_context(task: &str, context: &str) -> String {
    format!("{}\n\n{task}", tagged(context))
}

/// Returns a task without the context that [`with_context`] put before it.
pub fn without_context(task: &str) -> String {
    let after = task
        .trim_start()
        .strip_prefix("<penta_context>")
        .and_then(|it| it.split_once("</penta_context>"));
    after.map_or(task, |(_, task)| task).trim().to_owned()
}
