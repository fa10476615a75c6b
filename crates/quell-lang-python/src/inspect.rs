//! What the static gates need to know about a test file.

use quell_core::inspection::{InspectedTest, Inspection, Token};
use quell_core::{Span, Value};
use rustc_hash::FxHashMap;

use crate::forbidden::COMPUTED_LOOKUP;
use crate::project::{Constants, Evaluate, Project};
use crate::syntax::{Binding, Node, imports_of, strings};
use crate::vocabulary::{head, is_standard_module};

pub fn inspect<'p>(project: &'p Project<'p>, path: &str, text: &str) -> Inspection {
    let Ok(source) = project.parse(path, text) else {
        return Inspection {
            syntax_errors: vec![Span::new(0, text.len())],
            ..Inspection::default()
        };
    };
    let mut inspector =
        Inspector { project, aliases: FxHashMap::default(), found: Inspection::default() };
    inspector.found.syntax_errors.clone_from(&source.errors);
    inspector.visit(source.root());
    inspector.found
}

struct Inspector<'p> {
    project: &'p Project<'p>,
    /// The full name that a variable or import stands for. None for a variable that holds anything else.
    aliases: FxHashMap<&'p str, Option<String>>,
    found: Inspection,
}

impl<'p> Inspector<'p> {
    fn visit(&mut self, node: Node<'p>) {
        match node.kind() {
            "import_statement" | "import_from_statement" => return self.import(node),
            "function_definition" => return self.function(node),
            "print_statement" | "exec_statement" if !node.text().contains(">>") => {
                self.found.syntax_errors.push(node.span())
            }
            "string" | "concatenated_string" => match strings::literal(node) {
                Some(Value::Str(text)) => self.found.strings.push((node.span(), text)),
                Some(Value::Bytes(bytes)) => self
                    .found
                    .strings
                    .push((node.span(), String::from_utf8_lossy(&bytes).into_owned())),
                _ => self.found.strings.extend(
                    strings::pieces(node).into_iter().flatten().map(|piece| (node.span(), piece)),
                ),
            },
            "identifier"
                if matches!(node.text(), "__builtins__" | "__globals__" | "__subclasses__") =>
            {
                self.refer(node, node.text().to_owned())
            }
            "identifier" if node.is_label() || node.is_bound_here() => {}
            "identifier" | "attribute" | "call" => self.reference(node),
            _ => {}
        }
        node.parts().for_each(|part| self.visit(part));
        let (target, value) = match node.kind() {
            "assignment" => (node.field("left"), node.assigned()),
            "named_expression" => (node.field("name"), node.field("value")),
            _ => return,
        };
        if let Some(target) = target.filter(|target| target.is("identifier")) {
            self.aliases.insert(target.text(), value.and_then(|value| self.dotted(value)));
        }
    }

    fn refer(&mut self, node: Node, name: String) {
        self.found.references.push((node.span(), name));
    }

    fn reference(&mut self, node: Node<'p>) {
        let is_lookup = node.is("call") && matches!(node.callee().text(), "getattr" | "vars");
        if node.is("call") && !is_lookup {
            return;
        }
        let holder = if is_lookup {
            node.arguments().next()
        } else {
            node.field("object").filter(|_| node.last_name() == "__dict__")
        };
        let is_module = holder.and_then(|holder| self.dotted(holder)).is_some_and(|name| {
            is_standard_module(&name) && !name.contains('.') || name.is_empty()
        });
        match self.dotted(node).filter(|_| node.last_name() != "__dict__") {
            None if is_module => self.refer(node, COMPUTED_LOOKUP.to_owned()),
            // The longest name says it all.
            Some(name) if node.role() != "object" => self.refer(node, name),
            None if node.is("identifier") && !self.aliases.contains_key(node.text()) => {
                node.source
                    .bindings
                    .stars
                    .iter()
                    .for_each(|module| self.refer(node, format!("{module}.{}", node.text())));
            }
            _ => {}
        }
    }

