//! Expressions, with each variable replaced by its value.

use super::Machine;
use crate::Span;
use crate::test_model::{Expr, Inert, Kind, Meaning};

/// Methods that change the list or map they are called on.
const MUTATORS: [&str; 14] = [
    "append",
    "extend",
    "insert",
    "add",
    "update",
    "remove",
    "pop",
    "clear",
    "setdefault",
    "push",
    "unshift",
    "shift",
    "splice",
    "sort",
];

impl Machine<'_> {
    pub(super) fn evaluate(&mut self, expr: &Expr) -> Expr {
        self.evaluate_as(expr, false)
    }

    pub(super) fn evaluate_statement(&mut self, expr: &Expr) -> Expr {
        self.evaluate_as(expr, true)
    }

    fn evaluate_as(&mut self, expr: &Expr, is_statement: bool) -> Expr {
        self.trace.spent += 1;
        match (expr.kind(), expr.parts()) {
            (Kind::Name, _) => self.variable(expr.text()).unwrap_or_else(|| expr.clone()),
            (Kind::Instance, _) => self.instance(expr),
            (Kind::Function, _) => self.close(expr),
            (Kind::Class, [_, ..]) => self.local_class(expr),
            (Kind::Import, _) | (_, []) => expr.clone(),
            (Kind::List | Kind::Map, _) if expr.is_constant() && !expr.any(&is_computed) => {
                expr.clone()
            }
            (Kind::Call | Kind::New, _) => self.call(expr, is_statement),
            (Kind::Member, [object]) => {
                if MUTATORS.contains(&expr.text()) {
                    self.forget_contents(object.root());
                }
                let object = self.evaluate(object);
                let member = self.member(&object, expr.text(), expr.span());
                self.interpret_member(member, is_statement)
            }
            (Kind::Index, [object, key]) => {
                let (object, key) = (self.evaluate(object), self.evaluate(key));
                self.index(&object, &key)
            }
            (Kind::Await, [inner]) => {
                let unawaited = self.trace.unawaited.len();
                let value = self.evaluate_as(inner, is_statement);
                self.trace.unawaited.truncate(unawaited);
                value.awaited()
            }
            (Kind::Assign | Kind::Declare, [target, value]) => {
                self.evaluate_assignment(expr, target, value)
            }
            (Kind::Yield, [value]) => {
                let value = self.evaluate(value);
                if self.at.dead.is_none() {
                    self.trace.yielded.push(value);
                }
                Expr::absent()
            }
            (Kind::If, [condition, then, otherwise]) => {
                self.choose(expr, condition, then, otherwise)
            }
            (
                Kind::Block
                | Kind::Loop
                | Kind::Try
                | Kind::With
                | Kind::Return
                | Kind::Throw
                | Kind::Assert,
                _,
            ) => {
                self.execute(expr);
                Expr::absent()
            }
            (_, parts) => {
                let parts = parts.iter().map(|part| self.evaluate(part)).collect();
                fold(expr, parts)
            }
        }
    }

    fn evaluate_assignment(&mut self, assignment: &Expr, target: &Expr, value: &Expr) -> Expr {
        // A promise that is kept is taken to be awaited later.
        let unawaited = self.trace.unawaited.len();
        let mut value = self.evaluate(value);
        self.trace.unawaited.truncate(unawaited);
        if value.is(Kind::Closure) && value.text().is_empty() && target.is(Kind::Name) {
            value = self.name_closure(&value, target.text());
        }
        if target.is(Kind::Name) && self.scopes.is_outline(self.at.scope) {
            let marks = self.dialect.marks(&Expr::new(
                Kind::Named,
                target.text(),
                vec![value.clone()],
                assignment.span(),
            ));
            self.apply_marks(marks, assignment.span());
        }
        self.assign(target, value.clone(), assignment.is(Kind::Declare));
        if target.is(Kind::Name) || !value.is_constant() {
            value
        } else {
            Expr::binary("=", Expr::leaf(Kind::Name, target.text()), value)
        }
    }

    fn choose(&mut self, choice: &Expr, condition: &Expr, then: &Expr, otherwise: &Expr) -> Expr {
        let condition = self.evaluate(condition);
        let Some(truth) = condition.truth() else {
            let (mut first, mut second) = (Expr::absent(), Expr::absent());
            self.branch(
                &condition,
                |this| first = this.evaluate(then),
                |this| second = this.evaluate(otherwise),
            );
            return choice.with_parts(vec![condition, first, second]);
        };
        let (taken, other) = if truth { (then, otherwise) } else { (otherwise, then) };
        self.unreached(Inert::Unreachable, |this| drop(this.evaluate(other)));
        self.evaluate(taken)
    }

    pub(super) fn member(&mut self, object: &Expr, name: &str, span: Span) -> Expr {
        let known = match object.kind() {
            Kind::Map => object.get(name).cloned(),
            Kind::Instance => {
                self.trace.fields.get(name).cloned().or_else(|| self.instance_member(object, name))
            }
            Kind::Class => self
                .class_member(object.slot(), name)
                .filter(|member| member.is(Kind::Closure) || member.is(Kind::List)),
            Kind::Import if object.text() == "*" => {
                object.module().map(|module| Expr::import(name, module))
            }
            _ => None,
        };
        known.unwrap_or_else(|| Expr::new(Kind::Member, name, vec![object.clone()], span))
    }

    fn interpret_member(&mut self, member: Expr, is_statement: bool) -> Expr {
        if !matches!(member.kind(), Kind::Member | Kind::Import) {
            return member;
        }
        match self.dialect.meaning(&member, is_statement) {
            Meaning::Value(value) => value,
            Meaning::Checks { claims, value, timing } => {
                self.record_claims(claims, member.span(), timing);
                value
            }
            _ => member,
        }
    }

    pub(super) fn index(&mut self, object: &Expr, key: &Expr) -> Expr {
        if let Some(name) = key.as_text() {
            return self.member(object, name, key.span());
        }
        let is_plain = matches!(object.kind(), Kind::List | Kind::Pair)
            && !object.parts().iter().any(|item| item.is(Kind::Spread));
        let position = key.as_number().filter(|&position| is_plain && position >= 0.0);
        let item = position.and_then(|position| object.parts().get(position as usize));
        item.cloned().unwrap_or_else(|| {
            Expr::new(Kind::Index, "", vec![object.clone(), key.clone()], key.span())
        })
    }
}

