//! PHP syntax to [`Expr`]. Variables keep their `$`, and each class name becomes an import from its namespace.

use std::collections::HashMap;

use quell_core::syntax::NodeExt;
use quell_core::test_model::{Expr, Kind, Lowering, unescape};
use tree_sitter::Node;

pub(super) struct Lower<'a> {
    pub source: &'a str,
    pub namespace: String,
    /// The full name behind each name that a `use` statement gives.
    pub aliases: HashMap<String, String>,
}

impl Lowering for Lower<'_> {
    fn source(&self) -> &str {
        self.source
    }

    fn lower(&mut self, node: Node) -> Expr {
        let (span, text) = (node.span(), node.text(self.source));
        match node.kind() {
            "variable_name" if text == "$this" => self.with_text(Kind::Instance, node),
            "variable_name" => self.with_text(Kind::Name, node),
            "name" | "qualified_name" => {
                Expr::new(Kind::Name, text.rsplit('\\').next().unwrap_or(text), Vec::new(), span)
            }
            "member_access_expression"
            | "nullsafe_member_access_expression"
            | "scoped_property_access_expression" => self.member(node),
            "member_call_expression"
            | "nullsafe_member_call_expression"
            | "scoped_call_expression" => {
                let callee = self.member(node);
                self.call(Kind::Call, callee, node.field("arguments"), node)
            }
            "function_call_expression" => {
                let callee = self.lower_field(node, "function");
                self.call(Kind::Call, callee, node.field("arguments"), node)
            }
            "object_creation_expression" => {
                let parts = node.parts();
                let class =
                    parts.first().map_or_else(Expr::absent, |class| self.class_name(*class));
                self.call(
                    Kind::New,
                    class,
                    parts.into_iter().find(|part| part.kind() == "arguments"),
                    node,
                )
            }
            "class_constant_access_expression" => match node.parts().as_slice() {
                [class, name] if name.text(self.source) != "class" => Expr::new(
                    Kind::Member,
                    name.text(self.source),
                    vec![self.class_name(*class)],
                    span,
                ),
                [class, ..] => self.class_name(*class),
                [] => self.opaque(node),
            },
            "argument" => {
                let value = node.parts().pop().map_or_else(Expr::absent, |value| self.lower(value));
                match self.field_text(node, "name") {
                    "" => value,
                    name => Expr::new(Kind::Named, name, vec![value], span),
                }
            }
            "string" => {
                let body = text.trim_start_matches(['b', 'B']);
                let body = body.get(1..body.len().saturating_sub(1)).unwrap_or_default();
                Expr::new(
                    Kind::Text,
                    &body.replace("\\\\", "\\").replace("\\'", "'").replace('\r', ""),
                    Vec::new(),
                    span,
                )
            }
            "encapsed_string" | "heredoc_body" | "nowdoc_body" => {
                self.with_children(Kind::Template, node)
            }
            "heredoc" | "nowdoc" => self.lower_field(node, "value"),
            "string_content" | "escape_sequence" | "nowdoc_string" => {
                Expr::string(&unescape(text).replace("\\$", "$"))
            }
            "integer" | "float" => self.with_text(Kind::Number, node),
            "boolean" => self.with_text(
                if text.eq_ignore_ascii_case("true") { Kind::True } else { Kind::False },
                node,
            ),
            "null" => self.with_text(Kind::Null, node),
            "array_creation_expression" | "list_literal" => {
                let items = self.lower_parts(node);
                Expr::new(
                    if items.iter().any(|item| item.is(Kind::Pair)) {
                        Kind::Map
                    } else {
                        Kind::List
                    },
                    "",
                    items,
                    span,
                )
            }
            "array_element_initializer" | "pair" => match self.lower_parts(node).as_slice() {
                [key, value] => Expr::new(Kind::Pair, "", vec![key.clone(), value.clone()], span),
                parts => parts.first().cloned().unwrap_or_else(Expr::absent),
            },
            "variadic_unpacking" | "variadic_parameter" => self.with_first(Kind::Spread, node),
            "subscript_expression" => {
                let mut parts = self.lower_parts(node);
                parts.resize_with(2, Expr::absent);
                Expr::new(Kind::Index, "", parts, span)
            }
            "expression_statement"
            | "parenthesized_expression"
            | "by_ref"
            | "error_suppression_expression"
            | "else_clause"
            | "finally_clause" => self.lower_first(node),
            "binary_expression" => self.binary(node),
            "unary_op_expression" => {
                let operand = self.lower_first(node);
                self.prefixed(text.get(..1).unwrap_or_default(), operand, node)
            }
            "cast_expression" => {
                let value = self.lower_field(node, "value");
                self.prefixed(self.field_text(node, "type"), value, node)
            }
            "conditional_expression" => {
                self.with_fields(Kind::If, node, &["condition", "body", "alternative"])
            }
            "assignment_expression" | "reference_assignment_expression" => {
                self.with_fields(Kind::Assign, node, &["left", "right"])
            }
            "augmented_assignment_expression" | "update_expression" => {
                let (target, step) = (self.lower_first(node), self.lower_field(node, "right"));
                let value = self.infix(
                    self.field_text(node, "operator").trim_end_matches('='),
                    target.clone(),
                    step,
                    node,
                );
                Expr::new(Kind::Assign, "", vec![target, value], span)
            }
            "simple_parameter" | "property_promotion_parameter"
                if node.field("default_value").is_some() =>
            {
                self.with_fields(Kind::Assign, node, &["name", "default_value"])
            }
            "simple_parameter" | "property_promotion_parameter" => self.lower_field(node, "name"),
            // An abstract method must not hide the one that is inherited.
            "method_declaration" if node.field("body").is_none() => Expr::absent(),
            "anonymous_function"
            | "arrow_function"
            | "function_definition"
            | "method_declaration" => self.function(node),
            "class_declaration" | "trait_declaration" => self.class(node),
            "yield_expression" => self.with_first(Kind::Yield, node),
            "throw_expression" => self.with_first(Kind::Throw, node),
            _ => self.statement(node),
        }
    }
}

