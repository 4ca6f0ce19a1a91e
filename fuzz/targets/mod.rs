//! Lists the fuzz targets, each of which checks what must hold for any input. The unit tests
//! compile these targets too, and run them on the seeds.

mod document;
mod import;
mod json;
mod redact;
mod review;
mod shell;

/// One fuzz target, which checks the properties of one parser.
pub struct Target {
    name: &'static str,
    /// Runs the parser on an input, and panics if one of the parser's properties does not hold.
    pub check: fn(&[u8]),
    reads_json: bool,
}

static TARGETS: [Target; 8] = [
    Target { name: "front_matter", check: document::front_matter, reads_json: false },
    Target { name: "yaml_writer", check: document::yaml_writer, reads_json: true },
    Target { name: "markdown", check: document::markdown, reads_json: false },
    Target { name: "import", check: import::any_format, reads_json: true },
    Target { name: "cursor_results", check: import::cursor_results, reads_json: true },
    Target { name: "shell", check: shell::check, reads_json: false },
    Target { name: "review", check: review::check, reads_json: false },
    Target { name: "redact", check: redact::check, reads_json: false },
];

impl Target {
    /// Finds the fuzz target with the given name, and panics if there is no such target.
    pub fn named(name: &str) -> &'static Self {
        TARGETS.iter().find(|it| it.name == name).expect("a target is named like its seeds")
    }

    /// Returns a changed input that is still JSON, or `None` to let the fuzzer change the bytes at
    /// random.
    pub fn mutate(&self, input: &[u8], seed: u32) -> Option<Vec<u8>> {
        let mut dice = fastrand::Rng::with_seed(seed.into());
        (self.reads_json && dice.bool()).then(|| json::mutate(input, &mut dice))?
    }
}

#[test]
fn the_seeds_and_their_first_mutations_pass() {
    let seeds = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/seeds");
    for folder in seeds.read_dir().unwrap().flatten() {
        let target = Target::named(&folder.file_name().to_string_lossy());
        for file in folder.path().read_dir().unwrap().flatten() {
            let input = std::fs::read(file.path()).unwrap();
            (target.check)(&input);
            (0..8)
                .filter_map(|seed| target.mutate(&input, seed))
                .for_each(|it| (target.check)(&it));
        }
    }
}
