//! A test before it is printed: some steps, one act and an expectation.

use heck::ToSnakeCase;
use serde::{Deserialize, Serialize};

use crate::source::Type;
use crate::{Span, Symbol, Value};

/// The variable that claims call the act's result.
pub const RESULT: &str = "result";

/// The variable for an object whose making suggests no name.
const UNNAMED: &str = "subject";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestPlan {
    /// The function under test, as a reader would name it: `charge`, `Cart.add`.
    pub subject: String,
    /// What the test shows, in plain words that follow the subject: `rejects zero amount`.
    pub behaviour: String,
    /// Comment lines at the top of the body.
    pub notes: Vec<String>,
    pub script: Script,
    pub expectation: Expectation,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Expectation {
    Raises {
        error: Symbol,
        /// Plain text that the message contains.
        message: Option<String>,
        /// The field that a schema's error blames.
        field: Option<String>,
    },
    Holds(Vec<Claim>),
    /// Said explicitly, so that no runner calls the test empty.
    DoesNotRaise,
    /// A scaffold: the runner reports it as skipped for this reason. The script is shown in a
    /// comment unless its act is null, and nothing of the project is imported.
    Todo(String),
}

/// Something true after the act. The subject is an expression over [`RESULT`] and the script's variables.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    pub subject: Value,
    pub predicate: Predicate,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Predicate {
    Equals(Value),
    /// Its string form is this.
    PrintsAs(String),
    HasType(Type),
    HasKeys(Vec<String>),
    HasLength(usize),
}

/// A test file with new tests in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PrintedTests {
    pub text: String,
    /// One for each plan, in order.
    pub tests: Vec<PrintedTest>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PrintedTest {
    /// The name that the runner reports, as in [`crate::runner::TestId`].
    pub name: String,
    pub span: Span,
}

/// A call, laid out as statements so that only the act is left inside the expectation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Script {
    pub steps: Vec<Step>,
    pub act: Value,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Step {
    /// The name is in snake case, and may clash with a keyword or an import.
    Bind {
        name: String,
        value: Value,
    },
    Do(Value),
}

impl Script {
    pub fn of(call: &Value) -> Self {
        let mut script = Self { steps: Vec::new(), act: Value::Null };
        let mut act = call.clone();
        script.lay_out_act(&mut act);
        script.act = act;
        script
    }

    /// Every expression in the script, the act last.
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        let steps = self.steps.iter().map(|(Step::Bind { value, .. } | Step::Do(value))| value);
        steps.chain([&self.act])
    }

    /// The classes, functions and schemas that the script names, in order and with repeats.
    pub fn symbols(&self) -> Vec<&Symbol> {
        let mut symbols = Vec::new();
        for value in self.values() {
            value.visit(&mut |part| {
                if let Value::Symbol(symbol)
                | Value::New { class: symbol, .. }
                | Value::Validate { schema: symbol, .. } = part
                {
                    symbols.push(symbol);
                }
            });
        }
        symbols
    }

    pub fn is_async(&self) -> bool {
        self.values()
            .any(|value| value.any(&|part| matches!(part, Value::Await(_) | Value::DrainAsync(_))))
    }

    /// Names the object that the act is called on after its class, unless a constructor has done so.
    pub fn name_subject(&mut self, class: &str) {
        fn rename(value: &mut Value, old: &str, name: &str) {
            match value {
                Value::Local(local) if local == old => name.clone_into(local),
                _ => value.children_mut().into_iter().for_each(|part| rename(part, old, name)),
            }
        }
        let name = class.to_snake_case();
        let is_a_chain = |local: &String| {
            let is_vague = |value: &Value| local == UNNAMED || matches!(value, Value::Call { .. });
            self.steps.iter().any(|step| matches!(step, Step::Bind { name, value } if name == local && is_vague(value)))
        };
        let mut receiver = None;
        self.act.visit(&mut |part| {
            if let (None, Value::Member { object, .. }) = (&receiver, part)
                && let Value::Local(local) = &**object
            {
                receiver = Some(local.clone());
            }
        });
        let Some(old) = receiver.filter(is_a_chain) else { return };
        if !self.is_free(&name) || !name.starts_with(|first: char| first.is_ascii_lowercase()) {
            return;
        }
        for step in &mut self.steps {
            if let Step::Bind { name: bound, .. } = step
                && *bound == old
            {
                bound.clone_from(&name);
            }
            let (Step::Bind { value, .. } | Step::Do(value)) = step;
            rename(value, &old, &name);
        }
        rename(&mut self.act, &old, &name);
    }

    fn is_free(&self, name: &str) -> bool {
        name != RESULT
            && !self
                .steps
                .iter()
                .any(|step| matches!(step, Step::Bind { name: taken, .. } if taken == name))
    }

    fn lay_out_act(&mut self, act: &mut Value) {
        match act {
            Value::Drain(inner)
            | Value::DrainAsync(inner)
            | Value::Await(inner)
            | Value::Enter(inner) => {
                self.lay_out_act(inner);
            }
            Value::Call { callee, args } => {
                match &mut **callee {
                    Value::Member { object, .. } => {
                        self.hoist(object, None);
                        // An argument may be made from the receiver.
                        args.iter_mut().for_each(|arg| self.unfold(&mut arg.value, Some(object)));
                    }
                    other => self.hoist(other, None),
                }
                args.iter_mut().for_each(|arg| self.hoist(&mut arg.value, arg.name.as_deref()));
            }
            Value::Prepared { .. } => self.unfold(act, None),
            _ => act.children_mut().into_iter().for_each(|part| self.hoist(part, None)),
        }
    }

    /// Binds a part that runs the project's code, which could raise the expected error by accident.
    fn hoist(&mut self, part: &mut Value, name: Option<&str>) {
        self.unfold(part, None);
        if runs_code(part) {
            *part = self.bind(std::mem::replace(part, Value::Null), name);
        }
    }

    /// Turns each prepared object inside `value` into statements.
    fn unfold(&mut self, value: &mut Value, subject: Option<&Value>) {
        match value {
            Value::Subject => *value = subject.cloned().unwrap_or(Value::Null),
            Value::Prepared { object, steps } => {
                self.unfold(object, subject);
                let local = match std::mem::replace(&mut **object, Value::Null) {
                    named @ (Value::Local(_) | Value::Fixture(_)) => named,
                    object => self.bind(object, None),
                };
                for mut step in std::mem::take(steps) {
                    self.unfold(&mut step, Some(&local));
                    self.steps.push(Step::Do(step));
                }
                *value = local;
            }
            _ => value.children_mut().into_iter().for_each(|part| self.unfold(part, subject)),
        }
    }

    fn bind(&mut self, value: Value, name: Option<&str>) -> Value {
        let stem = name.map_or_else(|| variable_name(&value), ToSnakeCase::to_snake_case);

        let numbered = (2..).map(|count| format!("{stem}_{count}"));
        let name = [stem.clone(), format!("other_{stem}")]
            .into_iter()
            .chain(numbered)
            .find(|name| self.is_free(name));
        let name = name.expect("the names never run out");
        self.steps.push(Step::Bind { name: name.clone(), value });
        Value::Local(name)
    }
}

