//! What takes several files to know: constants of other classes.

use std::collections::HashMap;

use quell_core::source::{Block, Class, Condition, Flow, Module, Term, Test};
use quell_core::{Symbol, Value};

use super::condition::class_constant;

/// How far a chain of parents is followed, which also ends a circular one.
const MAX_ANCESTORS: usize = 32;

pub(crate) fn link(modules: &mut [Module]) {
    let index = Index::of(modules);
    for function in modules.iter_mut().flat_map(|module| &mut module.functions) {
        index.resolve_block(&mut function.body);
        function.literals.retain_mut(|value| index.resolve(value) && value.items().is_none());
    }
}

struct Entry {
    bases: Vec<Symbol>,
    constants: Vec<(String, Value)>,
}

struct Index(HashMap<Symbol, Entry>);

impl Index {
    fn of(modules: &[Module]) -> Self {
        let entry = |module: &Module, class: &Class| {
            let entry = Entry { bases: class.bases.clone(), constants: module.constants.clone() };
            (class.symbol.clone(), entry)
        };
        Self(
            modules.iter().flat_map(|it| it.classes.iter().map(|class| entry(it, class))).collect(),
        )
    }

    /// A class and those it inherits from, nearest first.
    fn lineage(&self, symbol: &Symbol) -> Vec<&Entry> {
        let mut lineage: Vec<&Entry> = self.0.get(symbol).into_iter().collect();
        for next in 0..MAX_ANCESTORS {
            let Some(&known) = lineage.get(next) else { break };
            lineage.extend(known.bases.iter().filter_map(|base| self.0.get(base)));
        }
        lineage
    }

    /// Replaces class constants by their values. False if any is not known.
    fn resolve(&self, value: &mut Value) -> bool {
        let Some((class, name)) = class_constant(value) else {
            return value.children_mut().into_iter().all(|part| self.resolve(part));
        };
        let declared = self.lineage(class).into_iter().find_map(|entry| {
            let mut named = entry.constants.iter().filter(|(known, _)| known == name);
            // A file with several classes may declare one name twice.
            named.next().filter(|_| named.next().is_none())
        });
        declared.map(|(_, known)| *value = known.clone()).is_some()
    }

    fn resolve_block(&self, block: &mut Block) {
        for flow in &mut block.flow {
            match flow {
                Flow::If { condition, then, otherwise } => {
                    self.resolve_condition(condition);
                    self.resolve_block(then);
                    self.resolve_block(otherwise);
                }
                Flow::Loop { condition, body } => {
                    condition.iter_mut().for_each(|condition| self.resolve_condition(condition));
                    self.resolve_block(body);
                }
                Flow::Try { body, handlers } => {
                    self.resolve_block(body);
                    handlers.iter_mut().for_each(|handler| self.resolve_block(&mut handler.body));
                }
                Flow::Raise(_) | Flow::Leave => {}
            }
        }
    }

    fn resolve_condition(&self, condition: &mut Condition) {
        match condition {
            Condition::Not(inner) => self.resolve_condition(inner),
            Condition::All(parts) | Condition::Any(parts) => {
                parts.iter_mut().for_each(|part| self.resolve_condition(part));
            }
            Condition::Atom(atom) => match &mut atom.test {
                Test::Compare(comparisons) => {
                    for comparison in comparisons {
                        self.resolve_term(&mut comparison.left.term);
                        self.resolve_term(&mut comparison.right.term);
                    }
                }
                Test::IsNull(term)
                | Test::IsNotNull(term)
                | Test::Truthy(term)
                | Test::HasType(term, _)
                | Test::LacksType(term, _)
                | Test::Matches(term, _) => self.resolve_term(term),
                Test::Opaque => {}
            },
        }
    }

    fn resolve_term(&self, term: &mut Term) {
        let is_known = match term {
            Term::Constant(value) => self.resolve(value),
            Term::Length(inner) => return self.resolve_term(inner),
            _ => true,
        };
        if !is_known {
            *term = Term::Opaque;
        }
    }
}
