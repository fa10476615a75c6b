//! What the text of some functions suggests passing to them.

use quell_core::Value;
use quell_core::source::{Param, Relation, Term, Test, Type};

use super::inputs::{around, outsider, resized};
use super::maker::is_rest;
use super::patterns::matches_of;
use crate::constraints::atoms_of;
use crate::{Codebase, FunctionId};

const MEMBERS_PER_SET: usize = 12;
const MATCHES_PER_PATTERN: usize = 8;
const MAX_WORDS: usize = 160;

#[derive(Default)]
pub(crate) struct Hints {
    /// Values that make a condition on a variable or field go one way or the other.
    values: Vec<(String, Value)>,
    /// Types that a condition tests a variable or field for.
    types: Vec<(String, Type)>,
    /// Every value that the functions spell out, match or look up.
    pub words: Vec<Value>,
    pub functions: Vec<FunctionId>,
    /// The keys and properties that they read on their parameters, those in conditions first.
    pub options: Vec<Param>,
    pub optional_params: Vec<Param>,
    /// The fields of the receiver that their conditions test.
    pub fields: Vec<String>,
}

impl Hints {
    pub(crate) fn of(codebase: &Codebase, functions: &[FunctionId]) -> Self {
        let mut hints = Self { functions: functions.to_vec(), ..Self::default() };
        let mut tested = Vec::new();
        for &id in functions {
            for atom in atoms_of(&codebase.function(id).body) {
                hints.add(&atom.test);
                let text = atom.span.text(&codebase.files[id.file].text.text);
                tested
                    .extend(text.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
            }
            codebase
                .function(id)
                .params
                .iter()
                .for_each(|param| hints.add_options(codebase, param));
        }
        hints.options.sort_by_key(|option| !tested.contains(&option.name.as_str()));
        let follows_receiver = |pair: &&[&str]| matches!(pair[0], "self" | "this");
        tested.retain(|word| !word.is_empty());
        hints.fields =
            distinct(tested.windows(2).filter(follows_receiver).map(|pair| pair[1].to_owned()));
        let mut words: Vec<Value> = hints.values.iter().map(|(_, value)| value.clone()).collect();
        for &id in functions {
            let function = codebase.function(id);
            words.extend(function.literals.iter().cloned());
            for (_, value) in codebase.files[id.file]
                .module
                .constants
                .iter()
                .filter(|(name, _)| function.mentions.contains(name))
            {
                words.extend(members_of(value).into_iter().take(MEMBERS_PER_SET));
            }
        }
        hints.words = distinct(words);
        hints.words.truncate(MAX_WORDS);
        hints
    }

    fn add_options(&mut self, codebase: &Codebase, param: &Param) {
        let resolved = param.ty.alternatives().into_iter().map(|ty| match ty {
            Type::Named(symbol) => codebase.alias(&symbol.name).unwrap_or(ty),
            _ => ty,
        });
        let declared =
            resolved.flat_map(|ty| if let Type::Record(fields) = ty { &fields[..] } else { &[] });
        let read =
            param.members.iter().map(|name| Param { name: name.clone(), ..Param::default() });
        for option in declared.cloned().chain(read) {
            if self.options.iter().all(|known| known.name != option.name) {
                self.options.push(option);
            }
        }
        if param.is_optional && !is_rest(param) {
            self.optional_params.push(param.clone());
        }
    }

    fn add(&mut self, test: &Test) {
        let mut suggest = |term: &Term, values: Vec<Value>| {
            self.values.extend(values.into_iter().map(|value| (name_of(term), value)));
        };
        match test {
            Test::Compare(comparisons) => {
                for comparison in comparisons {
                    let (left, right) = (&comparison.left.term, &comparison.right.term);
                    match (left, comparison.relation, right) {
                        (Term::Length(inner), _, Term::Constant(Value::Int(limit)))
                        | (Term::Constant(Value::Int(limit)), _, Term::Length(inner)) => {
                            let lengths =
                                [*limit, limit.saturating_add(1), limit.saturating_sub(1)]
                                    .into_iter()
                                    .filter_map(|length| usize::try_from(length).ok());
                            let likes = [Value::str("a"), Value::List(Vec::new())];
                            suggest(
                                inner,
                                lengths
                                    .flat_map(|length| {
                                        likes.iter().filter_map(move |like| resized(like, length))
                                    })
                                    .collect(),
                            );
                        }
                        (term, Relation::In | Relation::NotIn, Term::Constant(set)) => {
                            let members = members_of(set);
                            suggest(
                                term,
                                members
                                    .iter()
                                    .take(MEMBERS_PER_SET)
                                    .cloned()
                                    .chain([outsider(&members)])
                                    .collect(),
                            );
                        }
                        (Term::Constant(member), Relation::In | Relation::NotIn, term) => {
                            let holders = [
                                member.clone(),
                                Value::List(vec![member.clone()]),
                                Value::Map(vec![(member.clone(), Value::Int(1))]),
                            ];
                            suggest(term, holders.to_vec());
                        }
                        (term, _, Term::Constant(limit)) | (Term::Constant(limit), _, term) => {
                            suggest(
                                term,
                                around(limit)
                                    .into_iter()
                                    .chain([outsider(std::slice::from_ref(limit))])
                                    .collect(),
                            );
                        }
                        _ => {}
                    }
                }
            }
            Test::IsNull(term) | Test::IsNotNull(term) => suggest(term, vec![Value::Null]),
            Test::Matches(term, pattern) => suggest(
                term,
                matches_of(pattern, MATCHES_PER_PATTERN).into_iter().map(Value::Str).collect(),
            ),
            Test::HasType(term, ty) | Test::LacksType(term, ty) => {
                self.types.push((name_of(term), ty.clone()))
            }
            Test::Truthy(term @ Term::Field(_)) => {
                suggest(term, vec![Value::Bool(true), Value::Bool(false)])
            }
            Test::Truthy(_) | Test::Opaque => {}
        }
    }

    pub(crate) fn values_for(&self, name: &str) -> impl Iterator<Item = &Value> {
        self.values.iter().filter(move |(known, _)| known == name).map(|(_, value)| value)
    }

    pub(crate) fn types_for(&self, name: &str) -> impl Iterator<Item = &Type> {
        self.types.iter().filter(move |(known, _)| known == name).map(|(_, ty)| ty)
    }

    pub(crate) fn types(&self) -> impl Iterator<Item = &Type> {
        self.types.iter().map(|(_, ty)| ty)
    }
}

/// A field is taken to hold the constructor's parameter of the same name.
fn name_of(term: &Term) -> String {
    match term {
        Term::Variable(name) | Term::Field(name) => name.trim_start_matches(['_', '#']).to_owned(),
        _ => String::new(),
    }
}

/// The items of a collection, the keys of a map, or else the value itself.
pub(crate) fn members_of(value: &Value) -> Vec<Value> {
    match value {
        Value::Map(entries) => entries.iter().map(|(key, _)| key.clone()).collect(),
        other => other.items().unwrap_or(std::slice::from_ref(other)).to_vec(),
    }
}

/// The first of each, in order.
pub(crate) fn distinct<T: Clone + Eq + std::hash::Hash>(
    items: impl IntoIterator<Item = T>,
) -> Vec<T> {
    let mut seen = rustc_hash::FxHashSet::default();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}
