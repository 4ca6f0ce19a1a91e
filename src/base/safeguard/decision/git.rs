//! Recognizes the commands of `git`, `gh` and `glab` that land a review branch, as `penta review
//! accept` does.

use super::arguments::Arguments;

/// Tells whether git, given these arguments, puts a review branch's commits on another branch.
pub fn lands_a_review(arguments: &[String]) -> bool {
    let Some((subcommand, rest)) = split_at_subcommand(arguments) else { return false };
    let with_values: &[&str] = match subcommand {
        "merge" | "cherry-pick" | "update-ref" => &["-m", "--message", "-F"],
        "rebase" => &["--onto", "-x", "--exec", "-s", "--strategy", "-X"],
        "checkout" => &["-B"],
        "switch" => &["-C", "--force-create"],
        _ => &[],
    };
    let arguments = Arguments::read(rest, with_values);
    let lands = |source: &str, target: &str| is_review_branch(source) && !is_review_branch(target);
    match (subcommand, &arguments.operands[..]) {
        ("merge" | "cherry-pick", commits) | ("pull", [_, commits @ ..]) => {
            commits.iter().any(|it| includes_a_review(it))
        }
        ("push" | "fetch", [_, refspecs @ ..]) => {
            let mut pairs = refspecs.iter().filter_map(|it| it.split_once(':'));
            pairs.any(|(source, target)| !target.is_empty() && lands(source, target))
        }
        ("rebase", [upstream, branch @ ..]) => {
            let new_base = arguments.value(&["--onto"]).unwrap_or(upstream);
            lands(new_base, branch.first().unwrap_or(&"HEAD"))
        }
        ("reset", [commit]) => {
            // With no mode, the word may name a file to unstage.
            let has_mode = arguments.has(&["--hard", "--soft", "--mixed", "--merge", "--keep"]);
            let is_a_path = commit.contains('.') || rest.iter().any(|it| it == "--");
            (has_mode || !is_a_path) && is_review_branch(commit)
        }
        ("branch", [old, new]) if arguments.has(&["-M", "-C"]) => lands(old, new),
        ("branch", [branch, start]) if arguments.has(&["-f", "--force"]) => lands(start, branch),
        ("update-ref", [branch, commit, ..]) => lands(commit, branch),
        ("checkout" | "switch", [start]) => {
            arguments.value(with_values).is_some_and(|branch| lands(start, branch))
        }
        _ => false,
    }
}

/// Tells whether `gh` or `glab`, given these arguments, merges a review branch by its name.
pub fn merges_a_review(arguments: &[String]) -> bool {
    let with_values = ["-R", "--repo", "-b", "--body", "-t", "--subject", "--message"];
    match Arguments::read(arguments, &with_values).operands[..] {
        ["pr" | "mr", "merge" | "accept", ref rest @ ..] => {
            // A branch of a fork is written `OWNER:BRANCH`.
            rest.iter().flat_map(|it| it.split(':')).any(is_review_branch)
        }
        _ => false,
    }
}

/// Skips git's own options, such as `-C web`, and returns git's subcommand with its arguments.
fn split_at_subcommand(mut words: &[String]) -> Option<(&str, &[String])> {
    loop {
        let (word, rest) = words.split_first()?;
        words = match word.as_str() {
            "-C" | "-c" | "--git-dir" | "--work-tree" => rest.get(1..)?,
            option if option.starts_with('-') => rest,
            subcommand => return Some((subcommand, rest)),
        };
    }
}

/// Tells whether a git revision or range includes a review branch's commits. The range `A..B`
/// includes only those of `B`.
fn includes_a_review(commits: &str) -> bool {
    match (commits.split_once("..."), commits.split_once("..")) {
        (Some((left, right)), _) => is_review_branch(left) || is_review_branch(right),
        (None, Some((_, tip))) => is_review_branch(tip),
        (None, None) => !commits.starts_with('^') && is_review_branch(commits),
    }
}

/// Tells whether a ref names a review branch, `penta/KIND/NAME`, either locally or on a remote.
fn is_review_branch(name: &str) -> bool {
    let name = name.trim_start_matches('+').trim_start_matches("refs/");
    let parts = Vec::from_iter(name.trim_start_matches("remotes/").split('/'));
    matches!(parts[..], ["penta", _, _, ..] | [_, "penta", _, _, ..])
}
