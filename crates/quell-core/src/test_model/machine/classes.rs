//! Named functions and classes: which are tests, and what they inherit.

use std::path::Path;

use super::Machine;
use super::declare::Declared;
use super::scope::Closure;
use crate::test_model::{
    Definition, Expr, Kind, Mark, Place, Role, StopKind, TestClass, folder_of, join_path,
};

impl Machine<'_> {
    /// Binds a function or class statement to its name.
    pub(super) fn define(&mut self, code: &Expr) {
        let scope = self.at.scope;
        let is_local = self.trace.test.is_some() && !self.scopes.is_outline(scope);
        let mut value = match code.kind() {
            Kind::Class if is_local => self.local_class(code),
            Kind::Class => self.close_class(code),
            _ => self.close(code),
        };
        if is_local && value.is(Kind::Closure) && self.closures[value.slot()].is_wrapped {
            let name = Expr::leaf(Kind::Name, code.text());
            self.settle(&value, &name);
            value = name;
        } else if !is_local && self.at.dead.is_none() {
            if let Some(reached) = self.under_guards(None) {
                self.closures[value.slot()]
                    .marks
                    .push((Mark::Stop(StopKind::Skipped, Some(reached.negated())), code.span()));
            }
            self.scopes.add_definition(scope, value.slot());
        }
        self.bind(code.text(), value, true);
    }

    fn close_class(&mut self, code: &Expr) -> Expr {
        let bases: Vec<Expr> =
            code.parts()[0].parts().iter().map(|base| self.evaluate(base)).collect();
        let (decorators, marks) = self.decorate(code.parts()[2].parts());
        let (slot, place) = (self.closures.len(), self.place(code.span()));
        let scope = self.scopes.open(self.at.scope, Some(slot));
        if self.scopes.module_of(scope) == 0 && self.trace.test.is_none() {
            let namespace = self.module().syntax.namespace.clone();
            self.classes.push(TestClass {
                name: code.text().to_owned(),
                namespace,
                line: place.line,
                bases: bases.clone(),
            });
        }
        self.closures.push(Closure {
            code: code.clone(),
            scope,
            decorators,
            marks,
            bases,
            is_wrapped: false,
            used: false,
        });
        // The body's own marks, such as `pytestmark`, gather on a suite that holds no tests.
        self.declared.push(Declared::default());
        let (outer, holder) = ((self.at.scope, self.at.parent), self.declared.len() - 1);
        let guards = std::mem::take(&mut self.at.guards);
        (self.at.scope, self.at.parent) = (scope, holder);
        self.execute(&code.parts()[1]);
        ((self.at.scope, self.at.parent), self.at.guards) = (outer, guards);
        let marks = self.declared[holder].marks.drain(..).map(|(mark, place)| (mark, place.span));
        self.closures[slot].marks.extend(marks);
        Expr::new(Kind::Class, code.text(), Vec::new(), code.span()).in_slot(slot)
    }

    /// A class made inside a test is input to the code under test, which may call any of its methods.
    pub(super) fn local_class(&mut self, code: &Expr) -> Expr {
        let effect = self.trace.last_effect.take();
        let class = self.close_class(code);
        let name = Expr::leaf(Kind::Name, code.text());
        let instance = self.trace.instance.replace(name.clone());
        for method in self.scopes.definitions(self.closures[class.slot()].scope) {
            if self.closures[method].code.is(Kind::Function) {
                self.settle(&Expr::leaf(Kind::Closure, "").in_slot(method), &name);
            }
        }
        self.trace.instance = instance;
        self.trace.last_effect = effect.or(Some(name.clone()));
        name
    }

    /// The value of `self`, `$this` or, with the text `super`, the same seen as its base class.
    pub(super) fn instance(&mut self, written: &Expr) -> Expr {
        let enclosing =
            self.scopes.chain(self.at.scope).find_map(|scope| self.scopes.class_of(scope));
        match (&self.trace.instance, enclosing) {
            (Some(instance), _) if written.text() != "super" || !instance.is(Kind::Instance) => {
                instance.clone()
            }
            (_, Some(class)) => written.clone().in_slot(class + 1),
            (_, None) => written.clone(),
        }
    }

    /// An instance's slot is one more than its class's, and zero when it has no class.
    pub(super) fn instance_member(&mut self, instance: &Expr, name: &str) -> Option<Expr> {
        let class = instance.slot().checked_sub(1)?;
        let skipped = usize::from(instance.text() == "super");
        let lineage = self.lineage(class);
        lineage[skipped..]
            .iter()
            .find_map(|&class| self.scopes.own(self.closures[class].scope, name).cloned())
    }

    pub(super) fn class_member(&mut self, class: usize, name: &str) -> Option<Expr> {
        self.instance_member(&Expr::of(Kind::Instance, []).in_slot(class + 1), name)
    }

    /// A class, then the base classes and traits that the project's test code defines.
    fn lineage(&mut self, class: usize) -> Vec<usize> {
        let mut lineage = vec![class];
        let mut next = 0;
        while let Some(&class) = lineage.get(next) {
            for position in 0..self.closures[class].bases.len() {
                let base = self.closures[class].bases[position].clone();
                let outer = std::mem::replace(&mut self.at.scope, self.closures[class].scope);
                let base =
                    if base.is(Kind::Import) { self.imported(&base).unwrap_or(base) } else { base };
                self.at.scope = outer;
                if base.is(Kind::Class) && !lineage.contains(&base.slot()) {
                    lineage.push(base.slot());
                    self.closures[class].bases[position] = base;
                }
            }
            next += 1;
        }
        lineage
    }

    /// Declares the tests, suites and hooks among the definitions of a file's top level.
    pub(super) fn declare_definitions(&mut self, top: usize) {
        if self.dialect.language() == crate::LanguageId::JavaScript {
            return;
        }
        self.declare_members(&[top], None);
        for scope in self.ambient_scopes().into_iter().filter(|&scope| scope != top) {
            let definitions = self.scopes.definitions(scope).into_iter();
            let hooks: Vec<_> =
                definitions.filter(|&one| self.closures[one].code.is(Kind::Function)).collect();
            for hook in hooks {
                if self.role(hook, false) == Role::Before {
                    self.declared[0].hooks.insert(0, (Role::Before, hook));
                }
            }
        }
        self.extend_file(top);
    }

    /// Gives the tests that are not methods the base classes that their file, or an ambient one, names.
    fn extend_file(&mut self, top: usize) {
        let (mut all_bases, mut all_groups) = (Vec::new(), Vec::new());
        let own = self.modules[0].path.clone();
        for (mark, place) in self.declared.iter().flat_map(|declared| &declared.marks) {
            let Mark::Extends { bases, groups, folders } = mark else { continue };
            let holds_file = |folder: &String| {
                Path::new(&*own).starts_with(join_path(folder_of(&place.file), folder))
            };
            if place.file == own || folders.iter().any(holds_file) {
                all_bases.extend_from_slice(bases);
                all_groups
                    .extend(groups.iter().map(|name| (Mark::Group(name.clone()), place.clone())));
            }
        }
        self.declared[0].marks.extend(all_groups);
        if all_bases.is_empty() {
            return;
        }
        let class = self.closures.len();
        let (code, scope) = (Expr::leaf(Kind::Class, ""), self.scopes.open(top, Some(class)));
        self.closures.push(Closure {
            code,
            scope,
            decorators: Vec::new(),
            marks: Vec::new(),
            bases: all_bases,
            is_wrapped: false,
            used: true,
        });
        self.declared[0].class = Some(class);
    }

    /// `scopes` are a class's own members and then the inherited ones, or just a file's.
    fn declare_members(&mut self, scopes: &[usize], class: Option<usize>) {
        for (depth, &scope) in scopes.iter().enumerate() {
            for definition in self.scopes.definitions(scope) {
                let code = self.closures[definition].code.clone();
                if scopes[..depth]
                    .iter()
                    .any(|&nearer| self.scopes.own(nearer, code.text()).is_some())
                {
                    continue;
                }
                let role = self.role(definition, class.is_some());
                match role {
                    Role::Before | Role::After => {
                        self.declared[self.at.parent].hooks.push((role, definition))
                    }
                    Role::Test | Role::Suite => self.declare_definition(definition, scope, class),
                    Role::Helper => {}
                }
            }
        }
    }

    fn declare_definition(&mut self, definition: usize, scope: usize, class: Option<usize>) {
        let code = self.closures[definition].code.clone();
        let place = self.place_of(definition, code.span());
        let lineage =
            if code.is(Kind::Class) { self.lineage(definition) } else { vec![definition] };
        let mut marks = Vec::new();
        for (depth, &owner) in lineage.iter().enumerate() {
            let is_inherited =
                |mark: &Mark| depth == 0 || !matches!(mark, Mark::Stop(StopKind::Undiscovered, _));
            let own = self.closures[owner].marks.iter().filter(|(mark, _)| is_inherited(mark));
            marks.extend(own.map(|(mark, span)| (mark.clone(), self.place_of(owner, *span))));
        }
        let current = self
            .scopes
            .own(scope, code.text())
            .filter(|value| matches!(value.kind(), Kind::Closure | Kind::Class));
        if current.is_none_or(|value| value.slot() != definition) {
            marks.push((Mark::Stop(StopKind::Shadowed, None), place.clone()));
        }
        self.closures[definition].used = true;
        let is_test = code.is(Kind::Function);
        let (name, body) = (code.text().to_owned(), is_test.then_some(definition));
        let index = self.add_declared(Declared {
            is_test,
            name,
            place,
            body,
            class,
            marks,
            ..Declared::default()
        });
        if !is_test && self.declared.len() < super::FUEL {
            let scopes: Vec<usize> =
                lineage.iter().map(|&class| self.closures[class].scope).collect();
            let outer = std::mem::replace(&mut self.at.parent, index);
            self.at.stack.push(definition);
            if self.at.stack.len() < 8 {
                self.declare_members(&scopes, Some(definition));
            }
            self.at.stack.pop();
            self.at.parent = outer;
        }
    }

    pub(super) fn role(&mut self, definition: usize, in_class: bool) -> Role {
        let is_class = self.closures[definition].code.is(Kind::Class);
        let lineage = if is_class { self.lineage(definition) } else { Vec::new() };
        let bases = lineage.iter().flat_map(|&class| &self.closures[class].bases);
        let ancestors: Vec<String> = bases.map(|base| base.name().to_owned()).collect();
        let settings = self.project.settings(self.reader, &self.modules[0].path);
        let Closure { code, decorators, scope, .. } = &self.closures[definition];
        let members = if is_class { self.scopes.definitions(*scope) } else { Vec::new() };
        let methods: Vec<&str> =
            members.iter().map(|&member| self.closures[member].code.text()).collect();
        self.dialect.role(&Definition {
            name: code.text(),
            is_class,
            in_class,
            decorators,
            ancestors: &ancestors,
            methods: &methods,
            settings: &settings,
        })
    }

    /// A place in the file that defines `closure`.
    pub(super) fn place_of(&self, closure: usize, span: crate::Span) -> Place {
        let module = &self.modules[self.scopes.module_of(self.closures[closure].scope)];
        Place { file: module.path.clone(), span, line: module.lines.line(span.start) }
    }
}
