//! A parsed PHP file: what its names mean, and the values of its expressions.

mod evaluate;
mod literal;
mod names;

use std::collections::HashMap;

use quell_core::syntax::{NodeExt, ParseError, walk};
use quell_core::{Span, Symbol};
use tree_sitter::{Node, Tree};

pub(crate) use evaluate::{Evaluator, STUB};
pub(crate) use literal::{fixed_pieces, literal};
pub(crate) use names::{GLOBAL, Import, ImportKind, Names, class_symbol, full_name, is_identifier};

pub(crate) fn parse(text: &str) -> Result<Tree, ParseError> {
    quell_core::syntax::parse(&tree_sitter_php::LANGUAGE_PHP.into(), text)
}

pub(crate) struct File<'t> {
    pub text: &'t str,
    pub root: Node<'t>,
    pub names: Names,
    /// Named classes, interfaces, traits and enums, in text order.
    pub classes: Vec<ClassNode<'t>>,
    /// The constants outside any class, by name.
    pub constants: Vec<(&'t str, Node<'t>)>,
}

pub(crate) struct ClassNode<'t> {
    pub node: Node<'t>,
    pub symbol: Symbol,
    pub parent: Option<Symbol>,
    pub constants: Vec<(&'t str, Node<'t>)>,
    /// By name in lower case, as PHP looks them up.
    pub methods: HashMap<String, Node<'t>>,
}

impl<'t> File<'t> {
    pub fn new(tree: &'t Tree, text: &'t str) -> Self {
        let root = tree.root_node();
        let names = Names::read(root, text);
        let mut file = Self { text, root, names, classes: Vec::new(), constants: Vec::new() };
        walk(root, |node| match node.kind() {
            "class_declaration"
            | "interface_declaration"
            | "trait_declaration"
            | "enum_declaration" => {
                file.classes.extend(file.read_class(node));
                false
            }
            "const_declaration" => {
                file.constants.extend(file.constants_of(node));
                false
            }
            "function_definition" | "expression_statement" => false,
            _ => true,
        });
        file
    }

    fn read_class(&self, node: Node<'t>) -> Option<ClassNode<'t>> {
        let members = members(node);
        let methods = members.iter().filter(|member| member.kind() == "method_declaration");
        let parent = child(node, "base_clause").and_then(|clause| clause.named_child(0));
        Some(ClassNode {
            node,
            symbol: self.names.declared(self.name_of(node)?, node.start_byte()),
            parent: parent.map(|name| self.names.class(self.text(name), name.start_byte())),
            constants: members.iter().flat_map(|member| self.constants_of(*member)).collect(),
            methods: methods
                .filter_map(|method| Some((self.name_of(*method)?.to_lowercase(), *method)))
                .collect(),
        })
    }

    fn constants_of(&self, declaration: Node<'t>) -> Vec<(&'t str, Node<'t>)> {
        let read = |element: Node<'t>| match element.parts()[..] {
            [name, value] if element.kind() == "const_element" => Some((self.text(name), value)),
            _ => None,
        };
        declaration.parts().into_iter().filter_map(read).collect()
    }