impl<'a> Lower<'a> {
    pub(super) fn new(source: &'a str) -> Self {
        Self { source, namespace: String::new(), aliases: HashMap::new() }
    }

    fn statement(&mut self, node: Node) -> Expr {
        let span = node.span();
        match node.kind() {
            // Functions come first, as they are hoisted.
            "program" => {
                let mut statements = self.lower_parts(node);
                statements.sort_by_key(|statement| !statement.is(Kind::Function));
                Expr::new(Kind::Block, "", statements, span)
            }
            "compound_statement" | "colon_block" | "switch_block" | "ERROR" => {
                self.with_children(Kind::Block, node)
            }
            "namespace_definition" => {
                self.namespace = self.field_text(node, "name").to_owned();
                self.lower_field(node, "body")
            }
            "namespace_use_declaration" => self.note_aliases(node),
            "return_statement" => self.with_first(Kind::Return, node),
            "break_statement" | "continue_statement" => self.with_text(Kind::Break, node),
            "unset_statement" => {
                let removals = self
                    .lower_parts(node)
                    .into_iter()
                    .map(|target| Expr::new(Kind::Assign, "", vec![target, Expr::absent()], span));
                Expr::new(Kind::Block, "", removals.collect(), span)
            }
            "if_statement" => {
                let clauses: Vec<Node> =
                    node.children_by_field_name("alternative", &mut node.walk()).collect();
                [node].into_iter().chain(clauses).rev().fold(Expr::absent(), |otherwise, clause| {
                    match clause.kind() {
                        "else_clause" => self.lower(clause),
                        _ => Expr::new(
                            Kind::If,
                            "",
                            vec![
                                self.lower_field(clause, "condition"),
                                self.lower_field(clause, "body"),
                                otherwise,
                            ],
                            clause.span(),
                        ),
                    }
                })
            }
            "case_statement" | "default_statement" => {
                let mut body = self.lower_parts(node);
                body.retain(|statement| !statement.is(Kind::Break));
                let case =
                    Expr::new(Kind::Other, "case", vec![self.lower_field(node, "value")], span);
                Expr::new(
                    Kind::If,
                    "",
                    vec![case, Expr::of(Kind::Block, body), Expr::absent()],
                    span,
                )
            }
            "foreach_statement" => match self.lower_parts(node).as_slice() {
                [collection, target, body @ ..] => {
                    // Without a key to bind, a map's keys are dropped.
                    let target = if target.is(Kind::Pair) {
                        target.clone()
                    } else {
                        Expr::of(Kind::Pair, [Expr::absent(), target.clone()])
                    };
                    Expr::new(
                        Kind::Loop,
                        "",
                        vec![target, collection.clone(), Expr::of(Kind::Block, body)],
                        span,
                    )
                }
                _ => self.opaque(node),
            },
            "for_statement" | "while_statement" => {
                self.with_fields(Kind::Loop, node, &["target", "condition", "body"])
            }
            "do_statement" => self.lower_field(node, "body"),
            "try_statement" => self.try_statement(node),
            "const_declaration" | "property_declaration" => {
                let elements =
                    node.parts().into_iter().filter(|part| part.kind().ends_with("_element"));
                let bindings =
                    elements.filter_map(|element| match self.lower_parts(element).as_slice() {
                        [name, value] => Some(Expr::new(
                            Kind::Declare,
                            "",
                            vec![
                                Expr::leaf(Kind::Name, name.text().trim_start_matches('$')),
                                value.clone(),
                            ],
                            span,
                        )),
                        _ => None,
                    });
                Expr::new(Kind::Block, "", bindings.collect(), span)
            }
            "php_tag" | "declare_statement" | "use_declaration" | "empty_statement"
            | "text_interpolation" => Expr::absent(),
            _ => self.opaque(node),
        }
    }

