//! What a function's body shows of a parameter that has no declared type.

use quell_core::source::Type;
use quell_core::syntax::{NodeExt, walk};
use quell_core::{Symbol, Value};
use tree_sitter::Node;

use super::function::Scope;
use super::types;
use crate::syntax::{self, arguments, key_name, operator};

const STRING_METHODS: [&str; 17] = [
    "charAt",
    "charCodeAt",
    "codePointAt",
    "endsWith",
    "localeCompare",
    "match",
    "matchAll",
    "normalize",
    "padStart",
    "replace",
    "replaceAll",
    "split",
    "startsWith",
    "substr",
    "substring",
    "toLowerCase",
    "toUpperCase",
];
const LIST_METHODS: [&str; 15] = [
    "every", "filter", "find", "flatMap", "forEach", "join", "map", "pop", "push", "reduce",
    "reverse", "shift", "some", "sort", "splice",
];

#[derive(Default)]
pub struct Usage {
    pub used_as: Vec<Type>,
    pub members: Vec<String>,
}

pub fn of(scope: &Scope, function: Node, name: &str) -> Usage {
    let mut reader = Reader { scope, names: vec![name.to_owned()], usage: Usage::default() };
    reader.read(function.field("body").unwrap_or(function));
    // What a constructor stores, its class's methods go on to use.
    reader.names.retain(|name| name.starts_with("this."));
    if let (false, Some(class)) = (reader.names.is_empty(), function.parent()) {
        reader.read(class);
    }
    reader.usage
}

struct Reader<'a> {
    scope: &'a Scope<'a>,
    /// The parameter, and the variables and fields that it is copied to.
    names: Vec<String>,
    usage: Usage,
}

