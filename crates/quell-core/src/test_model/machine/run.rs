//! Follows each declared test: once for each row, after its hooks and fixtures.

use rustc_hash::FxHashMap;

use super::call::parameter_name;
use super::{Machine, Position, Trace};
use crate::LanguageId;
use crate::test_model::{
    Expr, Kind, Mark, Mock, Origin, Place, Role, Run, Stop, StopKind, TestCase, Timing,
};

/// The most rows that stacked tables may multiply to. Beyond it, they are followed side by side.
const MAX_COMBINATIONS: usize = 64;

/// One row of a table, or one combination of the rows of several.
#[derive(Clone, Default)]
pub(super) struct Row {
    pub arguments: Vec<Expr>,
    pub marks: Vec<(Mark, Place)>,
}

impl Machine<'_> {
    pub(super) fn follow_tests(&mut self) -> Vec<TestCase> {
        for test in 0..self.declared.len() {
            let declared = &self.declared[test];
            if declared.is_test && declared.is_own && !declared.is_followed {
                self.follow_test(test);
            }
        }
        let mut tests = std::mem::take(&mut self.tests);
        tests.sort_by_key(|(index, test)| {
            (test.place.file != self.modules[0].path, test.place.span.start, *index)
        });
        let mut seen: FxHashMap<String, u32> = FxHashMap::default();
        let number = |(_, mut test): (usize, TestCase)| {
            test.repeat =
                *seen.entry(test.full_name()).and_modify(|count| *count += 1).or_insert(1);
            test
        };
        tests.into_iter().map(number).collect()
    }

    /// Reads each named function of the file that is not a test, as if it were one.
    pub(super) fn follow_helpers(&mut self) -> Vec<TestCase> {
        let mut helpers = Vec::new();
        let mut pending = vec![(0, None)];
        let bodies: rustc_hash::FxHashSet<usize> =
            self.declared.iter().filter_map(|declared| declared.body).collect();
        while let Some((scope, class)) = pending.pop() {
            for definition in
                self.scopes.definitions(scope).into_iter().filter(|one| !bodies.contains(one))
            {
                let closure = &self.closures[definition];
                if closure.code.is(Kind::Class) {
                    pending.push((closure.scope, Some(definition)));
                } else {
                    helpers.push((definition, class, closure.used));
                }
            }
        }
        helpers
            .into_iter()
            .map(|(helper, class, used)| self.follow_helper(helper, class, used))
            .collect()
    }

    fn follow_helper(&mut self, helper: usize, class: Option<usize>, used: bool) -> TestCase {
        let code = self.closures[helper].code.clone();
        let place = self.place_of(helper, code.span());
        self.declared.push(super::Declared::default());
        let holder = self.declared.len() - 1;
        let run = self.follow_alone(holder, class, |this| {
            this.trace.takes_done = true;
            this.invoke(helper, &[]);
        });
        let suite =
            class.map(|class| self.closures[class].code.text().to_owned()).into_iter().collect();
        let end_line = self.place_of(helper, crate::Span::at(code.span().end)).line;
        let name = code.text().to_owned();
        TestCase {
            suite,
            name,
            repeat: 1,
            place,
            end_line,
            groups: Vec::new(),
            focus: None,
            runs: vec![run],
            used,
        }
    }

    pub(super) fn follow_test(&mut self, test: usize) {
        self.declared[test].is_followed = true;
        let mut chain: Vec<usize> =
            std::iter::successors(Some(test), |&inner| self.declared[inner].parent).collect();
        chain.reverse();
        let class = self.declared[test].class.or(self.declared[0].class);
        let mut marks: Vec<(Mark, Place)> =
            chain.iter().flat_map(|&link| self.declared[link].marks.clone()).collect();
        let mut rows = Vec::new();
        self.follow_alone(test, class, |this| {
            marks.extend(this.fixture_tables(test));
            rows = this.rows(&marks);
        });
        let declarations = self.declared.len();
        let runs: Vec<Run> = (rows.into_iter())
            .map(|row| self.follow_alone(test, class, |this| this.follow_row(&chain, &marks, row)))
            .collect();
        let has_subtests = self.declared[declarations..]
            .iter()
            .any(|inner| inner.is_test && inner.parent == Some(test));
        let declared = &self.declared[test];
        let is_container = has_subtests && runs.iter().all(|run| run.assertions.is_empty());
        if !declared.is_own {
            return;
        }
        let suites =
            chain[..chain.len() - 1].iter().map(|&suite| self.declared[suite].name.clone());
        let module = self
            .modules
            .iter()
            .find(|module| module.path == declared.place.file)
            .unwrap_or(&self.modules[0]);
        let case =
            TestCase {
                suite: suites.filter(|name| !name.is_empty()).collect(),
                name: declared.name.clone(),
                repeat: 1,
                place: declared.place.clone(),
                end_line: module.lines.line(declared.place.span.end),
                groups: marks
                    .iter()
                    .filter_map(|(mark, _)| {
                        if let Mark::Group(name) = mark { Some(name.clone()) } else { None }
                    })
                    .collect(),
                focus: marks
                    .iter()
                    .find(|(mark, _)| matches!(mark, Mark::Only))
                    .map(|(_, place)| place.clone()),
                runs,
                used: true,
            };
        if is_container { self.containers.push(case) } else { self.tests.push((test, case)) }
    }

    /// Follows some code as a run of its own, and undoes what it assigned.
    fn follow_alone(
        &mut self,
        test: usize,
        class: Option<usize>,
        follow: impl FnOnce(&mut Self),
    ) -> Run {
        let instance =
            Expr::leaf(Kind::Instance, "this").in_slot(class.map_or(0, |class| class + 1));
        let trace = Trace { test: Some(test), instance: Some(instance), ..Trace::default() };
        let position =
            Position { parent: test, stack: self.at.stack.clone(), ..Position::default() };
        let (checkpoint, outer) = (
            self.scopes.checkpoint(),
            (std::mem::replace(&mut self.at, position), std::mem::replace(&mut self.trace, trace)),
        );
        follow(self);
        let run = self.finish_run();
        self.scopes.roll_back(checkpoint);
        (self.at, self.trace) = outer;
        run
    }

    fn follow_row(&mut self, chain: &[usize], marks: &[(Mark, Place)], row: Row) {
        let test = chain[chain.len() - 1];
        self.trace.run.row = (!row.arguments.is_empty()).then(|| {
            let values = row
                .arguments
                .iter()
                .map(|value| if value.is(Kind::Named) { &value.parts()[0] } else { value });
            Expr::of(Kind::List, values.cloned().collect::<Vec<_>>())
        });
        for named in row.arguments.iter().filter(|argument| argument.is(Kind::Named)) {
            self.trace.fields.insert(fixture_key(named.text()), named.parts()[0].clone());
        }
        (self.at.in_setup, self.at.test_line) = (true, Some(self.declared[test].place.line));
        for (mark, place) in marks.iter().chain(&row.marks) {
            self.start_with(mark, place);
        }
        for &suite in chain {
            self.trace.run.mocks.extend_from_slice(&self.declared[suite].mocks);
            self.trace.run.writes.extend_from_slice(&self.declared[suite].writes);
            self.follow_hooks(suite, Role::Before);
        }
        if let Some(body) = self.declared[test].body {
            let arguments = self.test_arguments(body, row.arguments);
            (self.at.in_setup, self.at.test_line) = (false, None);
            let act = self.act_of(|this| drop(this.invoke(body, &arguments)));
            self.name_the_act(0, &act);
        }
        (self.at.in_setup, self.at.test_line) = (true, Some(self.declared[test].place.line));
        chain.iter().rev().for_each(|&suite| self.follow_hooks(suite, Role::After));
    }

    fn start_with(&mut self, mark: &Mark, place: &Place) {
        match mark {
            Mark::Stop(kind, condition) => {
                self.trace.run.stops.extend(Stop::when(*kind, condition.clone(), place))
            }
            Mark::Checks(claims) => {
                self.at.in_setup = false;
                self.record_claims(claims.clone(), place.span, Timing::Now);
                self.at.in_setup = true;
            }
            Mark::Mocks(target) => {
                let origin =
                    Origin { place: place.clone(), test_line: place.line, ..Origin::default() };
                self.trace.run.mocks.push(Mock {
                    target: target.clone(),
                    expr: target.clone(),
                    origin,
                });
            }
            Mark::Uses(name) => drop(self.fixture(name)),
            Mark::Only
            | Mark::Group(_)
            | Mark::Extends { .. }
            | Mark::Table { .. }
            | Mark::Fixture { .. } => {}
        }
    }

    fn follow_hooks(&mut self, suite: usize, when: Role) {
        for (_, hook) in
            self.declared[suite].hooks.clone().into_iter().filter(|(role, _)| *role == when)
        {
            let arguments = self.test_arguments(hook, Vec::new());
            self.inline(hook, &arguments);
        }
    }

    /// A row's values, then what the runner supplies: fixtures by name, or a context such as `t` or `done`.
    fn test_arguments(&mut self, function: usize, mut arguments: Vec<Expr>) -> Vec<Expr> {
        let code = self.closures[function].code.clone();
        let parameters = code.parts()[0].parts();
        if self.dialect.language() == LanguageId::JavaScript {
            self.trace.takes_done |=
                parameters.get(arguments.len()).is_some_and(|parameter| parameter.is(Kind::Name));
            arguments.extend([Expr::leaf(Kind::Name, "t"), Expr::leaf(Kind::Name, "done")]);
        } else if self.dialect.language() == LanguageId::Python {
            for name in parameters.iter().map(parameter_name) {
                let is_given = arguments
                    .iter()
                    .any(|argument| argument.is(Kind::Named) && argument.text() == name);
                let value = if is_given { None } else { self.fixture(name) };
                arguments.extend(
                    value.map(|value| Expr::new(Kind::Named, name, vec![value], code.span())),
                );
            }
        }
        arguments
    }

    fn fixture(&mut self, name: &str) -> Option<Expr> {
        if let Some(known) = self.trace.fields.get(&fixture_key(name)) {
            return Some(known.clone());
        }
        let fixture = self.find_fixture(name)?;
        let unknown = Expr::leaf(Kind::Name, name);
        self.trace.fields.insert(fixture_key(name), unknown.clone());
        let param = self.trace.fields.get(&fixture_key(&format!("{name}.param"))).cloned();
        let request = param.map(|param| {
            Expr::of(Kind::Map, [Expr::of(Kind::Pair, [Expr::string("param"), param])])
        });
        let given =
            request.map(|request| Expr::new(Kind::Named, "request", vec![request], unknown.span()));
        let arguments = self.test_arguments(fixture, given.into_iter().collect());
        let value = self
            .inline(fixture, &arguments)
            .filter(|value| !value.is(Kind::Absent))
            .unwrap_or(unknown);
        self.trace.fields.insert(fixture_key(name), value.clone());
        Some(value)
    }

    fn find_fixture(&mut self, name: &str) -> Option<usize> {
        let instance = self.trace.instance.clone()?;
        let found = self
            .instance_member(&instance, name)
            .or_else(|| self.scopes.own(0, name).cloned())
            .or_else(|| self.ambient(name))?;
        let found = if found.is(Kind::Import) { self.imported(&found)? } else { found };
        (found.is(Kind::Closure) && self.fixture_params(found.slot()).is_some())
            .then(|| found.slot())
    }

    /// `None` unless the function is a fixture.
    pub(super) fn fixture_params(&self, closure: usize) -> Option<Option<&Expr>> {
        let mut marks = self.closures[closure].marks.iter();
        marks.find_map(|(mark, _)| {
            if let Mark::Fixture { params } = mark { Some(params.as_ref()) } else { None }
        })
    }

    /// The tables that a test gets from the fixtures it names.
    fn fixture_tables(&mut self, test: usize) -> Vec<(Mark, Place)> {
        let Some(body) =
            self.declared[test].body.filter(|_| self.dialect.language() == LanguageId::Python)
        else {
            return Vec::new();
        };
        let code = self.closures[body].code.clone();
        let table = |name: &str| {
            let fixture = self.find_fixture(name)?;
            let rows = self.fixture_params(fixture)??.clone();
            Some((
                Mark::Table { names: vec![format!("{name}.param")], rows },
                self.declared[test].place.clone(),
            ))
        };
        code.parts()[0].parts().iter().map(parameter_name).filter_map(table).collect()
    }

    /// The rows that these marks ask for. Without a table there is one, with no arguments.
    pub(super) fn rows(&mut self, marks: &[(Mark, Place)]) -> Vec<Row> {
        let mut tables: Vec<Vec<Row>> = Vec::new();
        for (mark, place) in marks {
            let Mark::Table { names, rows } = mark else { continue };
            let rows = self.table(names, rows, place);
            // PHPUnit runs a test for the rows of each of its providers in turn.
            match tables.last_mut().filter(|_| self.dialect.language() == LanguageId::Php) {
                Some(earlier) => earlier.extend(rows),
                None => tables.push(rows),
            }
        }
        let mut combined = vec![Row::default()];
        for rows in tables {
            let join = |one: &Row, other: &Row| Row {
                arguments: [one.arguments.as_slice(), &other.arguments].concat(),
                marks: [one.marks.as_slice(), &other.marks].concat(),
            };
            combined = if combined.len() == 1 || combined.len() * rows.len() <= MAX_COMBINATIONS {
                combined
                    .iter()
                    .flat_map(|one| rows.iter().map(move |other| join(one, other)))
                    .collect()
            } else {
                let with_first = combined.iter().map(|one| join(one, &rows[0]));
                with_first.chain(rows[1..].iter().map(|other| join(&combined[0], other))).collect()
            };
        }
        combined
    }

    fn table(&mut self, names: &[String], rows: &Expr, place: &Place) -> Vec<Row> {
        let source = self.provided(rows).unwrap_or_else(|| rows.clone());
        let Some(items) = self.items_of(&source) else {
            let any_row = Expr::new(Kind::Given, "item", vec![source], rows.span());
            let columns = (0..names.len().max(1)).map(|position| {
                Expr::of(Kind::Index, [any_row.clone(), Expr::number(position as f64)])
            });
            return vec![self.row(
                names,
                &Expr::of(Kind::List, columns.collect::<Vec<_>>()),
                true,
                place,
            )];
        };
        if items.is_empty() {
            return vec![Row {
                arguments: Vec::new(),
                marks: vec![(Mark::Stop(StopKind::EmptyTable, None), place.clone())],
            }];
        }
        items.iter().map(|item| self.row(names, item, names.len() != 1, place)).collect()
    }

    /// What a data provider gives, if `rows` is one or names one.
    fn provided(&mut self, rows: &Expr) -> Option<Expr> {
        let provider = match rows.kind() {
            Kind::Text => {
                let instance = self.trace.instance.clone()?;
                self.instance_member(&instance, rows.text())
                    .or_else(|| self.variable(rows.text()))
                    .or_else(|| self.ambient(rows.text()))?
            }
            Kind::Member if rows.parts()[0].is(Kind::Import) => {
                let class = self.imported(&rows.parts()[0])?;
                self.member(&class, rows.text(), rows.span())
            }
            _ => rows.clone(),
        };
        if provider.is(Kind::Closure) { self.invoke(provider.slot(), &[]) } else { Some(provider) }
    }

    fn row(&mut self, names: &[String], item: &Expr, is_tuple: bool, place: &Place) -> Row {
        // A label on a row is no part of it.
        let item = if item.is(Kind::Pair) { &item.parts()[1] } else { item };
        let is_marked = item.is(Kind::Call) && item.name() == "param";
        let marks = if is_marked { self.dialect.marks(item) } else { Vec::new() };
        let values: Vec<Expr> = match item.kind() {
            _ if is_marked => {
                item.arguments().iter().filter(|value| !value.is(Kind::Named)).cloned().collect()
            }
            Kind::List if is_tuple => item.parts().to_vec(),
            Kind::Map if self.dialect.language() == LanguageId::Php => {
                item.entries().map(|(_, value)| value.clone()).collect()
            }
            _ if names.len() > 1 => (0..names.len())
                .map(|position| self.index(item, &Expr::number(position as f64)))
                .collect(),
            _ => vec![item.clone()],
        };
        let named = names
            .iter()
            .zip(&values)
            .map(|(name, value)| Expr::new(Kind::Named, name, vec![value.clone()], value.span()));
        let arguments = if names.is_empty() { values.clone() } else { named.collect() };
        Row { arguments, marks: marks.into_iter().map(|mark| (mark, place.clone())).collect() }
    }
}

/// Fixtures share a map with the instance's fields, under names that no field can have.
fn fixture_key(name: &str) -> String {
    format!("@{name}")
}