    fn member(&mut self, node: Node) -> Expr {
        let object = node
            .field("scope")
            .map(|scope| self.class_name(scope))
            .unwrap_or_else(|| self.lower_field(node, "object"));
        Expr::new(
            Kind::Member,
            self.field_text(node, "name").trim_start_matches('$'),
            vec![object],
            node.span(),
        )
    }

    pub(super) fn call(
        &mut self,
        kind: Kind,
        callee: Expr,
        arguments: Option<Node>,
        node: Node,
    ) -> Expr {
        let mut parts = vec![callee];
        parts.extend(arguments.map(|arguments| self.lower_parts(arguments)).unwrap_or_default());
        match parts.as_slice() {
            // A Pest dataset is a variable that `with` names.
            [callee, name, rows] if callee.is(Kind::Name) && callee.text() == "dataset" => {
                Expr::new(
                    Kind::Declare,
                    "",
                    vec![Expr::leaf(Kind::Name, name.text()), rows.clone()],
                    node.span(),
                )
            }
            _ => Expr::new(kind, "", parts, node.span()),
        }
    }

    fn binary(&mut self, node: Node) -> Expr {
        let left = self.lower_field(node, "left");
        let operator = self.field_text(node, "operator").to_lowercase();
        let right = match node.field("right") {
            Some(class) if operator == "instanceof" => self.class_name(class),
            _ => self.lower_field(node, "right"),
        };
        let is_ancient = right.as_number().is_some_and(|version| version < 70000.0);
        let operator = match operator.as_str() {
            ">" | ">=" if left.text() == "PHP_VERSION_ID" && is_ancient => {
                return Expr::boolean(true);
            }
            "." => return Expr::new(Kind::Template, "", vec![left, right], node.span()),
            "==" => "~=",
            "!=" | "<>" => "!~=",
            "!==" => "!===",
            "and" => "&&",
            "or" => "||",
            other => other,
        };
        self.infix(operator, left, right, node)
    }

    fn try_statement(&mut self, node: Node) -> Expr {
        let mut parts = vec![self.lower_field(node, "body"), Expr::absent(), Expr::absent()];
        for clause in node.parts() {
            if clause.kind() == "finally_clause" {
                parts[2] = self.lower(clause);
            } else if let Some(types) =
                clause.field("type").filter(|_| clause.kind() == "catch_clause")
            {
                let mut types: Vec<Expr> =
                    types.parts().into_iter().map(|class| self.class_name(class)).collect();
                let types =
                    if types.len() == 1 { types.remove(0) } else { Expr::of(Kind::List, types) };
                parts.push(Expr::new(
                    Kind::Catch,
                    "",
                    vec![types, self.lower_field(clause, "name"), self.lower_field(clause, "body")],
                    clause.span(),
                ));
            }
        }
        Expr::new(Kind::Try, "", parts, node.span())
    }
}
