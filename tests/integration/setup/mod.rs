//! `init`, `demo`, `install` and `uninstall`.

mod init;
pub mod install;
mod modules;
