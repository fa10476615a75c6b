//! The calls that tests, docs and code are seen to make.

mod expression;
mod interpreter;

use quell_core::source::Example;
use quell_core::source::doc_tags::DocComment;
use quell_core::syntax::{NodeExt, walk};
use quell_core::{Files, Value};

use self::interpreter::Interpreter;
use crate::literal::literal;
use crate::names::{File, Resolver};
use crate::{paths, syntax};

/// Code in docs is read as TypeScript, which takes in JavaScript too.
const DOCS_GRAMMAR: &str = "example.ts";

const FENCE_LANGUAGES: [&str; 9] =
    ["", "js", "javascript", "mjs", "cjs", "jsx", "ts", "typescript", "tsx"];

pub fn samples(path: &str, text: &str, files: &dyn Files) -> Vec<Value> {
    let resolver = Resolver::new(files);
    let is_prose = paths::is_markdown(path);
    let code = if is_prose { &fenced_code(text, true) } else { text };
    let Ok(tree) = syntax::parse(if is_prose { DOCS_GRAMMAR } else { path }, code) else {
        return Vec::new();
    };
    let file = File::new(path, code, tree.root_node(), &resolver);
    let mut found = Interpreter::run(&file, code, tree.root_node(), is_prose).found;
    walk(tree.root_node(), |node| {
        let comment = file.source(node);
        if node.kind() == "comment" && (comment.contains("@example") || comment.contains("```")) {
            for (code, _) in example_code(&DocComment::parse(comment, 1)) {
                let Ok(tree) = syntax::parse(DOCS_GRAMMAR, &code) else { continue };
                found.extend(Interpreter::run(&file, &code, tree.root_node(), true).found);
            }
        }
        true
    });
    found
}

/// The calls in a comment's examples that are followed by `// => literal`.
pub fn examples_with_results(file: &File, comment: &DocComment) -> Vec<Example> {
    let mut examples = Vec::new();
    for (code, first_line) in example_code(comment).into_iter().filter(|it| it.0.contains("=>")) {
        let Ok(tree) = syntax::parse(DOCS_GRAMMAR, &code) else { continue };
        for (statement, call) in Interpreter::run(file, &code, tree.root_node(), true).statements {
            let note = statement.next_sibling().or(statement.parts().pop());
            let mut notes =
                statement.children(&mut statement.walk()).chain(note).collect::<Vec<_>>();
            notes.retain(|note| note.kind() == "comment");
            let result = notes.first().and_then(|note| stated_result(note.text(&code)));
            let line = first_line + statement.line() - 1;
            examples.extend(result.map(|result| Example { call, result, line }));
        }
    }
    examples
}

fn stated_result(comment: &str) -> Option<Value> {
    let code = format!(
        "({})",
        comment.trim_start_matches(['/', ' ']).strip_prefix("=>")?.trim_end_matches(';')
    );
    let tree = syntax::parse(DOCS_GRAMMAR, &code).ok().filter(|it| !it.root_node().has_error())?;
    let value = syntax::first_part(syntax::first_part(tree.root_node())?)?;
    literal(value, &code, &|_| None).filter(Value::is_literal)
}

/// Each piece of code in a comment, with the line it starts on.
fn example_code(comment: &DocComment) -> Vec<(String, u32)> {
    let tagged = comment.tags_named(&["example"]).map(|tag| {
        (
            if tag.body.contains("```") { fenced_code(&tag.body, false) } else { tag.body.clone() },
            tag.line,
        )
    });
    let in_prose =
        comment.prose.contains("```").then(|| (fenced_code(&comment.prose, false), comment.line));
    in_prose.into_iter().chain(tagged).collect()
}

/// The code between fences, each line where it was.
fn fenced_code(markdown: &str, needs_language: bool) -> String {
    let mut code = String::new();
    let mut fence: Option<bool> = None;
    for line in markdown.lines() {
        match line.trim_start().strip_prefix("```") {
            Some(_) if fence.take().is_some() => code.push(';'),
            Some(info) => {
                let language = info.split_whitespace().next().unwrap_or_default().to_lowercase();
                fence = Some(FENCE_LANGUAGES[usize::from(needs_language)..].contains(&&*language));
            }
            None if fence == Some(true) => code.push_str(line),
            None => {}
        }
        code.push('\n');
    }
    code
}
