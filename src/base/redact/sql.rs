//! Finds the passwords in the rows of an SQL `INSERT`, which are recognizable only by the list of
//! columns.

use super::name::{Name, Noun};
use super::placeholder::is_not_a_value;

/// Returns the strings that `INSERT INTO t (a, password) VALUES (...), (...)` puts into a password
/// column.
pub fn inserted_passwords(statement: &str) -> Vec<&str> {
    let parts = statement.split_once('(').and_then(|(_, rest)| rest.split_once(')'));
    let Some((columns, rows)) = parts else { return Vec::new() };
    let holds_password: Vec<_> = columns.split(',').map(names_a_password).collect();

    let mut found = Vec::new();
    let mut depth = 0_usize;
    let mut column = 0;
    // Every second piece is a string. A doubled quote makes two strings of one, in the same column.
    for (at, piece) in rows.split('\'').enumerate() {
        if at % 2 == 1 {
            // One level down is a call such as `MD5('x')`.
            let is_password = (1..=2).contains(&depth) && holds_password.get(column) == Some(&true);
            if is_password && piece.len() >= 4 && !is_not_a_value(piece) {
                found.push(piece);
            }
            continue;
        }
        for c in piece.chars() {
            match (c, depth) {
                ('(', 0) => (depth, column) = (1, 0),
                ('(', _) => depth += 1,
                (')', _) => depth = depth.saturating_sub(1),
                (',', 1) => column += 1,
                _ => {}
            }
        }
    }
    found
}

fn names_a_password(column: &str) -> bool {
    let column = column.trim().trim_matches(['`', '"', '[', ']']);
    Name::read(column, 0..column.len()).is_some_and(|it| it.noun == Noun::Password && it.is_exact)
}
