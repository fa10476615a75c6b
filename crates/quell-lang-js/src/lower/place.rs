//! Where a function sits, which decides its name and how a test calls it.

use std::collections::{HashMap, HashSet};

use quell_core::source::{Access, Visibility};
use quell_core::syntax::{NodeExt, walk};
use quell_core::{Symbol, Value};
use tree_sitter::Node;

use crate::names::{DEFAULT, File, name_from_path, top_level};
use crate::syntax::{
    self, arguments, bare, first_part, has_token, is_class, is_function, key_name,
};

const PROTOTYPE: &str = "prototype";

/// The first name of a path that starts at what a function returns.
const RETURNED: &str = "return";

#[derive(Clone, Debug, Default)]
pub struct Place {
    pub name: String,
    pub owner: Option<Symbol>,
    pub access: Access,
    pub visibility: Visibility,
}

pub struct Places<'a> {
    file: &'a File<'a>,
    /// The ids of the statements that run on load.
    statements: HashSet<usize>,
    /// Variables that are a class's prototype, with that class.
    prototypes: HashMap<String, String>,
    /// Names that are given a prototype or constructed.
    constructed: HashSet<&'a str>,
}

impl<'a> Places<'a> {
    pub fn new(file: &'a File<'a>, root: Node) -> Self {
        let statements = top_level(root).iter().map(Node::id).collect();
        let mut places =
            Self { file, statements, prototypes: HashMap::new(), constructed: HashSet::new() };
        walk(root, |node| {
            places.note(node);
            true
        });
        places
    }

    fn note(&mut self, node: Node) {
        let names = |field| node.field(field).and_then(|part| self.file.dotted(part));
        let sides = match node.kind() {
            "assignment_expression" => (names("left"), names("right")),
            "variable_declarator" => (names("value"), names("name")),
            "new_expression" => {
                return self.constructed.extend(names("constructor").iter().flatten());
            }
            _ => return,
        };
        if let Some([class, PROTOTYPE, rest @ ..]) = sides.0.as_deref() {
            self.constructed.insert(class);
            if let ([], Some([variable])) = (rest, sides.1.as_deref()) {
                self.prototypes.insert((*variable).to_owned(), (*class).to_owned());
            }
        }
    }

    pub fn of(&self, function: Node) -> Place {
        let mut place = self.class_member(function).unwrap_or_else(|| self.by_path(function));
        if place.name.starts_with('_') {
            place.visibility = place.visibility.max(Visibility::Internal);
        }
        place
    }

    /// The name by which the file's outline knows a class.
    pub fn class_name(&self, class: Node) -> Option<String> {
        let own_name = || class.field("name").map(|name| self.file.source(name).to_owned());
        match self.path_to(class).as_deref() {
            Some([name]) if name == DEFAULT => own_name().or(Some(name.clone())),
            Some([.., name]) => Some(name.clone()),
            _ => own_name(),
        }
    }

    fn class_member(&self, function: Node) -> Option<Place> {
        let parent = function.parent()?;
        let member = if parent.kind().ends_with("field_definition") { parent } else { function };
        let class = member.parent()?.parent().filter(|class| is_class(*class))?;
        let class = self.class_name(class)?;
        let key = member.field("name").or(member.field("property"))?;
        let name = self.key(key);
        let is_closed = name.starts_with(['#', '['])
            || member.parts().iter().any(|part| {
                part.kind() == "accessibility_modifier" && self.file.source(*part) != "public"
            });
        let mut place = if has_token(member, "static") {
            Place { owner: Some(self.file.declared(&class)), ..self.free(&[class, name], function) }
        } else if name == "constructor" {
            self.constructor(&class, &name)
        } else {
            self.method(&class, &name, function)
        };
        if is_closed && place.access != Access::Iterate {
            place.visibility = Visibility::Hidden;
        }
        Some(place)
    }

