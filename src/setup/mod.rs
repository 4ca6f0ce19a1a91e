//! Getting started: setting up a repository, connecting it to hosts, and the guided tour.

pub mod demo;
pub mod init;
pub mod install;
