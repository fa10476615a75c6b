//! What a file imports, exports and holds constant, in CommonJS or ES module form.

use std::collections::BTreeMap;

use quell_core::syntax::{NodeExt, walk};
use quell_core::{Symbol, Value};
use tree_sitter::Node;

use super::import::{DEFAULT, Import, Imported, import_in, imported, imports_in};
use super::symbol::default_of;
use super::{entry, name_from_path, project_symbol};
use crate::literal::literal;
use crate::syntax::{self, bare, dotted, first_part, has_token, key_name, string_value};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Export {
    /// A top-level name. Something exported without one is known by its exported name.
    Local(String),
    Import(Import),
}

#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub is_esm: bool,
    pub imports: BTreeMap<String, Import>,
    pub exports: Vec<(String, Export)>,
    /// The modules whose exports are all passed on.
    pub stars: Vec<String>,
    /// Top-level literals. Enums and a class's static literals are maps.
    pub constants: BTreeMap<String, Value>,
    /// Top-level names that an object holds as a property: the object and the key.
    held: BTreeMap<String, (String, String)>,
}

impl Outline {
    pub fn of(root: Node, text: &str) -> Self {
        let mut outline = Self::default();
        top_level(root).into_iter().for_each(|statement| outline.read(statement, text));
        outline
    }

    pub fn export(&self, name: &str) -> Option<&Export> {
        self.exports.iter().find(|(exported, _)| exported == name).map(|(_, export)| export)
    }

    pub fn imports_zod(&self) -> bool {
        self.imports.values().any(Import::is_of_zod)
    }

    /// How a test names something that the file at `path` declares.
    pub fn exported(&self, path: &str, local: &str) -> Option<Value> {
        let held = || {
            let (holder, key) = self.held.get(local)?;
            Some(Value::Symbol(self.symbol(path, holder)?).member(key))
        };
        self.symbol(path, local).map(Value::Symbol).or_else(held)
    }

    pub fn symbol(&self, path: &str, local: &str) -> Option<Symbol> {
        let is_it = |export: &Export| matches!(export, Export::Local(name) if name == local);
        let names = self.exports.iter().filter(|(_, export)| is_it(export)).map(|(name, _)| name);
        // Tools cannot always see the names that hang on a function which is itself `module.exports`.
        let name = names.min_by_key(|name| ((*name == DEFAULT) == self.is_esm, *name != local))?;
        if name != DEFAULT {
            return Some(project_symbol(path, name));
        }
        let name = if local == DEFAULT { name_from_path(path) } else { local.to_owned() };
        Some(default_of(&format!("./{path}"), &name))
    }

    /// The value of a literal, or of an expression over this file's constants.
    pub fn constant(&self, node: Node, text: &str) -> Option<Value> {
        literal(node, text, &|names| {
            let first = self.constants.get(names[0])?.clone();
            names[1..].iter().try_fold(first, |object, name| entry(&object, name))
        })
    }

    fn read(&mut self, statement: Node, text: &str) {
        let imports = imports_in(statement, text).into_iter();
        self.imports.extend(imports.map(|(local, import)| (local.to_owned(), import)));
        match statement.kind() {
            "import_statement" => self.is_esm = true,
            "export_statement" => self.read_export(statement, text),
            "lexical_declaration" | "variable_declaration" => {
                let is_const = has_token(statement, "const");
                statement.parts().into_iter().for_each(|it| self.read_variable(it, is_const, text));
            }
            "enum_declaration" => self.read_members(statement, text),
            _ if syntax::is_class(statement) => self.read_members(statement, text),
            "expression_statement" | "if_statement" => walk(statement, |node| {
                if node.kind() == "assignment_expression" {
                    self.read_assignment(node, None, text);
                }
                !syntax::is_function(node) && node.kind() != "assignment_expression"
            }),
            _ => {}
        }
    }

