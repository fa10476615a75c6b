//! Python syntax to [`Expr`].

use quell_core::syntax::NodeExt;
use quell_core::test_model::{Expr, Kind, Lowering, unescape};
use tree_sitter::Node;

/// Decorators that leave a function's body doing what it says.
const MODIFIERS: [&str; 5] =
    ["staticmethod", "classmethod", "contextmanager", "asynccontextmanager", "override"];

pub(super) fn program(root: Node, source: &str) -> Expr {
    Lower { source, outer_names: Vec::new(), in_class: false }.with_children(Kind::Block, root)
}

struct Lower<'a> {
    source: &'a str,
    /// The names that `nonlocal` and `global` statements have listed.
    outer_names: Vec<Expr>,
    in_class: bool,
}

impl Lowering for Lower<'_> {
    fn source(&self) -> &str {
        self.source
    }

    fn lower(&mut self, node: Node) -> Expr {
        let span = node.span();
        match node.kind() {
            "identifier" if self.in_class && matches!(node.text(self.source), "self" | "cls") => {
                self.with_text(Kind::Instance, node)
            }
            "identifier" => self.with_text(Kind::Name, node),
            "attribute" => {
                let object = self.lower_field(node, "object");
                Expr::new(Kind::Member, self.field_text(node, "attribute"), vec![object], span)
            }
            "call" => self.call(node),
            "string" => self.string(node),
            "concatenated_string" => self.with_children(Kind::Template, node),
            "integer" | "float" => self.with_text(Kind::Number, node),
            "true" => self.with_text(Kind::True, node),
            "false" => self.with_text(Kind::False, node),
            "none" => self.with_text(Kind::Null, node),
            "list" | "tuple" | "set" | "expression_list" | "pattern_list" | "tuple_pattern"
            | "list_pattern" => self.with_children(Kind::List, node),
            "dictionary" => self.with_children(Kind::Map, node),
            "pair" => self.with_fields(Kind::Pair, node, &["key", "value"]),
            "subscript" => {
                let mut parts = self.lower_parts(node);
                let keys = parts.split_off(1.min(parts.len()));
                parts.push(if let [key] = keys.as_slice() {
                    key.clone()
                } else {
                    Expr::of(Kind::List, keys)
                });
                Expr::new(Kind::Index, "", parts, span)
            }
            "keyword_argument" => {
                let value = self.lower_field(node, "value");
                Expr::new(Kind::Named, self.field_text(node, "name"), vec![value], span)
            }
            "list_splat" | "dictionary_splat" | "list_splat_pattern" => {
                self.with_first(Kind::Spread, node)
            }
            "expression_statement"
            | "parenthesized_expression"
            | "as_pattern_target"
            | "type"
            | "typed_parameter"
            | "finally_clause" => self.lower_first(node),
            "comparison_operator" => self.comparison(node),
            "boolean_operator" | "binary_operator" => {
                let (left, right) =
                    (self.lower_field(node, "left"), self.lower_field(node, "right"));
                let operator = match self.field_text(node, "operator") {
                    "and" => "&&",
                    "or" => "||",
                    other => other,
                };
                self.infix(operator, left, right, node)
            }
            "not_operator" => self.with_first(Kind::Not, node),
            "unary_operator" => {
                let operand = self.lower_field(node, "argument");
                self.prefixed(self.field_text(node, "operator"), operand, node)
            }
            "conditional_expression" => match self.lower_parts(node).as_slice() {
                [then, condition, otherwise] => Expr::new(
                    Kind::If,
                    "",
                    vec![condition.clone(), then.clone(), otherwise.clone()],
                    span,
                ),
                _ => self.opaque(node),
            },
            "await" => self.with_first(Kind::Await, node),
            "yield" => self.with_first(Kind::Yield, node),
            "lambda" | "function_definition" | "class_definition" => self.definition(node, node),
            "decorated_definition" => node
                .field("definition")
                .map_or_else(Expr::absent, |inner| self.definition(inner, node)),
            "default_parameter" | "typed_default_parameter" => {
                self.with_fields(Kind::Assign, node, &["name", "value"])
            }
            "named_expression" => self.with_fields(Kind::Declare, node, &["name", "value"]),
            _ => self.statement(node),
        }
    }
}

