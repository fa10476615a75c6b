//! Chooses the commit to compare with.

use gix::ObjectId;

use super::Store;
use crate::Error;

/// The remote's default branch, else a local `main` or `master`.
pub(super) fn default_branch(store: &dyn Store) -> Result<String, Error> {
    let mut remotes = store.remotes();
    remotes.sort_by_key(|remote| remote != "origin");
    let of_remote = |remote: &String| {
        let usual = ["main", "master"].map(|name| format!("{remote}/{name}"));
        store.target_of(&format!("refs/remotes/{remote}/HEAD")).into_iter().chain(usual)
    };
    let mut names = remotes.iter().flat_map(of_remote).chain(["main", "master"].map(str::to_owned));
    names.find(|name| store.resolve(name).is_some()).ok_or(Error::NoDefaultBranch)
}

pub(super) fn commit(store: &dyn Store, name: &str) -> Result<ObjectId, Error> {
    store.resolve(name).ok_or_else(|| {
        let start = name.split(['~', '^']).next().unwrap_or(name);
        if !store.shallow_edge().is_empty() && start != name && store.resolve(start).is_some() {
            return Error::Shallow(name.to_owned());
        }
        let fetch = match start.split_once('/').filter(|(remote, _)| {
            *remote == "origin" || store.remotes().iter().any(|known| known == remote)
        }) {
            Some((remote, branch)) => format!("git fetch {remote} {branch}:refs/remotes/{start}"),
            None if start.len() >= 40 => format!("git fetch origin {start}"),
            None => format!("git fetch origin {start}:{start}"),
        };
        Error::UnknownRef { name: name.to_owned(), fetch }
    })
}

/// The merge-base of `name` and `tip`, if the clone has enough history to be sure of it.
pub(super) fn fork_point(store: &dyn Store, name: &str, tip: ObjectId) -> Result<ObjectId, Error> {
    let other = commit(store, name)?;
    let edge = store.shallow_edge();
    let base = match store.merge_base(other, tip)? {
        Some(base) if base == other || base == tip => return Ok(base),
        Some(base) => base,
        None if edge.is_empty() => return Err(Error::Unrelated(name.to_owned())),
        None => return Err(Error::Shallow(name.to_owned())),
    };
    // A later merge-base may lie behind any cut that is not itself behind this one.
    let leads_to =
        |ancestor, commit| Ok::<_, Error>(store.merge_base(ancestor, commit)? == Some(ancestor));
    for cut in edge {
        if !leads_to(cut, base)? && (leads_to(cut, tip)? || leads_to(cut, other)?) {
            return Err(Error::Shallow(name.to_owned()));
        }
    }
    Ok(base)
}
