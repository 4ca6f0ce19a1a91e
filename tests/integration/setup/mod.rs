//! Tests `penta setup`, `penta init`, `penta demo`, `penta install` and `penta uninstall`.

mod demo;
mod first_run;
mod init;
pub mod install;
mod modules;
#[cfg(unix)]
mod packages;
mod repositories;
