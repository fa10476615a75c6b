//! What names mean inside one function.

use quell_core::Value;
use quell_core::source::Term;
use rustc_hash::FxHashSet;

use super::Lowering;
use crate::project::{Evaluate, Meaning};
use crate::syntax::Node;

pub struct Scope<'l, 'p> {
    pub lowering: &'l Lowering<'p>,
    pub function: Node<'p>,
    /// The class whose method this is, or is nested in.
    pub class: Option<Node<'p>>,
    /// What that method calls its instance or class.
    pub receiver: Option<&'p str>,
    pub is_generator: bool,
    locals: FxHashSet<&'p str>,
}

impl<'l, 'p> Scope<'l, 'p> {
    pub fn new(lowering: &'l Lowering<'p>, function: Node<'p>) -> Self {
        let functions = std::iter::successors(Some(function), |node| node.enclosing());
        let outermost =
            functions.take_while(|node| node.is("function_definition")).last().unwrap_or(function);
        let class = outermost.enclosing();
        let has_receiver = class.is_some() && outermost.decorator(&["staticmethod"]).is_none();
        let own_name = outermost.field("name");
        Self {
            lowering,
            function,
            class,
            receiver: outermost
                .parameters()
                .first()
                .filter(|_| has_receiver)
                .map(|first| first.name),
            is_generator: function.own_descendants().any(|node| node.is("yield")),
            locals: (outermost.descendants())
                .filter(|node| {
                    node.is("identifier") && node.is_bound_here() && Some(*node) != own_name
                })
                .map(Node::text)
                .collect(),
        }
    }

    pub fn is_receiver(&self, node: Node) -> bool {
        node.is("identifier") && Some(node.text()) == self.receiver
    }

    /// Whether `node` is `cls`, `type(self)` or `self.__class__`.
    pub fn is_own_class(&self, node: Node) -> bool {
        match node.kind() {
            "identifier" => self.is_receiver(node) && node.text() != "self",
            "attribute" => {
                node.last_name() == "__class__"
                    && node.first().is_some_and(|object| self.is_receiver(object))
            }
            "call" => {
                node.callee().text() == "type"
                    && node.arguments().any(|argument| self.is_receiver(argument))
            }
            _ => false,
        }
    }

    /// The meaning of a dotted name that does not start with a variable.
    pub fn meaning(&self, node: Node<'p>) -> Option<Meaning<'p>> {
        let first = std::iter::successors(Some(node), |node| node.field("object")).last()?;
        if self.locals.contains(first.text()) { None } else { self.lowering.project.meaning(node) }
    }

    pub fn term(&self, node: Node<'p>) -> Term {
        let node = node.bare();
        if let Some(value) = self.value(node) {
            return Term::Constant(value);
        }
        match node.kind() {
            "identifier" if self.locals.contains(node.text()) => {
                Term::Variable(node.text().to_owned())
            }
            "named_expression" => Term::Variable(node.name().to_owned()),
            "attribute" if node.first().is_some_and(|object| self.is_receiver(object)) => {
                Term::Field(node.last_name().to_owned())
            }
            "call" if node.callee().text() == "len" => node
                .arguments()
                .next()
                .map_or(Term::Opaque, |inner| Term::Length(Box::new(self.term(inner)))),
            _ => Term::Opaque,
        }
    }

    /// The value of `self.NAME`, where the class sets it and its methods do not.
    pub fn class_constant(&self, node: Node<'p>) -> Option<Node<'p>> {
        let object = node.field("object")?;
        let name = node.last_name();
        let is_shouted = !name.contains(char::is_lowercase);
        if !(self.is_receiver(object) || self.is_own_class(object)) || !is_shouted {
            return None;
        }
        let (project, class) = (self.lowering.project, self.class?);
        project.class_member(class, name).filter(|_| !project.is_enum(class))
    }

    /// The value that a variable is given last before `node`.
    pub fn last_assigned(&self, node: Node<'p>) -> Option<Node<'p>> {
        let earlier = self.function.descendants().take_while(|other| other.index < node.index);
        earlier
            .filter(|other| {
                other.is("assignment")
                    && other.field_text("left") == node.text()
                    && other.span().end <= node.span().start
            })
            .last()?
            .assigned()
    }
}

impl<'p> Evaluate<'p> for Scope<'_, 'p> {
    fn other(&self, node: Node<'p>) -> Option<Value> {
        let constants = &self.lowering.constants;
        if node.is("call") {
            let mut names = node.descendants().filter(|part| part.is("identifier"));
            return names
                .all(|name| !self.locals.contains(name.text()))
                .then(|| constants.value(node))?;
        }
        match self.class_constant(node) {
            Some(definition) => constants.definition(definition),
            None => constants.named(&self.meaning(node)?),
        }
    }
}
