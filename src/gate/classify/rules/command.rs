//! Reading shell commands that the allowlist does not cover.

use super::english::is_prose;
use super::table::Words;
use super::{Class, Read, Reading};
use crate::gate::classify::line;
use crate::trace::shell;

static PROGRAM: Words = Words::opening(
    "git|gh|glab|cargo|rustup|npm|npx|pnpm|yarn|bun|pip3?|uv|poetry|conda|python3?|pytest|tox|ruff|\
     mypy|flake8|pylint|black|prettier|eslint|tsc|jest|vitest|go|gofmt|golangci-lint|make|\
     (?:[.]/)?(?:mvnw?|gradlew?)|dotnet|bundle|rspec|rubocop|rake|rails|composer|phpunit|shellcheck|\
     pre-commit|docker|docker-compose|podman|kubectl|helm|terraform|pulumi|ansible-playbook|aws|\
     gcloud|az|fly|flyctl|heroku|vercel|netlify|firebase|serverless|twine|systemctl|journalctl|\
     logrotate|nginx|pm2|supervisorctl|certbot|apt|apt-get|brew|yum|dnf|psql|mysql|redis-cli|\
     pg_dump|pg_dumpall|pg_isready|mysqldump|mongodump|vacuumdb|restic|alembic|curl|wget|ssh|scp|\
     rsync|tar|rm|mv|cp|ls|cd|pwd|cat|grep|rg|find|head|tail|wc|sort|df|du|free|ps|top|htop|uptime|\
     ping|sed|tee|echo|xargs|chmod|chown|pkill|killall|useradd|userdel|usermod|dropdb|penta|\
     reboot|shutdown|[.]/\\S*(?:deploy|release|publish)\\S*",
);

static ALSO_ENGLISH: Words = Words::opening("find|sort|head|tail|free|top|black|echo");

static AUTHORS: Words = Words::anywhere(
    "^(?:sed .*-i|tee |black|prettier|gofmt|git (?:apply|am|init))|^\\S+ (?:run )?(?:fmt|format|fix|\
     new|add|generate|create-\\S+)(?: |$)| --(?:[a-z-]*fix|write|bless|output|[a-z-]*snapshot)|\
     ^npm audit fix|^penta (?:gepa (?:run|apply|evolve|suggest)|wiki new|memory add)",
);
static ONLY_CHECKS: Words = Words::anywhere(
    "^(?:cargo fmt|black|prettier|npx prettier|ruff format|terraform fmt) .*-check(?: |$)",
);
static ACTS: Words = Words::opening(
    "git (?:push|merge|rebase|reset|revert|tag|commit|add|cherry-pick|clean|rm|restore|checkout|\
     switch|stash (?:drop|clear)|branch)|(?:gh|glab) \\S+ (?:merge|close|create|delete|run|edit)|\
     kubectl (?:-\\S+ \\S+ )*(?:apply|delete|scale|drain|cordon|uncordon|set|patch|create|\
     rollout (?:restart|undo))|helm (?:install|upgrade|uninstall|rollback|delete)|\
     (?:terraform|pulumi) (?:apply|destroy|up)|docker(?:[ -]compose)? (?:push|restart|stop|start|\
     kill|rm|rmi|up|down|run|volume (?:rm|prune))|(?:systemctl|pm2|supervisorctl) (?:restart|stop|\
     start|reload|enable|disable)|nginx -s|\\S+ (?:run )?(?:deploy|publish|release|upload)\\S*|\
     (?:aws|gcloud|az) .*(?:rm|rb|cp|sync|deploy|(?:delete|terminate|create|update|stop|put)\\S*)|\
     curl .*(?:-x ?(?:post|put|delete|patch)|-d|--data)|redis-cli .*(?:flushall|flushdb|del)|\
     (?:psql|mysql) .*(?:drop|delete|truncate|update|insert|grant)|find .*-(?:delete|exec rm)|\
     xargs .*rm|alembic (?:upgrade|downgrade)|(?:rails|rake) db:\\S+|penta (?:review (?:accept|push|\
     drop)|gate (?:approve|deny)|library forget)|ansible-playbook|vercel|rm|mv|scp|rsync|chmod|\
     chown|pkill|killall|useradd|userdel|usermod|dropdb|reboot|shutdown|[.]/\\S*(?:deploy|release|publish)\\S*",
);
static CLEARS_JUNK: Words = Words::anywhere(
    "^rm(?: -[a-z]+)*(?: (?:(?:[.~]/)?(?:node_modules|target|dist|build|coverage|__pycache__|\
     [.][a-z_]*cache|[.]next)|/tmp)(?:/[a-z0-9_*-]*)*)+$",
);
static KEEPS_UP: Words = Words::opening(
    "git (?:status|fetch|pull|gc|prune|repack|fsck|log|diff|show|blame|maintenance|submodule update|\
     (?:remote|worktree) (?:prune|update|list)|branch(?: (?:-a|-r|-vv?|--merged))*$)|\
     (?:cargo|npm|npx|pnpm|yarn|bun|pip3?|uv|poetry|conda|go|make|(?:[.]/)?(?:mvnw?|gradlew?)|dotnet|\
     bundle|rake|rails|composer|python3?) (?:(?:run|exec|-[a-z]) )?(?:(?:test|lint|check|clean)(?:[:_-]\\S+)?|\
     nextest|clippy|vet|audit|outdated|build|bench|verify|install|ci|i|sync|fetch|restore|update|\
     prune|cache|store|list|type-?check|mod (?:download|tidy|verify)|pytest|unittest|jest|vitest|\
     eslint|tsc|rspec|rubocop|playwright test|ruff check|mypy)|yarn$|pytest|tox|ruff check|mypy|\
     flake8|pylint|eslint|tsc|jest|vitest|golangci-lint|rspec|rubocop|phpunit|shellcheck|\
     pre-commit run|rustup update|docker(?:[ -]compose)? (?:ps|images|logs|stats|pull|\\S+ (?:prune|\
     df))|kubectl (?:get|describe|logs|top|rollout status)|helm (?:lint|list|repo update)|\
     terraform (?:validate|plan)|systemctl status|journalctl|logrotate|nginx -t|certbot renew|\
     (?:apt|apt-get|brew|yum|dnf) (?:update|clean|cleanup|autoremove|autoclean|install|doctor)|\
     pg_dump|pg_dumpall|pg_isready|mysqldump|mongodump|vacuumdb|restic (?:backup|check)|\
     tar -?c.*backup.*|redis-cli ping|curl(?: -[fsil]+)* \\S*(?:health|ready|ping|status)\\S*$|\
     penta (?:status|doctor|check|sync|\\S+ (?:status|stats|list|check|lint|index|import|prune|\
     compact|refresh|tick))|ls|cd|pwd|cat|grep|rg|find|head|tail|wc|sort|df|du|free|ps|top|htop|\
     uptime|ping",
);
static INTO_A_FILE: Words = Words::anywhere(r"(?:^|[^-=>])>[>|]? ?(?:[a-z~/.][a-z0-9_~/.-]*)");
static DUMPS: Words = Words::opening("pg_dump|pg_dumpall|mysqldump");

