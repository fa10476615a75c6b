//! Mangled source files, doc comments and bug reports, through all that reads them. Nothing may panic.
//!
//! `QUELL_FUZZ_ROUNDS` asks for more rounds, and `QUELL_FUZZ_FOLDER` for other files than the examples.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use fastrand::Rng;
use quell_core::observation::Observation;
use quell_core::plan::{Expectation, Script, TestPlan};
use quell_core::runner::{ProbeBatch, RunError, Runner, Survey, Trial, TrialResult};
use quell_core::syntax::STACK_BYTES;
use quell_core::{Language, MemoryFiles, Symbol, Value};
use quell_engine::{Options, Project};
use quell_extract::{
    Codebase, Places, Samples, Search, custom_targets, mutants, suspects, targets,
};
use quell_lang_js::JavaScript;
use quell_lang_php::Php;
use quell_lang_python::Python;

const LARGEST_SEED_BYTES: usize = 12_000;

const CODE: &str = "é|😀|\u{feff}|\r\n|\n|\t|\\|'|\"|`|(|)|[|]|{|}|<|>|$|#|:|,|*|-|...|0x|1e999|\
    9223372036854775807|-9223372036854775808|\\u{110000}|\\x|\\N{|${|/**|*/|\x27\x27\x27|quell-ignore";
const DOCS: &str = "@param {|@param |@throws |@returns {|@example\n|Args:\n|Raises:\n|Returns\n---\n|\
    :param |:raises |>>> |must be |between |one of |at most |dict with |İ| and |array<|array{";
const REPORT: &str = "(|)|[|]|{|}|, |=|: |.|'|\"|“|`|é|İ|😀|\\|->|::|new |-|0|1.5|1e999|None| is |\
    99999999999999999999| returns | should be | should raise |Error| crashes | negative | empty |\
    \n  File \"|\", line 1, in |\n    at |\n#0 |Traceback (most recent call last):\n";

/// Every call is stopped, so a search only makes up its calls.
struct Idle;

impl Runner for Idle {
    fn survey(&mut self, _: &[String]) -> Result<Survey, RunError> {
        Ok(Survey::default())
    }

    fn probe(&mut self, batch: &ProbeBatch) -> Result<Vec<Observation>, RunError> {
        Ok(vec![Observation::default(); batch.probes.len()])
    }

    fn run(&mut self, _: &[Trial]) -> Result<Vec<TrialResult>, RunError> {
        Err(RunError::Cancelled)
    }
}

fn piece(rng: &mut Rng, pieces: &'static str) -> &'static str {
    rng.choice(Vec::from_iter(pieces.split('|'))).unwrap()
}

fn mangled(rng: &mut Rng, text: &str) -> String {
    let mut text = text.to_owned();
    for _ in 0..rng.usize(..8) {
        let stretch = |rng: &mut Rng| {
            let (start, longest) = (rng.usize(..=text.len()), [1, 4, 60][rng.usize(..3)]);
            text.floor_char_boundary(start)..text.floor_char_boundary(start + rng.usize(..longest))
        };
        let new = match rng.u8(..4) {
            0 => String::new(),
            1 => text[stretch(rng)].to_owned(),
            2 => piece(rng, DOCS).to_owned(),
            _ => piece(rng, CODE).to_owned(),
        };
        let old = stretch(rng);
        text.replace_range(old, &new);
    }
    text
}

fn read_source(language: &'static dyn Language, path: &str, text: &str, rng: &mut Rng) {
    let codebase = super::codebase(language, path, text);
    codebase.watched_text(0);
    let targets = [targets(&codebase, 0), custom_targets(&codebase, 0)].concat();
    let mutants = mutants(&codebase, &Places::new(&codebase, |_| true), 0);
    let checks = targets.iter().flat_map(|target| &target.checks);
    let breakages = checks.filter_map(|check| check.breakage.as_ref());
    for breakage in breakages.chain(mutants.iter().map(|mutant| &mutant.breakage)) {
        codebase.violation([breakage], false).files[0].text();
    }

    let files: MemoryFiles = [(path, text)].into_iter().collect();
    let samples = Samples::new(&codebase, &language.samples(path, text, &files));
    language.inspect(path, text, &files);
    let act = Value::Symbol(Symbol::builtin("f")).call(Vec::new());
    let (subject, behaviour, script) = ("f".to_owned(), "works".to_owned(), Script::of(&act));
    let plan = TestPlan {
        subject,
        behaviour,
        notes: Vec::new(),
        script,
        expectation: Expectation::DoesNotRaise,
    };
    language.print_tests(path, Some(text), &[plan], &files);

    if let Some(target) = rng.choice(&targets) {
        let search = Search {
            codebase: &codebase,
            samples: &samples,
            file: 0,
            test_file: path,
            is_wary: false,
        };
        let report = bug_report(rng, &codebase, target.function);
        suspects(&codebase, &report, |_| true);
        search.reproduce(target.function, &target.constraint, &report, &mut Idle).unwrap();
    }
}

fn bug_report(rng: &mut Rng, codebase: &Codebase, id: quell_extract::FunctionId) -> String {
    let function = codebase.function(id);
    let names = Vec::from_iter(function.params.iter().map(|it| &it.name).chain([&function.name]));
    let word = |_| {
        if rng.u8(..4) == 0 { rng.choice(&names).unwrap().as_str() } else { piece(rng, REPORT) }
    };
    format!("{}{}", function.name, (0..24).map(word).collect::<String>())
}

#[test]
fn nothing_that_is_read_causes_a_panic() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    let folder =
        std::env::var_os("QUELL_FUZZ_FOLDER").map_or(examples, Into::into).canonicalize().unwrap();
    let project = Project::open(&folder, Options::default()).unwrap();
    let languages: [&'static dyn Language; 3] = [&Python, &JavaScript, &Php];
    let seeds = languages.map(|language| {
        let paths = project.files().paths().iter().filter(|path| {
            project.root().join(path).starts_with(&folder) && language.is_written_in(path)
        });
        let files = paths.filter_map(|path| Some((path, project.files().read(path)?)));
        Vec::from_iter(files.filter(|(_, text)| (1..LARGEST_SEED_BYTES).contains(&text.len())))
    });
    let rounds = std::env::var("QUELL_FUZZ_ROUNDS").map_or(150, |rounds| rounds.parse().unwrap());
    let panics = |&round: &usize| {
        let mut rng = Rng::with_seed(round as u64);
        let (path, text) = rng.choice(&seeds[round % 3]).expect("each language has a file");
        let text = mangled(&mut rng, text);
        let read = AssertUnwindSafe(|| read_source(languages[round % 3], path, &text, &mut rng));
        catch_unwind(read).is_err()
    };
    let failed = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        thread.spawn_scoped(scope, || Vec::from_iter((0..rounds).filter(panics))).unwrap().join()
    });
    assert_eq!(failed.unwrap(), [0; 0], "these rounds panicked");
}
