//! The names that a module binds.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Node, Source, strings};
use crate::vocabulary::head;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Binding {
    Module(String),
    Imported {
        module: String,
        name: String,
    },
    /// The node of a function, a class, or the value of a name that is assigned once.
    Defined(u32),
    /// The node of the first of several values.
    Variable(u32),
}

#[derive(Default)]
pub struct Bindings {
    pub names: FxHashMap<String, Binding>,
    /// What functions import for themselves.
    pub inner: FxHashMap<String, Binding>,
    /// The modules imported with `*`.
    pub stars: Vec<String>,
    /// The modules named in `import a.b.c`.
    pub dotted_imports: FxHashSet<String>,
    /// The strings in `__all__`, where it lists them.
    pub all: Option<FxHashSet<String>>,
}

impl Bindings {
    pub fn of(source: &Source) -> Self {
        let mut bindings = Self::default();
        for statement in source.root().scope_statements() {
            bindings.bind(statement.undecorated());
        }
        for node in source.root().descendants_outside(|node| node.kind().starts_with("expression"))
        {
            match node.kind() {
                "import_statement" | "import_from_statement" => bindings.note_import(node),
                "global_statement" => node.parts().for_each(|name| bindings.unsettle(name.text())),
                _ => {}
            }
        }
        bindings
    }

    /// Whether `from module import *` would bring `name`, if the module had it.
    pub fn offers(&self, name: &str) -> bool {
        self.all.as_ref().map_or(!name.starts_with('_'), |all| all.contains(name))
    }

    fn bind(&mut self, statement: Node) {
        match statement.kind() {
            "function_definition" | "class_definition" => {
                self.names.insert(statement.name().to_owned(), Binding::Defined(statement.index));
            }
            // Of the imports under `try` and `except`, the first is the one that is wanted.
            "import_statement" | "import_from_statement" => {
                for (name, binding, _) in imports_of(statement) {
                    self.names.entry(name.to_owned()).or_insert(binding);
                }
            }
            "type_alias_statement" => {
                if let Some(value) = statement.field("right") {
                    let name = statement.field_text("left").split('[').next().unwrap_or_default();
                    self.names.insert(name.to_owned(), Binding::Defined(value.index));
                }
            }
            "expression_statement" => statement.parts().for_each(|part| self.assign(part)),
            _ => {}
        }
    }

    fn assign(&mut self, node: Node) {
        if node.text().starts_with("__all__") {
            let is_computed = node
                .descendants()
                .skip(1)
                .any(|part| part.is("identifier") && part.text() == "__all__")
                && !node.is("call");
            if is_computed {
                self.all = None;
            } else if node.is("assignment") || self.all.is_some() {
                let names: Vec<String> = node.descendants().filter_map(strings::text).collect();
                if !names.is_empty() {
                    self.all.get_or_insert_default().extend(names);
                }
            }
        }
        let (Some(target), Some(value)) = (node.field("left"), node.assigned()) else { return };
        match node.kind() {
            "augmented_assignment" => self.unsettle(target.text()),
            "assignment" if target.is("identifier") => {
                self.unsettle_value(target.text(), value);
                self.names.entry(target.text().to_owned()).or_insert(Binding::Defined(value.index));
                node.field("right")
                    .into_iter()
                    .filter(|right| right.is("assignment"))
                    .for_each(|right| self.assign(right));
            }
            "assignment" => {
                for name in target
                    .descendants()
                    .filter(|part| part.is("identifier") && part.is_bound_here())
                {
                    self.names
                        .entry(name.text().to_owned())
                        .or_insert(Binding::Variable(name.index));
                }
            }
            _ => {}
        }
    }

    /// A function or class stays what it is when it is wrapped and bound again.
    fn unsettle_value(&mut self, name: &str, beside: Node) {
        if !matches!(self.names.get(name), Some(&Binding::Defined(index)) if beside.source.node(index).is_definition())
        {
            self.unsettle(name);
        }
    }

    fn unsettle(&mut self, name: &str) {
        if let Some(binding) = self.names.get_mut(name)
            && let Binding::Defined(index) = *binding
        {
            *binding = Binding::Variable(index);
        }
    }

    fn note_import(&mut self, statement: Node) {
        if statement.parts().any(|part| part.is("wildcard_import")) {
            self.stars.push(imported_module(statement));
        }
        for (name, binding, node) in imports_of(statement) {
            if statement.is("import_statement") {
                self.dotted_imports.insert(node.field("name").unwrap_or(node).text().to_owned());
            }
            if !self.names.contains_key(name) {
                self.inner.entry(name.to_owned()).or_insert(binding);
            }
        }
    }
}

/// Each name that an import statement binds, with its meaning and its node.
pub fn imports_of<'s>(statement: Node<'s>) -> impl Iterator<Item = (&'s str, Binding, Node<'s>)> {
    statement.fields("name").map(move |node| {
        let alias = node.field("alias").map(Node::text);
        let name = node.field("name").unwrap_or(node).text();
        if statement.is("import_statement") {
            let module = if alias.is_some() { name } else { head(name) };
            (alias.unwrap_or(module), Binding::Module(module.to_owned()), node)
        } else {
            let module = imported_module(statement);
            (alias.unwrap_or(name), Binding::Imported { module, name: name.to_owned() }, node)
        }
    })
}

/// The absolute name of the module in `from MODULE import`.
fn imported_module(statement: Node) -> String {
    let written = statement.field_text("module_name");
    let name = written.trim_start_matches('.');
    if name.len() == written.len() {
        return name.to_owned();
    }
    let mut parts: Vec<&str> = statement.source.package().split('.').collect();
    parts.truncate(parts.len().saturating_sub(written.len() - name.len() - 1));
    parts.push(name.trim());
    parts.retain(|part| !part.is_empty());
    parts.join(".")
}
