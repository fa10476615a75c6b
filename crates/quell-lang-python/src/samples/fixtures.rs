//! What a test is given: table rows, fixtures, set-up and the results of its helpers.

use quell_core::paths::{ancestors, join, split};
use quell_core::source::Passing;
use quell_core::{Arg, FileRole, Value};

use super::reader::{MAX_TURNS, Reader};
use crate::modules::role;
use crate::project::Evaluate;
use crate::stock::temp_path;
use crate::syntax::{Node, strings};

const SET_UP: [&str; 5] = ["setUpClass", "setup_class", "setUp", "setup_method", "setup"];

/// One `parametrize`: its names, and its rows as written or as they evaluate.
struct Table {
    names: Vec<String>,
    rows: Vec<Vec<Option<Value>>>,
}

impl<'p> Reader<'_, 'p> {
    /// Reads a function that nothing in the file has to call, once for each row of its tables.
    pub fn entry_point(&self, function: Node<'p>) {
        let Some(body) = function.field("body") else { return };
        let is_test = role(&function.source.path) == Some(FileRole::Test);
        let class = function.enclosing().filter(|_| is_test);
        let decorators = function.decorators().chain(class.into_iter().flat_map(Node::decorators));
        let tables: Vec<Table> = decorators.filter_map(|decorator| self.table(decorator)).collect();
        class.into_iter().for_each(|class| self.set_up(class, function));
        let prepared = self.variables.borrow().clone();
        let takes_fixtures =
            is_test && (function.name().starts_with("test") || is_fixture(function));
        for turn in 0..tables.iter().map(|table| table.rows.len()).max().unwrap_or(1) {
            self.variables.borrow_mut().clone_from(&prepared);
            for parameter in function.parameters() {
                let listed = tables.iter().find_map(|table| {
                    let column = table.names.iter().position(|name| name == parameter.name)?;
                    Some(table.rows[turn % table.rows.len()].get(column).cloned().flatten())
                });
                let given = || match parameter.default {
                    Some(default) => self.value(default),
                    None => takes_fixtures.then(|| self.fixture(parameter.name, function))?,
                };
                self.set(parameter.name, listed.unwrap_or_else(given));
            }
            self.join_fixtures(function);
            self.block(body);
        }
    }

    fn table(&self, decorator: Node<'p>) -> Option<Table> {
        let mut arguments =
            decorator.arguments().filter(|_| decorator.last_name() == "parametrize");
        let mut next = || {
            arguments.next().map(|argument| {
                argument
                    .field("value")
                    .filter(|_| argument.is("keyword_argument"))
                    .unwrap_or(argument)
            })
        };
        let (header, rows) = (next()?, next()?);
        let header: Vec<String> =
            [header].into_iter().chain(header.parts()).filter_map(strings::text).collect();
        let names: Vec<String> = header
            .join(",")
            .split(',')
            .map(|name| name.trim().to_owned())
            .filter(|name| !name.is_empty())
            .collect();
        let rows =
            self.project.meaning(rows).and_then(|meaning| meaning.definition).unwrap_or(rows);
        let cells = |row: Option<Value>| match row {
            Some(row) if names.len() > 1 => {
                row.items().unwrap_or_default().iter().cloned().map(Some).collect()
            }
            row => vec![row],
        };
        let written = |row: Node<'p>| match row.kind() {
            "call" if row.last_name() == "param" => {
                row.positional_arguments().map(|cell| self.value(cell)).collect()
            }
            "tuple" | "list" if names.len() > 1 => {
                row.parts().map(|cell| self.value(cell)).collect()
            }
            _ => cells(self.value(row)),
        };
        let rows: Vec<_> = match rows.kind() {
            "list" | "tuple" => {
                rows.parts().step_by(rows.parts().count() / MAX_TURNS + 1).map(written).collect()
            }
            _ => self.turns(rows).into_iter().map(cells).collect(),
        };
        (!rows.is_empty()).then_some(Table { names, rows })
    }

    /// Learns the attributes that a test class gives its tests.
    fn set_up(&self, class: Node<'p>, test: Node<'p>) {
        let Some(inner) = self.deeper() else { return };
        let methods = SET_UP.iter().filter_map(|name| self.project.class_member(class, name));
        methods
            .filter(|method| *method != test)
            .filter_map(|method| method.field("body"))
            .for_each(|body| inner.block(body));
        let known = inner.variables.take();
        for used in test
            .descendants()
            .filter(|node| node.is("attribute") && node.field_text("object") == "self")
        {
            let set = ["self", "cls"]
                .iter()
                .find_map(|owner| known.get(format!("{owner}.{}", used.last_name()).as_str()));
            let declared = || inner.value(self.project.class_member(class, used.last_name())?);
            if let Some(value) = set.cloned().flatten().or_else(declared) {
                self.set(used.text(), Some(value));
            }
        }
    }

    /// A fixture that builds on another, as a row does on a database, is part of that one's state.
    fn join_fixtures(&self, test: Node<'p>) {
        let is_opaque = |name: &&str| {
            matches!(self.variables.borrow().get(name), Some(Some(Value::Fixture(_))))
        };
        let names: Vec<&str> =
            test.parameters().iter().map(|parameter| parameter.name).filter(is_opaque).collect();
        for &base in &names {
            let builds_on_it = |name: &&&str| {
                self.find_fixture(name, test).is_some_and(|found| {
                    found.parameters().iter().any(|parameter| parameter.name == base)
                })
            };
            let steps: Vec<Value> = names
                .iter()
                .filter(builds_on_it)
                .map(|name| Value::Fixture((*name).to_owned()))
                .collect();
            if !steps.is_empty() {
                self.set(
                    base,
                    Some(Value::Prepared {
                        object: Box::new(Value::Fixture(base.to_owned())),
                        steps,
                    }),
                );
            }
        }
    }

    fn find_fixture(&self, name: &str, user: Node<'p>) -> Option<Node<'p>> {
        let conftests = ancestors(split(&user.source.path).0)
            .filter_map(|folder| self.project.file(&join(folder, "conftest.py")));
        let modules = [user.source]
            .into_iter()
            .chain(conftests)
            .filter_map(|source| self.project.meaning_of(source, name)?.definition);
        let in_class = user.enclosing().and_then(|class| self.project.class_member(class, name));
        in_class.into_iter().chain(modules).find(|found| *found != user && is_fixture(*found))
    }

    fn fixture(&self, name: &str, user: Node<'p>) -> Option<Value> {
        if name == "tmp_path" {
            return Some(temp_path(""));
        }
        let fixture = self.find_fixture(name, user)?;
        let key = (fixture.source.path.clone(), fixture.index);
        if let Some(known) = self.findings.fixtures.borrow().get(&key) {
            return known.clone();
        }
        let value = self
            .inline_fixture(fixture)
            .or_else(|| fixture.enclosing().is_none().then(|| Value::Fixture(name.to_owned())));
        self.findings.fixtures.borrow_mut().insert(key, value.clone());
        value
    }

    fn inline_fixture(&self, fixture: Node<'p>) -> Option<Value> {
        let inner = self.deeper()?;
        for parameter in fixture.parameters() {
            inner.set(parameter.name, inner.fixture(parameter.name, fixture));
        }
        if let Some(params) = fixture.decorator(&["fixture"])?.keyword("params") {
            inner.set("request.param", inner.turns(params).swap_remove(0));
        }
        let given = inner.variables.borrow().clone();
        inner.block(fixture.field("body")?);
        // What is put into another fixture, or cleaned up afterwards, is best left to the fixture itself.
        let is_changed = |(name, before): (&&str, &Option<Value>)| {
            matches!(before, Some(Value::Fixture(_))) && inner.variables.borrow()[name] != *before
        };
        if given.iter().any(is_changed) {
            return None;
        }
        let cleans_up = fixture.own_descendants().any(|node| node.is("yield"))
            && !fixture.statements().last()?.text().starts_with("yield");
        inner.returned.take().flatten().filter(|value| {
            !cleans_up && (inner.is_exact.get() || !matches!(value, Value::Callback(_)))
        })
    }

    /// Runs a helper of the tests on `args`, and gives what it returns.
    pub fn inline(&self, helper: Node<'p>, args: Vec<Arg>) -> Option<Value> {
        let inner = self.deeper()?;
        let (named, positional): (Vec<Arg>, Vec<Arg>) =
            args.into_iter().partition(|arg| arg.name.is_some());
        let mut positional = positional.into_iter().map(|arg| arg.value);
        let mut named: Vec<(Value, Value)> = named
            .into_iter()
            .map(|arg| (Value::Str(arg.name.unwrap_or_default()), arg.value))
            .collect();
        for parameter in
            helper.parameters().into_iter().filter(|parameter| parameter.name != "self")
        {
            let value = match parameter.passing {
                Passing::Rest => Some(Value::Tuple(positional.by_ref().collect())),
                Passing::NamedRest => Some(Value::Map(std::mem::take(&mut named))),
                _ => {
                    let by_name =
                        named.iter().position(|(key, _)| *key == Value::str(parameter.name));
                    by_name
                        .map(|at| named.remove(at).1)
                        .or_else(|| positional.next())
                        .or_else(|| inner.value(parameter.default?))
                }
            };
            inner.set(parameter.name, value);
        }
        inner.block(helper.field("body")?);
        self.is_exact.set(false);
        inner.returned.take().flatten()
    }
}

fn is_fixture(function: Node) -> bool {
    function.is("function_definition") && function.decorator(&["fixture"]).is_some()
}