    /// The full name of what an expression is, or is an instance of.
    fn dotted(&self, node: Node<'p>) -> Option<String> {
        let below = |object: Node<'p>, name: &str| {
            let dotted = format!("{}.{name}", self.dotted(object)?);
            let meaning = dotted
                .rsplit_once('.')
                .filter(|(module, _)| self.project.has_module(module))
                .and_then(|(module, name)| self.project.exported(module, name));
            Some(meaning.map_or_else(
                || dotted.trim_start_matches("builtins.").to_owned(),
                |meaning| meaning.dotted(),
            ))
        };
        let node = node.bare();
        match node.kind() {
            "identifier" => match self.aliases.get(node.text()) {
                Some(alias) => alias.clone(),
                None => Some(self.project.meaning(node)?.dotted()),
            },
            "attribute" => below(node.field("object")?, node.last_name()),
            "binary_operator" if node.field_text("operator") == "/" => {
                self.dotted(node.field("left")?)
            }
            "call" => {
                let text = |index| match Constants::new(self.project)
                    .value(node.arguments().nth(index)?)?
                {
                    Value::Str(text) => Some(text),
                    _ => None,
                };
                match self.dotted(node.callee())?.as_str() {
                    "getattr" => below(node.arguments().next()?, &text(1)?),
                    "__import__" | "importlib.import_module" => text(0),
                    name if name.starts_with("pathlib.") => Some("pathlib.Path".to_owned()),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn import(&mut self, statement: Node<'p>) {
        for (alias, binding, node) in imports_of(statement) {
            let (module, full, exists) = match &binding {
                Binding::Imported { module, name } => {
                    let meaning = self.project.exported(module, name);
                    let exists = self.project.has_module(module)
                        && (meaning.is_some() || self.is_open(module));
                    (
                        module.as_str(),
                        meaning
                            .map_or_else(|| format!("{module}.{name}"), |meaning| meaning.dotted()),
                        exists,
                    )
                }
                Binding::Module(bound) => {
                    let module = node.field("name").unwrap_or(node).text();
                    (module, bound.clone(), self.project.has_module(module))
                }
                _ => continue,
            };
            if !exists && self.project.has_module(head(module)) && !is_standard_module(module) {
                let name = if statement.is("import_statement") {
                    module.to_owned()
                } else {
                    format!("{module}.{}", node.field("name").unwrap_or(node).text())
                };
                self.found.unresolved_imports.push((node.span(), name));
            }
            self.refer(node, full.clone());
            self.aliases.insert(alias, Some(full));
        }
    }

    /// Whether a module may have names that its text does not show.
    fn is_open(&self, module: &str) -> bool {
        self.project.module(module).is_none_or(|source| {
            source.bindings.names.contains_key("__getattr__")
                || source.text.contains("globals()")
                || !source.errors.is_empty()
                || source.bindings.stars.iter().any(|starred| !self.project.has_module(starred))
        })
    }

    fn function(&mut self, function: Node<'p>) {
        let outer = self.aliases.clone();
        for parameter in function.parameters() {
            let default = parameter.default.and_then(|default| self.dotted(default));
            self.aliases.insert(
                parameter.name,
                default
                    .or_else(|| (parameter.name == "tmp_path").then(|| "pathlib.Path".to_owned())),
            );
        }
        function.parts().for_each(|part| self.visit(part));
        let scopes: Vec<Node> =
            std::iter::successors(Some(function), |node| node.enclosing()).collect();
        if function.name().starts_with("test")
            && scopes[1..].iter().all(|scope| scope.is("class_definition"))
        {
            let name = scopes.iter().rev().map(|scope| scope.name()).collect::<Vec<_>>().join("::");
            let tokens = self.tokens(function);
            self.found.tests.push(InspectedTest {
                name,
                span: function.decorated().span(),
                tokens,
            });
        }
        self.aliases = outer;
    }

    fn tokens(&self, test: Node<'p>) -> Vec<Token> {
        let bound: Vec<&str> = test
            .statements()
            .flat_map(Node::descendants)
            .filter(|node| node.is("identifier") && node.is_bound_here())
            .map(Node::text)
            .collect();
        let mut tokens = Tokens { inspector: self, bound, numbered: Vec::new(), list: Vec::new() };
        let body = test.statements().skip(usize::from(test.docstring().is_some()));
        test.decorators().chain(body).for_each(|node| tokens.add(node));
        tokens.list
    }
}

struct Tokens<'i, 'p> {
    inspector: &'i Inspector<'p>,
    bound: Vec<&'p str>,
    numbered: Vec<&'p str>,
    list: Vec<Token>,
}

impl<'p> Tokens<'_, 'p> {
    fn add(&mut self, node: Node<'p>) {
        let is_signed = node.is("unary_operator")
            && node
                .field("argument")
                .is_some_and(|number| matches!(number.kind(), "integer" | "float"));
        let is_literal =
            is_signed || node.is_string() || matches!(node.kind(), "integer" | "float");
        let first =
            std::iter::successors(Some(node), |link| link.field("object")).last().unwrap_or(node);
        let is_name = first.is("identifier") && !first.is_label();
        if let Some(value) =
            is_literal.then(|| Constants::new(self.inspector.project).value(node)).flatten()
        {
            self.list.push(Token::Literal(value));
        } else if is_name && node == first && self.bound.contains(&node.text()) {
            let number =
                self.numbered.iter().position(|name| *name == node.text()).unwrap_or_else(|| {
                    self.numbered.push(node.text());
                    self.numbered.len() - 1
                });
            self.list.push(Token::Local(number as u32));
        } else if let Some(name) = (is_name && !self.bound.contains(&first.text()))
            .then(|| self.inspector.dotted(node))
            .flatten()
        {
            self.list.push(Token::Word(name));
        } else if node.is("parenthesized_expression") {
            node.parts().for_each(|inner| self.add(inner));
        } else if node.children().next().is_some() {
            node.children().for_each(|child| self.add(child));
        } else {
            // A trailing comma is layout.
            if matches!(node.text(), ")" | "]" | "}") {
                self.list.pop_if(|last| matches!(last, Token::Word(word) if word == ","));
            }
            self.list.push(Token::Word(node.text().to_owned()));
        }
    }
}
