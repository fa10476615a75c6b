//! What a chain such as `z.string().min(1).optional()` accepts.

use std::collections::HashMap;

use quell_core::source::{FieldRule, Param, Passing, Requirement, Type};
use quell_core::syntax::NodeExt;
use quell_core::{Edit, Span, Symbol, Value};
use tree_sitter::Node;

use super::{checks, rule};
use crate::lower::function::Scope;
use crate::lower::types;
use crate::names::properties;
use crate::printer::quoted;
use crate::syntax::{arguments, bare, is_identifier, method_call};

/// Methods whose result is no schema.
const USES: [&str; 5] = ["parse", "safeParse", "parseAsync", "safeParseAsync", "toJSONSchema"];

const OPAQUE: [&str; 12] = [
    "and",
    "brand",
    "catch",
    "omit",
    "partial",
    "pick",
    "pipe",
    "prefault",
    "readonly",
    "refine",
    "superRefine",
    "transform",
];

#[derive(Clone, Debug, Default)]
pub struct Shape {
    pub ty: Type,
    pub is_optional: bool,
    /// It takes null or nothing in some way, so being given is no rule of its own.
    pub is_lenient: bool,
    /// On the value itself.
    pub rules: Vec<FieldRule>,
    pub field_rules: Vec<FieldRule>,
    /// The schemas inside it that have rules, each with the way to it, such as `.shape.tags.element`.
    pub parts: Vec<(String, Shape)>,
}

impl Shape {
    /// Takes the rules of a schema inside this one, and gives that schema's type.
    fn adopt(&mut self, way: &str, mut part: Shape) -> Type {
        let deeper = std::mem::take(&mut part.parts).into_iter();
        self.parts.extend(deeper.map(|(rest, part)| (format!("{way}{rest}"), part)));
        let ty = part.ty.clone();
        if !part.rules.is_empty() || !part.field_rules.is_empty() {
            self.parts.push((way.to_owned(), part));
        }
        ty
    }

    /// The schema of a list of these.
    fn listed(self) -> Self {
        let mut list = Self::default();
        list.ty = Type::List(Box::new(list.adopt(".element", self)));
        list
    }

    fn lead_through(&mut self, step: &str) {
        self.parts.iter_mut().for_each(|(way, _)| way.insert_str(0, step));
    }
}

pub struct Reader<'a> {
    pub scope: &'a Scope<'a>,
    /// The top-level schemas read so far.
    pub known: HashMap<&'a str, Shape>,
}

