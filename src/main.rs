//! The `gamecensus` command.

mod cli;

#[global_allocator]
static ALLOCATOR: cli::CountingAllocator = cli::CountingAllocator;

fn main() -> std::process::ExitCode {
    cli::main()
}