impl Reader<'_> {
    fn read(&mut self, code: Node) {
        let mut ancestors: Vec<Node> = Vec::new();
        walk(code, |node| {
            while ancestors.last().is_some_and(|last| last.end_byte() <= node.start_byte()) {
                ancestors.pop();
            }
            let is_name = matches!(node.kind(), "identifier" | "member_expression");
            if is_name && self.names.iter().any(|name| name == self.scope.file.source(node)) {
                self.note(node, &ancestors);
            }
            ancestors.push(node);
            true
        });
    }

    fn note(&mut self, node: Node, ancestors: &[Node]) {
        let Some((&parent, outer)) = ancestors.split_last() else { return };
        let file = self.scope.file;
        let is = |field| parent.field(field) == Some(node);
        let list = || Type::List(Box::default());
        match parent.kind() {
            _ if syntax::is_wrapper(parent) => self.note(parent, outer),
            "member_expression" => {
                self.note_member(parent.field("property").map_or("", |it| file.source(it)))
            }
            "subscript_expression" if is("object") => {
                match parent.field("index").and_then(|index| self.scope.constant(index)) {
                    Some(Value::Str(key)) => self.note_member(&key),
                    _ => self.add([list(), types::any_object()]),
                }
            }
            "call_expression" | "new_expression" => self.add([Type::Callable]),
            "for_in_statement" if operator(parent) == "of" => self.add([list()]),
            "for_in_statement" => self.add([types::any_object()]),
            "template_substitution" => self.add([Type::Str]),
            "update_expression" => self.add([Type::Int]),
            "spread_element" => match outer.split_last() {
                Some((object, outer)) if object.kind() == "object" => self.note(*object, outer),
                _ => self.add([list()]),
            },
            "variable_declarator" if is("value") => self.note_copy(parent.field("name")),
            "assignment_expression" if is("right") => self.note_copy(parent.field("left")),
            "unary_expression" if operator(parent) == "typeof" => {
                let other = outer.last().and_then(|comparison| comparison.field("right"));
                if let Some(Value::Str(name)) = other.and_then(|it| self.scope.constant(it)) {
                    self.add([types::named(file, &name, Vec::new())]);
                }
            }
            "binary_expression" if matches!(operator(parent), "||" | "??") && is("left") => {
                self.note_operand(parent, parent.field("right"));
                self.note(parent, outer);
            }
            "binary_expression" => {
                self.note_operand(parent, parent.field(if is("left") { "right" } else { "left" }));
            }
            "arguments" => self.note_argument(outer),
            _ => {}
        }
    }

    fn note_member(&mut self, name: &str) {
        match name {
            _ if STRING_METHODS.contains(&name) || name.starts_with("trim") => {
                self.add([Type::Str])
            }
            _ if LIST_METHODS.contains(&name) => self.add([Type::List(Box::default())]),
            "length" | "slice" | "indexOf" | "includes" | "concat" => {
                self.add([Type::Str, Type::List(Box::default())]);
            }
            "toFixed" => self.add([Type::Float]),
            "call" | "apply" | "bind" => self.add([Type::Callable]),
            "getTime" | "getFullYear" | "toISOString" => {
                self.add([Type::Named(Symbol::builtin("Date"))])
            }
            "toString" | "constructor" | "hasOwnProperty" => {}
            _ if self.usage.members.iter().any(|member| member == name) => {}
            _ => self.usage.members.push(name.to_owned()),
        }
    }

    fn note_copy(&mut self, target: Option<Node>) {
        let file = self.scope.file;
        match target {
            Some(pattern) if pattern.kind() == "object_pattern" => {
                for part in pattern.parts().into_iter().filter(|it| it.kind() != "rest_pattern") {
                    let key = part.field("key").or(part.field("left")).unwrap_or(part);
                    self.note_member(&key_name(key, file.text).unwrap_or_default());
                }
            }
            Some(pattern) if pattern.kind() == "array_pattern" => {
                self.add([Type::List(Box::default())])
            }
            _ => self.names.extend(target.map(|target| file.source(target).to_owned())),
        }
    }

    fn note_operand(&mut self, expression: Node, other: Option<Node>) {
        let file = self.scope.file;
        match (operator(expression), other.and_then(|it| self.scope.constant(it))) {
            ("instanceof", _) => {
                self.add(other.map(|it| types::named(file, file.source(it), Vec::new())))
            }
            ("in", Some(Value::Str(key))) => self.note_member(&key),
            ("&&", _) | (_, Some(Value::Null | Value::Undefined)) => {}
            (_, Some(constant)) => self.add([Type::of(&constant)]),
            ("<" | "<=" | ">" | ">=" | "-" | "*" | "/" | "%" | "&" | ">>>", _) => {
                self.add([Type::Int])
            }
            _ => {}
        }
    }

    /// `ancestors` end with the call.
    fn note_argument(&mut self, ancestors: &[Node]) {
        let Some((call, outer)) = ancestors.split_last() else { return };
        let callee = call.field("function").map_or("", |callee| self.scope.file.source(callee));
        match callee.rsplit_once('.').unwrap_or(("", callee)) {
            (_, "isArray") => self.add([Type::List(Box::default())]),
            (_, "isInteger" | "isSafeInteger") => self.add([Type::Int]),
            ("Math", _) | (_, "isNaN" | "isFinite") => self.add([Type::Float]),
            (_, "test" | "exec" | "parseInt" | "parseFloat") | ("JSON", "parse") => {
                self.add([Type::Str])
            }
            ("Buffer", "isBuffer") => self.add([Type::Bytes]),
            ("Object", "keys" | "entries" | "values") => self.add([types::any_object()]),
            (_, "assign" | "extend" | "merge" | "defaults") if arguments(*call).len() > 1 => {
                self.note(*call, outer);
            }
            _ => {}
        }
    }

    fn add(&mut self, types: impl IntoIterator<Item = Type>) {
        for ty in types {
            if !matches!(ty, Type::Unknown | Type::Null) && !self.usage.used_as.contains(&ty) {
                self.usage.used_as.push(ty);
            }
        }
    }
}
