//! The same code in every language gives the same constraints.

mod comments;
mod docs;
mod fuzz;
mod guards;

use quell_core::{FileText, Language, MemoryFiles};
use quell_extract::{Codebase, SourceFile, targets};
use quell_lang_js::JavaScript;
use quell_lang_php::Php;
use quell_lang_python::Python;

struct Case {
    python: &'static str,
    javascript: &'static str,
    php: &'static str,
    /// Each constraint's kind, function and description, and how many violations it has.
    expected: &'static [&'static str],
}

fn check(case: Case) {
    let php = format!("<?php\nnamespace Shop;\n{}", case.php);
    let sources: [(&'static dyn Language, &str, &str); 4] = [
        (&Python, "src/shop.py", case.python),
        (&JavaScript, "src/shop.js", case.javascript),
        (&JavaScript, "src/shop.ts", case.javascript),
        (&Php, "src/shop.php", &php),
    ];
    let mut differences = Vec::new();
    for (language, path, clean) in sources {
        let saved =
            format!("\u{feff}{}", clean.trim_end().replace("    ", "\t").replace('\n', "\r\n"));
        for text in [clean, &saved] {
            let found = constraints(language, path, text);
            if found != case.expected {
                differences.push(format!("{path}: {found:#?}"));
            }
        }
    }
    differences.dedup();
    assert!(differences.is_empty(), "expected {:#?}\n{}", case.expected, differences.join("\n"));
}

fn codebase(language: &'static dyn Language, path: &str, text: &str) -> Codebase {
    let files: MemoryFiles = [(path, text)].into_iter().collect();
    let mut modules = [language.lower(path, text, &files).unwrap()];
    language.link(&mut modules, &files);
    let [module] = modules;
    Codebase::new(language, vec![SourceFile { text: FileText::new(path, text), module }])
}

fn constraints(language: &'static dyn Language, path: &str, text: &str) -> Vec<String> {
    let codebase = codebase(language, path, text);
    assert_eq!(codebase.files[0].module.unread_lines, [0; 0], "{path}");
    let stated = targets(&codebase, 0).into_iter().filter(|target| !target.is_restatement);
    stated
        .map(|target| {
            let constraint = target.constraint;
            let description = constraint.description.replace('"', "'").replace("None", "null");
            let ignored =
                target.ignored.map(|reason| format!(", ignored: {reason}")).unwrap_or_default();
            // Descriptions of other guards quote the code, and so differ by language.
            let description =
                if description.starts_with("raises") { "raises" } else { &description };
            format!(
                "{:?} {}: {description} ({}{ignored})",
                constraint.kind,
                constraint.function,
                target.checks.len()
            )
        })
        .collect()
}
