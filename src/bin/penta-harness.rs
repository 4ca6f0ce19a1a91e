//! `penta` under the name of its crate, for machines where another `penta` is installed.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    penta_harness::main()
}
