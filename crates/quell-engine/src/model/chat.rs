//! Asking a model for one test, and telling it why the last one was refused.

use quell_core::plan::{Expectation, Script, TestPlan};
use quell_core::source::Access;
use quell_core::{Cancel, Files, Value};
use quell_extract::{Codebase, FunctionId};
use serde_json::json;

use super::Model;

const MAX_SOURCE_CHARS: usize = 6000;

const RULES: &str = "You write unit tests. Reply with one complete test file in one code block. \
    It holds its imports and one plain test, with no table of cases. It calls the real code and mocks none of it. \
    It uses no shell, network, environment variables, file deletion or eval.";

/// What a model is told. Nothing else of the project leaves the machine.
pub(crate) struct Brief<'a> {
    pub codebase: &'a Codebase,
    pub function: FunctionId,
    /// A test file that the new one will stand beside.
    pub test_file: &'a str,
    /// A call to start from.
    pub call: Option<&'a Script>,
    pub task: String,
}

pub(crate) struct Chat<'a> {
    model: &'a Model,
    cancel: &'a Cancel,
    messages: Vec<serde_json::Value>,
}

impl<'a> Chat<'a> {
    pub(crate) fn new(
        model: &'a Model,
        cancel: &'a Cancel,
        brief: &Brief,
        files: &dyn Files,
    ) -> Self {
        let Brief { codebase, function, test_file, task, .. } = brief;
        let file = &codebase.files[function.file].text;
        let span = codebase.function(*function).span;
        let source: String = span.text(&file.text).chars().take(MAX_SOURCE_CHARS).collect();
        let outline =
            codebase.language.print_tests(test_file, None, &[brief.outline()], files).text;
        let request = format!(
            "This is {} in {}:\n\n```\n{source}\n```\n\nStart from this test file, which shows the imports and the framework:\n\n```\n{outline}```\n\n{task}",
            codebase.display_name(*function),
            file.path,
        );
        let messages = vec![
            json!({"role": "system", "content": RULES}),
            json!({"role": "user", "content": request}),
        ];
        Self { model, cancel, messages }
    }

    /// The next test file, or why the model gave none.
    pub(crate) fn next(&mut self) -> Result<String, String> {
        let reply = self.model.ask(&self.messages, self.cancel)?;
        self.messages.push(json!({"role": "assistant", "content": reply}));
        Ok(code_in(&reply))
    }

    pub(crate) fn refuse(&mut self, evidence: &str) {
        let content =
            format!("That test was refused. {evidence}\nReply with the whole corrected file.");
        self.messages.push(json!({"role": "user", "content": content}));
    }
}

impl Brief<'_> {
    fn outline(&self) -> TestPlan {
        let function = self.codebase.function(self.function);
        let bare_call = || match (&function.access, &function.owner) {
            (Access::Path(path), _) => path.clone().call(Vec::new()),
            (_, Some(class)) => Value::New { class: class.clone(), args: Vec::new() },
            _ => Value::Null,
        };
        TestPlan {
            subject: self.codebase.display_name(self.function),
            behaviour: "works".to_owned(),
            notes: Vec::new(),
            script: self.call.cloned().unwrap_or_else(|| Script::of(&bare_call())),
            expectation: Expectation::DoesNotRaise,
        }
    }
}

/// The longest code block after any reasoning, or else the whole reply.
fn code_in(reply: &str) -> String {
    let answer = reply.rsplit("</think>").next().unwrap_or(reply);
    let blocks =
        answer.split("```").skip(1).step_by(2).filter_map(|block| Some(block.split_once('\n')?.1));
    format!("{}\n", blocks.max_by_key(|block| block.len()).unwrap_or(answer).trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_test_is_taken_from_among_the_prose() {
        let reply = "<think>```\nlong, long thoughts\n```</think>Run:\n```sh\npytest\n```\n```python\ndef test(): 1\n```\nDone.";
        assert_eq!(code_in(reply), "def test(): 1\n");
        assert_eq!(code_in("```js\ntest('cut short'"), "test('cut short'\n");
        assert_eq!(code_in("def test(): 1"), "def test(): 1\n");
    }
}