impl Reader<'_> {
    pub fn shape(&mut self, node: Node) -> Option<Shape> {
        let node = bare(node);
        let file = self.scope.file;
        if matches!(node.kind(), "identifier" | "shorthand_property_identifier") {
            return self.reference(file.source(node));
        }
        let (receiver, method) = method_call(node, file.text).filter(|it| !USES.contains(&it.1))?;
        let import = file.dotted(receiver).and_then(|names| file.outline.imports.get(names[0]));
        if import.is_some_and(|import| import.is_of_zod()) {
            let mut shape = self.start(node, receiver, method);
            shape.is_lenient |= file.source(receiver).ends_with("coerce");
            return Some(shape);
        }
        let shape = self.shape(receiver)?;
        Some(self.refine(shape, node, receiver, method))
    }

    /// A test cannot name a schema that is not exported, so its first user takes over its rules.
    fn reference(&mut self, name: &str) -> Option<Shape> {
        let file = self.scope.file;
        let Some(known) = self.known.get_mut(name) else {
            let Value::Symbol(symbol) = file.reach(&[name])? else { return None };
            let is_schema =
                file.outline.imports.contains_key(name) && name.to_lowercase().ends_with("schema");
            return is_schema.then(|| Shape {
                ty: Type::Named(symbol),
                is_lenient: true,
                ..Shape::default()
            });
        };
        let is_exported = file.outline.symbol(file.path, name).is_some();
        let plain = Shape {
            ty: known.ty.clone(),
            is_optional: known.is_optional,
            is_lenient: known.is_lenient,
            ..Shape::default()
        };
        Some(if is_exported { plain } else { std::mem::replace(known, plain) })
    }

    /// The type alone, for where a test has no way to the schema.
    fn inner(&mut self, node: Option<&Node>) -> Type {
        let Some(node) = node.map(|node| bare(*node)) else { return Type::Unknown };
        let name = self.scope.file.source(node);
        if self.known.contains_key(name) {
            return Type::Named(self.scope.file.declared(name));
        }
        self.shape(node).map(|shape| shape.ty).unwrap_or_default()
    }

    fn each(&mut self, list: Option<&Node>) -> Vec<Type> {
        let items = list.map(|list| bare(*list).parts()).unwrap_or_default();
        items.iter().map(|item| self.inner(Some(item))).collect()
    }

    /// `z.method(…)`
    fn start(&mut self, call: Node, zod: Node, method: &str) -> Shape {
        let given = arguments(call);
        let root = self.scope.file.dotted(zod).map_or("z", |names| names[0]);
        let ty = match method {
            "object" | "strictObject" | "looseObject" => {
                return self.with_fields(Shape::default(), given.first());
            }
            "enum" | "nativeEnum" | "literal" => return self.choice(call, root),
            "optional" | "nullable" | "nullish" => {
                let shape = given.first().and_then(|it| self.shape(*it)).unwrap_or_default();
                return self.refine(shape, call, zod, method);
            }
            "string" => Type::Str,
            "number" | "float32" | "float64" => Type::Float,
            "int" | "int32" | "uint32" => Type::Int,
            "boolean" => Type::Bool,
            "bigint" => Type::Named(Symbol::builtin("BigInt")),
            "date" if root == self.scope.file.source(zod) => Type::Named(Symbol::builtin("Date")),
            "array" => {
                return given.first().and_then(|it| self.shape(*it)).unwrap_or_default().listed();
            }
            "set" => Type::Set(Box::new(self.inner(given.first()))),
            "record" => Type::Map(Box::new(Type::Str), Box::new(self.inner(given.last()))),
            "tuple" => Type::Tuple(self.each(given.first())),
            "discriminatedUnion" => return self.variants(given.get(1)),
            "union" => types::union(self.each(given.first())),
            _ => {
                let removal = Edit::new(call.span(), format!("{root}.string()"));
                let shape = checks::format(method, call, removal);
                return shape.unwrap_or(Shape { is_lenient: true, ..Shape::default() });
            }
        };
        let is_lenient = ty.alternatives().contains(&&Type::Unknown);
        Shape { ty, is_lenient, ..Shape::default() }
    }

    fn variants(&mut self, list: Option<&Node>) -> Shape {
        let mut union = Shape::default();
        let items =
            list.map(|list| bare(*list).parts()).unwrap_or_default().into_iter().enumerate();
        let members = items.map(|(at, item)| {
            union.adopt(&format!(".options[{at}]"), self.shape(item).unwrap_or_default())
        });
        union.ty = types::union(members.collect());
        union
    }

    fn choice(&self, call: Node, root: &str) -> Shape {
        let values = match arguments(call).first().and_then(|it| self.scope.constant(*it)) {
            Some(Value::List(values)) => values,
            Some(Value::Map(entries)) => entries.into_iter().map(|(_, value)| value).collect(),
            Some(value) => vec![value],
            None => return Shape::default(),
        };
        let anything_given = format!("{root}.custom((value) => value != null)");
        let rules = vec![rule(
            call,
            Requirement::OneOf(values.clone()),
            Edit::new(call.span(), anything_given),
        )];
        Shape {
            is_lenient: values.contains(&Value::Null),
            ty: Type::OneOf(values),
            rules,
            ..Shape::default()
        }
    }

    /// `receiver.method(…)`, where `shape` is the receiver's.
    fn refine(&mut self, mut shape: Shape, call: Node, receiver: Node, method: &str) -> Shape {
        let given = arguments(call);
        match method {
            "optional" | "nullable" => shape.lead_through(".unwrap()"),
            "nullish" => shape.lead_through(".unwrap().unwrap()"),
            "default" => shape.lead_through(".removeDefault()"),
            // The way through these differs between versions of zod.
            _ if OPAQUE.contains(&method) => shape.parts.clear(),
            _ => {}
        }
        match (method, &mut shape.ty) {
            ("optional" | "nullish" | "default" | "prefault" | "catch", _) => {
                (shape.is_optional, shape.is_lenient) = (true, true);
            }
            ("nullable", _) => shape.is_lenient = true,
            ("int", _) => shape.ty = Type::Int,
            ("array", _) => {
                return shape.listed();
            }
            ("or", _) => {
                let ty = types::union(vec![shape.ty, self.inner(given.first())]);
                return Shape { ty, is_lenient: true, ..Shape::default() };
            }
            ("extend" | "safeExtend", _) => return self.with_fields(shape, given.first()),
            ("merge" | "and", Type::Record(fields)) => {
                fields.push(Param { ty: self.inner(given.first()), ..Param::default() });
            }
            ("partial", Type::Record(fields)) => {
                fields.iter_mut().for_each(|field| field.is_optional = true);
                shape.field_rules.retain(|rule| rule.requirement != Requirement::NotNull);
            }
            ("pick" | "omit", Type::Record(fields)) => {
                let keys = given.first().map(|it| properties(bare(*it), self.scope.file.text));
                let keys = keys.unwrap_or_default();
                let is_kept =
                    |name: &str| keys.iter().any(|(key, _)| key == name) == (method == "pick");
                fields.retain(|field| is_kept(&field.name));
                shape.field_rules.retain(|rule| is_kept(&rule.field));
            }
            _ => {
                let removal = Edit::new(Span::new(receiver.end_byte(), call.end_byte()), "");
                checks::add(&mut shape, self.scope, method, call, removal);
            }
        }
        shape
    }

    fn with_fields(&mut self, mut shape: Shape, object: Option<&Node>) -> Shape {
        let mut fields = match std::mem::take(&mut shape.ty) {
            Type::Record(fields) => fields,
            Type::Unknown => Vec::new(),
            ty => vec![Param { ty, ..Param::default() }],
        };
        let entries = object.map(|object| properties(bare(*object), self.scope.file.text));
        for (name, value) in entries.unwrap_or_default() {
            let mut field =
                self.shape(value).unwrap_or(Shape { is_lenient: true, ..Shape::default() });
            if !field.is_lenient {
                let is_shorthand = value.kind() == "shorthand_property_identifier";
                let key = if is_shorthand { format!(": {name}") } else { String::new() };
                let removal = Edit::insert(value.end_byte(), key + ".nullish()");
                field.rules.push(rule(value, Requirement::NotNull, removal));
            }
            let rules = field.rules.drain(..).map(|rule| FieldRule { field: name.clone(), ..rule });
            shape.field_rules.extend(rules);
            fields.retain(|known| known.name != name);
            let key = if is_identifier(&name) {
                format!(".{name}")
            } else {
                format!("[{}]", quoted(&name, '\''))
            };
            let (is_optional, ty) =
                (field.is_optional, shape.adopt(&format!(".shape{key}"), field));
            fields.push(Param {
                name,
                ty,
                is_optional,
                passing: Passing::ByName,
                ..Param::default()
            });
        }
        Shape { ty: Type::Record(fields), ..shape }
    }
}
