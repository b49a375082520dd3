fn main() -> std::process::ExitCode {
    wholoads::main()
}
