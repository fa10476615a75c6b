//! Telling from a failure that the sandbox caused it, and which setting would allow it.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use quell_core::runner::RunContext;

const REFUSED_WRITE: [&str; 4] = ["Read-only file system", "Permission denied", "EROFS", "EACCES"];
const REFUSED_NETWORK: [&str; 5] =
    ["Network is unreachable", "Connection refused", "ENETUNREACH", "ECONNREFUSED", "EAI_AGAIN"];

/// The lines of a message in which the system says no.
pub(super) fn refusals_in(message: &str) -> impl Iterator<Item = &str> {
    let signs = || REFUSED_WRITE.iter().chain(&REFUSED_NETWORK);
    message.lines().map(str::trim).filter(move |line| signs().any(|sign| line.contains(sign)))
}

/// What to do about `blocked`, which holds scrubbed refusals and effects such as `write <root>/log`.
/// `folder` is where the runner started.
pub(super) fn remedy(blocked: &[String], context: &RunContext, folder: &Path) -> Option<String> {
    if context.sandbox.is_off {
        return None;
    }
    let (network, writes): (Vec<_>, Vec<_>) = blocked.iter().partition(|it| is_network(it));
    let paths = writes.iter().filter_map(|effect| path_in(effect));
    let places = paths.map(|path| folder_to_allow(path, &context.root, folder));
    let (inside, outside): (Vec<_>, Vec<_>) = places.partition(Option::is_some);
    let mut inside: BTreeSet<PathBuf> = inside.into_iter().flatten().collect();
    inside.retain(|path| !context.sandbox.allow_write.contains(path) || !path.exists());
    let name = |path: &PathBuf| match path.strip_prefix(&context.root).unwrap_or(path).to_str() {
        Some("") => "\".\"".to_owned(),
        name => format!("{:?}", name.unwrap_or_default()),
    };

    let mut lines = Vec::new();
    if !network.is_empty() && !context.sandbox.allow_network {
        lines.push("`allow_network = true`".to_owned());
    }
    if !inside.is_empty() {
        let all: BTreeSet<_> =
            inside.iter().chain(&context.sandbox.allow_write).map(name).collect();
        lines.push(format!("`allow_write = [{}]`", Vec::from_iter(all).join(", ")));
    }
    let mut advice = Vec::new();
    if !lines.is_empty() {
        advice.push(format!("To allow that, put {} in Quell's settings.", lines.join(" and ")));
    }
    let missing = inside.iter().filter(|path| !path.exists());
    advice.extend(missing.map(|path| format!("Create {} first.", name(path))));
    if !outside.is_empty() {
        advice
            .push("Outside the project, tests may write only to the folder in TMPDIR.".to_owned());
    }
    (!advice.is_empty()).then(|| advice.join(" "))
}

fn is_network(effect: &str) -> bool {
    effect.starts_with("network") || REFUSED_NETWORK.iter().any(|sign| effect.contains(sign))
}

/// Errors end in their quoted path, and effects name it after one word.
fn path_in(effect: &str) -> Option<&str> {
    if REFUSED_WRITE.iter().any(|sign| effect.contains(sign)) {
        effect.strip_suffix('\'')?.rsplit_once('\'').map(|(_, path)| path)
    } else {
        effect.split_once(' ').map(|(_, path)| path)
    }
}

/// The nearest existing folder around `path`, if that is inside the project. Where it would be the whole
/// project, the missing folder is named in its place.
fn folder_to_allow(path: &str, root: &Path, folder: &Path) -> Option<PathBuf> {
    let written = match path.strip_prefix("<root>/") {
        Some(inner) => root.join(inner),
        None if path.starts_with('<') => return None,
        None => folder.join(path),
    };
    let mut plain = PathBuf::new();
    for part in written.components() {
        match part {
            Component::ParentDir => drop(plain.pop()),
            part => plain.push(part),
        }
    }
    let inner = plain.strip_prefix(root).ok()?;
    let nearest = plain.ancestors().skip(1).find(|folder| folder.is_dir())?;
    let top =
        inner.iter().next().filter(|top| nearest == root && Path::new(top).extension().is_none());
    Some(top.map_or_else(|| nearest.to_owned(), |top| root.join(top)))
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn the_remedy_names_the_least_that_would_do() {
        let project = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(project.path().join("web/var")).unwrap();
        let context = RunContext { root: project.path().to_owned(), ..RunContext::default() };
        let trace = ["mkdir(): Read-only file system #0 Local->make('/tmp/sh...')".to_owned()];
        assert_eq!(remedy(&trace, &context, project.path()), None);
        for (blocked, expected) in [
            (
                "write <root>/web/tests/../var/a/b.log",
                r#"`allow_write = ["web/var"]` in Quell's settings."#,
            ),
            ("EROFS: read-only file system, open 'var/socket.log'", r#"["web/var"]"#),
            ("[Errno 30] Read-only file system: '<root>/out'", r#"Create "out" first."#),
            ("write <root>/test.db", r#"["."]"#),
            ("write /var/log/shop", "only to the folder in TMPDIR"),
            ("connect ECONNREFUSED 127.0.0.1:5432", "`allow_network = true`"),
        ] {
            let advice = remedy(&[blocked.to_owned()], &context, &project.path().join("web"));
            assert!(
                advice.as_ref().is_some_and(|it| it.contains(expected)),
                "{blocked}: {advice:?}"
            );
        }
    }
}
