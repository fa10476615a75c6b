//! How a project writes its tests.

use heck::{ToLowerCamelCase, ToSnakeCase, ToUpperCamelCase};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Marker {
    Prefix,
    Annotation,
    Attribute,
}

pub(super) struct Habits {
    pub marker: Marker,
    is_snake_case: bool,
    /// `$this->`, `self::` or `static::`.
    pub asserter: &'static str,
    pub indent: String,
    pub is_final: bool,
}

impl Habits {
    /// Goes by the majority in `text`. With nothing to go by, Laravel's habits or PHPUnit's.
    pub fn of(text: &str, is_laravel: bool) -> Self {
        let count = |sign: &str| text.matches(sign).count();
        let methods = text.split("public function ").skip(1);
        let names = methods.filter_map(|rest| rest.split('(').next());
        let (snake, camel): (Vec<_>, Vec<_>) = names
            .filter(|name| !name.starts_with("__") && !["setUp", "tearDown"].contains(name))
            .partition(|name| !name.contains(char::is_uppercase));
        let snake = snake.iter().filter(|name| name.contains('_')).count();
        // Of equal counts the last wins, so each list ends with its default.
        let markers = [
            (count("@test\n") + count("@test ") + count("@test\r"), Marker::Annotation),
            (count("#[Test]"), Marker::Attribute),
            (count("function test"), Marker::Prefix),
        ];
        let asserters = ["static::", "self::", "$this->"];
        let member = text.lines().find(|line| line.trim_start().starts_with("public function "));
        let indent = member.map(|line| &line[..line.len() - line.trim_start().len()]);
        Self {
            marker: markers.iter().max_by_key(|it| it.0).map_or(Marker::Prefix, |it| it.1),
            is_snake_case: snake > camel.len() || is_laravel && camel.is_empty(),
            asserter: asserters
                .into_iter()
                .max_by_key(|asserter| count(&format!("{asserter}assert")))
                .unwrap_or_default(),
            indent: indent.filter(|indent| !indent.is_empty()).unwrap_or("    ").to_owned(),
            is_final: count("\nfinal class ") >= count("\nclass "),
        }
    }

    pub fn method_name(&self, words: &str) -> String {
        let words = words.replace(|c: char| !c.is_ascii_alphanumeric(), " ");
        let starts_well = words.trim_start().starts_with(char::is_alphabetic);
        match (self.marker == Marker::Prefix || !starts_well, self.is_snake_case) {
            (true, true) => format!("test_{}", words.to_snake_case()),
            (true, false) => format!("test{}", words.to_upper_camel_case()),
            (false, true) => words.to_snake_case(),
            (false, false) => words.to_lower_camel_case(),
        }
    }
}
