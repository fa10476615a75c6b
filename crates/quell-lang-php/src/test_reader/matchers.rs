//! What each assertion of PHPUnit, Pest and Laravel checks.

use quell_core::test_model::Matcher::{self, *};
use quell_core::test_model::{Equality, Kind};

const UNORDERED: Matcher = Equals(Equality::Unordered);

/// PHPUnit's assertions, less `assert`. Most take the expected value first.
pub(super) fn of_phpunit(name: &str) -> Option<Matcher> {
    Some(match name {
        "Same" => Flipped(&Matcher::STRICT),
        "NotSame" | "NotEquals" => Flipped(&Not(&Matcher::STRICT)),
        "Equals" => Flipped(&Matcher::LOOSE),
        "EqualsCanonicalizing" => Flipped(&UNORDERED),
        "EqualsWithDelta" => Flipped(&Delta),
        "True" => Is(Kind::True),
        "False" => Is(Kind::False),
        "NotTrue" => Not(&Is(Kind::True)),
        "NotFalse" => Not(&Is(Kind::False)),
        "Null" => Matcher::NULL,
        "NotNull" => Not(&Matcher::NULL),
        "Empty" => Matcher::FALSY,
        "NotEmpty" => Truthy,
        "Count" => Flipped(&Length),
        "NotCount" => Flipped(&Not(&Length)),
        "GreaterThan" => Flipped(&Relation(">")),
        "GreaterThanOrEqual" => Flipped(&Relation(">=")),
        "LessThan" => Flipped(&Relation("<")),
        "LessThanOrEqual" => Flipped(&Relation("<=")),
        "Contains" | "ContainsEquals" => Relation("in"),
        "StringContainsString" | "ArrayHasKey" => Flipped(&Contains),
        "NotContains" | "StringNotContainsString" | "ArrayNotHasKey" => Flipped(&Not(&Contains)),
        "ArraySubset" => Flipped(&Subset),
        "StringStartsWith" => Flipped(&Relation("startswith")),
        "StringEndsWith" => Flipped(&Relation("endswith")),
        "MatchesRegularExpression" | "RegExp" => Flipped(&Matcher::MATCHES),
        "InstanceOf" | "Instanceof" => Flipped(&Matcher::TYPE),
        "NotInstanceOf" => Flipped(&Not(&Matcher::TYPE)),
        "MatchesSnapshot" | "MatchesJsonSnapshot" => Snapshot,
        "Throws" => Throws,
        _ => return of_type(name.strip_prefix("Is")?),
    })
}

/// Pest's expectations.
pub(super) fn of_pest(name: &str) -> Option<Matcher> {
    Some(match name {
        "toBe" => Matcher::STRICT,
        "toEqual" => Matcher::LOOSE,
        "toEqualCanonicalizing" => UNORDERED,
        "toEqualWithDelta" => Delta,
        "toMatchArray" | "toMatchObject" => Subset,
        "toBeTrue" => Is(Kind::True),
        "toBeFalse" => Is(Kind::False),
        "toBeNull" => Matcher::NULL,
        "toBeTruthy" => Truthy,
        "toBeFalsy" | "toBeEmpty" => Matcher::FALSY,
        "toHaveCount" | "toHaveLength" => Length,
        "toBeGreaterThan" => Relation(">"),
        "toBeGreaterThanOrEqual" => Relation(">="),
        "toBeLessThan" => Relation("<"),
        "toBeLessThanOrEqual" => Relation("<="),
        "toBeBetween" => Between,
        "toBeIn" => Relation("in"),
        "toContain" | "toContainEqual" => Contains,
        "toHaveKey" | "toHaveProperty" => Property,
        "toStartWith" => Relation("startswith"),
        "toEndWith" => Relation("endswith"),
        "toMatch" => Matcher::MATCHES,
        "toBeInstanceOf" => Matcher::TYPE,
        "toThrow" => Throws,
        "toMatchSnapshot" => Snapshot,
        _ => return of_type(name.strip_prefix("toBe")?),
    })
}

/// A type as `gettype` and older versions of PHPUnit spell it.
pub(super) fn of_type_name(name: &str) -> Option<Matcher> {
    of_type(match name {
        "integer" => "int",
        "boolean" => "bool",
        "double" => "float",
        other => other,
    })
}

fn of_type(name: &str) -> Option<Matcher> {
    let types = [
        "Array", "Bool", "Float", "Int", "Numeric", "Object", "String", "Iterable", "Callable",
        "Scalar",
    ];
    types.into_iter().find(|known| known.eq_ignore_ascii_case(name)).map(TypeNamed)
}

/// The assertions on a Laravel response or command, less `assert`.
pub(super) fn of_response(name: &str) -> Option<Matcher> {
    Some(match name {
        "Status" => On("status", &Matcher::EQUAL),
        "Ok" => On("status", &IsNumber(200.0)),
        "Created" => On("status", &IsNumber(201.0)),
        "Accepted" => On("status", &IsNumber(202.0)),
        "NoContent" => On("status", &IsNumber(204.0)),
        "BadRequest" => On("status", &IsNumber(400.0)),
        "Unauthorized" => On("status", &IsNumber(401.0)),
        "Forbidden" => On("status", &IsNumber(403.0)),
        "NotFound" => On("status", &IsNumber(404.0)),
        "MethodNotAllowed" => On("status", &IsNumber(405.0)),
        "Conflict" => On("status", &IsNumber(409.0)),
        "Unprocessable" => On("status", &IsNumber(422.0)),
        "TooManyRequests" => On("status", &IsNumber(429.0)),
        "Successful" => On("status", &Within(200.0, 299.0)),
        "ClientError" => On("status", &Within(400.0, 499.0)),
        "ServerError" => On("status", &Within(500.0, 599.0)),
        "ExactJson" => On("json", &Matcher::EQUAL),
        "Json" => On("json", &Subset),
        "JsonPath" => On("json", &Property),
        "JsonFragment" => On("json fragment", &Subset),
        "JsonStructure" => On("json structure", &Subset),
        "See" | "SeeText" => On("content", &Contains),
        "DontSee" | "DontSeeText" => On("content", &Not(&Contains)),
        _ => return None,
    })
}
