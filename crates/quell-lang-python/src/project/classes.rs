//! Inheritance, across files.

use quell_core::Symbol;

use super::{Meaning, Project};
use crate::syntax::Node;

impl Project<'_> {
    pub fn bases<'p>(&'p self, class: Node<'p>) -> impl Iterator<Item = Meaning<'p>> {
        class
            .positional_arguments()
            .filter_map(|base| {
                self.meaning(base.subscripted().map_or(base, |(generic, _)| generic))
            })
            .filter(move |base| base.definition != Some(class))
    }

    /// A class and its ancestors in the project, each before its own bases.
    pub fn lineage<'p>(&'p self, class: Node<'p>) -> Vec<Node<'p>> {
        let mut lineage = Vec::new();
        self.add_ancestors(class, &mut lineage, &mut Vec::new());
        lineage.reverse();
        lineage
    }

    fn add_ancestors<'p>(
        &'p self,
        class: Node<'p>,
        lineage: &mut Vec<Node<'p>>,
        seen: &mut Vec<Node<'p>>,
    ) {
        if !class.is("class_definition") || seen.contains(&class) {
            return;
        }
        seen.push(class);
        let bases: Vec<Node> = self.bases(class).filter_map(|base| base.definition).collect();
        bases.into_iter().rev().for_each(|base| self.add_ancestors(base, lineage, seen));
        lineage.push(class);
    }

    /// The ancestors that come from outside the project.
    pub fn outside_bases<'p>(&'p self, class: Node<'p>) -> Vec<Symbol> {
        let bases = self.lineage(class).into_iter().flat_map(|class| self.bases(class));
        bases
            .filter(|base| base.definition.is_none())
            .map(|base| Symbol::new(&base.symbol.module, base.last_name()))
            .collect()
    }

    pub fn is_enum<'p>(&'p self, class: Node<'p>) -> bool {
        self.outside_bases(class)
            .iter()
            .any(|base| ["Enum", "Flag", "Choices"].iter().any(|end| base.name.ends_with(end)))
    }

    /// The method or the assigned value that a class has or inherits under `name`.
    pub fn class_member<'p>(&'p self, class: Node<'p>, name: &str) -> Option<Node<'p>> {
        self.lineage(class).into_iter().flat_map(Node::members).find_map(|member| {
            match member.assignment() {
                Some(assignment) => {
                    assignment.assigned().filter(|_| assignment.field_text("left") == name)
                }
                None => (member.name() == name).then_some(member),
            }
        })
    }
}
