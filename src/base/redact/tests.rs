use std::io::Write;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;
use crate::base::trace::{AgentId, Run};

/// Made-up random text for the body of test keys. The tests join it to prefixes at run time, so
/// that no secret scanner finds a key in this file.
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
        "sk-proj-",
        "npm_",
        "gsk_",
        "LTAI",
        "AKID",
        "ATATT3",
        "ntn_",
        "sbp_",
        "nvapi-",
        "tskey-",
        "abc8Q~",
    ];
    for prefix in prefixes {
        for frame in [
            "{}",
            "use {} now",
            "密钥是{}请保存",
            "令牌：{}",
            "\x1b[1m{}",
            "q%3D{}",
            r#"{"log":"a\n{}"}"#,
        ] {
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
        "密碼：　「{}」",
        "请设置password={}然后重启",
        "redis://:{}@cache",
        r"https:\/\/me:{}@host",
        "headers['Authorization'] = 'Bearer {}'",
        "curl x \\\n  -u me:{}",
        "mysql -p'{}' shop && mkdir -pv x",
        "docker login -u me -p {} registry",
        "redis-cli -h db -a {} ping",
        "machine example.org login me password {}",
        "Server=db;Pwd={};Database=x",
        "SMTP_PASS={}",
        "auth: { pass: '{}' }",
        r#"["login", "--password", "{}"]"#,
        r#"{"db":{"auth":{"password":"{}"}}}"#,
        r#"{"name": "DB_PASSWORD", "value": "{}"}"#,
        r#"{"password": {"value": "{}"}}"#,
        r#"\\\"token\\\": \\\"{}\\\""#,
        "- name: API_TOKEN\r\n  value: {}\r\n",
        "password: |\n  {}\nport: 1",
        "<password>{}</password>",
        "password: str = '{}'",
        "SECRET = b'{}'",
        "**Password:** `{}`",
        r#"{"password": "{}"#,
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
        "def create_user(self, username, password=None):",
        r#"ask("Password: ") + "!""#,
        r#"url = "?token="+token+"&a=1""#,
        r#"{"password": "Forgot the password?"}"#,
        "--- PASS: TestLogin2 (0.01s) bypass=level2 first_pass=forward",
        "eos_token = 151643",
        "CACHE_KEY=9d905d5c4f1e8a7b6c5d4e3f2a1b0c9d",
        "fetch(url, {credentials: 'same-origin'})",
        "authorization = request.headers.authorization",
        "GOOGLE_CREDENTIALS=./keys/app.json",
        "tool --token --verbose2",
        "docker run --name mysql -p3306:3306 mysql",
        "iVBORw0KGgoLTAIAAAANSUhEUgAAAAEAAAAB",
        "tool --home-dir x /api/users/42 my-home-page",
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
        Step::ToolCall {
            id: key.clone(),
            tool: "http".into(),
            input,
            parallel: false,
            input_hash: None,
        },
        Step::ToolResult { id: key, output, failed: false },
    ];
    let (redactor, mut cuts) = (Redactor::new(&patterns), Vec::new());
    let header = redactor.header(header, &mut cuts).unwrap().into_inner();
    let steps = steps.into_iter().map(|step| redactor.step(step, &mut cuts).into_inner());
    let run = Run { header, steps: steps.collect() };
    let stored = run.to_lines().unwrap();
    for secret in ["ghp_", "ACME-42", "swordfish", "hunter2"] {
        assert!(!stored.contains(secret), "{secret}");
    }
    assert_eq!(cuts.len(), 1);
    assert!(run.steps[1].text().unwrap().len() <= MAX_STEP);
}

