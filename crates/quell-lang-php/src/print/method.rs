//! The body of one test.

use quell_core::plan::{Claim, Expectation, Predicate, RESULT, Script, Step, TestPlan};
use quell_core::source::Type;
use quell_core::{Operator, Symbol, Value};

use super::expression::{
    FOLDER, Printer, Target, VALIDATION_FACTORY, form_input, is_statement, variable,
};
use super::habits::Habits;
use super::scalar;

/// PSR-12's limit, less the indentation of a method's body.
const WIDTH: usize = 112;

pub(super) struct Body<'a, 'p> {
    pub printer: Printer<'p>,
    pub habits: &'a Habits,
}

impl Body<'_, '_> {
    /// The lines, with an empty one between arranging, expecting and acting.
    pub fn lines(&mut self, plan: &TestPlan) -> Vec<String> {
        let notes = plan.notes.iter().flat_map(|note| note.lines()).map(scalar::comment);
        let act = &plan.script.act;
        let paragraphs = match (&plan.expectation, act) {
            (Expectation::Todo(reason), _) => vec![
                self.sketch(&plan.script),
                self.call("$this->markTestSkipped", &[scalar::string(reason.as_bytes())]),
            ],
            (Expectation::Raises { field: Some(field), .. }, Value::Validate { schema, input }) => {
                let errors = [scalar::string(field.as_bytes()), "$validator->failed()".to_owned()];
                let fails = self.assertion("True", &["$validator->fails()".to_owned()]);
                vec![
                    [self.arrangement(&plan.script), self.validator(schema, input)].concat(),
                    [fails, self.assertion("ArrayHasKey", &errors)].concat(),
                ]
            }
            (
                Expectation::Holds(_) | Expectation::DoesNotRaise,
                Value::Validate { schema, input },
            ) => vec![
                [self.arrangement(&plan.script), self.validator(schema, input)].concat(),
                self.assertion("True", &["$validator->passes()".to_owned()]),
            ],
            (Expectation::Raises { error, message, .. }, _) => {
                let class = self.printer.class(error) + "::class";
                let mut expecting = self.call("$this->expectException", &[class]);
                if let Some(message) = message.as_ref().filter(|message| !message.is_empty()) {
                    let message = scalar::string(message.as_bytes());
                    expecting.extend(self.call("$this->expectExceptionMessage", &[message]));
                }
                vec![self.arrangement(&plan.script), expecting, self.statement("", act)]
            }
            (Expectation::Holds(claims), _) if !claims.is_empty() => {
                let result = Value::Local(RESULT.to_owned());
                let uses_result = claims.iter().any(|it| it.subject.any(&|part| *part == result));
                let keeps_result = uses_result && !is_statement(act);
                let target = if keeps_result { variable(RESULT) + " = " } else { String::new() };
                vec![
                    self.arrangement(&plan.script),
                    self.statement(&target, act),
                    claims.iter().flat_map(|claim| self.claim(claim)).collect(),
                ]
            }
            (Expectation::Holds(_) | Expectation::DoesNotRaise, _) => vec![
                self.arrangement(&plan.script),
                self.call("$this->expectNotToPerformAssertions", &[]),
                self.statement("", act),
            ],
        };
        let paragraphs: Vec<_> = paragraphs.into_iter().filter(|lines| !lines.is_empty()).collect();
        notes.chain(paragraphs.join(&String::new())).collect()
    }

    /// The best call found, as comments that import nothing.
    fn sketch(&self, script: &Script) -> Vec<String> {
        if script.act == Value::Null {
            return Vec::new();
        }
        let mut body = Body { printer: Printer::new(Target::Reader), habits: self.habits };
        let lines = [body.arrangement(script), body.statement("", &script.act)].concat();
        lines.iter().map(|line| scalar::comment(line)).collect()
    }

    fn arrangement(&mut self, script: &Script) -> Vec<String> {
        let uses = |test: fn(&Value) -> bool| script.values().any(|value| value.any(&test));
        let mut lines = Vec::new();
        if uses(|value| matches!(value, Value::TempPath(_))) {
            lines.push(format!("{FOLDER} = sys_get_temp_dir() . '/' . uniqid('test-', true);"));
            lines.push(format!("mkdir({FOLDER});"));
        }
        if uses(|value| matches!(value, Value::Validate { .. }))
            && matches!(self.printer.target, Target::Test { boots_laravel: false, .. })
        {
            let [factory, translator, loader] =
                ["Validation\\Factory", "Translation\\Translator", "Translation\\ArrayLoader"]
                    .map(|name| self.printer.library_class(&format!("Illuminate\\{name}")));
            lines.push(format!(
                "{VALIDATION_FACTORY} = new {factory}(new {translator}(new {loader}(), 'en'));"
            ));
        }
        for step in &script.steps {
            lines.extend(match step {
                Step::Bind { name, value } => self.statement(&(variable(name) + " = "), value),
                Step::Do(value) => self.statement("", value),
            });
        }
        lines
    }

