//! Tests `penta init`, `penta demo`, `penta install` and `penta uninstall`.

mod init;
pub mod install;
mod modules;
