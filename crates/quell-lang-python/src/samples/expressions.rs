//! Names and calls as values that stand alone.

use quell_core::{Arg, Callback, Operator, Value};

use super::reader::Reader;
use crate::forbidden::is_forbidden;
use crate::project::{Constants, Evaluate, Meaning};
use crate::stock::{temp_name, temp_path};
use crate::syntax::Node;
use crate::vocabulary::{head, is_among, is_standard_module};

/// The standard modules whose functions only compute.
const PURE_MODULES: &str = "array base64 collections copy datetime decimal enum fractions functools io \
    ipaddress itertools json math operator pathlib re string textwrap types typing uuid zoneinfo";
const TEST_TOOLS: &str = "pytest _pytest hypothesis mock freezegun faker responses respx";
/// Names that read the clock, the machine or the frame, or that only show a value.
const UNSTEADY: &str =
    "now utcnow today uuid1 uuid4 cwd home random open print input id help exit quit super vars";
const LOWERCASE_CLASSES: &str = "date datetime time timedelta timezone deque defaultdict";

/// How many helpers, fixtures and test constants deep a value is followed.
pub const MAX_DEPTH: u32 = 4;

impl<'p> Evaluate<'p> for Reader<'_, 'p> {
    fn other(&self, node: Node<'p>) -> Option<Value> {
        if !self.findings.has_fuel() {
            return None;
        }
        match node.kind() {
            "identifier" | "attribute" => self.name(node),
            "call" => self.call(node),
            "await" => Some(Value::Await(Box::new(self.value(node.first()?)?))),
            "lambda" => self.stand_in(node),
            "subscript" if node.fields("subscript").count() == 1 => {
                let [object, key] =
                    ["value", "subscript"].map(|part| self.value(node.field(part)?));
                match (object?, key?) {
                    (Value::Map(entries), key) => {
                        entries.into_iter().find(|entry| entry.0 == key).map(|entry| entry.1)
                    }
                    (Value::List(items) | Value::Tuple(items), Value::Int(index)) => {
                        items.into_iter().nth(index.try_into().ok()?)
                    }
                    (object, key) => Some(Value::Operation {
                        operator: Operator::Index,
                        operands: vec![object, key],
                    }),
                }
            }
            _ => None,
        }
    }

    fn combine(&self, left: Value, operator: &str, right: Value) -> Option<Value> {
        match (temp_name(&left), &right) {
            (Some(""), Value::Str(name))
                if operator == "/" && !name.contains(['/', '\\']) && name != ".." =>
            {
                Some(temp_path(name))
            }
            (Some(_), _) => None,
            _ if left.is_literal() && right.is_literal() => {
                Constants::arithmetic(&left, operator, &right)
            }
            _ => Some(Value::Operation {
                operator: Operator::Infix(operator.to_owned()),
                operands: vec![left, right],
            }),
        }
    }
}

