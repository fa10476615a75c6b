//! Objects that probes have shown can be made.

use quell_core::Value;
use rustc_hash::FxHashMap;

use super::weight;

const INSTANCES_PER_CLASS: usize = 24;

/// By the class's own name, since a worker cannot always tell its module.
#[derive(Default)]
pub(crate) struct Pool {
    instances: FxHashMap<String, Vec<(u32, Value)>>,
}

impl Pool {
    /// Keeps an object that is lighter than any known, or that was made in a new way.
    /// `cost` says how unnatural its making is.
    pub(crate) fn offer(&mut self, class: &str, value: Value, cost: u32, is_novel: bool) {
        let cost = cost + weight(&value) / 8;
        let known = self.instances.entry(short(class).to_owned()).or_default();
        let is_best = known.first().is_none_or(|(best, _)| cost < *best);
        if (is_best || is_novel) && known.iter().all(|(_, other)| *other != value) {
            known.insert(known.partition_point(|(other, _)| *other <= cost), (cost, value));
            known.truncate(INSTANCES_PER_CLASS);
        }
    }

    /// The most natural first.
    pub(crate) fn of(&self, class: &str) -> impl Iterator<Item = &Value> {
        self.instances.get(short(class)).into_iter().flatten().map(|(_, value)| value)
    }
}

fn short(class: &str) -> &str {
    class.rsplit('.').next().unwrap_or(class)
}
