//! Code in docs: interactive sessions and code blocks.

use super::Line;

/// What follows one `>>>`.
pub struct Prompt {
    pub code: String,
    pub output: String,
    pub line: u32,
}

pub fn prompts(lines: &[Line]) -> Vec<Prompt> {
    let mut prompts: Vec<Prompt> = Vec::new();
    let mut is_open = false;
    for line in lines {
        let unprompted = |code: &str| format!("{}\n", code.strip_prefix(' ').unwrap_or(code));
        if let Some(code) = line.text.strip_prefix(">>>") {
            prompts.push(Prompt {
                code: unprompted(code),
                output: String::new(),
                line: line.number,
            });
            is_open = true;
        } else if line.text.is_empty() || line.text.starts_with("```") {
            is_open = false;
        } else if let Some(prompt) = prompts.last_mut().filter(|_| is_open) {
            match line.text.strip_prefix("...").filter(|_| prompt.output.is_empty()) {
                Some(code) => prompt.code.push_str(&unprompted(code)),
                None => prompt.output.push_str(&unprompted(line.text)),
            }
        }
    }
    prompts
}

/// The Python of fenced and reST blocks, less those that are sessions.
pub fn code_blocks(lines: &[Line]) -> Vec<String> {
    let is_python =
        |language: &str| language.is_empty() || language.trim_start_matches('{').starts_with("py");
    let mut blocks = Vec::new();
    let mut rest = lines;
    while let [line, after @ ..] = rest {
        let directive =
            line.text.strip_prefix(".. ").and_then(|directive| directive.split_once("::"));
        let indented = || {
            after
                .iter()
                .take_while(|next| next.text.is_empty() || next.indent > line.indent)
                .count()
        };
        let (length, skipped, is_wanted) = match (line.text.strip_prefix("```"), directive) {
            (Some(language), _) => {
                let length = after.iter().take_while(|next| !next.text.starts_with("```")).count();
                (length, 1, is_python(language.trim()))
            }
            (_, Some((name, language))) if name.contains("code") => {
                (indented(), 0, is_python(language.trim()))
            }
            (_, None)
                if line.text.ends_with("::") || matches!(line.text, "Example:" | "Examples:") =>
            {
                (indented(), 0, true)
            }
            _ => (0, 0, false),
        };
        let block: Vec<&Line> = after[..length]
            .iter()
            .filter(|line| !line.text.is_empty() && !line.text.starts_with([':', '`']))
            .collect();
        if is_wanted && !block.iter().any(|line| line.text.starts_with(">>>")) {
            let margin = block.iter().map(|line| line.indent).min().unwrap_or(0);
            blocks.push(
                block
                    .iter()
                    .map(|line| " ".repeat(line.indent - margin) + line.text + "\n")
                    .collect(),
            );
        }
        rest = &after[(length + skipped).min(after.len())..];
    }
    blocks
}