    fn read_variable(&mut self, declarator: Node, is_const: bool, text: &str) {
        let name = declarator.field("name").filter(|name| name.kind() == "identifier");
        let (Some(name), Some(value)) = (name, declarator.field("value")) else { return };
        let name = name.text(text);
        let value = self.read_assignment(value, Some(name), text);
        self.read_holder(name, value, text);
        if (is_const || !name.contains(char::is_lowercase))
            && let Some(constant) = self.constant(value, text)
        {
            self.constants.insert(name.to_owned(), constant);
        }
    }

    fn read_holder(&mut self, holder: &str, value: Node, text: &str) {
        for (key, value) in properties(value, text).into_iter().filter(|it| is_name(it.1)) {
            self.held.entry(value.text(text).to_owned()).or_insert((holder.to_owned(), key));
        }
    }

    /// The literal members of an enum, or the static ones of a class.
    fn read_members(&mut self, declaration: Node, text: &str) {
        let (Some(name), Some(body)) = (declaration.field("name"), declaration.field("body"))
        else {
            return;
        };
        let is_enum = body.kind() == "enum_body";
        let mut next = Some(Value::Int(0));
        let mut entries = Vec::new();
        for member in body.parts().into_iter().filter(|it| is_enum || has_token(*it, "static")) {
            let key = member.field("name").or(member.field("property")).unwrap_or(member);
            let value = match member.field("value") {
                Some(value) => self.constant(value, text),
                None => next.filter(|_| is_enum),
            };
            next = match value {
                Some(Value::Int(number)) => number.checked_add(1).map(Value::Int),
                _ => None,
            };
            entries.extend(key_name(key, text).map(Value::Str).zip(value));
        }
        if !entries.is_empty() {
            self.constants.insert(name.text(text).to_owned(), Value::Map(entries));
        }
    }

