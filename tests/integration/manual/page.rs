//! Reads the parts of a Markdown page that tests can check: code, links and headings.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[derive(Default)]
pub struct Page {
    /// The page's path, relative to the repository's root.
    pub path: PathBuf,
    pub blocks: Vec<Block>,
    /// The text of each inline code span on the page.
    pub spans: Vec<String>,
    pub links: Vec<String>,
    pub headings: Vec<String>,
}

/// A code block on a page of the manual.
pub struct Block {
    /// Where the code block starts, as `path:line`.
    pub place: String,
    /// The words after the code block's opening fence: the language, and any marks such as `run`.
    info: String,
    pub text: String,
}

impl Block {
    pub fn info(&self) -> Vec<&str> {
        self.info.split_whitespace().collect()
    }
}

impl Page {
    /// Reads every page of the manual: both READMEs, the changelog, the pages under `docs`, and the
    /// bundled skills.
    pub fn all() -> Vec<Self> {
        let tops = ["README.md", "README.zh-CN.md", "CHANGELOG.md", "docs", "skills"];
        let files =
            tops.into_iter().flat_map(|top| walkdir::WalkDir::new(Path::new(ROOT).join(top)));
        files
            .map(|file| file.unwrap().into_path())
            .filter(|path| path.extension().is_some_and(|it| it == "md"))
            .map(|path| Self::read(path.strip_prefix(ROOT).unwrap()))
            .collect()
    }

    pub fn read(path: impl AsRef<Path>) -> Self {
        let mut page = Self { path: path.as_ref().into(), ..Self::default() };
        let source = fs::read_to_string(Path::new(ROOT).join(path)).unwrap();
        let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
        // `text` collects the text since the last heading or code block began.
        let mut text = String::new();
        let mut info = String::new();
        for (event, range) in Parser::new_ext(&source, options).into_offset_iter() {
            match event {
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::Start(Tag::CodeBlock(kind)) => {
                    text.clear();
                    info = match kind {
                        CodeBlockKind::Fenced(info) => info.into_string(),
                        CodeBlockKind::Indented => String::new(),
                    };
                }
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Text(part) => text += &part,
                Event::Code(code) => {
                    text += &code;
                    page.spans.push(code.into_string());
                }
                Event::End(TagEnd::Heading(_)) => page.headings.push(text.clone()),
                Event::End(TagEnd::CodeBlock) => {
                    let line = source[..range.start].lines().count() + 1;
                    let place = format!("{}:{line}", page.path.display());
                    page.blocks.push(Block { place, info: info.clone(), text: text.clone() });
                }
                _ => {}
            }
        }
        page
    }
}