#[test]
fn whole_values_go_however_they_look() {
    let long = BODY.repeat(300);
    for (frame, value, kind) in [
        (r#"{"password":{},"a":1}"#, "839201", "password"),
        ("password: {} # rotated", "swordfish", "password"),
        ("tool --password {} go", "swordfish", "password"),
        ("DB_PASSWORD={}", "correct.horse", "password"),
        ("password={}", "pässwörd1", "password"),
        ("password=\"{}\"", r#"a\"b{c"#, "password"),
        ("password={}", "secret123", "password"),
        ("aws_secret_access_key={}", &format!("/{BODY}+ab"), "secret"),
        ("MAPS_KEY={}", BODY, "secret"),
        ("token={} next", &long, "secret"),
        ("token: '{}' next", &long, "secret"),
        ("https://{}@host/x", BODY, "password"),
        ("Cookie: theme=dark; sid={}\nHost: x", "hunter2Zq8", "credential"),
        ("password: |\n  {}\nport: 1", "first line\n  second line", "password"),
        ("postgres://me@corp.test:{}@db:5432/x?a=b@c", "p@ss/w#rd9", "password"),
        ("x?a=1&sig={}&b=2", BODY, "credential"),
    ] {
        let expected = frame.replace("{}", &format!("[redacted:{kind}]"));
        assert_eq!(redacted(&frame.replace("{}", value)), expected);
        assert_eq!(redacted(&expected), expected);
    }
}

fn key_marker(which: &str) -> String {
    format!("-----{which} {} KEY-----", "PRIVATE")
}

#[test]
fn private_keys_are_found_in_listings_and_when_cut_short() {
    let (begin, end) = (key_marker("BEGIN"), key_marker("END"));
    for text in [
        format!(r"{begin}\n{BODY}\n{BODY}\n{end}\n"),
        format!("-{begin}\n-{BODY}\n-{BODY}\n-{end}"),
        format!("  1→{begin}\n  2→{BODY}\n  3→{BODY}"),
        format!("{begin}\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A1B\n\n{BODY}"),
    ] {
        assert!(!redacted(&text).contains(&BODY[..8]), "{text}");
    }
    for text in [format!("{begin}\n...\n{end}"), format!("pem.strip('{begin}').strip('{end}')")] {
        assert_eq!(redacted(&text), text);
    }
}

#[test]
fn a_weak_password_is_still_a_password() {
    for text in ["DB_PASSWORD=letmein", "password: 'secret'", "redis://app:test@db"] {
        assert!(redacted(text).contains("[redacted:password]"), "{text}");
    }
}

#[test]
fn placeholders_are_not_secrets() {
    for text in [
        "stripe.api_key = \"sk_test_...\"",
        "export ANTHROPIC_API_KEY=sk-ant-...",
        "API_KEY=your-api-key TOKEN=YOUR_TOKEN_HERE",
        "Authorization: Bearer <token>",
        "Authorization: Bearer YOUR_ACCESS_TOKEN",
        "Cookie: session=<session-id>",
        "--password <your password> --token %TOKEN% --secret {secret1}",
        "postgres://user:password@localhost/db",
        "SECRET_KEY = 'fake-key'",
        "password: ********",
        "DB_PASSWORD=changeme",
        "AWS_ACCESS_KEY_ID=AKIAIOSFODNN7EXAMPLE",
        "api_key: 'OPENAI_API_KEY'",
        &format!("ghp_{}", "x".repeat(36)),
        &format!("{}-your-bot-token", "xoxb"),
    ] {
        assert_eq!(Redactor::new(&[]).secrets(text), [], "{text}");
    }
}

#[test]
fn home_folders_are_found_on_every_system() {
    for (frame, name) in [
        (r"c:\users\{}\x", "ana"),
        (r#""C:\\Users\\{}\\x""#, "Ana Maria"),
        ("C:/Users/{}/x", "张三"),
        ("/mnt/c/Users/{}/x", "ana.b"),
        (r"\\wsl$\Ubuntu\home\{}\x", "ana"),
        (r"\\wsl.localhost\Ubuntu-22.04\home\{}", "ana"),
        ("file:///Users/{}/x", "josé"),
        (r#""\/home\/{}\/x""#, "ana"),
        ("?path=%2Fhome%2F{}%2Fx", "ana"),
        ("It is in /home/{}.", "ana-b"),
        ("在/home/{}下面", "ana"),
        ("PATH=/home/{}/bin:/home/{}/go", "ana"),
        ("projects/C--Users-{}-app", "ana"),
        ("projects/-mnt-c-Users-{}-app", "ana"),
        ("sessions/--home-{}-app--", "ana"),
        ("total 2\n-Users-{}-app", "ana"),
    ] {
        assert_eq!(redacted(&frame.replace("{}", name)), frame.replace("{}", "USER"));
    }
}

#[test]
fn arguments_are_found_by_the_names_around_them() {
    let input = |secret: &Value, password: &Value, own: &Value| {
        json!({
            "db": {"login": {"password": password}, "port": 5432, "account": own},
            "env": [{"value": secret, "name": "API_TOKEN"}, {"name": "MODE", "value": "release2"}],
            "headers": [["X-Api-Key", secret], ["Accept", "text/html"]],
            "command": ["login", "--token", secret, "example2"],
            "token": [secret, secret],
            "secret": {"value": secret, "version": 1_000_000},
        })
    };
    let patterns = [Regex::new("^77[0-9]{6}$").unwrap()];
    let mut found = input(&json!("hunter2Zq8"), &json!(839_201), &json!(77_123_456));
    let [secret, password, own] =
        ["secret", "password", "custom"].map(|kind| json!(format!("[redacted:{kind}]")));
    for _ in 0..2 {
        Redactor::new(&patterns).scrub_input(&mut found, Scope::Forms);
        assert_eq!(found, input(&secret, &password, &own));
    }
}

#[test]
fn own_patterns_leave_marks_alone() {
    let patterns = [Regex::new("[a-z]{8}").unwrap(), Regex::new("x*").unwrap()];
    let redactor = Redactor::new(&patterns);
    let once = redactor.text(&format!("abcdefgh ghp_{BODY}"));
    assert_eq!(*once, "[redacted:custom] [redacted:token]");
    assert_eq!(redactor.secrets(&once), []);
}

/// Generates text that is full of the substrings which may signal a secret, with arbitrary Unicode
/// between them.
fn tricky_text() -> impl Strategy<Value = String> {
    let pieces = "password|token|_KEY|密码|--|=|: |：|是|\"|'|\\|`|“|”|「| |\n|,|)|@|://|/|/home/|-home-|\
        C:\\Users\\|ghp_|sk-|Bearer |Cookie: a=|mysql -p|value|[redacted:token]|...|hunter2|ACME-1|\
        \x1b[1m|\x1b|\u{200b}|\r|\\n|%40|\\u001b[0m| is |admin|login|curl -u |echo |Summer24!|\t|;|(|key";
    let piece = prop_oneof![
        8 => proptest::sample::select(pieces.split('|').chain([BODY]).collect::<Vec<_>>()).prop_map(String::from),
        1 => any::<char>().prop_map(String::from),
    ];
    proptest::collection::vec(piece, 0..24).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_is_redacted_once_and_for_all(text in tricky_text()) {
        let patterns = [Regex::new("ACME-[0-9]+").unwrap()];
        let redactor = Redactor::new(&patterns);
        let once = redactor.text(&text);
        prop_assert_eq!(redactor.secrets(&once), []);
        prop_assert_eq!(&*redactor.text(&once), &*once);
    }
}

#[test]
fn the_deepest_input_and_a_blank_label_read_back() {
    for levels in [126, 127] {
        let input = (0..levels).fold(Value::Null, |inner, _| Value::Array(vec![inner]));
        let call = Step::ToolCall {
            id: "1".into(),
            tool: "a".into(),
            input,
            parallel: false,
            input_hash: None,
        };
        let header = Header { id: Some(String::new()), ..Header::new("run", AgentId::main()) };
        let (redactor, cuts) = (Redactor::new(&[]), &mut Vec::new());
        let header = redactor.header(header, cuts).unwrap().into_inner();
        let stored = Run { header, steps: vec![redactor.step(call, cuts).into_inner()] };
        assert_eq!(Run::from_lines(&stored.to_lines().unwrap()).unwrap(), stored);
    }
}

#[test]
fn a_secret_is_found_in_every_form_that_its_text_can_take() {
    for (frame, value) in [
        ("DB_\x1b[01;31m\x1b[KPASSWORD\x1b[m\x1b[K={}", "hunter2Zq8".to_owned()),
        ("\x1b[34m\"password\"\x1b[0m: \x1b[32m\"{}\"\x1b[0m", "hunter2Zq8".to_owned()),
        (r"DB_\u001b[31mPASSWORD\u001b[0m={}", "hunter2Zq8".to_owned()),
        (r"DB_\033[1mPASSWORD^[[0m={}\e[0m", "hunter2Zq8".to_owned()),
        (r"\u5bc6\u7801\uff1a{}", "hunter2Zq8".to_owned()),
        ("pass\u{200b}word:\u{a0}{}\r\n", "hunter\u{ad}2Zq8".to_owned()),
        ("SMTP_PASS\x1b[0mWORD=\x1b[32m{}\x1b[0m", "hunter2Zq8".to_owned()),
        (r"the password is:\n{}\nThanks", "Zq8Lm3Vt7Xc1".to_owned()),
        ("next=%2Fin%3Fpassword%3D{}", "hunter2Zq8".to_owned()),
        ("Authorization: Basic\n  {}", "Zq8Lm3Vt7Xc1".to_owned()),
        ("found \x1b[31m{} here", format!("ghp_\x1b[0m{BODY}")),
        ("\x1b]8;;https://me:{}@host\x1b\\link", "hunter2Zq8".to_owned()),
    ] {
        let clean = redacted(&frame.replace("{}", &value));
        let marks = ["password", "token", "credential"].map(secret::mark);
        assert!(marks.iter().any(|mark| clean == frame.replace("{}", mark)), "{clean:?}");
    }
    assert_eq!(redacted("/home/\x1b[1mana\x1b[0m/x"), "/home/\x1b[1mUSER\x1b[0m/x");
    let harmless = "\x1b[1mbold\x1b[0m\r\nzero\u{200b}width \\u001b[0m %20\u{a0}";
    assert_eq!(redacted(harmless), harmless);
}

#[test]
fn a_learned_value_is_removed_everywhere_unless_it_is_an_ordinary_word() {
    let mut redactor = Redactor::new(&[]);
    redactor
        .learn("PGPASSWORD=postgres A_PASSWORD=123456 B_PASSWORD=admin1 redis://:p%40ssW0rd9@db");
    let input = json!({"token": BODY, "argv": ["mysql", "-phunter2Zq8"]});
    redactor.learn_step(&Step::ToolCall {
        id: "1".into(),
        tool: "a".into(),
        input,
        parallel: false,
        input_hash: None,
    });
    assert_eq!(
        *redactor.text(&format!("x{BODY}y hunter\x1b[0m2Zq8 p@ssW0rd9 admin1")),
        "x[redacted:secret]y [redacted:password] [redacted:password] [redacted:password]",
    );
    let harmless = "postgres read 123456 rows for admin12";
    assert_eq!(*redactor.text(harmless), harmless);
}

#[test]
fn each_example_loses_its_secret_and_nothing_else() {
    let examples = include_str!("../../../tests/data/redaction-examples.txt").lines();
    let examples = examples.filter(|line| !line.is_empty() && !line.starts_with("# "));
    let any_mark = text::pattern(r"\[redacted:[a-z-]+\]");
    let marked = text::pattern("«.*»");
    let is_wrong = |example: &String| {
        let clean = redacted(&example.replace(['«', '»'], ""));
        any_mark.replace_all(&clean, "…") != marked.replace(example, "…")
    };
    let wrong = examples.map(|line| line.replace('⏎', "\n")).filter(is_wrong);
    let wrong: Vec<_> = wrong.map(|example| redacted(&example.replace(['«', '»'], ""))).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// A row of a labelled test set. Its texts are written backwards, so that no secret scanner takes
/// them for real keys.
#[derive(serde::Deserialize)]
struct Labelled {
    text_reversed: String,
    /// The secret in one test case's text, written backwards, or `None` if the text is harmless.
    secret_reversed: Option<String>,
}

#[test]
fn few_labelled_secrets_leak_and_few_harmless_lines_change() {
    let sets = [
        ("tuning", include_str!("../../../tests/data/redaction-tuning.jsonl")),
        ("held out", include_str!("../../../tests/data/redaction-held-out.jsonl")),
    ];
    let forwards = |text: &str| text.chars().rev().collect::<String>();
    for (name, set) in sets {
        let (mut secrets, mut leaked, mut harmless, mut mangled) = (0, vec![], 0, vec![]);
        for row in set.lines().map(|line| serde_json::from_str::<Labelled>(line).unwrap()) {
            let given = forwards(&row.text_reversed);
            let clean = redacted(&given);
            assert_eq!(redacted(&clean), clean, "redacting twice changes nothing");
            if let Some(secret) = row.secret_reversed.as_deref().map(forwards) {
                secrets += 1;
                let has_leaked = clean.contains(&secret) || text::visible(&clean).contains(&secret);
                leaked.extend(has_leaked.then_some(clean));
            } else {
                harmless += 1;
                mangled.extend((clean != given).then_some(clean));
            }
        }
        let figures = format!(
            "{name}: {} of {secrets} leaked, {} of {harmless} mangled",
            leaked.len(),
            mangled.len()
        );
        writeln!(std::io::stderr(), "{figures}").unwrap();
        assert!(secrets >= 150 && harmless >= 150, "{figures}");
        assert!(leaked.len() * 100 <= secrets * 3, "{figures}: {leaked:#?}");
        assert!(mangled.len() * 100 <= harmless * 3, "{figures}: {mangled:#?}");
    }
}