    /// Reads `a = exports.b = value`, which may also be the value of a `variable`, and gives the value.
    fn read_assignment<'t>(
        &mut self,
        node: Node<'t>,
        variable: Option<&str>,
        text: &str,
    ) -> Node<'t> {
        let mut value = bare(node);
        let mut targets = Vec::new();
        while let ("assignment_expression", Some(right)) = (value.kind(), value.field("right")) {
            targets.extend(value.field("left").and_then(|left| dotted(left, text)));
            value = bare(right);
        }
        for target in targets {
            let exported = match target[..] {
                ["module", "exports"] => DEFAULT,
                ["module", "exports", name] | ["exports", name] => name,
                [holder, key] if is_name(value) => {
                    let place = (holder.to_owned(), key.to_owned());
                    self.held.entry(value.text(text).to_owned()).or_insert(place);
                    continue;
                }
                _ => continue,
            };
            match variable {
                Some(variable) => self.add(exported, Export::Local(variable.to_owned())),
                None if exported == DEFAULT => self.export_whole(value, text),
                None => self.export_value(exported, value, text),
            }
        }
        value
    }

    fn export_whole(&mut self, value: Node, text: &str) {
        if let Some(Import { specifier, name: Imported::Whole }) = import_in(value, text) {
            return self.stars.push(specifier);
        }
        if value.kind() != "object" {
            return self.export_value(DEFAULT, value, text);
        }
        for (key, value) in properties(value, text) {
            self.export_value(&key, value, text);
        }
        for spread in value.parts().into_iter().filter(|part| part.kind() == "spread_element") {
            let Some(spread) = first_part(spread) else { continue };
            let import = import_in(spread, text).or(self.imports.get(spread.text(text)).cloned());
            self.stars.extend(import.map(|import| import.specifier));
        }
    }

    fn export_value(&mut self, name: &str, value: Node, text: &str) {
        let value = bare(value);
        let member_of_module = match dotted(value, text).as_deref() {
            Some([module, member]) => self.imports.get(*module).map(|import| Import {
                specifier: import.specifier.clone(),
                name: Imported::Named((*member).to_owned()),
            }),
            _ => None,
        };
        if let Some(import) = import_in(value, text).or(member_of_module) {
            return self.add(name, Export::Import(import));
        }
        let own_name = if is_name(value) { Some(value) } else { value.field("name") };
        let local = own_name.filter(|_| name == DEFAULT || is_name(value));
        let local = local.map_or(name, |local| local.text(text));
        self.read_holder(local, value, text);
        if let Some(constant) = self.constant(value, text) {
            self.constants.insert(local.to_owned(), constant);
        }
        self.add(name, Export::Local(local.to_owned()));
    }

    fn read_export(&mut self, statement: Node, text: &str) {
        let is_assignment = has_token(statement, "=");
        self.is_esm |= !is_assignment;
        let source = statement.field("source").and_then(|source| string_value(source, text));
        if let Some(declaration) = statement.field("declaration") {
            self.read(declaration, text);
            let declarators = declaration.parts().into_iter();
            let declarators = declarators.filter(|part| part.kind() == "variable_declarator");
            for name in declarators.chain([declaration]).filter_map(|it| it.field("name")) {
                let mut locals = syntax::bound_names(name, text);
                locals.extend((name.kind() == "type_identifier").then(|| name.text(text)));
                for local in locals {
                    let exported = if has_token(statement, DEFAULT) { DEFAULT } else { local };
                    self.add(exported, Export::Local(local.to_owned()));
                }
            }
        } else if let Some(value) =
            statement.field("value").or(first_part(statement).filter(|_| is_assignment))
        {
            self.export_value(DEFAULT, value, text);
        } else if has_token(statement, "*") {
            self.stars.extend(source);
        } else if let Some(clause) = first_part(statement) {
            for part in clause.parts() {
                let name = part.field("name").and_then(|name| key_name(name, text));
                let alias = part.field("alias").or(part.field("name")).unwrap_or(part);
                let export = match (source.clone(), name) {
                    (Some(specifier), name) => Export::Import(Import {
                        specifier,
                        name: name.map_or(Imported::Whole, imported),
                    }),
                    (None, name) => Export::Local(name.unwrap_or_default()),
                };
                self.add(&key_name(alias, text).unwrap_or_default(), export);
            }
        }
    }

    fn add(&mut self, name: &str, export: Export) {
        self.exports.push((name.to_owned(), export));
    }
}

fn is_name(node: Node) -> bool {
    matches!(node.kind(), "identifier" | "shorthand_property_identifier")
}

/// The keys and values of an object literal. A method is its own value.
pub fn properties<'t>(object: Node<'t>, text: &str) -> Vec<(String, Node<'t>)> {
    let parts = if object.kind() == "object" { object.parts() } else { Vec::new() };
    let read = |part: Node<'t>| match part.kind() {
        "pair" => Some((key_name(part.field("key")?, text)?, bare(part.field("value")?))),
        "method_definition" => Some((key_name(part.field("name")?, text)?, part)),
        "shorthand_property_identifier" => Some((part.text(text).to_owned(), part)),
        _ => None,
    };
    parts.into_iter().filter_map(read).collect()
}

/// The statements that run on load, with those of a function that wraps the file.
pub fn top_level(block: Node) -> Vec<Node> {
    let with_wrapped = |statement| {
        let wrapped = wrapper_body(statement).map(top_level);
        wrapped.unwrap_or_else(|| vec![statement])
    };
    block.parts().into_iter().flat_map(with_wrapped).collect()
}

/// The body of `(function () { … })()` or `(function () { … }).call(this)`.
fn wrapper_body(statement: Node) -> Option<Node> {
    let call = bare(first_part(statement).filter(|_| statement.kind() == "expression_statement")?);
    let callee = bare(call.field("argument").unwrap_or(call).field("function")?);
    let function = bare(callee.field("object").unwrap_or(callee));
    function.field("body").filter(|body| body.kind() == "statement_block")
}
