//! Results go to stdout, and all else to stderr.

use std::io::{self, ErrorKind, Write};

use anyhow::{Result, anyhow};
use quell_report::{sanitize, style};

use crate::flags::Format;

/// Prints a rendered report. Only text has colours, and they go where the terminal has none.
pub fn report(format: Format, rendered: &str) -> Result<()> {
    match format {
        Format::Text => text(rendered),
        _ => write(io::stdout().lock(), rendered),
    }
}

/// Adds to the job's summary in GitHub Actions, where findings on deleted lines would not show.
pub fn job_summary(markdown: &str) {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY") else { return };
    let summary = std::fs::File::options().append(true).create(true).open(path);
    if let Err(error) = summary.and_then(|mut file| writeln!(file, "{markdown}")) {
        note(&format!("Cannot write the job summary: {error}"));
    }
}

pub fn text(styled: &str) -> Result<()> {
    write(anstream::stdout().lock(), styled)
}

fn write(mut stdout: impl Write, text: &str) -> Result<()> {
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        // A reader that has seen enough, such as `head`, must not change the exit code.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(anyhow!("cannot write the results: {error}"))
        }
        _ => Ok(()),
    }
}

/// Prints a problem. Its first line says what is wrong, and the others what to do.
pub fn error(message: &str) {
    let (problem, advice) = message.split_once('\n').unwrap_or((message, ""));
    let label = style::paint(style::BAD, "error:");
    to_stderr(&format!("{label} {}\n{}", sanitize::line(problem), sanitize::block(advice, "  ")));
}

pub fn note(message: &str) {
    to_stderr(&sanitize::block(message, ""));
}

fn to_stderr(styled: &str) {
    // With stderr gone, there is nowhere left to say so.
    let _ = anstream::stderr().write_all(styled.as_bytes());
}
