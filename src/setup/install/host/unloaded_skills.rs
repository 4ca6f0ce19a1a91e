//! Skills that no installed host loads.

use super::Agent;
use crate::base::{Error, Result};
use crate::knowledge::skill::{Skills, is_bundled, name_of};
use crate::store::project::Project;

pub fn unloaded_skills(project: &Project, installed: &[&Agent]) -> Result<Vec<Error>> {
    let Some(first) = installed.iter().min_by_key(|agent| agent.skill_folders.is_empty()) else {
        return Ok(Vec::new());
    };
    let (repo, files) = (&project.repo, project.files()?);
    let folders: Vec<_> = installed.iter().flat_map(|agent| agent.loaded_folders(repo)).collect();
    let mut unloaded = Vec::new();
    // A bundled skill that a host lacks is a gap in its install, and is reported there.
    for path in Skills::find(&files, &project.config)?.paths.iter().filter(|it| !is_bundled(it)) {
        let (name, file) = (name_of(path), repo.root().join(path).canonicalize().ok());
        let is_loaded = |folder: &std::path::PathBuf| {
            let linked = folder.join(name).join("SKILL.md").canonicalize().ok();
            let is_inside = file.as_ref().is_some_and(|file| file.starts_with(folder));
            (is_inside && path.ends_with("/SKILL.md")) || (linked.is_some() && linked == file)
        };
        if !folders.iter().any(is_loaded) {
            let error = Error::new("no installed host loads this skill").in_file(path);
            unloaded.push(error.hint(first.how_to_load(name)));
        }
    }
    Ok(unloaded)
}
