//! Classes, functions and the names of classes. Attributes and docblock tags both become decorators.

use quell_core::Span;
use quell_core::syntax::{NodeExt, walk};
use quell_core::test_model::{Expr, Kind, Lowering};
use tree_sitter::Node;

use super::lower::Lower;

impl Lower<'_> {
    pub(super) fn function(&mut self, node: Node) -> Expr {
        let parameters =
            node.field("parameters").map(|list| self.lower_parts(list)).unwrap_or_default();
        let mut body = self.lower_field(node, "body");
        if node.kind() == "arrow_function" {
            body = body.wrapped(Kind::Return);
        }
        let (decorators, span) = self.decorators(node);
        Expr::new(
            Kind::Function,
            self.field_text(node, "name"),
            vec![Expr::of(Kind::List, parameters), body, decorators],
            span,
        )
    }

    pub(super) fn class(&mut self, node: Node) -> Expr {
        let members = node.field("body").map(|body| body.parts()).unwrap_or_default();
        // A trait's methods come before the base class's.
        let clauses = members
            .iter()
            .copied()
            .chain(node.parts())
            .filter(|part| matches!(part.kind(), "use_declaration" | "base_clause"));
        let names =
            clauses.flat_map(|clause| clause.parts()).filter(|name| name.kind().ends_with("name"));
        let bases: Vec<Expr> = names.map(|name| self.class_name(name)).collect();
        let body: Vec<Expr> = members.into_iter().map(|member| self.lower(member)).collect();
        let (decorators, span) = self.decorators(node);
        Expr::new(
            Kind::Class,
            self.field_text(node, "name"),
            vec![Expr::of(Kind::List, bases), Expr::of(Kind::Block, body), decorators],
            span,
        )
    }

    /// A definition's modifiers, attributes and tags, and its span with its docblock.
    fn decorators(&mut self, node: Node) -> (Expr, Span) {
        let mut decorators = Vec::new();
        if node.kind() == "trait_declaration" {
            decorators.push(Expr::string("abstract"));
        }
        for part in node.parts() {
            if part.kind().ends_with("_modifier") {
                decorators.push(Expr::string(part.text(self.source)));
            } else if part.kind() == "attribute_list" {
                for attribute in part.parts().iter().flat_map(|group| group.parts()) {
                    let name = attribute
                        .named_child(0)
                        .map_or_else(Expr::absent, |name| self.class_name(name));
                    decorators.push(self.call(
                        Kind::Call,
                        Expr::leaf(Kind::Name, name.text()),
                        attribute.field("parameters"),
                        attribute,
                    ));
                }
            }
        }
        let is_named = node.field("name").is_some();
        let docblock = is_named
            .then(|| node.prev_named_sibling())
            .flatten()
            .filter(|comment| comment.text(self.source).starts_with("/**"));
        decorators
            .extend(docblock.iter().flat_map(|comment| self.tags(*comment)).collect::<Vec<_>>());
        (
            Expr::of(Kind::List, decorators),
            Span::new(docblock.unwrap_or(node).start_byte(), node.end_byte()),
        )
    }

    /// `@dataProvider rows` as `DataProvider("rows")`.
    fn tags(&self, docblock: Node) -> Vec<Expr> {
        let mut tags = Vec::new();
        for tag in docblock.text(self.source).trim_end_matches("*/").split('@').skip(1) {
            let (name, rest) = tag.split_once(char::is_whitespace).unwrap_or((tag, ""));
            let line = rest.lines().next().unwrap_or_default().trim();
            let arguments: Vec<Expr> = match name {
                "test" | "before" | "after" | "doesNotPerformAssertions" => Vec::new(),
                "dataProvider" | "group" | "requires" | "expectedException" => {
                    vec![Expr::string(line.trim_end_matches("()"))]
                }
                "expectedExceptionMessage" => vec![Expr::string(line)],
                "testWith" => {
                    let rows = rest.lines().filter_map(|row| {
                        serde_json::from_str(row.trim().trim_start_matches('*')).ok()
                    });
                    tags.extend(rows.map(|row| {
                        Expr::new(
                            Kind::Call,
                            "",
                            vec![Expr::leaf(Kind::Name, "TestWith"), json(&row)],
                            docblock.span(),
                        )
                    }));
                    continue;
                }
                _ => continue,
            };
            let callee = Expr::leaf(Kind::Name, &(name[..1].to_uppercase() + &name[1..]));
            tags.push(Expr::new(
                Kind::Call,
                "",
                [vec![callee], arguments].concat(),
                docblock.span(),
            ));
        }
        tags
    }

    pub(super) fn class_name(&mut self, node: Node) -> Expr {
        let written = node.text(self.source);
        match (node.kind(), written) {
            (_, "self" | "static") => {
                return Expr::new(Kind::Instance, "self", Vec::new(), node.span());
            }
            (_, "parent") => return Expr::new(Kind::Instance, "super", Vec::new(), node.span()),
            ("name" | "qualified_name" | "named_type", _) => {}
            _ => return self.lower(node),
        }
        let (first, rest) = written.split_at(written.find('\\').unwrap_or(written.len()));
        let full = match self.aliases.get(first) {
            _ if first.is_empty() => rest.to_owned(),
            Some(full) => format!("{full}{rest}"),
            None => format!("{}\\{written}", self.namespace),
        };
        let (namespace, name) = full.rsplit_once('\\').unwrap_or(("", &full));
        Expr::new(
            Kind::Import,
            name,
            vec![Expr::string(namespace.trim_start_matches('\\'))],
            node.span(),
        )
    }

    pub(super) fn note_aliases(&mut self, node: Node) -> Expr {
        let prefix = node
            .parts()
            .into_iter()
            .find(|part| part.kind() == "namespace_name")
            .map(|prefix| prefix.text(self.source));
        walk(node, |clause| {
            let Some(name) =
                clause.named_child(0).filter(|_| clause.kind() == "namespace_use_clause")
            else {
                return true;
            };
            let name = name.text(self.source).trim_start_matches('\\');
            let alias = clause
                .field("alias")
                .map(|alias| alias.text(self.source))
                .or(name.rsplit('\\').next())
                .unwrap_or(name);
            self.aliases.insert(
                alias.to_owned(),
                prefix.map_or_else(|| name.to_owned(), |prefix| format!("{prefix}\\{name}")),
            );
            false
        });
        Expr::absent()
    }
}

fn json(value: &serde_json::Value) -> Expr {
    use serde_json::Value;
    match value {
        Value::Null => Expr::leaf(Kind::Null, "null"),
        Value::Bool(truth) => Expr::boolean(*truth),
        Value::Number(number) => Expr::leaf(Kind::Number, &number.to_string()),
        Value::String(text) => Expr::string(text),
        Value::Array(items) => Expr::of(Kind::List, items.iter().map(json).collect::<Vec<_>>()),
        Value::Object(entries) => Expr::of(
            Kind::Map,
            entries
                .iter()
                .map(|(key, value)| Expr::of(Kind::Pair, [Expr::string(key), json(value)]))
                .collect::<Vec<_>>(),
        ),
    }
}
