use quell_core::source::{Access, Block, Flow, Module, Raise, Type};
use quell_core::{Files, Language, apply_edits};
use quell_lang_js::JavaScript;

use crate::support::{files, shown};

/// The first file, lowered and linked with the others.
fn lower(texts: &[(&str, &str)]) -> Module {
    let files = files(texts);
    let lower = |(path, _): &(&str, &str)| {
        JavaScript.lower(path, &files.read(path).unwrap(), &files).unwrap()
    };
    let mut modules: Vec<Module> = texts.iter().map(lower).collect();
    JavaScript.link(&mut modules, &files);
    modules.swap_remove(0)
}

fn ways_in(path: &str, text: &str) -> String {
    let lines = lower(&[(path, text)]).functions.into_iter().map(|function| {
        let access = match &function.access {
            Access::Path(callee) => shown(callee),
            other => format!("{other:?}"),
        };
        let owner = function.owner.map(|owner| owner.name + ".").unwrap_or_default();
        format!("{owner}{}: {access}, {:?}\n", function.name, function.visibility)
    });
    lines.collect()
}

fn raises_in<'a>(block: &'a Block) -> Vec<&'a Raise> {
    let of = |flow: &'a Flow| match flow {
        Flow::Raise(raise) => vec![raise],
        Flow::If { then, otherwise, .. } => [raises_in(then), raises_in(otherwise)].concat(),
        Flow::Loop { body, .. } => raises_in(body),
        Flow::Try { body, handlers } => [raises_in(body), raises_in(&handlers[0].body)].concat(),
        Flow::Leave => Vec::new(),
    };
    block.flow.iter().flat_map(of).collect()
}

#[test]
fn es_modules_show_only_what_they_export() {
    insta::assert_snapshot!(ways_in(
        "src/cart.ts",
        "
        export default class Cart {
          constructor(private limit: number) {}
          static of() {}
          get total() { return 1; }
          add = () => { [].map(() => 1); };
          private check() {}
          #secret() {}
          *[Symbol.iterator]() {}
        }
        function helper() {}
        const inner = () => {};
        export { inner as outer };
        export const api = { run() {}, helper };
        function unused() {}
        export function createStore() { function dispatch() {} return { dispatch, reset() {} }; }
    "
    ));
}

#[test]
fn commonjs_and_prototypes_are_read() {
    let text = "
        ;(function () {
          function Node() { this.children = []; this.clear = function () {}; }
          Node.prototype = { append: function () {} };
          function Leaf() {}
          util.inherits(Leaf, Node);
          var proto = Leaf.prototype;
          proto.drop = function () {};
          Object.assign(Node.prototype, { walk() {} });
          module.exports = { Node, parse: function () {}, _raw() {} };
          exports.late = () => {};
        })();
    ";
    insta::assert_snapshot!(ways_in("lib/tree.js", text));
    let classes = lower(&[("lib/tree.js", text)]).classes;
    assert_eq!(classes[1].bases, [classes[0].symbol.clone()]);
}

#[test]
fn every_kind_of_refusal_has_a_removal() {
    let text = "import assert from 'node:assert';
function f(a, kind) {
  if (!a) throw new TypeError(`no ${kind} given`);
  assert(a > 1, 'too ' + 'small');
  switch (kind) { case 'x': break; default: throw 'unknown'; }
  try { a(); } catch (error) { if (error.fatal) throw error; }
  if (a.late) return Promise.reject(new RangeError('late'));
  if (a.stub) throw new Error('Not implemented');
  return new Promise((resolve, reject) => { if (a.bad) reject(new Error('bad')); });
}";
    let module = lower(&[("f.js", text)]);
    let raises = module.functions.iter().flat_map(|function| raises_in(&function.body));
    let lines = raises.map(|raise| {
        let without = apply_edits(text, [&raise.removal]);
        let class = raise.error.as_ref().map(|error| &error.name);
        format!(
            "{class:?} {:?}:{}\n",
            raise.message,
            without.lines().nth(raise.line as usize - 1).unwrap()
        )
    });
    insta::assert_snapshot!(lines.collect::<String>());
}

#[test]
fn parameters_take_types_from_signatures_docs_and_use() {
    let module = lower(&[
        (
            "a.ts",
            "import { Base } from './b'; import { MAX } from './index';
             interface Options extends Base { size?: number }
             /** @param {?Array.<string>} names */
             export function f(names, text, options, limit = MAX) { text.trim(); const { depth } = options; options.strict; }",
        ),
        ("index.ts", "export * from './b';"),
        ("b.ts", "export interface Base { mode: 'a' | 'b' } export const MAX = 2 * 5;"),
    ]);
    let params = &module.functions[0].params;
    assert_eq!(params[0].ty, Type::List(Box::new(Type::Str)));
    assert_eq!(params[1].used_as, [Type::Str]);
    assert_eq!(params[2].members, ["depth", "strict"]);
    assert_eq!(params[3].default, Some(quell_core::Value::Int(10)));
    let Type::Record(fields) = &module.aliases[0].1 else { panic!("{:?}", module.aliases) };
    let fields: Vec<_> = fields.iter().map(|field| (&*field.name, field.is_optional)).collect();
    assert_eq!(fields, [("mode", false), ("size", true)]);
}

#[test]
fn each_zod_rule_can_be_dropped_alone() {
    let text = "import { z } from 'zod';
const name = z.string().min(1);
export const User = z.object({
  name,
  age: z.number().int().positive().max(120).optional(),
  role: z.enum(['a', 'b']).default('a'),
  pets: z.array(z.object({ legs: z.number().min(0).optional() })).optional(),
});";
    let module = lower(&[("user.ts", text)]);
    let rules = module.functions.iter().flat_map(|function| &function.rules).map(|rule| {
        let without = apply_edits(text, &rule.removal);
        format!(
            "{} {:?}: {}\n",
            rule.field,
            rule.requirement,
            without.lines().nth(rule.line as usize - 1).unwrap().trim()
        )
    });
    insta::assert_snapshot!(rules.collect::<String>());
}

#[test]
fn a_syntax_error_stays_local() {
    let module = lower(&[(
        "a.ts",
        "interface Box<in out T> { item: T }\n\nexport function fine(a) { if (!a) throw new Error('no'); }",
    )]);
    assert_eq!(module.unread_lines, [1]);
    let fine = module.functions.iter().find(|function| function.name == "fine").unwrap();
    assert_eq!(raises_in(&fine.body).len(), 1);
}