fn runs_code(value: &Value) -> bool {
    match value {
        Value::Call { callee, .. } => {
            !matches!(&**callee, Value::Symbol(symbol) if symbol.module.is_empty())
        }
        Value::New { class, .. } => !class.module.is_empty(),
        Value::Member { object, .. } => {
            object.any(&|inner| matches!(inner, Value::Call { .. } | Value::New { .. }))
        }
        Value::Validate { .. } | Value::Await(_) => true,
        Value::List(_) | Value::Tuple(_) | Value::Set(_) | Value::Map(_) => {
            value.children().into_iter().any(runs_code)
        }
        _ => false,
    }
}

/// A class gives its name to its instances; a function's result is named by its last word.
fn variable_name(value: &Value) -> String {
    let name = match value {
        Value::New { class: symbol, .. } | Value::Validate { schema: symbol, .. } => {
            symbol.name.to_snake_case()
        }
        Value::Symbol(symbol) if symbol.name.starts_with(char::is_uppercase) => {
            symbol.name.to_snake_case()
        }
        Value::Symbol(symbol) => match symbol.name.to_snake_case().rsplit_once('_') {
            Some((_, last)) => last.to_owned(),
            None => String::new(),
        },
        Value::Member { object, name }
            if matches!(**object, Value::Local(_)) || name.starts_with("create") =>
        {
            name.to_snake_case().rsplit('_').next().unwrap_or_default().to_owned()
        }
        Value::Call { callee: inner, .. }
        | Value::Member { object: inner, .. }
        | Value::Await(inner) => variable_name(inner),
        Value::List(_) | Value::Tuple(_) | Value::Set(_) => "items".to_owned(),
        Value::Map(_) => "data".to_owned(),
        _ => String::new(),
    };
    if name.starts_with(|first: char| first.is_ascii_lowercase()) {
        name
    } else {
        UNNAMED.to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Arg;

    #[test]
    fn a_prepared_receiver_becomes_statements_before_the_act() {
        let new = Value::New { class: Symbol::new("shop", "OrderBook"), args: Vec::new() };
        let close = |object: Value| object.member("close").call(Vec::new());
        let closed =
            Value::Prepared { object: Box::new(new.clone()), steps: vec![close(Value::Subject)] };
        let script = Script::of(&closed.member("merge").call(vec![Arg::positional(new.clone())]));

        let (book, other) =
            (Value::Local("order_book".into()), Value::Local("other_order_book".into()));
        let bind = |name: &str| Step::Bind { name: name.into(), value: new.clone() };
        assert_eq!(
            script.steps,
            [bind("order_book"), Step::Do(close(book.clone())), bind("other_order_book")]
        );
        assert_eq!(script.act, book.member("merge").call(vec![Arg::positional(other)]));
    }
}