    fn by_path(&self, function: Node) -> Place {
        let mut path = self.path_to(function).unwrap_or_default();
        if let Some(class) = path.first().and_then(|first| self.prototypes.get(first)) {
            path.splice(..1, [class.clone(), PROTOTYPE.to_owned()]);
        }
        if let [.., class, middle, name] = &path[..]
            && middle == PROTOTYPE
        {
            return self.method(class, name, function);
        }
        if let Some(outer) = self.enclosing(function) {
            return self.nested(function, outer, &path);
        }
        let own_name = function.field("name").map(|name| self.file.source(name).to_owned());
        if let (Some(own_name), [only]) = (own_name, &mut path[..])
            && only == DEFAULT
        {
            *only = own_name;
        }
        match &path[..] {
            [] => Place {
                name: name_from_path(self.file.path),
                visibility: Visibility::Hidden,
                ..Place::default()
            },
            [name] if self.is_constructor(name, function) => self.constructor(name, name),
            _ => self.free(&path, function),
        }
    }

    fn free(&self, path: &[String], function: Node) -> Place {
        let last = path.last().filter(|name| *name != DEFAULT).cloned();
        let name = last.unwrap_or_else(|| name_from_path(self.file.path));
        let holder = self.file.outline.exported(self.file.path, &path[0]);
        let is_reached = holder.is_some();
        let holder = holder.unwrap_or_else(|| Value::Symbol(self.file.declared(&path[0])));
        let is_accessor = has_token(function, "get") || has_token(function, "set");
        let callee = path[1..].iter().fold(holder, Value::member);
        Place {
            name,
            owner: None,
            access: if is_accessor { Access::Indirect } else { Access::Path(callee) },
            visibility: if is_reached { Visibility::Public } else { Visibility::Hidden },
        }
    }

    fn constructor(&self, class: &str, name: &str) -> Place {
        let is_exported = self.file.outline.symbol(self.file.path, class).is_some();
        Place {
            name: name.to_owned(),
            owner: Some(self.file.declared(class)),
            access: Access::Constructor,
            visibility: if is_exported { Visibility::Public } else { Visibility::Hidden },
        }
    }

    fn method(&self, class: &str, name: &str, function: Node) -> Place {
        let access = match name {
            "[Symbol.iterator]" => Access::Iterate,
            _ if name.starts_with('[') => Access::Indirect,
            _ if has_token(function, "get") => Access::Getter,
            _ if has_token(function, "set") => Access::Setter,
            _ => Access::Method,
        };
        let owner = Some(self.file.declared(class));
        Place { name: name.to_owned(), owner, access, visibility: Visibility::Public }
    }

    /// A function inside another. It is a method when it is set on `this` or a factory hands it out.
    fn nested(&self, function: Node, outer: Node, path: &[String]) -> Place {
        let around = self.of(outer);
        let key = match path {
            [first, key]
                if first == "this"
                    && matches!(around.access, Access::Constructor | Access::Method) =>
            {
                return Place { owner: around.owner, ..self.method("", key, function) };
            }
            [first, key] if first == RETURNED => Some(key.clone()),
            [holder, key] => self
                .returned(outer)
                .iter()
                .any(|it| self.file.source(*it) == holder)
                .then(|| key.clone()),
            [name] => self.returned_key(outer, name),
            _ => None,
        };
        match (key, &around.access) {
            (Some(key), Access::Path(_)) => self.method(&around.name, &key, function),
            _ => Place {
                name: path.last().filter(|name| *name != RETURNED).cloned().unwrap_or(around.name),
                owner: around.owner,
                access: Access::Indirect,
                visibility: Visibility::Hidden,
            },
        }
    }

