//! Paths of a project: relative to its root, with `/`. The root itself is the empty one.

/// A path's folder and its last part.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

pub fn folder_of(path: &str) -> &str {
    split(path).0
}

pub fn file_name_of(path: &str) -> &str {
    split(path).1
}

/// `folder` and each folder above it, the root last.
pub fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| (!folder.is_empty()).then(|| folder_of(folder)))
}

/// The folders that hold `path`, nearest first and ending with the root.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    ancestors(folder_of(path))
}

/// `relative` as seen from `folder`, with `.` and `..` worked out as far as the root.
pub fn join(folder: &str, relative: &str) -> String {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// What is left of `path` inside `folder`; empty for the folder itself.
pub fn below<'p>(path: &'p str, folder: &str) -> Option<&'p str> {
    let rest = path.strip_prefix(folder)?;
    if folder.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_root_and_namesake_folders_are_no_special_cases() {
        assert_eq!(Vec::from_iter(folders_above("a/b/c.py")), ["a/b", "a", ""]);
        assert_eq!(
            [join("", "./a"), join("a/b", "../c"), join("a", "../../c")],
            ["a", "a/c", "../c"]
        );
        let inside = ["", "a", "a/b.py", "a/b"].map(|folder| below("a/b.py", folder));
        assert_eq!(inside, [Some("a/b.py"), Some("b.py"), Some(""), None]);
    }
}
