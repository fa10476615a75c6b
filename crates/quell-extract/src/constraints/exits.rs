//! The raises of a function, each with the conditions on the way to it.

use quell_core::source::{Atom, Block, Condition, Flow, Function, Handler, Raise};
use quell_core::watch::Point;

#[derive(Clone)]
pub(crate) enum Turn<'a> {
    /// The raise is inside the arm where the condition has this truth.
    Inside(&'a Condition, bool),
    /// The other arm of an earlier `if` leaves, so the condition has this truth.
    Past(&'a Condition, bool),
    Caught(&'a Handler),
    Entered(Point),
}

pub(crate) struct Exit<'a> {
    pub raise: &'a Raise,
    pub path: Vec<Turn<'a>>,
}

impl<'a> Exit<'a> {
    /// The turn that decides for the raise.
    pub(crate) fn last_turn(&self) -> Option<&Turn<'a>> {
        let is_decision = |turn: &&Turn| !matches!(turn, Turn::Entered(_));
        let mut decisions = self.path.iter().rev().filter(is_decision);
        let nearest = decisions.clone().next();
        match nearest {
            Some(Turn::Past(..)) => {
                decisions.find(|turn| !matches!(turn, Turn::Past(..))).or(nearest)
            }
            _ => nearest,
        }
    }

    /// The condition of the `if` around the raise, with the truth that leads to it.
    pub(crate) fn own_condition(&self) -> Option<(&'a Condition, bool)> {
        match self.last_turn()? {
            Turn::Inside(condition, truth) => Some((condition, *truth)),
            _ => None,
        }
    }

    /// Every atom on the way, with the truth that leads on.
    pub(crate) fn atoms(&self) -> impl Iterator<Item = (&'a Atom, bool)> {
        self.path.iter().flat_map(|turn| match turn {
            Turn::Inside(condition, truth) | Turn::Past(condition, truth) => {
                condition.atoms(*truth)
            }
            _ => Vec::new(),
        })
    }
}

pub(crate) fn exits_of(function: &Function) -> Vec<Exit<'_>> {
    let mut exits = Vec::new();
    follow(&function.body, &mut Vec::new(), &mut exits);
    exits
}

fn follow<'a>(block: &'a Block, path: &mut Vec<Turn<'a>>, exits: &mut Vec<Exit<'a>>) {
    let depth = path.len();
    path.extend(block.entry.map(Turn::Entered));
    let mut enter = |turn: Option<Turn<'a>>, inner: &'a Block, path: &mut Vec<Turn<'a>>| {
        let depth = path.len();
        path.extend(turn);
        follow(inner, path, exits);
        path.truncate(depth);
    };
    let mut raises = Vec::new();
    for flow in &block.flow {
        match flow {
            Flow::If { condition, then, otherwise } => {
                enter(Some(Turn::Inside(condition, true)), then, path);
                enter(Some(Turn::Inside(condition, false)), otherwise, path);
                if leaves(then) != leaves(otherwise) {
                    path.push(Turn::Past(condition, leaves(otherwise)));
                }
            }
            Flow::Loop { body, .. } => enter(None, body, path),
            Flow::Try { body, handlers } => {
                enter(None, body, path);
                handlers
                    .iter()
                    .for_each(|handler| enter(Some(Turn::Caught(handler)), &handler.body, path));
            }
            Flow::Raise(raise) => raises.push(Exit { raise, path: path.clone() }),
            Flow::Leave => {}
        }
    }
    exits.extend(raises);
    path.truncate(depth);
}

fn leaves(block: &Block) -> bool {
    block.flow.iter().any(|flow| match flow {
        Flow::Raise(_) | Flow::Leave => true,
        Flow::If { then, otherwise, .. } => leaves(then) && leaves(otherwise),
        Flow::Loop { .. } | Flow::Try { .. } => false,
    })
}

/// Every atom of every condition in a block.
pub(crate) fn atoms_of(block: &Block) -> Vec<&Atom> {
    let mut atoms = Vec::new();
    for flow in &block.flow {
        let (condition, blocks) = match flow {
            Flow::If { condition, then, otherwise } => (Some(condition), vec![then, otherwise]),
            Flow::Loop { condition, body } => (condition.as_ref(), vec![body]),
            Flow::Try { body, handlers } => {
                (None, handlers.iter().map(|handler| &handler.body).chain([body]).collect())
            }
            Flow::Raise(_) | Flow::Leave => continue,
        };
        atoms.extend(
            condition.into_iter().flat_map(|condition| condition.atoms(true)).map(|(atom, _)| atom),
        );
        atoms.extend(blocks.into_iter().flat_map(atoms_of));
    }
    atoms
}
