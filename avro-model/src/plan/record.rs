//! Pairs the fields of two records.

use std::collections::HashMap;

use super::walk::{Edge, Walk};
use super::{Direction, FieldStep, Origin, Pass, RecordStep, Severity, Step, StepId, fields_of};
use crate::{Field, NodeId};

impl<D> Walk<'_, '_, D> {
    pub(super) fn record(&mut self, w: NodeId, r: NodeId) -> Step<D> {
        let (theirs, ours) = (fields_of(self.writer, w), fields_of(self.reader, r));
        let sources = match pair_fields(theirs, ours, self.direction) {
            Ok(sources) => sources,
            Err(field) => {
                let problem = format!(
                    "the aliases of field `{}` match several fields of the writer",
                    field.name
                );
                return self.fail((problem, "remove all but one of those aliases".to_owned()));
            }
        };
        self.mark_different(!sources.iter().copied().eq((0..theirs.len()).map(Some)));
        let mut targets = vec![None; theirs.len()];
        for (target, source) in sources.iter().enumerate() {
            source.inspect(|&source| targets[source] = Some(target));
        }
        if self.direction == Direction::Write {
            for (field, _) in theirs.iter().zip(&targets).filter(|(_, target)| target.is_none()) {
                let problem =
                    "the target schema has no such field, so its value would be lost".to_owned();
                let remedy =
                    "write in a version that has it, or opt in with `allow_loss`".to_owned();
                self.report(Severity::Drop, Some(&field.name), (problem, remedy));
            }
        }
        let passes = |range: std::ops::Range<usize>| {
            range
                .map(|i| Pass {
                    name: theirs[i].name.as_str().into(),
                    ty: theirs[i].ty,
                    mark: targets[i],
                })
                .collect()
        };

        let (mut fields, mut next, mut missing) = (Vec::with_capacity(ours.len()), 0, None);
        let mut adjacent = 0;
        for (field, source) in ours.iter().zip(sources) {
            let follows_on = source.is_none_or(|source| source == adjacent);
            adjacent = source.map_or(adjacent, |source| source + 1);
            let mut before = Box::default();
            let origin = match (source, &field.default) {
                (Some(source), _) => {
                    let step = self.child(theirs[source].ty, field.ty, Edge::Field(&field.name));
                    if source < next {
                        Origin::Marked(step)
                    } else {
                        before = passes(std::mem::replace(&mut next, source + 1)..source);
                        Origin::Next(step)
                    }
                }
                (None, Some(default)) => Origin::Default((self.keep)(default)),
                (None, None) => {
                    self.report_missing(field);
                    missing.get_or_insert(&field.name);
                    continue;
                }
            };
            fields.push(FieldStep {
                name: field.name.as_str().into(),
                is_same: false,
                follows_on,
                next_change: 0,
                before,
                origin,
            });
        }
        let has_marks = fields.iter().any(|field| matches!(field.origin, Origin::Marked(_)));
        match missing {
            Some(name) => Step::Fail(
                format!("the writer has no field `{name}`, and the reader no default for it")
                    .into(),
            ),
            None => Step::Record(RecordStep {
                fields: fields.into(),
                first_change: 0,
                has_marks,
                trailing: passes(next..theirs.len()),
            }),
        }
    }

    fn report_missing(&mut self, field: &Field) {
        let problem = match field.attributes.get("default") {
            Some(_) => "the writer has no such field, and the reader's default for it is invalid",
            None => "the writer has no such field, and the reader has no default for it",
        };
        let remedy = "give the reader's field a valid default, or an alias if it was renamed";
        self.report(
            Severity::Incompatible,
            Some(&field.name),
            (problem.to_owned(), remedy.to_owned()),
        );
    }
}

impl<D> RecordStep<D> {
    /// Fills in what is only known once the whole plan is: which fields need no resolution.
    pub(super) fn note_same(&mut self, is_same: impl Fn(StepId) -> bool) {
        self.first_change = self.fields.len();
        for (position, field) in self.fields.iter_mut().enumerate().rev() {
            field.is_same =
                matches!(field.origin, Origin::Next(step) | Origin::Marked(step) if is_same(step));
            field.next_change = self.first_change;
            if !(field.follows_on && field.is_same) {
                self.first_change = position;
            }
        }
    }
}

/// For each of the reader's fields, the position of the writer's field that fills it. The error is
/// a field whose aliases are ambiguous.
///
/// As in Java, an alias claims a writer's field before a reader's field of that name can: the old
/// name may since have been given to something else.
fn pair_fields<'r>(
    theirs: &[Field],
    ours: &'r [Field],
    direction: Direction,
) -> Result<Vec<Option<usize>>, &'r Field> {
    let mut unclaimed: HashMap<&str, usize> =
        theirs.iter().map(|field| &*field.name).zip(0..).collect();
    let renamed: Vec<bool> =
        ours.iter().map(|field| !unclaimed.contains_key(&*field.name)).collect();
    let mut sources = vec![None; ours.len()];
    for (index, field) in ours.iter().enumerate().filter(|&(index, _)| renamed[index]) {
        let mut found = field.aliases.iter().filter_map(|alias| unclaimed.remove(&**alias));
        sources[index] = found.next();
        if found.next().is_some() {
            return Err(field);
        }
    }
    if direction == Direction::Write {
        let targets: HashMap<&str, usize> =
            ours.iter().map(|field| &*field.name).zip(0..).collect();
        for field in theirs.iter().filter(|field| !targets.contains_key(&*field.name)) {
            let mut old_names = field.aliases.iter().filter_map(|alias| targets.get(&**alias));
            if let Some(&target) = old_names.find(|&&target| sources[target].is_none()) {
                sources[target] = unclaimed.remove(&*field.name);
            }
        }
    }
    for (source, field) in sources.iter_mut().zip(ours) {
        *source = source.or_else(|| unclaimed.remove(&*field.name));
    }
    Ok(sources)
}
