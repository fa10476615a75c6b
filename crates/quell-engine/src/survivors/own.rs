//! The survivors of `quell verify`, kept in `.quell/`.

use std::io;

use quell_extract::{Attack, Codebase, Mutant};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{Survivor, of_edits};
use crate::{Notice, Project};

const NAME: &str = "survivors.json";
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    format: u32,
    survivors: T,
}

pub(super) fn load(project: &Project, notices: &mut Vec<Notice>) -> Vec<Survivor> {
    let Some(stored) = project.load_state::<Stored<serde_json::Value>>(NAME) else {
        return Vec::new();
    };
    let survivors =
        serde_json::from_value(stored.survivors).ok().filter(|_| stored.format == FORMAT);
    survivors.unwrap_or_else(|| {
        let message = "is from another version of Quell; run `quell verify` again".to_owned();
        let notice = Notice::about(&format!(".quell/{NAME}"), message);
        notices.extend((!notices.contains(&notice)).then_some(notice));
        Vec::new()
    })
}

/// Takes each mutant with whether it survived. What this run did not judge is kept, unless it is stale.
pub(crate) fn store<'a>(
    project: &Project,
    codebase: &Codebase,
    judged: impl Iterator<Item = (&'a Mutant, bool)>,
) -> io::Result<()> {
    // A violation is a constraint of `find` already.
    let judged: Vec<(Survivor, bool)> = judged
        .filter(|(mutant, _)| mutant.attack != Attack::Violation)
        .filter_map(|(Mutant { breakage, .. }, has_survived)| {
            Some((
                of_edits("quell verify", codebase, breakage.file, &breakage.edits)?,
                has_survived,
            ))
        })
        .collect();
    let renewed: FxHashSet<_> =
        judged.iter().map(|(it, _)| (&it.file, &it.function, &it.after)).collect();
    let mut survivors = load(project, &mut Vec::new());
    survivors.retain(|old| {
        !codebase.language.is_written_in(&old.file)
            || (!renewed.contains(&(&old.file, &old.function, &old.after))
                && old.place(codebase).is_some())
    });
    survivors.extend(judged.into_iter().filter(|(_, has_survived)| *has_survived).map(|it| it.0));
    project.store_state(NAME, &Stored { format: FORMAT, survivors })
}
