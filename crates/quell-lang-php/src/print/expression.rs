//! A value as an expression.

use heck::ToLowerCamelCase;
use quell_core::plan::Step;
use quell_core::{Arg, Callback, Operator, Symbol, Value};

use super::imports::Imports;
use super::scalar;
use crate::syntax::{ImportKind, STUB, class_symbol, full_name, is_identifier};

/// The variables that a test's first lines set, where its values need them.
pub(super) const FOLDER: &str = "$folder";
pub(super) const VALIDATION_FACTORY: &str = "$validationFactory";

pub(super) enum Target<'a> {
    /// Names in full, for the worker.
    Probe,
    /// Short names, whatever is imported.
    Reader,
    Test {
        imports: &'a mut Imports,
        boots_laravel: bool,
    },
}

pub(super) struct Printer<'a> {
    pub target: Target<'a>,
}

/// A call or array, split so that its items can go on lines of their own.
pub(super) struct Bracketed<'v> {
    pub opening: String,
    pub items: Vec<(String, &'v Value)>,
    pub closing: char,
}

/// Whether PHP has no expression for it.
pub(super) fn is_statement(value: &Value) -> bool {
    let removes =
        |operator: &Operator| matches!(operator, Operator::DeleteIndex | Operator::DeleteMember(_));
    matches!(value, Value::Operation { operator, .. } if removes(operator))
}

/// A form leaves out what it has no value for. Null would also fail rules other than `required`.
pub(super) fn form_input(input: &Value) -> Value {
    let Value::Map(entries) = input else { return input.clone() };
    Value::Map(entries.iter().filter(|(_, value)| *value != Value::Null).cloned().collect())
}

pub(super) fn variable(name: &str) -> String {
    let variable = format!("${}", name.to_lower_camel_case());
    match variable.as_str() {
        "$this" | FOLDER | VALIDATION_FACTORY => variable + "Value",
        _ => variable,
    }
}

impl<'a> Printer<'a> {
    pub fn new(target: Target<'a>) -> Self {
        Self { target }
    }

    pub fn class(&mut self, symbol: &Symbol) -> String {
        self.name(symbol, ImportKind::Class)
    }

    pub fn library_class(&mut self, name: &str) -> String {
        self.class(&class_symbol(name))
    }

    fn name(&mut self, symbol: &Symbol, kind: ImportKind) -> String {
        match &mut self.target {
            Target::Probe => format!("\\{}", full_name(symbol)),
            Target::Reader => symbol.name.clone(),
            Target::Test { imports, .. } => imports.name(symbol, kind),
        }
    }

    pub fn step(&mut self, step: &Step) -> String {
        match step {
            Step::Bind { name, value } => format!("{} = {}", variable(name), self.value(value)),
            Step::Do(value) => self.value(value),
        }
    }

    pub fn value(&mut self, value: &Value) -> String {
        if let Some(Bracketed { mut opening, items, closing }) = self.bracketed(value) {
            for (index, (label, item)) in items.iter().enumerate() {
                opening.extend([if index > 0 { ", " } else { "" }, label, &self.value(item)]);
            }
            opening.push(closing);
            return opening;
        }
        match value {
            Value::Bool(truth) => truth.to_string(),
            Value::Int(number) => scalar::integer(*number),
            Value::Float(number) => scalar::float(number.0),
            Value::Str(text) => scalar::string(text.as_bytes()),
            Value::Bytes(bytes) => scalar::string(bytes),
            Value::Repeated { unit, times } => match unit.items() {
                Some([item]) => format!("array_fill(0, {times}, {})", self.value(item)),
                _ => format!("str_repeat({}, {times})", self.value(unit)),
            },
            Value::Object => format!("new {}()", self.library_class("stdClass")),
            Value::Callback(Callback::Identity) => "fn ($value) => $value".to_owned(),
            Value::Callback(Callback::Returns(result)) => {
                format!("fn () => {}", self.value(result))
            }
            Value::Callback(Callback::Raises) => {
                format!("fn () => throw new {}('failed')", self.library_class("RuntimeException"))
            }
            Value::TempPath(name) => self.temp_path(name),
            Value::Local(name) | Value::Fixture(name) => variable(name),
            Value::Symbol(symbol) => self.symbol(symbol),
            Value::Member { object, name } => self.member(object, name),
            Value::Call { callee, args } => self.call_syntax(callee, args).unwrap_or_default(),
            Value::Validate { schema, input } => self.validator(schema, input) + "->validate()",
            Value::Operation { operator, operands } => self.operation(operator, operands),
            Value::Assign { object, name, value } => {
                format!("{} = {}", self.member(object, name), self.value(value))
            }
            Value::Drain(items) | Value::DrainAsync(items) => {
                format!("iterator_to_array({}, false)", self.value(items))
            }
            Value::Await(inner) | Value::Enter(inner) | Value::Prepared { object: inner, .. } => {
                self.value(inner)
            }
            _ => "null".to_owned(),
        }
    }

