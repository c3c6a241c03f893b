fn main() -> std::process::ExitCode {
    tacit_daemon::main()
}
