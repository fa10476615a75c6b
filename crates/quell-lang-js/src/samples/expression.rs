//! Expressions as values. What cannot be known leaves a hole, and the calls around it are dropped.

use quell_core::syntax::NodeExt;
use quell_core::{Arg, Callback, FileRole, Symbol, Value};
use tree_sitter::Node;

use super::interpreter::{Binding, Interpreter};
use crate::literal::{scalar, well_known};
use crate::names::{Referent, Target, entry, import_in, is_global, origin};
use crate::package::Package;
use crate::paths;
use crate::syntax::{self, arguments, bare, dotted, first_part, key_name};

/// How deep helpers are followed into one another.
const MAX_DEPTH: u32 = 3;
/// Variables that are made from one another can double at each step, so size is bounded.
const MAX_PARTS: usize = 400;
const HOOKS: [&str; 5] = ["beforeEach", "beforeAll", "before", "setup", "suiteSetup"];
/// The built-in modules whose values are harmless to make.
const PLAIN_MODULES: [&str; 4] = ["buffer", "events", "stream", "url"];

pub fn unknown() -> Value {
    Value::Local(String::new())
}

pub fn is_known(value: &Value) -> bool {
    !value.any(&|part| matches!(part, Value::Local(_)))
}

impl<'t> Interpreter<'_, 't> {
    pub fn value(&mut self, node: Node<'t>) -> Value {
        let referent = self.referent(node);
        self.file.resolver.value(referent).unwrap_or_else(unknown)
    }

    pub fn referent(&mut self, node: Node<'t>) -> Referent {
        let node = bare(node);
        let found = match node.kind() {
            _ if let Some(import) = import_in(node, self.text) => self
                .file
                .resolver
                .import(self.file.path, &import, "")
                .filter(|it| self.is_usable(it)),
            "identifier" | "shorthand_property_identifier" => self.name(node.text(self.text)),
            "member_expression" | "subscript_expression" => self.member(node),
            _ => self.compound(node).map(Referent::Value),
        };
        found.unwrap_or(Referent::Value(unknown()))
    }

    /// Whether a written test may depend on it: the project's own source, or a plain built-in.
    pub fn is_usable(&self, referent: &Referent) -> bool {
        let is_source = |path: &str| paths::role(path) == Some(FileRole::Source);
        let is_plain = |name: &str| PLAIN_MODULES.contains(&name.trim_start_matches("node:"));
        match referent {
            Referent::Module(Target::File(path), _) => is_source(path),
            Referent::Module(Target::Package(_), _) => false,
            Referent::Value(value) => !value.any(&|part| {
                let Value::Symbol(symbol) = part else { return false };
                !origin(symbol).file.map_or_else(|| is_plain(&symbol.module), is_source)
            }),
        }
    }

    fn name(&self, name: &str) -> Option<Referent> {
        let file = self.file;
        match self.lookup(name) {
            Some(Binding::Referent(referent)) => return Some(referent.clone()),
            Some(Binding::Helper(_)) => return Some(Referent::Value(returning(Value::Undefined))),
            None => {}
        }
        let own =
            file.resolver.name(file.path, &file.outline, name).filter(|it| self.is_usable(it));
        let global = || is_global(name).then(|| Value::Symbol(Symbol::builtin(name)));
        let known =
            || file.outline.constants.get(name).cloned().or_else(global).or(well_known(&[name]));
        own.or_else(|| known().map(Referent::Value)).or_else(|| self.export_of_package(name))
    }

    fn export_of_package(&self, name: &str) -> Option<Referent> {
        let resolver = self.file.resolver;
        let package = self.is_docs.then(|| Package::around(self.file.path, resolver.files))?;
        let specifier = package.manifest["name"].as_str()?;
        let entry @ Target::File(_) = resolver.target(self.file.path, specifier)? else {
            return None;
        };
        let module = Referent::Module(entry, name.to_owned());
        if paths::stem(specifier).replace('-', "").eq_ignore_ascii_case(name) {
            return Some(module);
        }
        resolver.member(module, name).filter(|it| matches!(it, Referent::Value(Value::Symbol(_))))
    }

    fn member(&mut self, node: Node<'t>) -> Option<Referent> {
        let object = self.referent(node.field("object")?);
        let key = match node.field("property") {
            Some(property) => Value::str(property.text(self.text)),
            None => self.kept(node.field("index")?),
        };
        let value = match (&object, key) {
            (Referent::Value(Value::List(items)), Value::Int(at)) => {
                items.get(usize::try_from(at).ok()?).cloned()
            }
            (Referent::Value(map @ Value::Map(_)), Value::Str(key)) => entry(map, &key),
            (_, Value::Str(key)) => return self.file.resolver.member(object, &key),
            (Referent::Value(object), _) => {
                self.keep(object);
                None
            }
            _ => None,
        };
        value.map(Referent::Value)
    }

    fn compound(&mut self, node: Node<'t>) -> Option<Value> {
        let value = match node.kind() {
            "array" => Value::List(self.items(node.parts())),
            "object" => self.object(node),
            "await_expression" => Value::Await(Box::new(self.value(first_part(node)?))),
            "call_expression" => self.call(node)?,
            "new_expression" => {
                let class = self.value(node.field("constructor")?);
                match (class, self.args(node)) {
                    (Value::Symbol(class), args) => Value::New { class, args },
                    (_, args) => unknown().call(args),
                }
            }
            "assignment_expression" => {
                let value = Box::new(self.kept(node.field("right")?));
                let Value::Member { object, name } = self.value(node.field("left")?) else {
                    return None;
                };
                Value::Assign { object, name, value }
            }
            _ if syntax::is_function(node) => return Some(self.callback(node)),
            _ => {
                let parts = node.parts().into_iter().map(|it| match it.kind() {
                    "template_substitution" => first_part(it).unwrap_or(it),
                    _ => it,
                });
                let parts: Vec<(Node, Value)> = parts.map(|part| (part, self.kept(part))).collect();
                let read =
                    |node| parts.iter().find(|(part, _)| *part == node).map(|it| it.1.clone());
                return scalar(node, self.text, &read);
            }
        };
        let mut parts = 0;
        value.visit(&mut |_| parts += 1);
        (parts <= MAX_PARTS || value.is_literal()).then_some(value)
    }

    fn items(&mut self, nodes: Vec<Node<'t>>) -> Vec<Value> {
        let mut items = Vec::new();
        for node in nodes {
            match first_part(node)
                .filter(|_| node.kind() == "spread_element")
                .map(|it| self.kept(it))
            {
                Some(Value::List(spread)) if items.len() + spread.len() <= MAX_PARTS => {
                    items.extend(spread)
                }
                Some(_) => items.push(unknown()),
                None => items.push(self.value(node)),
            }
        }
        items
    }

    fn args(&mut self, call: Node<'t>) -> Vec<Arg> {
        self.items(arguments(call)).into_iter().map(Arg::positional).collect()
    }

    fn object(&mut self, object: Node<'t>) -> Value {
        let mut entries: Vec<(Value, Value)> = Vec::new();
        for part in object.parts() {
            let added = match first_part(part)
                .filter(|_| part.kind() == "spread_element")
                .map(|it| self.kept(it))
            {
                Some(Value::Map(spread)) => spread,
                Some(_) => vec![(unknown(), unknown())],
                None => {
                    let key = key_name(
                        part.field("key").or(part.field("name")).unwrap_or(part),
                        self.text,
                    );
                    vec![(
                        key.map_or_else(unknown, Value::Str),
                        self.value(part.field("value").unwrap_or(part)),
                    )]
                }
            };
            entries.retain(|(key, _)| added.iter().all(|(new, _)| new != key));
            entries.extend(added);
        }
        Value::Map(entries)
    }

    fn callback(&mut self, function: Node<'t>) -> Value {
        let first = syntax::parameters(function).first().map(|it| it.text(self.text));
        if first.is_some() && first == function.field("body").map(|body| body.text(self.text)) {
            return Value::Callback(Callback::Identity);
        }
        let result = self.enter(function, &[]);
        returning(if result.is_literal() { result } else { Value::Undefined })
    }

    fn call(&mut self, call: Node<'t>) -> Option<Value> {
        let callee = bare(call.field("function")?);
        let names = dotted(callee, self.text).unwrap_or_default();
        let function = arguments(call).into_iter().rfind(|it| syntax::is_function(*it));
        if let Some(function) = function
            && self.run_for_each_row(callee, function).is_some()
        {
            return None;
        }
        match (&names[..], function) {
            (["jest" | "vi" | "sinon" | "mock", "fn" | "spy" | "stub"], _) => {
                return Some(returning(Value::Undefined));
            }
            ([.., hook], Some(function)) if HOOKS.contains(hook) => {
                self.enter_and_stay(function, &[]);
                return None;
            }
            ([name], _) if let Some(&Binding::Helper(helper)) = self.lookup(name) => {
                let given = self.items(arguments(call));
                given.iter().for_each(|value| self.keep(value));
                self.depth += 1;
                let result = (self.depth <= MAX_DEPTH).then(|| self.enter(helper, &given));
                self.depth -= 1;
                return result;
            }
            _ => {}
        }
        let (callee, mut args) = (self.value(callee), self.args(call));
        Some(match (callee, &mut args[..]) {
            (Value::Member { object, name }, [input])
                if let Some(schema) = self.schema(&object, &name) =>
            {
                Value::Validate { schema, input: Box::new(input.value.clone()) }
            }
            (Value::Member { object, name }, [Arg { value: Value::Int(times), .. }])
                if name == "repeat" && matches!(*object, Value::Str(_)) =>
            {
                Value::Repeated { unit: object, times: usize::try_from(*times).ok()? }
            }
            (callee, _) => callee.call(args),
        })
    }

    /// `test.each(rows)(name, function)` and `rows.forEach(function)`.
    fn run_for_each_row(&mut self, callee: Node<'t>, function: Node<'t>) -> Option<()> {
        let (table, spreads_rows) = match syntax::method_call(callee, self.text) {
            Some((_, method @ ("each" | "for"))) => (*arguments(callee).first()?, method == "each"),
            _ if callee.field("property")?.text(self.text) == "forEach" => {
                (callee.field("object")?, false)
            }
            _ => return None,
        };
        for row in Self::rows(self.kept(table)) {
            match row {
                Value::List(cells) if spreads_rows => self.enter(function, &cells),
                row => self.enter(function, &[row]),
            };
        }
        Some(())
    }

    fn schema(&self, object: &Value, method: &str) -> Option<Symbol> {
        let (Value::Symbol(symbol), "parse" | "safeParse") = (object, method) else { return None };
        let outline = self.file.resolver.outline(origin(symbol).file?)?;
        outline.imports_zod().then(|| symbol.clone())
    }
}

fn returning(result: Value) -> Value {
    Value::Callback(Callback::Returns(Box::new(result)))
}
