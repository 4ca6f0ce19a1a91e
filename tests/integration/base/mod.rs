//! Kinds of git repository, and calls to models.

mod model;
mod repositories;
