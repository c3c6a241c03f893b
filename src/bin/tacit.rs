fn main() -> std::process::ExitCode {
    tacit_client::main()
}
