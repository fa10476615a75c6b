//! Which files a file may load.
//!
//! In all three languages, loading a file means naming it, or its folder for an index file. So a file
//! is taken to load every file whose name is a word in it, which errs on the safe side.

use std::collections::BTreeSet;

use blake3::Hash;
use quell_core::Files;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::fingerprints::joined;
use crate::languages::is_code;

/// For each of `paths`, a hash of its `own` and those of all that it may load, directly or not.
pub(super) fn deep_hashes(paths: &[String], own: &[Hash], files: &dyn Files) -> Vec<Hash> {
    let mut hashes = hash_reachable(&graph(paths, files), own);
    hashes.truncate(paths.len());
    hashes
}

/// The first nodes are the files, which lead to the names that they mention. The others are those
/// names, which lead to the files that go by them.
fn graph(paths: &[String], files: &dyn Files) -> Vec<Vec<usize>> {
    let mut names: FxHashMap<&str, usize> = FxHashMap::default();
    let mut namesakes: Vec<Vec<usize>> = Vec::new();
    for (position, path) in paths.iter().enumerate().filter(|(_, path)| is_code(path)) {
        let mut parts = path.rsplit('/');
        let stem = parts.next().and_then(|name| words(name).next()).unwrap_or_default();
        let folder = parts
            .next()
            .and_then(|name| words(name).next())
            .filter(|_| ["__init__", "index"].contains(&stem));
        for name in folder.into_iter().chain([stem]).filter(|name| *name != "__init__") {
            let next = names.len();
            let name = *names.entry(name).or_insert(next);
            namesakes.resize_with(names.len(), Vec::new);
            namesakes[name].push(position);
        }
    }
    let mentions_of = |path: &String| {
        let text = is_code(path).then(|| files.read(path)).flatten().unwrap_or_default();
        // A relative import names no folder, but loads the index file of one on its own path.
        let named = words(&text).chain(words(path)).filter_map(|word| names.get(word));
        Vec::from_iter(named.map(|name| paths.len() + name).collect::<BTreeSet<_>>())
    };
    paths.par_iter().map(mentions_of).chain(namesakes).collect()
}

/// For each node, a hash of all the `own` hashes that it reaches. The nodes of a cycle reach the same,
/// so Gabow's search for strong components visits each edge once.
fn hash_reachable(edges: &[Vec<usize>], own: &[Hash]) -> Vec<Hash> {
    let mut hashes: Vec<Option<Hash>> = vec![None; edges.len()];
    // The nodes that are visited and not yet hashed, where each lies there, and where components begin.
    let (mut open, mut place, mut starts) = (Vec::new(), vec![None; edges.len()], Vec::new());
    let mut trail = vec![(None, Vec::from_iter(0..edges.len()).into_iter())];
    while let Some((node, onward)) = trail.last_mut() {
        if let Some(next) = onward.next() {
            match place[next] {
                Some(_) if hashes[next].is_some() => {}
                Some(at) => while starts.pop_if(|start| *start > at).is_some() {},
                None => {
                    place[next] = Some(open.len());
                    starts.push(open.len());
                    open.push(next);
                    trail.push((Some(next), edges[next].clone().into_iter()));
                }
            }
            continue;
        }
        let at = node.and_then(|node| place[node]);
        trail.pop();
        if let Some(start) = starts.pop_if(|start| Some(*start) == at) {
            let members = open.split_off(start);
            let beyond = members.iter().flat_map(|&it| &edges[it]).filter_map(|&it| hashes[it]);
            let hash = joined(members.iter().filter_map(|&it| own.get(it).copied()).chain(beyond));
            members.into_iter().for_each(|member| hashes[member] = Some(hash));
        }
    }
    hashes.into_iter().flatten().collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_changes_the_hashes_of_exactly_the_nodes_that_reach_it() {
        const NODES: usize = 4;
        let own = [0, 1, 2, 3].map(|node| blake3::hash(&[node]));
        for graph in (0..1 << (NODES * NODES)).step_by(7) {
            let from =
                |node| (0..NODES).filter(|to| graph >> (node * NODES + to) & 1 == 1).collect();
            let edges: Vec<Vec<usize>> = (0..NODES).map(from).collect();
            let mut reaches = [true, false, false, false];
            for node in (0..NODES).cycle().take(NODES * NODES) {
                reaches[node] |= edges[node].iter().any(|&to| reaches[to]);
            }
            let edited = [blake3::hash(b"edited"), own[1], own[2], own[3]];
            let (before, after) = (hash_reachable(&edges, &own), hash_reachable(&edges, &edited));
            assert_eq!([0, 1, 2, 3].map(|node| before[node] != after[node]), reaches, "{edges:?}");
        }
    }
}
