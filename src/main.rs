//! The `gamecensus` command.

#[global_allocator]
static ALLOCATOR: gamecensus::cli::CountingAllocator = gamecensus::cli::CountingAllocator;

fn main() -> std::process::ExitCode {
    gamecensus::cli::main()
}
