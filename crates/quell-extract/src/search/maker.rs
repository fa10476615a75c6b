//! Making up arguments that a function is likely to take.

use std::cell::RefCell;
use std::rc::Rc;

use quell_core::source::{Access, Param, Passing, Requirement, Type};
use quell_core::{Symbol, Value};
use rustc_hash::FxHashMap;

use super::call::Call;
use super::hints::{Hints, distinct};
use super::inputs::{at_edge, may_meet};
use super::patterns::matches_of;
use super::pool::Pool;
use super::stock;
use super::typed::admits;
use crate::codebase::{ClassId, Entry, public_name};
use crate::constraints::{demand_of, exits_of};
use crate::{Codebase, FunctionId, Samples};

const MAX_PLAUSIBLE: usize = 20;
const WORKING_CALLS_KEPT: usize = 3;

/// For each parameter, the values it may well take, the likeliest first. Never empty.
pub(crate) type Palette = Rc<Vec<Vec<Value>>>;

pub(crate) struct Maker<'a> {
    pub codebase: &'a Codebase,
    pub samples: &'a Samples,
    /// The file under study.
    pub file: usize,
    pub pool: Pool,
    /// Odd values of every sort: plain ones, the language's own, and matches of the file's patterns.
    pub oddities: Vec<Value>,
    pub matches: Vec<Value>,
    /// Arguments that a call never came back from, such as an endless iterator.
    pub(super) stalling: Vec<Value>,
    worked: FxHashMap<FunctionId, Vec<Call>>,
    palettes: RefCell<FxHashMap<FunctionId, Palette>>,
    hints: RefCell<FxHashMap<FunctionId, Rc<Hints>>>,
}

impl<'a> Maker<'a> {
    pub(crate) fn new(codebase: &'a Codebase, samples: &'a Samples, file: usize) -> Self {
        let printed = |value: &Value| codebase.language.print_value(value);
        let mut seen = rustc_hash::FxHashSet::default();
        let mut oddities = stock::oddities();
        oddities.retain(|value| seen.insert(printed(value)));
        let patterns = codebase.files[file].module.patterns.iter().take(24);
        let matches = distinct(patterns.flat_map(|pattern| matches_of(pattern, 6)).map(Value::Str));
        Self {
            codebase,
            samples,
            file,
            pool: Pool::default(),
            oddities,
            matches,
            stalling: Vec::new(),
            worked: FxHashMap::default(),
            palettes: RefCell::default(),
            hints: RefCell::default(),
        }
    }

    /// The first few calls of a function that returned.
    pub(crate) fn worked(&self, function: FunctionId) -> &[Call] {
        self.worked.get(&function).map_or(&[], Vec::as_slice)
    }

    /// Blames a stopped probe on its arguments that are neither data nor the project's own.
    pub(crate) fn note_stall(&mut self, call: &Call) {
        let is_foreign = |value: &&Value| {
            matches!(value, Value::Call { .. } | Value::New { .. })
                && Call::recognise(self.codebase, value, self.file).is_none()
                && self.codebase.stock().iter().all(|(_, stock)| stock != *value)
        };
        let blamed: Vec<Value> = call.slots.iter().flatten().filter(is_foreign).cloned().collect();
        self.stalling.extend(blamed);
    }

    /// Notes a call that returned, and the object that it made.
    pub(crate) fn learn(&mut self, class: &Symbol, call: &Call, is_novel: bool) {
        let worked = self.worked.entry(call.entry.function).or_default();
        if is_novel && worked.len() < WORKING_CALLS_KEPT {
            worked.push(call.clone());
        }
        if self.codebase.find_class(class).is_some() {
            let is_first = self.pool.of(&class.name).next().is_none();
            self.pool.offer(&class.name, call.to_value(self.codebase), self.cost(call), is_novel);
            if is_first {
                self.palettes.get_mut().clear();
            }
        }
    }

    /// A constructor's parameters become fields, so its hints include those of the methods.
    pub(crate) fn hints(&self, id: FunctionId) -> Rc<Hints> {
        let make = || {
            let class = self
                .codebase
                .owner_of(id)
                .filter(|_| self.codebase.function(id).access == Access::Constructor);
            let methods = class.map(|class| self.codebase.members(class)).unwrap_or_default();
            Rc::new(Hints::of(self.codebase, &[vec![id], methods].concat()))
        };
        self.hints.borrow_mut().entry(id).or_insert_with(make).clone()
    }