    pub fn text(&self, node: Node) -> &'t str {
        node.text(self.text)
    }

    pub fn name_of(&self, node: Node) -> Option<&'t str> {
        node.field("name").map(|name| self.text(name))
    }

    /// The name of a plain variable, without its sigil.
    pub fn variable(&self, node: Node) -> Option<&'t str> {
        (node.kind() == "variable_name").then(|| self.text(node).trim_start_matches('$'))
    }

    /// The name in `$this->name`.
    pub fn own_property(&self, node: Node) -> Option<&'t str> {
        let is_own = node.kind() == "member_access_expression"
            && self.variable(node.field("object")?) == Some("this");
        self.name_of(node).filter(|name| is_own && is_identifier(name))
    }

    pub fn class_at(&self, offset: usize) -> Option<&ClassNode<'t>> {
        self.classes.iter().find(|class| class.node.span().contains(Span::at(offset)))
    }

    /// The class that `name` means at `offset`, with `self`, `static` and `parent` resolved.
    pub fn class_named(&self, name: &str, offset: usize) -> Option<Symbol> {
        match name.to_ascii_lowercase().as_str() {
            "self" | "static" | "$this" => Some(self.class_at(offset)?.symbol.clone()),
            "parent" => self.class_at(offset)?.parent.clone(),
            _ => Some(self.names.class(name, offset)),
        }
    }

    /// The class that a node names, unless it is an expression.
    pub fn class(&self, node: Node) -> Option<Symbol> {
        let names_class = is_name(node) || node.kind() == "relative_scope";
        names_class.then(|| self.class_named(self.text(node), node.start_byte()))?
    }

    /// The full name, in lower case, of the function that a node calls by name.
    pub fn called_function(&self, call: Node) -> Option<String> {
        let name = call.field("function").filter(|name| is_name(*name))?;
        Some(self.names.function(self.text(name), name.start_byte()).to_ascii_lowercase())
    }

    pub fn operator(&self, node: Node) -> String {
        node.field("operator")
            .map(|operator| self.text(operator).to_lowercase())
            .unwrap_or_default()
    }

    pub fn is_public(&self, member: Node) -> bool {
        child(member, "visibility_modifier")
            .is_none_or(|modifier| self.text(modifier).eq_ignore_ascii_case("public"))
    }

    /// The docblock above a declaration.
    pub fn docblock(&self, declaration: Node<'t>) -> Option<Node<'t>> {
        std::iter::successors(declaration.prev_sibling(), Node::prev_sibling)
            .take_while(|node| node.kind() == "comment")
            .find(|comment| self.text(*comment).starts_with("/**"))
    }

    /// The docblock and attributes of a declaration, as they are written.
    pub fn metadata(&self, declaration: Node<'t>) -> String {
        let parts = [self.docblock(declaration), declaration.field("attributes")];
        parts.into_iter().flatten().map(|part| self.text(part)).collect()
    }

    /// Whether PHPUnit would run this method.
    pub fn is_test(&self, method: Node<'t>) -> bool {
        let is_marked = || {
            let metadata = self.metadata(method);
            let mut words = metadata.split(|c: char| !c.is_alphanumeric() && c != '@');
            let has_attribute = ["[Test]", "[Test,", " Test]", "\\Test]"];
            words.any(|word| word == "@test")
                || has_attribute.iter().any(|it| metadata.contains(it))
        };
        self.is_public(method)
            && (self.name_of(method).is_some_and(|name| name.starts_with("test")) || is_marked())
    }
}

pub(crate) fn is_name(node: Node) -> bool {
    matches!(node.kind(), "name" | "qualified_name" | "relative_name")
}

pub(crate) fn is_closure(node: Node) -> bool {
    matches!(node.kind(), "anonymous_function" | "arrow_function")
}

pub(crate) fn child<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    node.named_children(&mut node.walk()).find(|child| child.kind() == kind)
}

/// The declarations in the body of a class.
pub(crate) fn members(class: Node) -> Vec<Node> {
    class.field("body").map(|body| body.parts()).unwrap_or_default()
}

/// An expression without the parentheses around it.
pub(crate) fn bare(mut node: Node) -> Node {
    while node.kind() == "parenthesized_expression"
        && let Some(inner) = node.parts().first()
    {
        node = *inner;
    }
    node
}

/// The expressions that a call or a `new` passes.
pub(crate) fn arguments(call: Node) -> Vec<Node> {
    let list = child(call, "arguments").map(|list| list.parts()).unwrap_or_default();
    list.into_iter().filter_map(|argument| argument.parts().pop()).collect()
}

/// The variable that a parameter declares.
pub(crate) fn parameter_variable(parameter: Node) -> Option<Node> {
    let name = parameter.field("name")?;
    if name.kind() == "by_ref" { name.named_child(0) } else { Some(name) }
}

pub(crate) fn parameters(function: Node) -> Vec<Node> {
    function.field("parameters").map(|list| list.parts()).unwrap_or_default()
}
