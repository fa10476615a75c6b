//! The names through which a function may run other code.

use super::access::method_of;
use super::scope::Scope;
use crate::syntax::{Node, strings};
use crate::vocabulary::is_builtin;

/// The most nodes that are searched for functions in one constant.
const MAX_TABLE_NODES: usize = 2000;

#[derive(Default)]
struct Mentions(Vec<String>);

impl Mentions {
    fn add(&mut self, name: &str) -> bool {
        let is_new = !self.0.iter().any(|known| known == name);
        if is_new {
            self.0.push(name.to_owned());
        }
        is_new
    }

    /// A constant may be a table of functions, or an object that some class made.
    fn add_contents(&mut self, value: Option<Node>) {
        let Some(value) = value.filter(|value| !value.is_definition() && !value.is("module"))
        else {
            return;
        };
        let parts = [value].into_iter().chain(value.descendants()).take(MAX_TABLE_NODES);
        for name in parts.filter(|part| part.is("identifier") && !is_builtin(part.text())) {
            self.add(name.text());
        }
    }
}

impl<'p> Scope<'_, 'p> {
    pub fn mentions(&self) -> Vec<String> {
        let mut mentions = Mentions::default();
        for decorator in self.function.decorators() {
            mentions.add(decorator.last_name());
        }
        let defaults =
            self.function.parameters().into_iter().filter_map(|parameter| parameter.default);
        for part in defaults.chain(self.function.field("body")) {
            for node in [part].into_iter().chain(part.descendants()) {
                match node.kind() {
                    "identifier" => self.mention_name(node, &mut mentions),
                    "call" => self
                        .computed_names(node)
                        .into_iter()
                        .flatten()
                        .for_each(|name| _ = mentions.add(name)),
                    _ => {}
                }
            }
        }
        mentions.0
    }

    fn mention_name(&self, node: Node<'p>, mentions: &mut Mentions) {
        let name = node.text();
        if node.is_label() {
            if node.role() == "attribute" && mentions.add(name) {
                mentions.add_contents(
                    node.parent().and_then(|attribute| self.class_constant(attribute)),
                );
            }
        } else if self.is_receiver(node) {
            if let Some(method) = implied_method(node) {
                mentions.add(&method);
            }
        } else if let Some(meaning) = self.meaning(node) {
            let is_wanted =
                !meaning.is_module() && (meaning.definition.is_some() || !is_builtin(name));
            if is_wanted && mentions.add(meaning.last_name()) {
                mentions.add_contents(meaning.definition);
            }
        } else if node.parent().is_some_and(Node::is_definition) {
            mentions.add(name);
        }
    }

    /// What `cls(...)` constructs, and the methods that `getattr(self, "on_" + event)` may find.
    fn computed_names(&self, call: Node<'p>) -> Option<Vec<&'p str>> {
        let class = self.class?;
        if self.is_own_class(call.callee()) {
            return Some(vec![class.name()]);
        }
        let mut arguments = call.arguments().filter(|_| call.callee().text() == "getattr");
        let name =
            arguments.next().filter(|object| self.is_receiver(*object)).and(arguments.next())?;
        let name = self.last_assigned(name).unwrap_or(name);
        let string = [name].into_iter().chain(name.descendants()).find(|part| part.is("string"))?;
        let pattern = strings::pieces(string).into_iter().next()?.ok()?;
        let prefix = pattern.split(['%', '{']).next().filter(|prefix| prefix.len() > 1)?;
        Some(class.members().map(Node::name).filter(|name| name.starts_with(prefix)).collect())
    }
}

/// The special method that syntax around the receiver calls.
fn implied_method(receiver: Node) -> Option<String> {
    let parent = receiver.parent()?;
    let name = match (parent.kind(), receiver.role()) {
        ("subscript", "value") if parent.role() == "left" && parent.parent()?.is("assignment") => {
            "setitem"
        }
        ("subscript", "value") if parent.parent()?.is("delete_statement") => "delitem",
        ("subscript", "value") => "getitem",
        ("for_statement" | "for_in_clause", _) => "iter",
        ("call", _) => "call",
        ("binary_operator", _) => return method_of(parent.field_text("operator")),
        ("comparison_operator", _) if parent.field_text("operators").ends_with("in") => "contains",
        ("comparison_operator", _) => return method_of(parent.field_text("operators")),
        ("argument_list", _) => Some(parent.parent()?.last_name())
            .filter(|name| matches!(*name, "len" | "str" | "iter" | "next" | "hash"))?,
        _ => return None,
    };
    Some(format!("__{name}__"))
}
