//! Stages going down as well as up, and the checks on them.
