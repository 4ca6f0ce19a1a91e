//! Getting started: setting up a repository, and the guided tour.

pub mod demo;
pub mod init;
