//! Conditions and match patterns.

use quell_core::Value;
use quell_core::source::{Atom, Comparison, Condition, Operand, Relation, Term, Test, Type};

use super::scope::Scope;
use super::types::union;
use crate::project::Evaluate;
use crate::syntax::Node;

impl<'p> Scope<'_, 'p> {
    pub fn condition(&self, node: Node<'p>) -> Condition {
        let node = node.bare();
        match (node.field("argument"), node.field_text("operator")) {
            (Some(argument), _) if node.is("not_operator") => {
                Condition::Not(Box::new(self.condition(argument)))
            }
            (_, "and") => Condition::All(self.joined(node, "and")),
            (_, "or") => Condition::Any(self.joined(node, "or")),
            _ => Condition::Atom(Atom {
                span: node.span(),
                is_watchable: true,
                test: self.test(node).unwrap_or(Test::Opaque),
            }),
        }
    }

    fn joined(&self, node: Node<'p>, operator: &str) -> Vec<Condition> {
        if node.field_text("operator") == operator {
            node.parts().flat_map(|part| self.joined(part.bare(), operator)).collect()
        } else {
            vec![self.condition(node)]
        }
    }

    fn test(&self, node: Node<'p>) -> Option<Test> {
        match node.kind() {
            "comparison_operator" => self.comparison(node),
            "call" => self.predicate(node).or_else(|| Some(Test::Truthy(self.term(node)))),
            "named_expression" => {
                self.predicate(node.field("value")?).or_else(|| Some(Test::Truthy(self.term(node))))
            }
            _ => Some(Test::Truthy(self.term(node))),
        }
    }

    fn predicate(&self, call: Node<'p>) -> Option<Test> {
        let mut arguments = call.positional_arguments();
        let first = arguments.next()?;
        match call.last_name() {
            "isinstance" => {
                Some(Test::HasType(self.term(first), self.lowering.types.of(arguments.next()?)))
            }
            "callable" => Some(Test::HasType(self.term(first), Type::Callable)),
            _ => self
                .regex_test(call)
                .map(|(subject, pattern)| Test::Matches(self.term(subject), pattern)),
        }
    }

    fn comparison(&self, node: Node<'p>) -> Option<Test> {
        let operands: Vec<Node> = node.parts().collect();
        let mut comparisons = Vec::new();
        for (pair, operator) in operands.windows(2).zip(node.fields("operators")) {
            let words: Vec<&str> = operator
                .text()
                .split(|letter: char| letter.is_whitespace() || letter == '\\')
                .filter(|word| !word.is_empty())
                .collect();
            comparisons.push(Comparison {
                left: self.operand(pair[0]),
                relation: Relation::from_operator(&words.join(" "))?,
                operator_span: Some(operator.span()),
                right: self.operand(pair[1]),
            });
        }
        let ([only], &[left, right]) = (comparisons.as_slice(), operands.as_slice()) else {
            return Some(Test::Compare(comparisons));
        };
        let holds = matches!(only.relation, Relation::Equal | Relation::In);
        let is_equality = matches!(only.relation, Relation::Equal | Relation::NotEqual);
        let typed = left.arguments().next().filter(|_| {
            left.callee().text() == "type" && !right.is("call") && !only.relation.is_ordering()
        });
        let subject = if left.is("none") { &only.right } else { &only.left };
        Some(match typed {
            Some(value) if holds => Test::HasType(self.term(value), self.lowering.types.of(right)),
            Some(value) => Test::LacksType(self.term(value), self.lowering.types.of(right)),
            None if !is_equality || !(left.is("none") || right.is("none")) => {
                Test::Compare(comparisons)
            }
            None if holds => Test::IsNull(subject.term.clone()),
            None => Test::IsNotNull(subject.term.clone()),
        })
    }

    fn operand(&self, node: Node<'p>) -> Operand {
        Operand { span: node.span(), term: self.term(node) }
    }

    /// What a `case` asks of the subject. None where it takes anything.
    pub fn case_condition(&self, subject: Option<Node<'p>>, case: Node<'p>) -> Option<Condition> {
        let mut patterns = case.parts().filter(|part| part.is("case_pattern"));
        let pattern = patterns.next()?;
        let is_alone = patterns.next().is_none();
        let is_capture =
            pattern.text().chars().all(|letter| letter == '_' || letter.is_alphanumeric())
                && pattern.first().is_none_or(|only| only.is("dotted_name"));
        if is_alone && is_capture {
            return None;
        }
        let test =
            subject.filter(|_| is_alone).and_then(|subject| self.case_test(subject, pattern));
        Some(Condition::Atom(Atom {
            span: pattern.span(),
            is_watchable: false,
            test: test.unwrap_or(Test::Opaque),
        }))
    }

    fn case_test(&self, subject: Node<'p>, pattern: Node<'p>) -> Option<Test> {
        let list = pattern.first().filter(|first| first.is("union_pattern")).unwrap_or(pattern);
        if list.parts().all(|option| option.is("class_pattern")) {
            let classes =
                list.parts().filter_map(Node::first).map(|class| self.lowering.types.of(class));
            return Some(Test::HasType(self.term(subject), union(classes.collect())));
        }
        let value = |option: Node<'p>| {
            let is_negative = option.source.text[..option.span().start].trim_end().ends_with('-');
            let value = self.value(option)?;
            if is_negative { self.combine(Value::Int(0), "-", value) } else { Some(value) }
        };
        let values: Vec<Value> = list.parts().map(value).collect::<Option<_>>()?;
        let (relation, value) = match values.as_slice() {
            [Value::Null] => return Some(Test::IsNull(self.term(subject))),
            [only] => (Relation::Equal, only.clone()),
            _ => (Relation::In, Value::Tuple(values)),
        };
        let right = Operand { span: pattern.span(), term: Term::Constant(value) };
        Some(Test::Compare(vec![Comparison {
            left: self.operand(subject),
            relation,
            operator_span: None,
            right,
        }]))
    }
}
