//! Looks up what to do about a linter's rule, in `lint_advice.txt`.

/// Returns the advice that keeps a linter's rule from being broken, if the rule is well known.
pub fn of(rule: &str) -> Option<&'static str> {
    let without_group = rule.rsplit(['/', ':', '.']).next()?;
    let rows = include_str!("lint_advice.txt").lines().filter(|line| !line.starts_with('#'));
    let mut rows = rows.filter_map(|line| line.split_once(": "));
    let (_, advice) = rows.find(|(names, _)| names.split(' ').any(|name| name == without_group))?;
    Some(advice)
}
