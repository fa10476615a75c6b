use std::fs;
use std::time::Duration;

use quell_core::plan::{Expectation, Script, TestPlan};
use quell_core::runner::{RunContext, Runner, TestId, Toolchain, Trial, ViolatedFile, Violation};
use quell_core::source::Module;
use quell_core::{Arg, Edit, FileText, Language, MemoryFiles, Span, Symbol, Value};
use quell_lang_php::Php;
use tempfile::TempDir;

pub const COMPOSER: &str = r#"{"autoload": {"psr-4": {"Shop\\": "src/"}},
    "autoload-dev": {"psr-4": {"Shop\\Tests\\": "tests/"}}}"#;

const AUTOLOADER: &str = r"<?php spl_autoload_register(function ($class) {
    $path = dirname(__DIR__) . '/src/' . substr($class, 5) . '.php';
    if (str_starts_with($class, 'Shop') && is_file($path)) { require $path; }
});";

pub fn files(files: &[(&str, &str)]) -> MemoryFiles {
    [("composer.json", COMPOSER)].iter().chain(files).copied().collect()
}

pub fn lower(text: &str) -> Module {
    let mut modules = [Php.lower("src/Cart.php", text, &files(&[])).unwrap()];
    Php.link(&mut modules, &files(&[]));
    modules.into_iter().next().unwrap()
}

/// `(new Cart())->method(…)`
pub fn cart_call(method: &str, values: &[Value]) -> Value {
    let cart = Value::New { class: Symbol::new("Shop", "Cart"), args: Vec::new() };
    cart.member(method).call(values.iter().cloned().map(Arg::positional).collect())
}

pub fn plan(behaviour: &str, call: &Value, expectation: Expectation) -> TestPlan {
    let (subject, behaviour) = ("Cart.add".to_owned(), behaviour.to_owned());
    TestPlan { subject, behaviour, notes: Vec::new(), script: Script::of(call), expectation }
}

pub fn raises(class: &str, message: &str) -> Expectation {
    Expectation::Raises {
        error: Symbol::builtin(class),
        message: Some(message.into()),
        field: None,
    }
}

pub struct Project {
    pub folder: TempDir,
    files: MemoryFiles,
    pub command: Option<Vec<String>>,
}

impl Project {
    pub fn new(given: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        for (path, text) in [("vendor/autoload.php", AUTOLOADER)].iter().chain(given) {
            let path = folder.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let command = std::env::var("QUELL_TEST_PHPUNIT").ok();
        let command = command.map(|line| line.split(' ').map(str::to_owned).collect());
        Self { folder, files: files(given), command }
    }

    pub fn without_fork(mut self) -> Self {
        let mut command = self.command.unwrap_or(vec!["php".to_owned()]);
        command.insert(1, "-ddisable_functions=pcntl_fork".to_owned());
        self.command = Some(command);
        self
    }

    pub fn toolchain(&self) -> Box<dyn Toolchain> {
        let context = RunContext {
            root: self.folder.path().canonicalize().unwrap(),
            command: self.command.clone(),
            code_files: quell_core::Files::paths(&self.files).into(),
            ..RunContext::default()
        };
        Php.toolchain("", &context, &self.files).unwrap()
    }

    pub fn start(&self, watched: &[FileText]) -> Box<dyn Runner> {
        self.toolchain().start(0, watched).unwrap()
    }
}

pub fn trial(file: &str, names: &[&str]) -> Trial {
    let id = |name: &&str| TestId { file: file.to_owned(), name: name.to_string() };
    Trial {
        tests: names.iter().map(id).collect(),
        candidate_file: None,
        violation: None,
        stop_at_failure: false,
        timeout: Duration::from_secs(20),
    }
}

/// Replaces `old` in `src/Cart.php`.
pub fn violation(text: &str, old: &str, new: &str) -> Option<Violation> {
    let start = text.find(old).unwrap();
    let edits = vec![Edit::new(Span::new(start, start + old.len()), new)];
    let original = FileText::new("src/Cart.php", text);
    let files = vec![ViolatedFile { original, edits, function: None }];
    Some(Violation { files, acts_at_load: false })
}