fn is_computed(expr: &Expr) -> bool {
    matches!(expr.kind(), Kind::Binary | Kind::Template)
}

/// Rebuilds `expr` from evaluated parts, doing the arithmetic and joining that literals allow.
fn fold(expr: &Expr, parts: Vec<Expr>) -> Expr {
    let is_printable = |part: &Expr| matches!(part.kind(), Kind::Text | Kind::Number);
    match (expr.kind(), parts.as_slice()) {
        (Kind::Template, pieces) if pieces.iter().all(is_printable) => Expr::new(
            Kind::Text,
            &pieces.iter().map(Expr::text).collect::<String>(),
            Vec::new(),
            expr.span(),
        ),
        (Kind::Binary, [left, right]) if let Some(value) = calculate(expr.text(), left, right) => {
            value
        }
        (Kind::List | Kind::Map, items) if items.iter().any(|item| item.is(Kind::Spread)) => {
            let opened = items.iter().flat_map(|item| match item.parts() {
                [inner] if item.is(Kind::Spread) && inner.is(expr.kind()) => inner.parts(),
                _ => std::slice::from_ref(item),
            });
            let mut opened: Vec<Expr> = opened.cloned().collect();
            if expr.is(Kind::Map) {
                let mut keys = rustc_hash::FxHashSet::default();
                opened.reverse();
                opened.retain(|entry| keys.insert(entry.parts()[0].digest()));
                opened.reverse();
            }
            expr.with_parts(opened)
        }
        _ => expr.with_parts(parts),
    }
}

fn calculate(operator: &str, left: &Expr, right: &Expr) -> Option<Expr> {
    /// Strings that double at each step must not outgrow memory.
    const MAX_JOINED: usize = 1 << 16;
    if operator == "+"
        && left.kind() == right.kind()
        && left.size() + right.size() + left.text().len() + right.text().len() < MAX_JOINED
    {
        match left.kind() {
            Kind::Text => return Some(Expr::string(&[left.text(), right.text()].concat())),
            Kind::List => return Some(left.with_parts([left.parts(), right.parts()].concat())),
            _ => {}
        }
    }
    let (a, b) = (left.as_number()?, right.as_number()?);
    let value = match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "**" => a.powf(b),
        _ => return None,
    };
    (value.abs() < 9e15).then(|| Expr::number(value))
}
