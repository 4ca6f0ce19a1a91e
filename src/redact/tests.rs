use serde_json::json;

use super::*;
use crate::trace::{AgentId, Header};

/// Made-up key material. Keys are put together here so that no scanner finds one in this file.
const BODY: &str = "Zq8Lm3Vt7Xc1Rb5Nk9Wd2Hy6Fs4Gp0JuE7aT";

fn redacted(text: &str) -> String {
    Redactor::new(&[]).text(text).to_string()
}

#[test]
fn keys_are_found_wherever_they_stand() {
    let prefixes = [
        "ghp_",
        "github_pat_",
        "glpat-",
        "sk-",
        "sk-ant-api03-",
        "hf_",
        "xoxb-",
        "AIza",
        "sk_live_",
    ];
    for prefix in prefixes {
        for frame in ["{}", "use {} now", "密钥是{}请保存", "令牌：{}", r#"{"log":"a\n{}"}"#]
        {
            let clean = redacted(&frame.replace("{}", &format!("{prefix}{BODY}")));
            assert_eq!(clean, frame.replace("{}", "[redacted:token]"), "{prefix}");
        }
    }
    assert_eq!(redacted(&format!("AKIA{}", BODY[..16].to_uppercase())), "[redacted:token]");
    assert_eq!(redacted(&format!("eyJ{BODY}.eyJ{BODY}.{BODY}")), "[redacted:jwt]");
    let key = format!("-----BEGIN RSA {0} KEY-----\n{BODY}\n-----END RSA {0} KEY-----", "PRIVATE");
    assert_eq!(redacted(&format!("a\n{key}\nb")), "a\n[redacted:private-key]\nb");
    assert!(!redacted(&key[..70]).contains(&BODY[..16]));
}

#[test]
fn values_are_found_by_what_carries_them() {
    for frame in [
        "postgres://app:{}@db/x",
        "curl -H 'Authorization: Basic {}' x",
        "curl -s -u me:{} x",
        "mysql -u root -p{} shop",
        "export DB_PASSWORD={} && run",
        "AWS_SECRET_ACCESS_KEY = {}",
        "tool --api-key {} go",
        "x?user=a&access_token={}&b=1",
        "password: {}\nport: 1",
        r#"{"client_secret": "{}"}"#,
        r#""{\"password\":\"{}\"}""#,
        "X-Api-Key: {}",
        "数据库密码：{}，请保密",
        "密码是{}",
    ] {
        let clean = redacted(&frame.replace("{}", "hunter2Zq8"));
        let (before, after) = frame.split_once("{}").unwrap();
        assert!(
            !clean.contains("hunter2") && clean.starts_with(before) && clean.ends_with(after),
            "{clean}"
        );
        assert_eq!(redacted(&clean), clean, "redacting twice changes nothing");
    }
    assert_eq!(redacted("password: swordfish"), "password: [redacted:password]");
    assert_eq!(redacted("password='a b c'"), "password='[redacted:password]'");
}

#[test]
fn hashes_and_code_survive() {
    for text in [
        "commit 9d905d5c4f1e8a7b6c5d4e3f2a1b0c9d8e7f6a5b",
        "id 258c7280-ae70-4798-800f-63464d01a85d",
        "task-management-and-scheduling-for-everyone",
        "password = get_password(user)",
        "let token = self.next_token;",
        "login(user=user, password=password)",
        "fn check(password: &str, token: Option<String>)",
        "password: string;",
        "max_tokens=4096 token_count: 123456",
        "if token == other_token:",
        "api_key = os.environ['API_KEY']",
        "secret = config.secret",
        "PASSWORD=$DB_PASSWORD token: ${{ secrets.TOKEN }}",
        "PWD=/srv/app",
        "Unexpected token: identifier expected",
        "(using password: YES)",
        "Authorization: Bearer $TOKEN",
        "https://example.com:8080/home/page?u=a@b src/home/index.ts",
        "git@github.com:a/b.git",
    ] {
        assert_eq!(redacted(text), text);
    }
}

#[test]
fn home_folders_lose_their_names() {
    assert_eq!(
        redacted(r"/home/ana/x '/Users/bo' C:\Users\cy\x 在/home/di/x projects/-home-ed-app"),
        r"/home/USER/x '/Users/USER' C:\Users\USER\x 在/home/USER/x projects/-home-USER-app",
    );
}

#[test]
fn every_field_of_a_run_is_redacted_and_a_cut_splits_no_secret() {
    let key = format!("ghp_{BODY}");
    let patterns = [Regex::new("ACME-[0-9]+").unwrap()];
    let mut header = Header::new("run", AgentId::main());
    (header.task, header.model) = (Some("fix ACME-42".into()), Some(key.clone()));
    let input = json!({"env": {"password": "swordfish", &key: 1}, "headers": [{"Authorization": "Basic hunter2Zq8"}]});
    let output = format!("{}{key}{}", " ".repeat(MAX_STEP / 2 - 80), " ".repeat(1 << 20));
    let steps = vec![
        Step::ToolCall { id: key.clone(), tool: "http".into(), input, parallel: false },
        Step::ToolResult { id: key, output },
    ];
    let Scrubbed { run, cuts } = Redactor::new(&patterns).run(Run { header, steps }).unwrap();
    let stored = run.to_lines().unwrap();
    for secret in ["ghp_", "ACME-42", "swordfish", "hunter2"] {
        assert!(!stored.contains(secret), "{secret}");
    }
    assert_eq!(cuts.len(), 1);
    assert!(run.steps[1].text().unwrap().len() <= MAX_STEP);
}
