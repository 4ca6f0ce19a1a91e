//! Secrets that can be told by their own shape, or by the syntax that carries them.
//!
//! Word boundaries are ASCII ones, so a key directly after Chinese text is still found.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::Secret;
use super::assignment::is_placeholder;
use crate::kit::text;

/// A kind and its pattern. Where a pattern has groups, the one that matched is the secret.
const RULES: [(&str, &str); 8] = [
    (
        "private-key",
        concat!(
            r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----",
            r"(?:(?s:.+?)-----END [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----",
            r"|(?:(?:[ \t\r\n]|\\[rn])*[A-Za-z0-9+/=]{16,})+)",
        ),
    ),
    (
        "token",
        concat!(
            // GitHub, GitLab, npm, PyPI
            r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_[A-Za-z0-9_]{20,}|gl(?:pat|rt|dt|ptt)-[A-Za-z0-9_-]{20,}",
            r"|npm_[A-Za-z0-9]{30,}|pypi-AgE[A-Za-z0-9_-]{20,}|dckr_pat_[A-Za-z0-9_-]{20,}",
            // AWS, Google, Alibaba, Tencent, DigitalOcean, Vault, Databricks
            r"|(?:AKIA|ASIA)[A-Z0-9]{16}(?-u:\b)|AIza[A-Za-z0-9_-]{30,}|ya29\.[A-Za-z0-9_-]{20,}",
            r"|GOCSPX-[A-Za-z0-9_-]{20,}|LTAI[A-Za-z0-9]{12,}|AKID[A-Za-z0-9]{28,}",
            r"|do[opr]_v1_[a-f0-9]{40,}|hv[sb]\.[A-Za-z0-9_-]{24,}|dapi[a-f0-9]{32,}",
            // Anthropic, OpenAI, OpenRouter, Hugging Face, Groq, xAI, Perplexity, Replicate
            r"|sk-(?:ant|proj|svcacct|admin|or-v1)-[A-Za-z0-9_-]{20,}|hf_[A-Za-z0-9]{30,}",
            r"|gsk_[A-Za-z0-9]{30,}|xai-[A-Za-z0-9]{30,}|pplx-[A-Za-z0-9]{30,}|r8_[A-Za-z0-9]{30,}",
            // Slack, Discord, Stripe, SendGrid, Shopify, Linear, age
            r"|xox[abeprs]-[A-Za-z0-9-]{10,}|xapp-[0-9]-[A-Za-z0-9-]{10,}",
            r"|hooks\.slack\.com/services/[A-Za-z0-9/]{20,}|discord\.com/api/webhooks/[A-Za-z0-9/_-]{30,}",
            r"|[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9]{20,}",
            r"|SG\.[A-Za-z0-9_-]{16,}\.[A-Za-z0-9_-]{16,}|shp(?:at|ca|pa|ss)_[a-f0-9]{32}",
            r"|lin_api_[A-Za-z0-9]{30,}|AGE-SECRET-KEY-1[A-Z0-9]{50,}",
        ),
    ),
    // Short prefixes that also end ordinary words, such as `task-`. An escaped line feed is a boundary.
    (
        "token",
        r"(?:(?-u:\b)|\\[nrt]|_)(sk-[A-Za-z0-9_-]*[A-Za-z0-9]{20}[A-Za-z0-9_-]*|[0-9]{8,10}:AA[A-Za-z0-9_-]{33})",
    ),
    ("jwt", r"eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*"),
    ("password", r#"://(?:[^\s/:@"']*:([^\s/"']+)|([A-Za-z0-9_-]{20,}))@"#),
    (
        "credential",
        concat!(
            r#"(?i-u:authorization)\\?["']?[ \t]*(?:[:=]|：)[ \t]*\\?["']?(?:(?i-u:bearer|basic|token|digest|bot|apikey) +([A-Za-z0-9._~+/=-]{6,})|([A-Za-z0-9._~+/=-]{20,}))"#,
            r"|Bearer +([A-Za-z0-9._~+/=-]{20,})",
        ),
    ),
    (
        "credential",
        r#"(?i-u:cookie)\\?["']?: *\\?["']?([A-Za-z0-9_.-]+=[^\r\n"'\\]{8,})|[?&](?:key|sig|X-Amz-Signature)=([A-Za-z0-9%_-]{20,})"#,
    ),
    (
        "password",
        concat!(
            r#"curl [^\n|;]*?(?:-u|--user)[ =]["']?[^\s:"']+:([^\s"']+)"#,
            r#"|(?:mysql[a-z]*|mariadb) (?:[^\n|;]*? )?-p["']?([^\s"']+)|sshpass -p ?["']?([^\s"']+)"#,
        ),
    ),
];

static COMPILED: LazyLock<Vec<(&str, Regex)>> = LazyLock::new(|| {
    RULES.into_iter().map(|(kind, pattern)| (kind, text::pattern(pattern))).collect()
});

pub fn find(text: &str) -> impl Iterator<Item = Secret> {
    COMPILED.iter().filter(|(_, rule)| rule.is_match(text)).flat_map(move |(kind, rule)| {
        rule.captures_iter(text).filter_map(|groups| {
            let secret = groups.iter().flatten().last()?;
            (!is_placeholder(secret.as_str())).then(|| Secret { range: secret.range(), kind })
        })
    })
}

/// Replaces the name in a home folder's path with `USER`, also where a host has turned the
/// path's slashes into dashes. It goes by shape, so that every clone gets the same text.
pub fn without_home_names(text: &str) -> Cow<'_, str> {
    static HOME: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(concat!(
            r#"((?:^|[^A-Za-z0-9_.~/)}\]-]|\\[nrt]|//|/mnt/[a-z]|/var|(?:^| )(?:/[a-z]|-[A-Z]))/(?:home|Users)/"#,
            r#"|[A-Za-z]:\\+Users\\+)[^\s/\\"'`:;,<>()\[\]{}$*|，。]+"#,
            r"|((?:^|[/\\]|[A-Z]-)-(?:home|Users)-)[A-Za-z0-9_.]+",
        ))
    });
    if !text.contains("home") && !text.contains("Users") {
        return Cow::Borrowed(text);
    }
    HOME.replace_all(text, "${1}${2}USER")
}
