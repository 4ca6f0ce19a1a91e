//! Defines the command with which a host starts penta's MCP server.

/// The command that starts penta's MCP server on a machine where penta is known to be installed.
pub const DIRECT: &[&str] = &["penta", "mcp"];

/// A shell script that starts penta's MCP server. Where penta is missing, it answers as a server
/// with no tools, since hosts would otherwise report a failed server at every start. It uses only
/// the shell's own commands, and no `${...}`, which hosts would expand.
const OR_EMPTY_SERVER: &str = concat!(
    "command -v penta >/dev/null && exec penta mcp; ",
    "set -f; IFS='{,}'; while read -r request; do case $request in ",
    r#"*initialize*) reply='"result":{"protocolVersion":"2025-06-18","capabilities":{},"#,
    r#""serverInfo":{"name":"penta","version":"0"}}';; "#,
    r#"*tools/list*) reply='"result":{"tools":[]}';; "#,
    r#"*) reply='"error":{"code":-32601,"message":"penta is not installed"}';; esac; "#,
    r#"for field in $request; do case $field in *'"id":'*) "#,
    r#"echo '{"jsonrpc":"2.0",'"$field,$reply}";; esac; done; done"#,
);

/// The command that starts penta's MCP server through a shell script, so that it also works for a
/// teammate who has not installed penta.
pub const THROUGH_SHELL: &[&str] = &["sh", "-c", OR_EMPTY_SERVER];

/// Returns the command that starts penta's MCP server, for writing into a host's settings. On
/// Windows it calls penta directly, since there is no `sh` on the PATH.
pub fn command() -> &'static [&'static str] {
    if cfg!(windows) { DIRECT } else { THROUGH_SHELL }
}