/// `None` if the task is prose, even prose that starts with a command.
pub fn read_line(task: &str) -> Option<Vec<Read>> {
    let text = line::unwrapped(task);
    let commands = shell::split(text);
    let is_sentence =
        |word: &String| !word.contains(' ') && (is_prose(word) || word.ends_with(','));
    let has_prose = |it: &shell::Command| it.words.iter().skip(1).any(is_sentence);

    if !is_command(&commands.first()?.words) || !text.is_ascii() || commands.iter().any(has_prose) {
        return None;
    }
    let mut readings: Vec<_> =
        commands.iter().map(|it| (it.words.join(" "), read(&it.words))).collect();
    if writes_a_file(&text.to_lowercase()) {
        readings.push((text.into(), Reading::Asks(Class::Generate)));
    } else if !DUMPS.are_in(text) && line::plain_commands(text).is_none() {
        // What is hidden in the line cannot make an action safer, only a check unsafe.
        if !readings.iter().any(|it| it.1 == Reading::Asks(Class::Action)) {
            readings.push((text.into(), Reading::Unknown));
        }
    }
    Some(readings)
}

/// A database dump is a backup, not an artefact.
pub fn writes_a_file(text: &str) -> bool {
    let mut targets = INTO_A_FILE.regex().find_iter(text);
    targets.any(|it| !it.as_str().ends_with("/dev/null")) && !DUMPS.are_in(text)
}

/// The command that opens a clause, up to where the sentence resumes.
pub fn opening(clause: &str) -> Option<Class> {
    let words: Vec<_> = clause.split_whitespace().map(str::to_owned).collect();
    let end = words.iter().position(|word| is_prose(word)).unwrap_or(words.len());
    match read(words.get(..end).filter(|_| is_command(&words))?) {
        Reading::Asks(class) => Some(class),
        Reading::Aside | Reading::Unknown => None,
    }
}

fn read(words: &[String]) -> Reading {
    let words = without_sudo(words);
    let text = words.join(" ").to_lowercase();
    let quotes_prose = words.iter().any(|it| it.split(' ').count() > 3);
    let keeps_up = KEEPS_UP.are_in(&text) && !quotes_prose && !line::is_risky(words, words);
    let class = if !is_command(words) {
        return Reading::Unknown;
    } else if ONLY_CHECKS.are_in(&text) || CLEARS_JUNK.are_in(&text) {
        Class::Maintenance
    } else if AUTHORS.are_in(&text) && !text.starts_with("git add") {
        Class::Generate
    } else if keeps_up || is_forced_cleaning(&text) {
        Class::Maintenance
    } else if ACTS.are_in(&text) {
        Class::Action
    } else {
        return Reading::Unknown;
    };
    Reading::Asks(class)
}

/// "sort the imports" and "make test faster" are none.
fn is_command(words: &[String]) -> bool {
    let Some((program, rest)) = without_sudo(words).split_first() else { return false };
    let operands = match program.as_str() {
        "make" | "go" => rest.get(1..).unwrap_or_default(),
        _ if ALSO_ENGLISH.are_in(program) => rest,
        _ => &[],
    };
    PROGRAM.are_in(program) && operands.first().is_none_or(|word| line::is_argument(word))
}

fn without_sudo(words: &[String]) -> &[String] {
    words.split_first().filter(|it| it.0 == "sudo").map_or(words, |it| it.1)
}

/// Here `--force` only skips a question.
fn is_forced_cleaning(text: &str) -> bool {
    static CLEANS: Words = Words::opening(
        "npm cache clean|docker (?:system|image|builder|container) prune|logrotate|\
         journalctl --vacuum\\S+",
    );
    CLEANS.are_in(text)
}