    pub fn bracketed<'v>(&mut self, value: &'v Value) -> Option<Bracketed<'v>> {
        let call = |opening: String, args: &'v [Arg]| {
            let label = |arg: &Arg| arg.name.as_ref().map(|name| format!("{name}: "));
            let items = args.iter().map(|arg| (label(arg).unwrap_or_default(), &arg.value));
            Bracketed { opening: opening + "(", items: items.collect(), closing: ')' }
        };
        let array = |items| Bracketed { opening: "[".to_owned(), items, closing: ']' };
        Some(match value {
            Value::Map(entries) => {
                array(entries.iter().map(|(key, item)| (self.value(key) + " => ", item)).collect())
            }
            Value::New { class, args } => call(format!("new {}", self.class(class)), args),
            Value::Call { callee, args } if !has_own_syntax(callee, args) => {
                call(self.callee(callee), args)
            }
            _ => array(value.items()?.iter().map(|item| (String::new(), item)).collect()),
        })
    }

    /// An expression that `->`, `[` or `(` can follow.
    pub fn operand(&mut self, value: &Value) -> String {
        let is_primary = match value {
            Value::Call { callee, args } => !has_own_syntax(callee, args),
            Value::Operation { operator, .. } => *operator == Operator::Index,
            Value::Local(_) | Value::Member { .. } | Value::Drain(_) | Value::Validate { .. } => {
                true
            }
            _ => false,
        };
        if is_primary { self.value(value) } else { format!("({})", self.value(value)) }
    }

    fn callee(&mut self, callee: &Value) -> String {
        match callee {
            Value::Symbol(symbol) if *symbol == Symbol::builtin(STUB) => format!("$this->{STUB}"),
            Value::Symbol(symbol) => self.name(symbol, ImportKind::Function),
            Value::Member { object, name } => self.member(object, name),
            other => self.operand(other),
        }
    }

    fn call_syntax(&mut self, callee: &Value, args: &[Arg]) -> Option<String> {
        Some(match (callee, args) {
            (Value::Symbol(symbol), [only]) => {
                let keyword = if symbol.name == "clone" { "clone" } else { "(string)" };
                format!("{keyword} {}", self.operand(&only.value))
            }
            (Value::Member { object, .. }, [Arg { value: Value::Str(name), .. }, rest @ ..]) => {
                let assigned = rest.first().map(|arg| format!(" = {}", self.value(&arg.value)));
                self.member(object, name) + &assigned.unwrap_or_default()
            }
            _ => return None,
        })
    }

    fn symbol(&mut self, symbol: &Symbol) -> String {
        if symbol.module.is_empty() && !symbol.name.contains(char::is_lowercase) {
            symbol.name.clone()
        } else if symbol.name.starts_with(char::is_lowercase) && symbol.name != "stdClass" {
            scalar::string(full_name(symbol).as_bytes())
        } else {
            self.class(symbol) + "::class"
        }
    }

    /// The worker names a getter among an object's properties with its parentheses.
    fn member(&mut self, object: &Value, name: &str) -> String {
        let name = match is_identifier(name.trim_end_matches("()")) {
            true => name.to_owned(),
            false => format!("{{{}}}", scalar::string(name.as_bytes())),
        };
        match object {
            Value::Symbol(class) => format!("{}::{name}", self.class(class)),
            _ => format!("{}->{name}", self.operand(object)),
        }
    }

    fn temp_path(&self, name: &str) -> String {
        let folder =
            if matches!(self.target, Target::Probe) { "\\Quell\\folder()" } else { FOLDER };
        match name {
            "" => folder.to_owned(),
            _ => format!("{folder} . {}", scalar::string(format!("/{name}").as_bytes())),
        }
    }

    /// Laravel's validator for the rules of a form request.
    fn validator(&mut self, request: &Symbol, input: &Value) -> String {
        let (data, rules) = (self.value(&form_input(input)), self.rules(request, input));
        format!("{}({data}, {rules})", self.validator_maker())
    }

    pub fn validator_maker(&mut self) -> String {
        match self.target {
            Target::Probe => "\\Quell\\Laravel::validator".to_owned(),
            Target::Test { boots_laravel: false, .. } => format!("{VALIDATION_FACTORY}->make"),
            _ => self.library_class("Illuminate\\Support\\Facades\\Validator") + "::make",
        }
    }

    /// Only the rules of the fields in `input`, since others may need a database or an upload.
    pub fn rules(&mut self, request: &Symbol, input: &Value) -> String {
        let fields = Value::List(input.children().into_iter().step_by(2).cloned().collect());
        let (arrays, fields) =
            (self.library_class("Illuminate\\Support\\Arr"), self.value(&fields));
        format!("{arrays}::only((new {}())->rules(), {fields})", self.class(request))
    }

    fn operation(&mut self, operator: &Operator, operands: &[Value]) -> String {
        let mut printed = |index: usize| self.value(operands.get(index).unwrap_or(&Value::Null));
        let (key, item) = (printed(1), printed(2));
        let first = operands.first().unwrap_or(&Value::Null);
        let object = self.operand(first);
        match operator {
            Operator::Index => format!("{object}[{key}]"),
            Operator::SetIndex => format!("{object}[{key}] = {item}"),
            Operator::DeleteIndex => format!("unset({object}[{key}])"),
            Operator::DeleteMember(name) => format!("unset({})", self.member(first, name)),
            Operator::Contains => format!("isset({object}[{key}])"),
            Operator::Concat => {
                operands.iter().map(|piece| self.value(piece)).collect::<Vec<_>>().join(" . ")
            }
            Operator::Infix(spelling) => format!("{object} {spelling} {key}"),
        }
    }
}

/// Casts, `clone` and the magic methods for properties are written without a call.
fn has_own_syntax(callee: &Value, args: &[Arg]) -> bool {
    match (callee, args) {
        (Value::Symbol(symbol), [_]) => {
            symbol.module.is_empty() && matches!(symbol.name.as_str(), "strval" | "clone")
        }
        (Value::Member { name, .. }, [Arg { value: Value::Str(property), .. }, rest @ ..]) => {
            is_identifier(property)
                && matches!((name.as_str(), rest), ("__get", []) | ("__set", [_]))
        }
        _ => false,
    }
}
