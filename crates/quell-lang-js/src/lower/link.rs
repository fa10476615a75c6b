//! What needs several files: the fields that a record inherits.

use std::collections::HashMap;

use quell_core::source::{Module, Param, Type};

/// How long a chain of `extends` is followed, which also ends a cycle.
const MAX_DEPTH: u32 = 6;

type Records = HashMap<String, Vec<Param>>;

pub fn link(modules: &mut [Module]) {
    let aliases = modules.iter().flat_map(|module| &module.aliases);
    let records: Records = aliases
        .filter_map(|(name, ty)| match ty {
            Type::Record(fields) => Some((name.clone(), fields.clone())),
            _ => None,
        })
        .collect();
    for module in modules {
        module.aliases.iter_mut().for_each(|(_, ty)| complete(ty, &records, MAX_DEPTH));
        for function in &mut module.functions {
            inherit(&mut function.params, &records, MAX_DEPTH);
            complete(&mut function.returns, &records, MAX_DEPTH);
        }
    }
}

fn complete(ty: &mut Type, records: &Records, depth: u32) {
    match ty {
        Type::Record(fields) => inherit(fields, records, depth),
        Type::List(item) | Type::Set(item) | Type::Map(_, item) => complete(item, records, depth),
        Type::Union(parts) | Type::Tuple(parts) => {
            parts.iter_mut().for_each(|part| complete(part, records, depth));
        }
        _ => {}
    }
}

/// Replaces each field with no name by the fields of the record that its type names.
fn inherit(fields: &mut Vec<Param>, records: &Records, depth: u32) {
    let (bases, mut own): (Vec<Param>, _) = fields.drain(..).partition(|it| it.name.is_empty());
    own.iter_mut().for_each(|field| complete(&mut field.ty, records, depth));
    for base in bases.into_iter().filter(|_| depth > 0) {
        let Type::Named(symbol) = base.ty else { continue };
        let mut inherited = records.get(&symbol.name).cloned().unwrap_or_default();
        inherit(&mut inherited, records, depth - 1);
        inherited.retain(|field| own.iter().chain(&*fields).all(|it| it.name != field.name));
        fields.append(&mut inherited);
    }
    fields.append(&mut own);
}
