//! The `gamecensus` command.

fn main() -> std::process::ExitCode {
    gamecensus::cli::main()
}
