fn main() -> std::process::ExitCode {
    turnlint::cli::run()
}