impl<'p> Reader<'_, 'p> {
    fn meaning(&self, node: Node<'p>) -> Option<Meaning<'p>> {
        let chain: Vec<Node> =
            std::iter::successors(Some(node), |link| link.field("object")).collect();
        if !chain.last()?.is("identifier")
            || chain.iter().any(|link| self.variables.borrow().contains_key(link.text()))
        {
            return None;
        }
        let found = self.project.meaning(node);
        if !node.source.path.is_empty()
            || node.source.bindings.names.contains_key(head(node.text()))
        {
            return found;
        }
        // Docs leave out the imports of the module and the package that they describe.
        let hosted = self.host.and_then(|host| self.project.meaning_of(host, node.text()));
        hosted.or(found).or_else(|| self.project.meaning_in_packages(node.text()))
    }

    fn name(&self, node: Node<'p>) -> Option<Value> {
        if let Some(known) = self.variables.borrow().get(node.text()) {
            let is_constant = known.as_ref().is_some_and(|value| {
                value.is_literal()
                    && !value
                        .any(&|part| matches!(part, Value::List(_) | Value::Map(_) | Value::Set(_)))
            });
            if !is_constant && !self.shared.borrow_mut().insert(node.text()) {
                self.is_exact.set(false);
            }
            return known.clone();
        }
        let Some(meaning) = self.meaning(node) else {
            return Some(self.value(node.field("object")?)?.member(node.last_name()));
        };
        if let Some(constant) =
            Constants::new(self.project).named(&meaning).filter(Value::is_literal)
        {
            return Some(constant);
        }
        match meaning.definition {
            Some(_) if meaning.is_importable() => Some(meaning.value()),
            Some(definition) => {
                Some(meaning.members.iter().fold(self.stand_in(definition)?, Value::member))
            }
            None => is_usable(&meaning).then(|| meaning.value()),
        }
    }

    /// The nearest thing to a definition that a new test cannot import.
    pub fn stand_in(&self, definition: Node<'p>) -> Option<Value> {
        let inner = self.deeper()?;
        match definition.kind() {
            "class_definition" => {
                self.is_exact.set(false);
                let bases = definition.positional_arguments().filter_map(|base| inner.value(base));
                bases.into_iter().find(|base| matches!(base, Value::Symbol(symbol) if self.project.has_module(&symbol.module)))
            }
            "lambda" | "function_definition" => {
                let parameters = definition.parameters();
                parameters.iter().for_each(|parameter| inner.set(parameter.name, None));
                let result = match definition.kind() {
                    "lambda" => definition.field("body"),
                    _ => definition
                        .own_descendants()
                        .find(|node| node.is("return_statement"))
                        .and_then(Node::first),
                };
                let constant = result.map_or(Some(Value::Null), |result| {
                    inner.value(result).filter(Value::is_literal)
                });
                let is_identity = result.is_some_and(|result| {
                    parameters.first().is_some_and(|first| first.name == result.text())
                });
                if !definition.is("lambda") || (constant.is_none() && !is_identity) {
                    self.is_exact.set(false);
                }
                Some(Value::Callback(match constant {
                    None if !parameters.is_empty() => Callback::Identity,
                    constant => Callback::Returns(Box::new(constant.unwrap_or(Value::Null))),
                }))
            }
            _ => inner.value(definition),
        }
    }

    pub fn deeper(&self) -> Option<Self> {
        (self.depth < MAX_DEPTH)
            .then(|| Self::nested(self.project, self.findings, self.depth + 1).hosted_by(self.host))
    }

    fn call(&self, node: Node<'p>) -> Option<Value> {
        let callee = node.callee();
        let meaning = self.meaning(callee).filter(|meaning| meaning.members.is_empty());
        if matches!(callee.last_name(), "Mock" | "MagicMock") {
            return Some(Value::Callback(Callback::Returns(Box::new(Value::Null))));
        }
        let helper = match &meaning {
            Some(meaning) => meaning.definition.filter(|_| !meaning.is_importable()),
            None if callee.field_text("object") == "self"
                && self.variables.borrow().get("self").is_none_or(Option::is_none) =>
            {
                let class = node.ancestors().find(|around| around.is("class_definition"));
                class
                    .filter(|class| crate::modules::is_test_file(&class.source.path))
                    .and_then(|class| self.project.class_member(class, callee.last_name()))
            }
            None => None,
        };
        if let Some(helper) = helper.filter(|helper| helper.is("function_definition")) {
            return self.inline(helper, self.args(node.arguments())?);
        }
        let function = self.value(callee)?;
        self.applied(function, self.args(node.arguments())?)
    }

    /// The call in `raises(Error, function, argument)` and `assertRaises`.
    pub fn deferred_call(&self, node: Node<'p>) -> Option<Value> {
        let skipped = match node.is("call").then(|| node.last_name())? {
            "raises" | "assertRaises" | "assert_raises" => 1,
            "assertRaisesRegex" | "assertRaisesRegexp" => 2,
            _ => return None,
        };
        let mut arguments = node.arguments().skip(skipped);
        self.applied(self.value(arguments.next()?)?, self.args(arguments)?)
    }

    fn applied(&self, function: Value, args: Vec<Arg>) -> Option<Value> {
        let symbol = match function {
            Value::Symbol(symbol) => symbol,
            Value::Callback(_) => return None,
            other => return Some(other.call(args)),
        };
        let only = args
            .first()
            .filter(|first| args.len() == 1 && first.name.is_none())
            .map(|first| &first.value);
        let converted = (args.is_empty() || only.is_some())
            .then(|| Constants::converted(&symbol, only))
            .flatten();
        let is_class = match self
            .project
            .exported(&symbol.module, head(&symbol.name))
            .and_then(|meaning| meaning.definition)
        {
            Some(definition) => definition.is("class_definition"),
            None => {
                symbol.name.starts_with(char::is_uppercase)
                    || is_among!(symbol.name.as_str(), LOWERCASE_CLASSES)
            }
        };
        Some(match (symbol.module.as_str(), symbol.name.as_str(), only) {
            _ if converted.is_some() => converted?,
            ("", "object", _) => Value::Object,
            ("", "list", Some(items)) => Value::Drain(Box::new(items.clone())),
            ("", "str", Some(path)) if temp_name(path).is_some() => {
                Value::TempPath(temp_name(path)?.to_owned())
            }
            ("", "dict", _) if args.iter().all(|arg| arg.name.is_some()) => Value::Map(
                args.into_iter()
                    .map(|arg| (Value::Str(arg.name.unwrap_or_default()), arg.value))
                    .collect(),
            ),
            _ if is_class => Value::New { class: symbol, args },
            _ => Value::Symbol(symbol).call(args),
        })
    }

    fn args(&self, arguments: impl Iterator<Item = Node<'p>>) -> Option<Vec<Arg>> {
        let mut args = Vec::new();
        for argument in arguments {
            match argument.kind() {
                "keyword_argument" => {
                    args.push(Arg::named(argument.name(), self.value(argument.field("value")?)?))
                }
                "list_splat" => args.extend(
                    self.value(argument.first()?)?.items()?.iter().cloned().map(Arg::positional),
                ),
                "dictionary_splat" => {
                    let Value::Map(entries) = self.value(argument.first()?)? else { return None };
                    for (key, value) in entries {
                        let Value::Str(name) = key else { return None };
                        args.push(Arg::named(name, value));
                    }
                }
                _ => args.push(Arg::positional(self.value(argument)?)),
            }
        }
        Some(args)
    }
}

/// Whether a written test may hold this name from outside the project.
fn is_usable(meaning: &Meaning) -> bool {
    let package = head(&meaning.symbol.module);
    !meaning.is_module()
        && !is_among!(package, TEST_TOOLS)
        && (!is_standard_module(package) || is_among!(package, PURE_MODULES))
        && ![&meaning.symbol.name]
            .into_iter()
            .chain(&meaning.members)
            .any(|name| is_among!(name.as_str(), UNSTEADY))
        && !is_forbidden(&meaning.dotted())
}
