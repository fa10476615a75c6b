//! The statements of one test.

use quell_core::plan::{Claim, Expectation, Predicate, RESULT, Script, Step, TestPlan};
use quell_core::source::Type;
use quell_core::{Operator, Symbol, Value};

use super::expression::Spelling;
use super::inlining::inlined;
use super::names::Names;

/// A statement on one line, and how deeply it is nested.
pub type Statement = (usize, String);

pub struct Body<'n, 'p> {
    names: &'n mut Names<'p>,
    is_unittest: bool,
    /// `await` is written as it is, since the statements are inside a coroutine.
    is_coroutine: bool,
    statements: Vec<Statement>,
}

impl<'n, 'p> Body<'n, 'p> {
    pub fn print(names: &'n mut Names<'p>, plan: &TestPlan, is_unittest: bool) -> Vec<Statement> {
        let is_async = |value: &Value| {
            value.any(&|part| matches!(part, Value::Await(_) | Value::DrainAsync(_)))
        };
        let awaits_only_act = plan.script.values().filter(|value| is_async(value)).count() == 1
            && matches!(&plan.script.act, Value::Await(call) if !is_async(call));
        let is_coroutine = plan.script.is_async() && !awaits_only_act;
        let mut body = Self { names, is_unittest, is_coroutine, statements: Vec::new() };
        body.script(&inlined(plan), &plan.expectation);
        if !is_coroutine {
            return body.statements;
        }
        let run = format!("{}(scenario())", body.names.symbol(&Symbol::new("asyncio", "run")));
        let inner = body.statements.into_iter().map(|(level, code)| (level + 1, code));
        [(0, "async def scenario():".to_owned())]
            .into_iter()
            .chain(inner)
            .chain([(0, String::new()), (0, run)])
            .collect()
    }

    fn add(&mut self, level: usize, code: String) {
        self.statements.push((level, code));
    }

    fn script(&mut self, script: &Script, expectation: &Expectation) {
        for step in &script.steps {
            match step {
                Step::Bind { name, value } => {
                    let code =
                        format!("{} = {}", self.names.local(name), self.names.expression(value));
                    self.add(0, code);
                }
                Step::Do(value) => self.perform(0, value),
            }
        }
        let act = match &script.act {
            Value::Await(call) if !self.is_coroutine => {
                Value::Symbol(Symbol::new("asyncio", "run"))
                    .call(vec![quell_core::Arg::positional((**call).clone())])
            }
            act => act.clone(),
        };
        match expectation {
            Expectation::Raises { error, message, field } => {
                self.raises(&act, error, message.as_deref(), field.as_deref())
            }
            Expectation::Holds(claims) if !claims.is_empty() => self.holds(&act, claims),
            Expectation::Todo(_) => self.perform(0, &act),
            Expectation::Holds(_) | Expectation::DoesNotRaise => {
                let manager =
                    self.names.aliased(&Symbol::new("contextlib", "nullcontext"), "does_not_raise");
                self.add(0, format!("with {manager}():"));
                self.perform(1, &act);
            }
        }
    }

    /// Runs `value` for its effect.
    fn perform(&mut self, level: usize, value: &Value) {
        let place = |operands: &[Value]| Value::Operation {
            operator: Operator::Index,
            operands: operands.to_vec(),
        };
        let names = &mut *self.names;
        let code = match value {
            Value::Assign { object, name, value } if crate::vocabulary::is_identifier(name) => {
                format!("{}.{name} = {}", names.receiver(object), names.expression(value))
            }
            Value::Operation { operator: Operator::SetIndex, operands } => {
                format!(
                    "{} = {}",
                    names.expression(&place(operands)),
                    names.expression(operands.get(2).unwrap_or(&Value::Null))
                )
            }
            Value::Operation { operator: Operator::DeleteIndex, operands } => {
                format!("del {}", names.expression(&place(operands)))
            }
            Value::Operation { operator: Operator::DeleteMember(name), operands }
                if crate::vocabulary::is_identifier(name) =>
            {
                format!("del {}.{name}", names.receiver(operands.first().unwrap_or(&Value::Null)))
            }
            // Asking for a fixture is all that it takes to run it.
            Value::Fixture(name) => return drop(names.fixture(name)),
            Value::Enter(manager) => {
                let code = format!("with {}:", names.expression(manager));
                self.add(level, code);
                return self.add(level + 1, "pass".to_owned());
            }
            Value::Member { .. } | Value::Operation { .. } | Value::DrainAsync(_) => {
                format!("_ = {}", names.expression(value))
            }
            _ => names.expression(value),
        };
        self.add(level, code);
    }

