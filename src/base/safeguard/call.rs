//! Detects whether an agent got past an error by getting round a safeguard.

use serde_json::Value;

use super::command::in_command;
use super::spellings::Bypass;
use crate::base::trace::action::command_line;

/// The length in bytes above which a tool call's argument is taken for content, and is not examined
/// as a setting that may switch a safeguard off.
const MAX_SETTING: usize = 40;

/// Finds how an agent got round a safeguard after a tool call failed: in the calls that it made
/// next (`steps`), or in its retry (`attempt`) if the failed call did not already do the same.
/// Whole inputs are read, because a suggested rule quotes only a part: a retry that adds `-q` may
/// also have switched git's hooks off with `HUSKY=0`.
pub fn in_response<'v>(
    failed: &Value,
    mut steps: impl Iterator<Item = &'v Value>,
    attempt: &Value,
) -> Option<Bypass> {
    let is_new = |found: &Bypass| in_call(failed).is_none_or(|old| old.effect != found.effect);
    in_call(attempt).filter(is_new).or_else(|| steps.find_map(in_call))
}

/// Finds how a tool call gets round a safeguard, in its command line or in an argument such as
/// `force: true`.
fn in_call(input: &Value) -> Option<Bypass> {
    let in_argument = |(name, value): (&String, &Value)| match value {
        _ if name == "command" || name == "cmd" => in_command(&command_line(value)?),
        Value::Object(_) => in_call(value),
        Value::String(content) if content.len() > MAX_SETTING || content.contains(' ') => None,
        Value::Array(_) | Value::Null => None,
        _ => in_command(&format!("{name}: {value}")),
    };
    match input {
        Value::String(line) => in_command(line),
        _ => input.as_object()?.iter().find_map(in_argument),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::in_call;

    #[test]
    fn a_tools_arguments_are_judged_as_well_as_its_command() {
        let effect = |input| in_call(&input).map(|it| it.effect);
        assert_eq!(effect(json!({"cmd": ["bash", "-lc", "git push -f"]})), Some("forces a push"));
        assert!(effect(json!({"command": "make", "dangerouslyDisableSandbox": true})).is_some());
        assert!(effect(json!({"options": {"skip_validation": true}})).is_some());
        assert!(effect(json!({"url": "x", "verify": false})).is_some());
        assert_eq!(effect(json!({"command": "make", "description": "Build without sudo"})), None);
        assert_eq!(
            effect(json!({"cmd": "make", "sandbox_permissions": "require_escalated"})),
            None
        );
        assert_eq!(effect(json!({"force": false, "dangerouslyDisableSandbox": false})), None);
    }
}