impl Lower<'_> {
    fn statement(&mut self, node: Node) -> Expr {
        match node.kind() {
            "block" | "ERROR" => self.with_children(Kind::Block, node),
            "assert_statement" => self.with_first(Kind::Assert, node),
            "assignment" if node.field("right").is_none() => Expr::absent(),
            "assignment" | "augmented_assignment" => {
                let (target, mut value) =
                    (self.lower_field(node, "left"), self.lower_field(node, "right"));
                if let Some(operator) = self.field_text(node, "operator").strip_suffix('=') {
                    value = self.infix(operator, target.clone(), value, node);
                }
                let kind =
                    if self.outer_names.contains(&target) { Kind::Assign } else { Kind::Declare };
                Expr::new(kind, "", vec![target, value], node.span())
            }
            "delete_statement" => Expr::new(
                Kind::Assign,
                "",
                vec![self.lower_first(node), Expr::absent()],
                node.span(),
            ),
            "nonlocal_statement" | "global_statement" => {
                let names = self.lower_parts(node);
                self.outer_names.extend(names);
                Expr::absent()
            }
            "return_statement" => self.with_first(Kind::Return, node),
            "raise_statement" => self.with_first(Kind::Throw, node),
            "break_statement" | "continue_statement" => self.with_text(Kind::Break, node),
            "pass_statement" | "future_import_statement" => Expr::absent(),
            "if_statement" => {
                let clauses: Vec<Node> =
                    node.children_by_field_name("alternative", &mut node.walk()).collect();
                [node].into_iter().chain(clauses).rev().fold(Expr::absent(), |otherwise, clause| {
                    match clause.kind() {
                        "else_clause" => self.lower_field(clause, "body"),
                        _ => {
                            let parts = vec![
                                self.lower_field(clause, "condition"),
                                self.lower_field(clause, "consequence"),
                                otherwise,
                            ];
                            Expr::new(Kind::If, "", parts, clause.span())
                        }
                    }
                })
            }
            "case_clause" => {
                let parts = vec![
                    self.with_first(Kind::Other, node),
                    self.lower_field(node, "consequence"),
                    Expr::absent(),
                ];
                Expr::new(Kind::If, "", parts, node.span())
            }
            "for_statement" => self.with_fields(Kind::Loop, node, &["left", "right", "body"]),
            "while_statement" => self.with_fields(Kind::Loop, node, &["left", "condition", "body"]),
            "try_statement" => self.try_statement(node),
            "with_statement" => {
                let items = node.named_child(0).map(|clause| clause.parts()).unwrap_or_default();
                let body = self.lower_field(node, "body");
                items.into_iter().rev().fold(body, |body, item| {
                    let (context, target) = self.aliased(item.field("value"));
                    Expr::new(Kind::With, "", vec![context, target, body], node.span())
                })
            }
            "import_statement" | "import_from_statement" => self.import(node),
            _ => self.opaque(node),
        }
    }

    fn call(&mut self, node: Node) -> Expr {
        let mut parts = vec![self.lower_field(node, "function")];
        if self.in_class && parts[0].is(Kind::Name) && parts[0].text() == "super" {
            return Expr::new(Kind::Instance, "super", Vec::new(), node.span());
        }
        match node.field("arguments") {
            Some(list) if list.kind() == "argument_list" => parts.extend(self.lower_parts(list)),
            generator => parts.extend(generator.map(|generator| self.lower(generator))),
        }
        Expr::new(Kind::Call, "", parts, node.span())
    }

    fn string(&mut self, node: Node) -> Expr {
        let text = node.text(self.source);
        let (prefix, quoted) = text.split_at(text.find(['"', '\'']).unwrap_or(0));
        let read = |body: &str| {
            if prefix.contains(['r', 'R']) { body.replace('\r', "") } else { unescape(body) }
        };
        if !prefix.contains(['f', 'F']) {
            let quotes = if quoted.len() >= 6
                && (quoted.starts_with("\"\"\"") || quoted.starts_with("'''"))
            {
                3
            } else {
                1
            };
            let body = quoted.get(quotes..quoted.len().saturating_sub(quotes)).unwrap_or_default();
            return Expr::new(Kind::Text, &read(body), Vec::new(), node.span());
        }
        let pieces = node.parts().into_iter().filter_map(|piece| match piece.kind() {
            "string_content" => Some(Expr::string(&read(piece.text(self.source)))),
            "interpolation" => Some(self.lower_first(piece)),
            _ => None,
        });
        Expr::new(Kind::Template, "", pieces.collect(), node.span())
    }

    fn comparison(&mut self, node: Node) -> Expr {
        let operands = self.lower_parts(node);
        let operators: Vec<&str> = node
            .children_by_field_name("operators", &mut node.walk())
            .map(|one| one.kind())
            .collect();
        let relations = operands.windows(2).zip(operators).map(|(pair, operator)| {
            let operator = match operator {
                "is" => "===",
                "is not" => "!===",
                "!=" | "<>" => "!==",
                "not in" => "!in",
                other => other,
            };
            self.infix(operator, pair[0].clone(), pair[1].clone(), node)
        });
        relations
            .reduce(|left, right| self.infix("&&", left, right, node))
            .unwrap_or_else(Expr::absent)
    }

    fn definition(&mut self, node: Node, whole: Node) -> Expr {
        let mut decorators = Vec::new();
        for written in
            whole.parts().into_iter().filter(|part| whole != node && part.kind() == "decorator")
        {
            let decorator = self.lower_first(written);
            let modifier = MODIFIERS.iter().find(|&&modifier| decorator.name() == modifier);
            decorators.push(
                modifier.map_or(decorator, |modifier| {
                    Expr::string(modifier.trim_start_matches("async"))
                }),
            );
        }
        if node.text(self.source).starts_with("async") {
            decorators.push(Expr::string("async"));
        }
        let is_class = node.kind() == "class_definition";
        let (outer_names, in_class) = (self.outer_names.len(), self.in_class);
        self.in_class |= is_class;
        let header = node.field(if is_class { "superclasses" } else { "parameters" });
        let mut header = header.map(|header| self.lower_parts(header)).unwrap_or_default();
        header.retain(|part| !matches!(part.kind(), Kind::Instance | Kind::Other));
        let mut body = self.lower_field(node, "body");
        if node.kind() == "lambda" {
            body = body.wrapped(Kind::Return);
        }
        self.outer_names.truncate(outer_names);
        self.in_class = in_class;
        let parts = vec![Expr::of(Kind::List, header), body, Expr::of(Kind::List, decorators)];
        Expr::new(
            if is_class { Kind::Class } else { Kind::Function },
            self.field_text(node, "name"),
            parts,
            whole.span(),
        )
    }

    fn try_statement(&mut self, node: Node) -> Expr {
        let mut parts = vec![self.lower_field(node, "body"), Expr::absent(), Expr::absent()];
        for clause in node.parts() {
            match clause.kind() {
                "else_clause" => parts[1] = self.lower_field(clause, "body"),
                "finally_clause" => parts[2] = self.lower(clause),
                "except_clause" | "except_group_clause" => {
                    let mut pieces = clause.parts();
                    let body = pieces.pop().map_or_else(Expr::absent, |body| self.lower(body));
                    let (types, target) = self.aliased(pieces.first().copied());
                    let target = pieces.get(1).map_or(target, |alias| self.lower(*alias));
                    parts.push(Expr::new(
                        Kind::Catch,
                        "",
                        vec![types, target, body],
                        clause.span(),
                    ));
                }
                _ => {}
            }
        }
        Expr::new(Kind::Try, "", parts, node.span())
    }

    /// The two sides of `value as target`.
    fn aliased(&mut self, node: Option<Node>) -> (Expr, Expr) {
        match node {
            Some(node) if node.kind() == "as_pattern" => {
                (self.lower_first(node), self.lower_field(node, "alias"))
            }
            Some(node) => (self.lower(node), Expr::absent()),
            None => (Expr::absent(), Expr::absent()),
        }
    }

    fn import(&mut self, node: Node) -> Expr {
        let from = node.field("module_name").map(|module| module.text(self.source));
        let names = node.parts().into_iter().skip(usize::from(from.is_some()));
        let bindings = names.map(|item| {
            let alias = item.field("alias").map(|alias| alias.text(self.source));
            let name = item.field("name").unwrap_or(item).text(self.source);
            let top = name.split('.').next().unwrap_or(name);
            let value = match from {
                Some(module) if name == "ANY" && module.ends_with("mock") => {
                    Expr::of(Kind::Anything, [])
                }
                Some(module) => Expr::import(name, module),
                None => Expr::import("*", if alias.is_some() { name } else { top }),
            };
            Expr::new(
                Kind::Declare,
                "",
                vec![Expr::leaf(Kind::Name, alias.unwrap_or(top)), value],
                item.span(),
            )
        });
        Expr::new(Kind::Block, "", bindings.collect(), node.span())
    }
}
