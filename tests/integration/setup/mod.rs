//! Tests `penta setup`, `penta init`, `penta demo`, `penta install` and `penta uninstall`.

mod first_run;
mod init;
pub mod install;
mod modules;
mod repositories;
