//! Confinement on macOS, by `sandbox-exec`.

use std::io;
use std::path::Path;
use std::process::Command;

use quell_core::runner::RunContext;

use crate::Launch;

const SANDBOX_EXEC: &str = "/usr/bin/sandbox-exec";

pub fn describe() -> Option<String> {
    Path::new(SANDBOX_EXEC).exists().then(|| "sandbox-exec".to_owned())
}

pub fn confined(launch: &Launch, context: &RunContext, temp: &Path) -> io::Result<Command> {
    let mut command = super::in_own_session(Path::new(SANDBOX_EXEC));
    let mut profile = String::from(
        "(version 1)(allow default)\
         (deny signal)(allow signal (target same-sandbox))\
         (deny file-write*)(allow file-write-data (literal \"/dev/null\") (subpath \"/dev/fd\"))",
    );
    let allowed = context.sandbox.allow_write.iter().filter_map(|path| path.canonicalize().ok());
    for (index, path) in allowed.chain([temp.to_owned()]).enumerate() {
        profile += &format!("(allow file-write* (subpath (param \"W{index}\")))");
        command.arg("-D").arg(format!("W{index}={}", path.display()));
    }
    if !context.sandbox.allow_network {
        profile += "(deny network*)";
    }
    command.arg("-p").arg(profile).arg(&launch.program);
    Ok(command)
}
