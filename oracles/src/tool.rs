use std::process::{Command, Output};

/// Runs a tool, whatever its exit status.
pub fn output_of(command: &mut Command) -> Output {
    command.output().unwrap_or_else(|error| {
        panic!("cannot run {:?} ({error}); scripts/test installs it", command.get_program())
    })
}

/// Runs a tool that must succeed.
pub fn stdout_of(command: &mut Command) -> String {
    let output = output_of(command);
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}
