//! How natural a call is.

use quell_core::Value;
use quell_core::source::{Param, Type, Visibility};

use super::call::Call;
use super::maker::{Maker, is_required, is_rest};
use super::typed::admits;
use super::{PRIVATE_NAME, stock, weight};

const MAX_REST_ARGUMENTS: usize = 12;

impl Maker<'_> {
    /// Whether a call is worth a probe: one that would not hang, read the whole disk or fill a page.
    pub(crate) fn is_sensible(&self, call: &Call) -> bool {
        let function = call.entry.function;
        let is_silly = |(param, slot): (&Param, &Option<Value>)| match slot {
            Some(root @ Value::Str(text)) if text == "/" => {
                matches!(stock::by_name(&param.name).first(), Some(Value::TempPath(_)))
                    && self.hints(function).values_for(&param.name).all(|tested| tested != root)
            }
            Some(rest) if is_rest(param) => rest.length() > Some(MAX_REST_ARGUMENTS),
            other => other.as_ref().is_some_and(|value| self.stalling.contains(value)),
        };
        !self.codebase.function(function).params.iter().zip(&call.slots).any(is_silly)
    }

    /// How far a call is from what a person would write: few arguments, each plain and of the right sort.
    pub(crate) fn cost(&self, call: &Call) -> u32 {
        let palette = self.palette(call.entry.function);
        let params = &self.codebase.function(call.entry.function).params;
        let of_slot = |((slot, values), param): ((&Option<Value>, &Vec<Value>), &Param)| {
            let Some(value) = slot else { return 0 };
            let oddness =
                if is_required(param) { 0 } else { 4 } + if value.has_subject() { 6 } else { 0 };
            let is_of_declared_type = param.ty != Type::Unknown && admits(&param.ty, value);
            oddness
                + match values.iter().take(8).position(|known| known == value) {
                    Some(rank) => rank.min(4) as u32 + weight(value) / 3,
                    None => weight(value) + if is_of_declared_type { 3 } else { 5 },
                }
        };
        let receiver = call.receiver.as_ref().map_or(0, |receiver| {
            let class = call.entry.class.map(|class| &*self.codebase.class(class).symbol.name);
            let rank =
                class.and_then(|class| self.pool.of(class).position(|known| known == receiver));
            rank.map_or(8 + weight(receiver), |rank| rank.min(4) as u32 + weight(receiver) / 2)
        });
        let private = if self.codebase.visibility_of(call.entry) == Visibility::Public {
            0
        } else {
            PRIVATE_NAME
        };
        call.slots.iter().zip(palette.iter()).zip(params).map(of_slot).sum::<u32>()
            + receiver
            + private
            + call.drives.len() as u32
    }
}
