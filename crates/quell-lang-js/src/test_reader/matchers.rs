//! What each matcher of the JavaScript assertion libraries checks.

use quell_core::test_model::Matcher::{self, *};
use quell_core::test_model::{Equality, Kind};

const UNDEFINED: Matcher = Is(Kind::Undefined);
const EXISTS: Matcher = Both(&Not(&Matcher::NULL), &Not(&UNDEFINED));

/// The matchers of jest, vitest, jasmine, jest-dom and Playwright.
pub(super) fn of_expect(name: &str) -> Option<Matcher> {
    Some(match name {
        "toBe" | "toStrictEqual" => Matcher::STRICT,
        "toEqual" => Matcher::EQUAL,
        "toMatchObject" => Subset,
        "toBeTruthy" => Truthy,
        "toBeFalsy" => Matcher::FALSY,
        "toBeTrue" => Is(Kind::True),
        "toBeFalse" => Is(Kind::False),
        "toBeNull" => Matcher::NULL,
        "toBeUndefined" => UNDEFINED,
        "toBeDefined" => Not(&UNDEFINED),
        "toBeGreaterThan" => Relation(">"),
        "toBeGreaterThanOrEqual" => Relation(">="),
        "toBeLessThan" => Relation("<"),
        "toBeLessThanOrEqual" => Relation("<="),
        "toBeCloseTo" => Places(2.0),
        "toBeOneOf" => Relation("in"),
        "toContain" | "toContainEqual" => Contains,
        "toMatch" => Matcher::MATCHES,
        "toHaveLength" | "toHaveCount" | "toHaveSize" => Length,
        "toHaveProperty" => Property,
        "toBeInstanceOf" | "toBeTypeOf" => Matcher::TYPE,
        "toThrow" | "toThrowError" => Throws,
        "toMatchSnapshot" | "toMatchInlineSnapshot" | "toMatchFileSnapshot" => Snapshot,
        "toHaveBeenCalled" | "toBeCalled" => Called,
        "toHaveBeenCalledOnce" => CalledOnce,
        "toHaveBeenCalledTimes" | "toBeCalledTimes" => CalledTimes,
        "toHaveBeenCalledWith" | "toBeCalledWith" => CalledWith,
        "toHaveBeenLastCalledWith" | "lastCalledWith" => LastCalledWith,
        "toHaveBeenCalledExactlyOnceWith" => CalledOnceWith,
        "toHaveText" => On("text", &Matcher::EQUAL),
        "toContainText" | "toHaveTextContent" => On("text", &Contains),
        "toHaveValue" => On("value", &Matcher::EQUAL),
        "toHaveURL" => On("url", &Matcher::EQUAL),
        "toHaveTitle" => On("title", &Matcher::EQUAL),
        _ => return None,
    })
}

/// The last word of a chai or Cypress chain.
pub(super) fn of_chai(name: &str) -> Option<Matcher> {
    Some(match name {
        "equal" | "equals" | "eq" | "eql" | "eqls" => Matcher::STRICT,
        "ok" => Truthy,
        "true" => Is(Kind::True),
        "false" => Is(Kind::False),
        "null" => Matcher::NULL,
        "undefined" => UNDEFINED,
        "exist" => EXISTS,
        "empty" => Empty,
        "above" | "gt" | "greaterThan" => Relation(">"),
        "least" | "gte" | "greaterThanOrEqual" => Relation(">="),
        "below" | "lt" | "lessThan" => Relation("<"),
        "most" | "lte" | "lessThanOrEqual" => Relation("<="),
        "within" => Between,
        "closeTo" | "approximately" => Delta,
        "oneOf" => Relation("in"),
        "include" | "includes" | "contain" | "contains" | "string" => Contains,
        "members" => Equals(Equality::Unordered),
        "match" | "matches" => Matcher::MATCHES,
        "length" | "lengthOf" => Length,
        "property" | "ownProperty" => Property,
        "a" | "an" | "instanceof" | "instanceOf" => Matcher::TYPE,
        "throw" | "throws" | "Throw" | "rejected" | "rejectedWith" => Throws,
        "fulfilled" => Not(&Throws),
        "called" => Called,
        "calledOnce" => CalledOnce,
        "callCount" => CalledTimes,
        "calledWith" | "calledWithExactly" => CalledWith,
        "calledOnceWith" | "calledOnceWithExactly" => CalledOnceWith,
        "text" => On("text", &Matcher::EQUAL),
        "value" => On("value", &Matcher::EQUAL),
        "status" => On("status", &Matcher::EQUAL),
        _ => return None,
    })
}

/// The functions of `node:assert`, chai's `assert`, `sinon.assert`, tap and AVA.
pub(super) fn of_assert(name: &str, is_strict: bool) -> Option<Matcher> {
    Some(match name {
        "equal" | "deepEqual" if is_strict => Matcher::STRICT,
        "equal" | "deepEqual" | "same" => Matcher::LOOSE,
        "strictEqual" | "deepStrictEqual" | "strictSame" | "is" => Matcher::STRICT,
        "notEqual" | "notDeepEqual" | "notStrictEqual" | "notDeepStrictEqual" | "not"
        | "notSame" | "strictNotSame" => Not(&Matcher::STRICT),
        "partialDeepStrictEqual" | "like" | "has" | "hasStrict" | "deepInclude" => Subset,
        "ok" | "isOk" | "assert" | "strict" | "truthy" => Truthy,
        "notOk" | "isNotOk" | "falsy" | "ifError" | "error" => Matcher::FALSY,
        "isTrue" | "true" => Is(Kind::True),
        "isFalse" | "false" => Is(Kind::False),
        "isNull" => Matcher::NULL,
        "isNotNull" => Not(&Matcher::NULL),
        "isUndefined" => UNDEFINED,
        "isDefined" => Not(&UNDEFINED),
        "exists" => EXISTS,
        "isEmpty" => Empty,
        "isNotEmpty" => Not(&Empty),
        "isAbove" => Relation(">"),
        "isAtLeast" => Relation(">="),
        "isBelow" => Relation("<"),
        "isAtMost" => Relation("<="),
        "closeTo" | "approximately" => Delta,
        "include" => Contains,
        "notInclude" => Not(&Contains),
        "sameMembers" | "sameDeepMembers" => Equals(Equality::Unordered),
        "match" | "regex" => Matcher::MATCHES,
        "doesNotMatch" | "notMatch" => Not(&Matcher::MATCHES),
        "lengthOf" => Length,
        "propertyVal" => Property,
        "instanceOf" | "typeOf" | "type" => Matcher::TYPE,
        "throws" | "rejects" | "throwsAsync" | "isRejected" => Throws,
        "doesNotThrow" | "doesNotReject" | "notThrows" | "resolves" => Not(&Throws),
        "snapshot" | "matchSnapshot" => Snapshot,
        "called" => Called,
        "notCalled" => Not(&Called),
        "calledOnce" => CalledOnce,
        "callCount" => CalledTimes,
        "calledWith" | "calledWithExactly" => CalledWith,
        "fail" => Fails,
        _ => return None,
    })
}