    pub(crate) fn palette(&self, id: FunctionId) -> Palette {
        self.palette_at(id, 0)
    }

    fn palette_at(&self, id: FunctionId, depth: usize) -> Palette {
        if let Some(known) = self.palettes.borrow().get(&id) {
            return known.clone();
        }
        let function = self.codebase.function(id);
        // Stands in while the real one is made, which ends any cycle of classes that need each other.
        self.palettes
            .borrow_mut()
            .insert(id, Rc::new(vec![vec![Value::Null]; function.params.len()]));
        let entry = Entry { function: id, class: self.codebase.owner_of(id) };
        let seen = self.sample_calls(entry);
        let values = |(slot, param): (usize, &Param)| {
            let passed = distinct(seen.iter().filter_map(|call| call.slots[slot].clone()));
            self.plausible(id, param, passed, depth)
        };
        let palette: Palette = Rc::new(function.params.iter().enumerate().map(values).collect());
        self.palettes.borrow_mut().insert(id, palette.clone());
        palette
    }

    fn plausible(
        &self,
        id: FunctionId,
        param: &Param,
        passed: Vec<Value>,
        depth: usize,
    ) -> Vec<Value> {
        let function = self.codebase.function(id);
        let hints = self.hints(id);
        let documented =
            function.docs.params.iter().find(|doc| doc.name == param.name).map(|doc| &doc.ty);
        let from_default = param.default.as_ref().map(Type::of).filter(|ty| *ty != Type::Null);
        let declared = [Some(&param.ty), documented, from_default.as_ref()]
            .into_iter()
            .flatten()
            .find(|ty| **ty != Type::Unknown);
        let fits = |value: &Value| declared.is_none_or(|ty| admits(ty, value));
        let requirements = self.requirements(id, &param.name);

        let (passed, passed_whole) =
            if is_rest(param) { (Vec::new(), passed) } else { (passed, Vec::new()) };
        let mut values: Vec<Value> = Vec::new();
        let is_shape = |requirement: &&Requirement| {
            matches!(requirement, Requirement::Pattern(_) | Requirement::OneOf(_))
        };
        values.extend(
            requirements
                .iter()
                .filter(is_shape)
                .flat_map(|requirement| at_edge(requirement, true, None)),
        );
        values.extend(
            stock::by_name(&param.name)
                .into_iter()
                .filter(|value| declared.is_some() && fits(value)),
        );
        let typed = declared.map(|ty| self.of_type(ty, depth)).unwrap_or_default();
        values.extend(typed.iter().take(3).cloned());
        // Tests pass bad values too, and those are the lightest.
        let (plain, odd): (Vec<_>, Vec<_>) = passed
            .into_iter()
            .partition(|value| fits(value) && !self.oddities[..5].contains(value));
        values.extend(plain.into_iter().take(4));
        values.extend(
            hints
                .types_for(&param.name)
                .chain(&param.used_as)
                .flat_map(|ty| self.of_type(ty, depth).into_iter().take(2)),
        );
        values.extend(stock::by_name(&param.name).into_iter().filter(fits));
        values.extend(
            self.samples
                .arguments_named(&param.name)
                .iter()
                .filter(|value| fits(value))
                .take(5)
                .cloned(),
        );
        values.extend(self.with_members(param, depth));
        values
            .extend(typed.into_iter().chain(param.default.clone()).chain(odd.into_iter().take(2)));
        let like = values.first().cloned();
        values.extend(
            requirements.iter().flat_map(|requirement| at_edge(requirement, true, like.as_ref())),
        );
        if declared.is_none() || values.is_empty() {
            values.extend(stock::ordinary());
        }
        values.sort_by_key(|value| {
            !requirements.iter().all(|requirement| may_meet(requirement, value))
        });
        let mut values = distinct(values);
        values.truncate(MAX_PLAUSIBLE);
        let packed = match param.passing {
            Passing::Rest => values
                .iter()
                .flat_map(|value| [1, 2].map(|count| Value::List(vec![value.clone(); count])))
                .take(10)
                .collect(),
            Passing::NamedRest => {
                let words = hints
                    .words
                    .iter()
                    .filter_map(|word| if let Value::Str(word) = word { Some(word) } else { None });
                let keys = distinct(param.members.iter().chain(words))
                    .into_iter()
                    .map(String::as_str)
                    .take(8);
                ["unknown"]
                    .into_iter()
                    .chain(keys)
                    .map(|key| stock::pair(key, Value::Int(1)))
                    .collect()
            }
            _ => values,
        };
        [packed, passed_whole.into_iter().take(4).collect()].concat()
    }

