//! Tests that the manual's links lead somewhere, and that both READMEs link to every page.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::assert_none;
use super::page::{Page, ROOT};

/// Returns the link anchors that GitHub gives to a page's headings.
fn anchors(page: &Page) -> BTreeSet<String> {
    let mut seen = BTreeMap::<String, usize>::new();
    let anchor = |heading: &String| {
        let kept = |c: &char| c.is_alphanumeric() || " -_".contains(*c);
        let slug = String::from_iter(heading.to_lowercase().chars().filter(kept)).replace(' ', "-");
        let count = seen.entry(slug.clone()).or_default();
        let anchor = if *count == 0 { slug } else { format!("{slug}-{count}") };
        *count += 1;
        anchor
    };
    page.headings.iter().map(anchor).collect()
}

/// Lists a page's relative links, each with the file and the anchor that it points to.
fn relative_links(page: &Page) -> impl Iterator<Item = (&String, PathBuf, &str)> {
    page.links.iter().filter(|link| !link.contains("://")).map(|link| {
        let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
        let own = Path::new(ROOT).join(&page.path);
        (link, if path.is_empty() { own } else { own.with_file_name(path) }, anchor)
    })
}

#[test]
fn relative_links_and_anchors_resolve() {
    assert_none(Page::all().iter().flat_map(|page| {
        let broken = relative_links(page).filter(|(_, file, anchor)| {
            !file.exists() || !(anchor.is_empty() || anchors(&Page::read(file)).contains(*anchor))
        });
        broken.map(|(link, ..)| format!("{}: {link} leads nowhere", page.path.display()))
    }));
}

#[test]
fn both_readmes_link_to_every_page() {
    let pages = Vec::from_iter(Page::all().into_iter().filter(|it| it.path.starts_with("docs")));
    for readme in ["README.md", "README.zh-CN.md"] {
        let linked = Vec::from_iter(relative_links(&Page::read(readme)).map(|(_, file, _)| file));
        let missing = pages.iter().filter(|it| !linked.contains(&Path::new(ROOT).join(&it.path)));
        assert_none(missing.map(|page| format!("{readme} lacks {}", page.path.display())));
    }
}
