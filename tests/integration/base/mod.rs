//! Tests penta in each kind of git repository, and tests its calls to models.

mod model;
mod repositories;
