use std::process::ExitCode;

fn main() -> ExitCode {
    kickchain::cli::main()
}
