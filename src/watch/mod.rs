//! Finding work, and acting on it.

mod scan;
