//! The ways in: which calls that a test can make may lead to a function.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use quell_core::source::{Access, Visibility};
use rustc_hash::FxHashSet;

use super::{ClassId, Codebase, FunctionId, public_name};

/// How many public ways in are tried for one function.
const MAX_ENTRIES: usize = 8;
const MAX_DISTANCE: u32 = 8;
const MAX_VISITS: usize = 300;
/// A member name that more functions mention says little about who calls it.
const COMMON_NAME_MENTIONS: usize = 12;
const RECEIVERS_PER_METHOD: usize = 3;

/// A function that a test can call, and the class to call it on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Entry {
    pub function: FunctionId,
    pub class: Option<ClassId>,
}

impl Codebase {
    /// Entries that may reach `target`, nearest first. Calls are matched by name, so some will not.
    pub(crate) fn entries_to(&self, target: FunctionId) -> Vec<Entry> {
        let mut entries: Vec<Entry> = Vec::new();
        let mut visited = FxHashSet::default();
        let mut pending = BinaryHeap::from([Reverse((
            0,
            Entry { function: target, class: self.owner_of(target) },
        ))]);
        while let Some(Reverse((distance, reached))) = pending.pop() {
            let public = entries
                .iter()
                .filter(|&&entry| self.visibility_of(entry) == Visibility::Public)
                .count();
            if distance > MAX_DISTANCE || public >= MAX_ENTRIES || visited.len() > MAX_VISITS {
                break;
            }
            if !visited.insert(reached) {
                continue;
            }
            for entry in self.as_entries(reached) {
                // Only the nearest internal ways in are kept, as the last resort.
                let is_wanted =
                    self.visibility_of(entry) == Visibility::Public || entries.len() - public < 2;
                if is_wanted && !entries.contains(&entry) {
                    entries.push(entry);
                }
            }
            pending.extend(
                self.callers(reached)
                    .into_iter()
                    .map(|(step, caller)| Reverse((distance + step, caller))),
            );
        }
        entries
    }

    /// The files of the calls that a search for `target` would try.
    pub fn files_calling(&self, target: FunctionId) -> Vec<usize> {
        self.entries_to(target)
            .into_iter()
            .flat_map(|entry| {
                entry.class.map(|class| class.file).into_iter().chain([entry.function.file])
            })
            .collect()
    }

    /// How freely a test may make this call.
    pub(crate) fn visibility_of(&self, entry: Entry) -> Visibility {
        let function = self.function(entry.function);
        match (&function.access, entry.class) {
            (Access::Indirect, _) => Visibility::Hidden,
            (Access::Constructor | Access::Path(_), Some(class)) => {
                function.visibility.max(self.class(class).visibility)
            }
            _ => function.visibility,
        }
    }

    /// The function itself as entries: one for each of a few classes that have it.
    pub(crate) fn as_entries(&self, reached: Entry) -> Vec<Entry> {
        let function = self.function(reached.function);
        let mut entries = match (reached.class, &function.access) {
            (None, _) | (_, Access::Schema(_) | Access::ValueSchema(_)) => vec![reached],
            (Some(class), access) => {
                let is_static = matches!(access, Access::Path(_));
                let classes =
                    if is_static { self.family(class) } else { self.concrete_family(class) };
                let has_it = |&class: &ClassId| match access {
                    Access::Constructor => self.constructor(class) == Some(reached.function),
                    _ => self.members(class).contains(&reached.function),
                };
                let classes = classes.into_iter().filter(has_it).take(RECEIVERS_PER_METHOD);
                classes.map(|class| Entry { class: Some(class), ..reached }).collect()
            }
        };
        entries.retain(|&entry| self.visibility_of(entry) != Visibility::Hidden);
        entries
    }

    /// The functions that seem to call `callee`, each with how doubtful that is.
    fn callers(&self, callee: Entry) -> Vec<(u32, Entry)> {
        let function = self.function(callee.function);
        let own = |id: FunctionId| Entry { function: id, class: self.owner_of(id) };
        let mut callers = Vec::new();
        if function.access == Access::Indirect {
            let around = self.functions_around(callee.function.file, function.span);
            let outer = around.into_iter().rfind(|&id| id != callee.function);
            callers.extend(outer.map(|id| (1, Entry { function: id, class: callee.class })));
        }
        let (lineage, family) =
            callee.class.map(|class| (self.lineage(class), self.family(class))).unwrap_or_default();
        let mut names = vec![public_name(function), &function.name];
        if function.access == Access::Constructor {
            names.extend(callee.class.map(|class| self.class(class).symbol.name.as_str()));
        }
        names.sort_unstable();
        names.dedup();
        for name in names {
            let mentions = self.mentioning(name);
            let is_member = callee.class.is_some()
                && (function.access != Access::Constructor || name == function.name);
            for &id in mentions.iter().filter(|&&id| id != callee.function) {
                let caller = own(id);
                let same_file = id.file == callee.function.file;
                callers.extend(match caller.class {
                    Some(class) if is_member && lineage.contains(&class) => {
                        Some((1, Entry { function: id, ..callee }))
                    }
                    Some(class) if is_member && family.contains(&class) => Some((2, caller)),
                    _ if is_member && function.visibility == Visibility::Hidden && !same_file => {
                        None
                    }
                    _ if is_member && mentions.len() > COMMON_NAME_MENTIONS => {
                        same_file.then_some((4, caller))
                    }
                    _ => Some((u32::from(is_member) + if same_file { 1 } else { 2 }, caller)),
                });
            }
        }
        callers
    }

    /// The functions that `caller` seems to call, down to `depth` calls away.
    pub(crate) fn callees(&self, caller: FunctionId, depth: usize) -> Vec<FunctionId> {
        let mut found = vec![caller];
        let mut level = 0..1;
        for _ in 0..depth {
            for position in level.clone() {
                let from = found[position];
                for name in &self.function(from).mentions {
                    let namesakes = self.named(name);
                    let likely =
                        namesakes.iter().filter(|id| id.file == from.file || namesakes.len() <= 2);
                    let fresh: Vec<_> = likely.filter(|&id| !found.contains(id)).collect();
                    found.extend(fresh);
                }
            }
            level = level.end..found.len();
        }
        found.split_off(1)
    }
}
