fn main() -> std::process::ExitCode {
    gaia_party::main()
}
