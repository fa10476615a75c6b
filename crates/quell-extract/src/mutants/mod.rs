//! Wrong versions of the code: attacks, each constraint's violation, and small mutations.

mod attacks;
mod operators;
mod places;
mod results;
mod tree;
mod words;

use quell_core::watch::Hit;
use quell_core::{Edit, LineIndex, Span};
use rustc_hash::FxHashSet;

pub use places::Places;

use crate::{Breakage, Codebase, FunctionId, Target, targets};
use tree::Source;

/// The kind of wrong code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Attack {
    SuccessWithoutWrite,
    DropSideEffect,
    IgnorePermission,
    IgnoreFilter,
    IgnoreOrder,
    RejectEverything,
    AlwaysEmpty,
    DummyData,
    /// A constraint is broken.
    Violation,
    /// An operator, a literal, a condition or a statement is changed.
    Mutation,
    /// A function returns at once. It shows whether a test looks at all, and is too blunt to score.
    DoNothing,
}

#[derive(Clone, Debug)]
pub struct Mutant {
    pub attack: Attack,
    pub function: FunctionId,
    pub line: u32,
    pub breakage: Breakage,
    /// Marks of [`Places`]. Only a test that hits one can notice. With none, it acts on load.
    pub places: Vec<Hit>,
    /// The assertion that would stop it.
    pub advice: String,
}

/// A mutant before it is placed. In its advice, `FUNCTION` stands for the name of the function.
struct Draft {
    attack: Attack,
    edits: Vec<Edit>,
    summary: String,
    advice: String,
}

impl Draft {
    fn new(
        attack: Attack,
        edit: Edit,
        summary: impl Into<String>,
        advice: impl Into<String>,
    ) -> Self {
        Self { attack, edits: vec![edit], summary: summary.into(), advice: advice.into() }
    }
}

/// The mutants of one file in line order, no two of them alike.
pub fn mutants(codebase: &Codebase, places: &Places, file: usize) -> Vec<Mutant> {
    let text = &codebase.files[file].text;
    let Ok(tree) = (codebase.language.mutation_syntax().parse)(&text.path, &text.text) else {
        return Vec::new();
    };
    let source = Source::new(codebase, file);
    let lines = LineIndex::new(&text.text);
    let (ignored, targets): (Vec<Target>, Vec<Target>) =
        targets(codebase, file).into_iter().partition(|target| target.ignored.is_some());

    let mut drafts = Vec::new();
    source.visit(tree.root_node(), |node| {
        drafts.extend(attacks::drafts(&source, node));
        drafts.extend(results::drafts(&source, node));
        drafts.extend(operators::drafts(&source, node));
    });
    let place = |draft: Draft| {
        let function = source.function_at(draft.edits[0].span)?;
        let name = format!("`{}`", codebase.display_name(function));
        let triggers = codebase.entry_hit(function).into_iter().collect();
        Some(Mutant {
            attack: draft.attack,
            function,
            line: lines.line(draft.edits[0].span.start),
            places: places.around(file, &draft.edits)?,
            advice: draft.advice.replace("FUNCTION", &name),
            breakage: Breakage::new(file, draft.edits, draft.summary, triggers),
        })
    };
    let mut mutants: Vec<Mutant> = drafts.into_iter().filter_map(place).collect();
    mutants.extend(targets.iter().flat_map(|target| violations(codebase, places, target)));
    mutants.extend(codebase.functions_of(file).filter_map(|id| do_nothing(codebase, places, id)));

    let waived: Vec<Hit> = ignored
        .iter()
        .flat_map(|it| violations(codebase, places, it))
        .flat_map(|it| it.places)
        .collect();
    let is_waived = |mutant: &Mutant| {
        let guards = |target: &Target| {
            target.function == mutant.function
                && (mutant.line..=mutant.line + 1).contains(&target.constraint.line)
        };
        mutant.attack != Attack::DoNothing
            && (ignored.iter().any(guards) || mutant.places.iter().any(|it| waived.contains(it)))
    };
    mutants.retain(|mutant| !is_waived(mutant));
    // Of two that make the same edits, the one that says more stays.
    mutants.sort_by_key(|mutant| mutant.attack);
    let mut seen = FxHashSet::default();
    mutants.retain(|mutant| {
        let edits = &mutant.breakage.edits;
        edits.iter().any(|edit| edit.span.text(&text.text) != edit.text)
            && seen.insert(edits.clone())
    });
    mutants.sort_by_key(|mutant| mutant.line);
    mutants
}

fn violations(codebase: &Codebase, places: &Places, target: &Target) -> Vec<Mutant> {
    let (name, rule) = (&target.constraint.function, &target.constraint.description);
    let checks = target.checks.iter().filter(|_| !target.is_restatement);
    let mutants = checks.filter_map(|check| {
        let mut breakage = check.breakage.clone()?;
        breakage.summary = format!("{} ({rule})", breakage.summary);
        let is_in_body = codebase.entry_hit(target.function).is_some();
        let around = places.around(breakage.file, &breakage.edits).filter(|_| is_in_body);
        Some(Mutant {
            attack: Attack::Violation,
            function: target.function,
            line: target.constraint.line,
            places: around.unwrap_or_default(),
            advice: format!(
                "Assert that `{name}` {}; `quell find --fix` may write that test.",
                check.behaviour
            ),
            breakage,
        })
    });
    mutants.collect()
}

fn do_nothing(codebase: &Codebase, places: &Places, id: FunctionId) -> Option<Mutant> {
    let function = codebase.function(id);
    let edits = vec![function.early_return.clone()?];
    let triggers = codebase.entry_hit(id).into_iter().collect();
    let inside: Vec<Hit> = places.inside(id.file, function.span).collect();
    (!inside.is_empty()).then(|| Mutant {
        attack: Attack::DoNothing,
        function: id,
        line: function.line,
        breakage: Breakage::new(id.file, edits, "it does nothing", triggers),
        places: inside,
        advice: format!("Assert what `{}` returns or changes.", codebase.display_name(id)),
    })
}

/// From the first edit to the last.
pub fn extent(edits: &[Edit]) -> Span {
    let start = edits.iter().map(|edit| edit.span.start).min().unwrap_or_default();
    Span::new(start, edits.iter().map(|edit| edit.span.end).max().unwrap_or(start))
}