    /// What the last statement of a function returns, and the value of that if it is a variable.
    fn returned<'t>(&self, function: Node<'t>) -> Vec<Node<'t>> {
        let statements = function.field("body").map(|body| body.parts()).unwrap_or_default();
        let last = statements.iter().rfind(|statement| statement.kind() == "return_statement");
        let Some(value) = last.and_then(|last| first_part(*last)).map(bare) else {
            return Vec::new();
        };
        let declarators = statements.iter().flat_map(NodeExt::parts).filter(|part| {
            part.kind() == "variable_declarator"
                && part
                    .field("name")
                    .is_some_and(|name| self.file.source(name) == self.file.source(value))
        });
        declarators.filter_map(|it| it.field("value")).map(bare).chain([value]).collect()
    }

    fn returned_key(&self, function: Node, name: &str) -> Option<String> {
        let objects = self.returned(function).into_iter();
        let mut entries =
            objects.flat_map(|object| crate::names::properties(object, self.file.text));
        entries.find(|(_, value)| self.file.source(*value) == name).map(|(key, _)| key)
    }

    fn is_constructor(&self, name: &str, function: Node) -> bool {
        let sets_fields = || self.file.source(function).contains("this.");
        function.kind() != "arrow_function"
            && name.starts_with(char::is_uppercase)
            && (self.constructed.contains(name) || sets_fields())
    }

    /// The function around a node, unless that only wraps the file.
    fn enclosing<'t>(&self, node: Node<'t>) -> Option<Node<'t>> {
        let outward = std::iter::successors(Some(node), Node::parent);
        let inside = outward.take_while(|at| !self.statements.contains(&at.id()));
        let last = inside.clone().last().unwrap_or(node);
        let statement = last.parent().filter(|_| !self.statements.contains(&node.id()));
        inside.skip(1).chain(statement).find(|at| is_function(*at))
    }

    /// The dotted name that a function, class or object is stored under.
    fn path_to(&self, node: Node) -> Option<Vec<String>> {
        let name_of = |part: Node| Some(vec![self.file.source(part.field("name")?).to_owned()]);
        let keyed =
            |object: Node, key: Node| Some([self.path_to(object)?, vec![self.key(key)]].concat());
        let parent = node.parent()?;
        match parent.kind() {
            _ if node.kind().ends_with("_declaration") => name_of(node),
            _ if syntax::is_wrapper(parent) => self.path_to(parent),
            "variable_declarator" => name_of(parent),
            "export_statement" => Some(vec![DEFAULT.to_owned()]),
            "return_statement" | "arrow_function" => Some(vec![RETURNED.to_owned()]),
            "object" => keyed(parent, node.field("name")?),
            "pair" => keyed(parent.parent()?, parent.field("key")?),
            "assignment_expression" => {
                let is_declared =
                    parent.parent().is_some_and(|it| it.kind() == "variable_declarator");
                if is_declared { self.path_to(parent) } else { self.target(parent.field("left")?) }
            }
            "arguments" => self.path_through_call(parent.parent()?, node),
            _ => None,
        }
        .map(|mut path| {
            // The keys of `module.exports = { … }` are exports of their own.
            if path.len() > 1 && path[0] == DEFAULT && self.file.outline.export(DEFAULT).is_none() {
                path.remove(0);
            }
            path
        })
    }

    /// Through `Object.assign(target, { … })`, `Object.freeze({ … })` and `memoize(function () { … })`.
    fn path_through_call(&self, call: Node, argument: Node) -> Option<Vec<String>> {
        let callee = self.file.dotted(call.field("function")?)?;
        let first = *arguments(call).first()?;
        match callee[..] {
            [.., "assign" | "extend" | "mixin"] if first != argument => self.target(first),
            ["Object", "freeze"] => self.path_to(call),
            [_] if is_function(argument) && self.enclosing(call).is_none() => self.path_to(call),
            _ => None,
        }
    }

    fn target(&self, left: Node) -> Option<Vec<String>> {
        let names = self.file.dotted(left)?;
        let own = match &names[..] {
            ["module", "exports"] => &[DEFAULT],
            ["module", "exports", rest @ ..] | ["exports", rest @ ..] if !rest.is_empty() => rest,
            all => all,
        };
        Some(own.iter().map(|name| (*name).to_owned()).collect())
    }

    /// A computed key keeps its brackets.
    fn key(&self, key: Node) -> String {
        key_name(key, self.file.text).unwrap_or_else(|| self.file.source(key).to_owned())
    }
}
