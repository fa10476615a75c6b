//! Finding out how to make the objects that the calls of a search need.

use quell_core::runner::RunError;
use quell_core::source::{Access, Type, Visibility};

use super::call::needs_receiver;
use super::explorer::{Explorer, lane_for};
use super::hints::distinct;
use super::prober::Prober;
use crate::codebase::{ClassId, Entry};

/// How many levels of objects that are needed to make other objects are followed.
const MAX_LEVELS: usize = 3;
const MAX_CLASSES: usize = 40;
const MAX_FACTORIES: usize = 5;
const PROBES_PER_MAKER: [usize; 4] = [8, 24, 48, 96];

impl Explorer<'_> {
    /// Fills the pool, starting with the objects that others are made from.
    pub(super) fn make_objects(&mut self, prober: &mut Prober) -> Result<(), RunError> {
        let mut levels: Vec<Vec<(ClassId, Vec<Entry>)>> = Vec::new();
        let mut known: Vec<ClassId> = Vec::new();
        let mut entries: Vec<Entry> = self.lanes.iter().map(|lane| lane.entry).collect();
        while levels.len() < MAX_LEVELS && !entries.is_empty() {
            let mut needed =
                distinct(entries.iter().flat_map(|&entry| self.needs(entry, levels.is_empty())));
            needed.retain(|class| !known.contains(class));
            needed.truncate(MAX_CLASSES);
            known.extend(&needed);
            let level: Vec<_> =
                needed.into_iter().map(|class| (class, self.makers_of(class))).collect();
            entries = level.iter().flat_map(|(_, makers)| makers.iter().copied()).collect();
            levels.push(level);
        }
        for level in levels.iter().rev() {
            for count in PROBES_PER_MAKER {
                let is_missing = |class: ClassId| {
                    self.maker
                        .pool
                        .of(&self.maker.codebase.class(class).symbol.name)
                        .next()
                        .is_none()
                };
                let makers: Vec<Entry> = level
                    .iter()
                    .filter(|(class, _)| is_missing(*class))
                    .flat_map(|(_, makers)| makers.clone())
                    .collect();
                for &entry in &makers {
                    if self.lanes.iter().all(|lane| lane.entry != entry) {
                        self.lanes.push(lane_for(&self.maker, entry, &[]));
                    }
                }
                let shares: Vec<usize> =
                    self.lanes
                        .iter()
                        .map(|lane| {
                            if makers.contains(&lane.entry) && !lane.is_spent() { count } else { 0 }
                        })
                        .collect();
                self.play_round(prober, &shares)?;
            }
        }
        Ok(())
    }

    /// The classes of an entry's receiver and parameters.
    fn needs(&self, entry: Entry, with_optional: bool) -> Vec<ClassId> {
        let codebase = self.maker.codebase;
        let function = codebase.function(entry.function);
        let mut classes: Vec<ClassId> =
            entry.class.filter(|_| needs_receiver(&function.access)).into_iter().collect();
        for param in function.params.iter().filter(|param| with_optional || !param.is_optional) {
            let declared = param
                .ty
                .alternatives()
                .into_iter()
                .map(|ty| if let Type::List(item) = ty { item } else { ty });
            let declared = declared.filter_map(|ty| {
                if let Type::Named(symbol) = ty { codebase.find_class(symbol) } else { None }
            });
            classes.extend(
                declared
                    .chain(self.maker.classes_with(param))
                    .flat_map(|class| codebase.concrete_family(class).into_iter().take(2)),
            );
        }
        classes.retain(|&class| codebase.class(class).cases.is_empty());
        classes
    }

    /// The constructor of a class, and the public functions that seem to return its instances.
    fn makers_of(&self, class: ClassId) -> Vec<Entry> {
        let codebase = self.maker.codebase;
        let name = &codebase.class(class).symbol.name;
        let lineage = codebase.lineage(class);
        let constructor =
            codebase.constructor(class).map(|function| Entry { function, class: Some(class) });
        let statics = codebase
            .members(class)
            .into_iter()
            .filter(|&member| matches!(codebase.function(member).access, Access::Path(_)));
        let mentioning = codebase.mentioning(name).iter().chain(codebase.returning(name)).copied();
        let mentioning = mentioning.flat_map(|function| {
            codebase.as_entries(Entry { function, class: codebase.owner_of(function) })
        });
        let indirect =
            constructor.map(|entry| codebase.entries_to(entry.function)).unwrap_or_default();
        let mut factories = distinct(
            statics
                .map(|function| Entry { function, class: Some(class) })
                .chain(mentioning)
                .chain(indirect),
        );
        let may_return_it = |ty: &Type| match ty {
            Type::Named(symbol) => {
                codebase.find_class(symbol).is_none_or(|returned| lineage.contains(&returned))
            }
            other => *other == Type::Unknown,
        };
        factories.retain(|&entry| {
            let function = codebase.function(entry.function);
            let needs_one_itself = needs_receiver(&function.access) && entry.class == Some(class);
            let is_public = codebase.visibility_of(entry) == Visibility::Public;
            let is_factory =
                matches!(function.access, Access::Path(_) | Access::Method | Access::Getter);
            is_public
                && is_factory
                && !needs_one_itself
                && function.returns.alternatives().into_iter().any(may_return_it)
        });
        factories.sort_by_key(|entry| {
            let function = codebase.function(entry.function);
            (
                function.returns == Type::Unknown,
                entry.function.file != class.file,
                function.params.iter().filter(|param| !param.is_optional).count(),
            )
        });
        let constructor =
            constructor.filter(|&entry| codebase.visibility_of(entry) != Visibility::Hidden);
        constructor.into_iter().chain(factories.into_iter().take(MAX_FACTORIES)).collect()
    }
}
