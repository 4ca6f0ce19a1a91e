//! Links debug builds on Linux at a fixed address. Release builds stay position-independent.
//!
//! A position-independent debug program has about 240,000 addresses for the loader to fill in. That
//! is 40% of the time that it takes to start, and the tests start it thousands of times.

fn main() {
    let is = |variable, value| std::env::var(variable).is_ok_and(|it| it == value);
    if is("PROFILE", "debug")
        && is("CARGO_CFG_TARGET_OS", "linux")
        && is("CARGO_CFG_TARGET_ENV", "gnu")
    {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