    /// What the function's guards, its schema or one that it inherits from demand of a parameter.
    fn requirements(&self, id: FunctionId, field: &str) -> Vec<Requirement> {
        let lineage = self
            .codebase
            .owner_of(id)
            .map(|class| self.codebase.lineage(class))
            .unwrap_or_default();
        let inherited =
            lineage.into_iter().skip(1).filter_map(|class| self.codebase.constructor(class));
        let is_schema =
            matches!(self.codebase.function(id).access, Access::Schema(_) | Access::ValueSchema(_));
        let rules = [id]
            .into_iter()
            .chain(inherited)
            .flat_map(|schema| &self.codebase.function(schema).rules);
        let declared = rules
            .filter(|rule| is_schema && rule.field == field)
            .map(|rule| rule.requirement.clone());
        let guarded =
            exits_of(self.codebase.function(id)).iter().filter_map(demand_of).collect::<Vec<_>>();
        declared
            .chain(guarded.into_iter().filter(|(name, _)| name == field).map(|(_, demand)| demand))
            .collect()
    }

    /// Objects that have what the function reads on an untyped parameter.
    fn with_members(&self, param: &Param, depth: usize) -> Vec<Value> {
        if param.members.is_empty() || is_rest(param) {
            return Vec::new();
        }
        let mut values: Vec<Value> = self
            .classes_with(param)
            .into_iter()
            .flat_map(|class| self.instances(class, depth).into_iter().take(3))
            .collect();
        let field = |name: &String| {
            (Value::str(name), stock::by_name(name).into_iter().next().unwrap_or(Value::Int(1)))
        };
        values.push(Value::Map(param.members.iter().take(8).map(field).collect()));
        values
    }

    /// The classes that define most of the members read on a parameter, near ones first.
    pub(crate) fn classes_with(&self, param: &Param) -> Vec<ClassId> {
        let mut votes = std::collections::BTreeMap::<ClassId, usize>::new();
        if param.ty == Type::Unknown && param.used_as.is_empty() {
            let definers = param.members.iter().flat_map(|member| self.codebase.named(member));
            definers
                .filter_map(|&id| self.codebase.owner_of(id))
                .for_each(|class| *votes.entry(class).or_default() += 1);
        }
        let mut classes: Vec<_> = votes.into_iter().collect();
        classes.sort_by_key(|&(class, votes)| (std::cmp::Reverse(votes), class.file != self.file));
        classes.into_iter().take(2).map(|(class, _)| class).collect()
    }

    /// The likeliest call: the first choice for each required parameter.
    pub(crate) fn guess(&self, entry: Entry, depth: usize) -> Call {
        let mut call = Call::empty(self.codebase, entry);
        let params = &self.codebase.function(entry.function).params;
        for (slot, values) in self.palette_at(entry.function, depth).iter().enumerate() {
            call.slots[slot] = is_required(&params[slot]).then(|| values[0].clone());
        }
        call
    }

    /// The samples that read as calls of the entry.
    pub(crate) fn sample_calls(&self, entry: Entry) -> Vec<Call> {
        let function = self.codebase.function(entry.function);
        let class_name = entry
            .class
            .filter(|_| function.access == Access::Constructor)
            .map(|class| &*self.codebase.class(class).symbol.name);
        let samples = self.samples.calls_of(class_name.unwrap_or(public_name(function)));
        let examples = function
            .docs
            .examples
            .iter()
            .map(|example| &example.call)
            .filter(|call| crate::codebase::called_name(call) == Some(&function.name));
        examples
            .chain(samples)
            .filter_map(|sample| Call::read(self.codebase, entry, sample))
            .collect()
    }
}

pub(crate) fn is_required(param: &Param) -> bool {
    !param.is_optional && !is_rest(param)
}

pub(crate) fn is_rest(param: &Param) -> bool {
    matches!(param.passing, Passing::Rest | Passing::NamedRest)
}

/// The first of each list, then the second of each, and so on.
pub(crate) fn interleave<T>(lists: Vec<Vec<T>>) -> Vec<T> {
    let mut ranked: Vec<(usize, T)> =
        lists.into_iter().flat_map(|list| list.into_iter().enumerate()).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, item)| item).collect()
}
