//! Self-contained pages with no scripts. Every value is escaped, with no way to opt out.

use minijinja::Environment;
use serde::Serialize;

use crate::sanitize;

/// Fills in a template that extends `page`.
pub(crate) fn render(template: &str, context: impl Serialize) -> String {
    let mut environment = Environment::new();
    environment.set_trim_blocks(true);
    environment.set_lstrip_blocks(true);
    environment.set_undefined_behavior(minijinja::UndefinedBehavior::Strict);
    environment
        .set_formatter(|out, _, value| Ok(out.write_str(&sanitize::html(&value.to_string()))?));
    let shared = [
        ("page", include_str!("page.html")),
        ("diff", include_str!("diff.html")),
        ("prose", include_str!("prose.html")),
        ("style", include_str!("style.css")),
    ];
    for (name, source) in shared {
        environment.add_template(name, source).expect("the shared templates are valid");
    }
    environment.render_str(template, context).expect("the template fits its context") + "\n"
}