    fn validator(&mut self, request: &Symbol, input: &Value) -> Vec<String> {
        let opening = format!("$validator = {}(", self.printer.validator_maker());
        let rules = format!("$rules = {};", self.printer.rules(request, input));
        [vec![rules], self.wrapped(&opening, &form_input(input), ", $rules);", WIDTH)].concat()
    }

    fn statement(&mut self, target: &str, value: &Value) -> Vec<String> {
        // A bare read of a property or an item looks like a slip, and linters say so.
        let only_reads = matches!(
            value,
            Value::Member { .. } | Value::Operation { operator: Operator::Index, .. }
        );
        let target = if target.is_empty() && only_reads { "$value = " } else { target };
        self.wrapped(target, value, ";", WIDTH)
    }

    /// One line where it fits, and otherwise a line for each item.
    fn wrapped(&mut self, before: &str, value: &Value, after: &str, room: usize) -> Vec<String> {
        let flat = format!("{before}{}{after}", self.printer.value(value));
        let parts = self.printer.bracketed(value).filter(|parts| !parts.items.is_empty());
        let Some(parts) = parts.filter(|_| flat.len() > room) else { return vec![flat] };
        let mut lines = vec![format!("{before}{}", parts.opening)];
        for (label, item) in parts.items {
            let inner = self.wrapped(&label, item, ",", room.saturating_sub(4));
            lines.extend(inner.into_iter().map(|line| self.habits.indent.clone() + &line));
        }
        lines.push(format!("{}{after}", parts.closing));
        lines
    }

    fn call(&self, callee: &str, arguments: &[String]) -> Vec<String> {
        let flat = format!("{callee}({});", arguments.join(", "));
        if flat.len() <= WIDTH {
            return vec![flat];
        }
        let separator = |index| if index + 1 < arguments.len() { "," } else { "" };
        let indented = arguments.iter().enumerate();
        let indented =
            indented.map(|(index, it)| [&self.habits.indent, it, separator(index)].concat());
        [format!("{callee}(")].into_iter().chain(indented).chain([");".to_owned()]).collect()
    }

    fn assertion(&self, name: &str, arguments: &[String]) -> Vec<String> {
        self.call(&format!("{}assert{name}", self.habits.asserter), arguments)
    }

    fn claim(&mut self, Claim { subject: value, predicate }: &Claim) -> Vec<String> {
        let subject = self.printer.value(value);
        let (name, expected) = match predicate {
            Predicate::Equals(Value::Null | Value::Undefined) => ("Null", None),
            Predicate::Equals(Value::Bool(truth)) => (if *truth { "True" } else { "False" }, None),
            Predicate::Equals(Value::Float(number)) if number.0.is_nan() => ("Nan", None),
            Predicate::Equals(expected) => {
                let is_new =
                    expected.any(&|it| matches!(it, Value::New { .. } | Value::Call { .. }));
                (if is_new { "Equals" } else { "Same" }, Some(self.printer.value(expected)))
            }
            Predicate::PrintsAs(text) => {
                let cast = format!("(string) {}", self.printer.operand(value));
                return self.assertion("Same", &[scalar::string(text.as_bytes()), cast]);
            }
            Predicate::HasKeys(keys) => {
                let has = |key: &String| [scalar::string(key.as_bytes()), subject.clone()];
                return keys
                    .iter()
                    .flat_map(|key| self.assertion("ArrayHasKey", &has(key)))
                    .collect();
            }
            Predicate::HasLength(length) => ("Count", Some(length.to_string())),
            Predicate::HasType(Type::Named(class)) if *class == Symbol::builtin("resource") => {
                ("IsResource", None)
            }
            Predicate::HasType(Type::Named(class)) if *class == Symbol::builtin("stdClass") => {
                ("IsObject", None)
            }
            Predicate::HasType(Type::Named(class)) => {
                ("InstanceOf", Some(self.printer.class(class) + "::class"))
            }
            Predicate::HasType(Type::OneOf(values)) => {
                let values = self.printer.value(&Value::List(values.clone()));
                return self.assertion("Contains", &[subject, values]);
            }
            Predicate::HasType(ty) => (type_assertion(ty), None),
        };
        self.assertion(name, &expected.into_iter().chain([subject]).collect::<Vec<_>>())
    }
}

fn type_assertion(ty: &Type) -> &'static str {
    match ty {
        Type::Null => "Null",
        Type::Bool => "IsBool",
        Type::Int => "IsInt",
        Type::Float => "IsFloat",
        Type::Str | Type::Bytes => "IsString",
        Type::Callable => "IsCallable",
        Type::List(_) | Type::Tuple(_) | Type::Set(_) | Type::Map(..) | Type::Record(_) => {
            "IsArray"
        }
        Type::Union(members) if members.iter().all(|it| type_assertion(it) == "IsArray") => {
            "IsArray"
        }
        _ => "NotNull",
    }
}
