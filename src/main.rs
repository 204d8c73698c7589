fn main() -> std::process::ExitCode {
    teem::cli::main()
}
