//! Inputs that only the project itself can make, such as a signed token.

use quell_core::Value;
use quell_core::source::{Access, Visibility};

use super::call::Call;
use super::maker::Maker;
use crate::codebase::Entry;

/// A word in the name of a function that reads, and the word in the name of one that writes for it.
const PAIRS: [(&str, &str); 14] = [
    ("decode", "encode"),
    ("decompress", "compress"),
    ("decrypt", "encrypt"),
    ("deserialize", "serialize"),
    ("from", "to"),
    ("load", "dump"),
    ("parse", "format"),
    ("parse", "serialize"),
    ("parse", "stringify"),
    ("unpack", "pack"),
    ("unserialize", "serialize"),
    ("unsign", "sign"),
    ("verify", "hash"),
    ("verify", "sign"),
];

impl Maker<'_> {
    /// `base` with its first argument made by the function that it undoes.
    pub(super) fn round_trips(&self, base: &Call) -> Vec<Call> {
        let codebase = self.codebase;
        let name = &codebase.function(base.entry.function).name;
        let pairs =
            PAIRS.iter().filter(|(reads, _)| name.starts_with(reads) && !base.slots.is_empty());
        let writers =
            pairs.flat_map(|(reads, writes)| codebase.named(&name.replacen(reads, writes, 1)));
        let members = base.entry.class.map(|class| codebase.members(class)).unwrap_or_default();
        let mut trips = Vec::new();
        for &function in
            writers.filter(|&&id| codebase.function(id).visibility == Visibility::Public)
        {
            let (class, receiver) = match &codebase.function(function).access {
                Access::Path(_) => (codebase.owner_of(function), None),
                Access::Method if base.receiver.is_some() && members.contains(&function) => {
                    (base.entry.class, Some(Value::Subject))
                }
                _ => continue,
            };
            let entry = Entry { function, class };
            let seen =
                self.worked(function).iter().cloned().chain(self.sample_calls(entry)).take(2);
            for written in seen.chain([self.guess(entry, 0)]) {
                let written = Call { entry, receiver: receiver.clone(), ..written };
                // A key or a format has to be the same both ways.
                let shared = written.slots.iter().enumerate().take(base.slots.len()).skip(1);
                let trip = base.with(0, Some(written.to_value(codebase)));
                let required =
                    shared.filter(|&(slot, value)| value.is_some() && base.slots[slot].is_some());
                trips.push(
                    required
                        .fold(trip.clone(), |trip, (slot, value)| trip.with(slot, value.clone())),
                );
                trips.push(trip);
            }
        }
        trips
    }
}