    fn raises(&mut self, act: &Value, error: &Symbol, message: Option<&str>, field: Option<&str>) {
        let error = self.names.symbol(error);
        let quoting = self.names.quoting();
        let expecting = match (self.is_unittest, message.map(|message| quoting.pattern(message))) {
            (true, Some(pattern)) => format!("self.assertRaisesRegex({error}, {pattern})"),
            (true, None) => format!("self.assertRaises({error})"),
            (false, pattern) => {
                let pattern =
                    pattern.map(|pattern| format!(", match={pattern}")).unwrap_or_default();
                format!("{}({error}{pattern})", self.names.symbol(&Symbol::new("pytest", "raises")))
            }
        };
        self.add(
            0,
            format!("with {expecting}{}:", if field.is_some() { " as caught" } else { "" }),
        );
        self.perform(1, act);
        if let Some(field) = field {
            let caught = if self.is_unittest { "exception" } else { "value" };
            let blamed = format!("caught.{caught}.errors()[0][{}][0]", quoting.string("loc"));
            self.check("assertEqual", &blamed, "==", &quoting.string(field));
        }
    }

    fn holds(&mut self, act: &Value, claims: &[Claim]) {
        let result = Value::Local(RESULT.to_owned());
        let is_brief = self.names.expression(act).len() <= 40;
        match claims {
            [Claim { subject, predicate: predicate @ Predicate::Equals(_) }]
                if *subject == result && is_brief =>
            {
                return self.claim(act, predicate);
            }
            _ if claims.iter().any(|claim| claim.subject.any(&|part| *part == result)) => {
                let code = format!("{RESULT} = {}", self.names.expression(act));
                self.add(0, code);
            }
            _ => self.perform(0, act),
        }
        claims.iter().for_each(|claim| self.claim(&claim.subject, &claim.predicate));
    }

    fn claim(&mut self, subject: &Value, predicate: &Predicate) {
        let subject = self.names.operand(subject);
        let quoting = self.names.quoting();
        match predicate {
            Predicate::Equals(Value::Float(number)) if number.0.is_nan() => {
                let code =
                    format!("{}({subject})", self.names.symbol(&Symbol::new("math", "isnan")));
                self.truth(&code);
            }
            // The last digits of a computed float differ between machines.
            Predicate::Equals(Value::Float(number))
                if quoting.float(number.0).len() > 15 && !self.is_unittest =>
            {
                let expected = format!(
                    "{}({})",
                    self.names.symbol(&Symbol::new("pytest", "approx")),
                    quoting.float(number.0)
                );
                self.check("assertEqual", &subject, "==", &expected);
            }
            Predicate::Equals(expected) => {
                let is_singleton =
                    matches!(expected, Value::Null | Value::Undefined | Value::Bool(_));
                let (method, sign) =
                    if is_singleton { ("assertIs", "is") } else { ("assertEqual", "==") };
                let expected = self.names.operand(expected);
                self.check(method, &subject, sign, &expected);
            }
            Predicate::PrintsAs(text) => {
                self.check("assertEqual", &format!("str({subject})"), "==", &quoting.string(text))
            }
            Predicate::HasLength(length) => {
                self.check("assertEqual", &format!("len({subject})"), "==", &length.to_string())
            }
            Predicate::HasKeys(keys) => keys
                .iter()
                .for_each(|key| self.check("assertIn", &quoting.string(key), "in", &subject)),
            Predicate::HasType(Type::Null) => self.check("assertIs", &subject, "is", "None"),
            Predicate::HasType(Type::Callable) => self.truth(&format!("callable({subject})")),
            Predicate::HasType(Type::OneOf(values)) => {
                let values = self.names.expression(&Value::Tuple(values.clone()));
                self.check("assertIn", &subject, "in", &values);
            }
            Predicate::HasType(ty) => {
                let mut classes: Vec<String> =
                    ty.alternatives().into_iter().map(|ty| self.class(ty)).collect();
                classes.dedup();
                let classes = if classes.len() == 1 {
                    classes.remove(0)
                } else {
                    format!("({})", classes.join(", "))
                };
                let check =
                    if self.is_unittest { "self.assertIsInstance" } else { "assert isinstance" };
                self.add(0, format!("{check}({subject}, {classes})"));
            }
        }
    }

    fn class(&mut self, ty: &Type) -> String {
        let builtin = match ty {
            Type::Null => return "type(None)".to_owned(),
            Type::Named(symbol) => return self.names.symbol(symbol),
            Type::Callable => {
                return self.names.symbol(&Symbol::new("collections.abc", "Callable"));
            }
            Type::OneOf(values) => {
                return self.class(&values.first().map(Type::of).unwrap_or_default());
            }
            Type::Bool => "bool",
            Type::Int => "int",
            Type::Float => "float",
            Type::Str => "str",
            Type::Bytes => "bytes",
            Type::List(_) => "list",
            Type::Tuple(_) => "tuple",
            Type::Set(_) => "set",
            Type::Map(..) | Type::Record(_) => "dict",
            Type::Unknown | Type::Union(_) => "object",
        };
        self.names.symbol(&Symbol::builtin(builtin))
    }

    fn check(&mut self, method: &str, left: &str, sign: &str, right: &str) {
        let code = if self.is_unittest {
            format!("self.{method}({left}, {right})")
        } else {
            format!("assert {left} {sign} {right}")
        };
        self.add(0, code);
    }

    fn truth(&mut self, code: &str) {
        let code = if self.is_unittest {
            format!("self.assertTrue({code})")
        } else {
            format!("assert {code}")
        };
        self.add(0, code);
    }
}
