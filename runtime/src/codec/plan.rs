//! How a decoder learns what the writer's schema means for the value in front of it.

use avro_model::plan::{self, Direction, Step, StepId};

use super::skip::Skipper;
use super::{DecodeAs, Reader};
use crate::{ErrorKind, Result, Schema};

/// A resolution plan with what it takes to run it.
#[derive(Debug)]
pub(crate) struct Program<D> {
    plan: plan::Plan<D>,
    pub(crate) skipper: Skipper,
    is_same: bool,
}

impl<D> Program<D> {
    pub(crate) fn new<'r>(
        writer: &Schema,
        reader: &'r Schema,
        direction: Direction,
        keep: fn(&'r [u8]) -> D,
    ) -> Result<Self> {
        let plan = plan::Plan::new(writer, reader, direction, keep);
        plan.check_usable()?;
        let is_same = matches!(plan[plan::Plan::<D>::ROOT], Step::Same(_));
        Ok(Self { plan, skipper: Skipper::new(writer), is_same })
    }

    pub(crate) fn writer(&self) -> &Schema {
        &self.skipper.schema
    }

    #[inline(always)]
    pub(crate) fn plan(&self) -> &plan::Plan<D> {
        &self.plan
    }

    /// Whether the two schemas lay their data out alike.
    #[inline(always)]
    pub(crate) fn is_same(&self) -> bool {
        self.is_same
    }

    /// What `step` comes to for the next value, once the writer's union has chosen its branch.
    #[inline(always)]
    pub(crate) fn select<'p>(
        &'p self,
        step: &'p Step<D>,
        reader: &mut Reader<'_>,
    ) -> Result<&'p Step<D>> {
        match step {
            Step::Union(_) | Step::Fail(_) => self.select_branch(step, reader),
            step => Ok(step),
        }
    }

    #[inline(never)]
    fn select_branch<'p>(
        &'p self,
        step: &'p Step<D>,
        reader: &mut Reader<'_>,
    ) -> Result<&'p Step<D>> {
        let step = match step {
            Step::Union(branches) => &self.plan[branches[reader.branch(branches.len())?]],
            step => step,
        };
        match step {
            Step::Fail(why) => Err(reader.error(ErrorKind::Incompatible, why)),
            step => Ok(step),
        }
    }
}

impl Program<&'static [u8]> {
    /// The program that fills the Rust type whose schema is `reader`.
    pub(crate) fn reading(writer: &Schema, reader: &'static Schema) -> Result<Self> {
        Self::new(writer, reader, Direction::Read, |default| default)
    }

    #[inline(always)]
    pub(super) fn at(&self, id: StepId) -> Evolved<'_> {
        Evolved { program: self, step: &self.plan[id] }
    }

    /// The plan of a whole datum, unless it needs none.
    #[inline(always)]
    pub(crate) fn root(&self) -> Option<Evolved<'_>> {
        (!self.is_same).then(|| self.at(plan::Plan::<()>::ROOT))
    }
}

/// A step that fills a Rust type. Its defaults are `'static`, so borrowed values can point at them.
pub(crate) type TypedStep = Step<&'static [u8]>;

/// Either [`Same`] or a step of a plan. Decoders are generic over it, so each is written once.
pub trait Plan: Copy {
    /// False for [`Same`].
    const IS_EVOLVED: bool;

    /// The step, unless this is [`Same`].
    fn evolved(&self) -> Option<Evolved<'_>>;

    /// The plan for the items of this array or the values of this map.
    fn items(self) -> Self;

    /// Which of the reader's `count` branches takes the next value, and that value's plan.
    fn branch(self, count: usize, reader: &mut Reader<'_>) -> Result<(usize, Self)>;

    /// Reads a value by this plan.
    fn read<'de, M: DecodeAs<'de, T> + ?Sized, T>(self, reader: &mut Reader<'de>) -> Result<T>;

    /// Reads over `value` by this plan.
    fn read_into<'de, M: DecodeAs<'de, T> + ?Sized, T>(
        self,
        value: &mut T,
        reader: &mut Reader<'de>,
    ) -> Result<()>;
}

/// The data is laid out as the reader's own schema says.
#[derive(Clone, Copy, Debug)]
pub struct Same;

impl Plan for Same {
    const IS_EVOLVED: bool = false;

    #[inline(always)]
    fn evolved(&self) -> Option<Evolved<'_>> {
        None
    }

    #[inline(always)]
    fn items(self) -> Self {
        self
    }

    #[inline(always)]
    fn branch(self, count: usize, reader: &mut Reader<'_>) -> Result<(usize, Self)> {
        Ok((reader.branch(count)?, self))
    }

    #[inline(always)]
    fn read<'de, M: DecodeAs<'de, T> + ?Sized, T>(self, reader: &mut Reader<'de>) -> Result<T> {
        M::decode(reader, self)
    }

    #[inline(always)]
    fn read_into<'de, M: DecodeAs<'de, T> + ?Sized, T>(
        self,
        value: &mut T,
        reader: &mut Reader<'de>,
    ) -> Result<()> {
        M::decode_into(value, reader, self)
    }
}

/// One step of a plan.
#[derive(Clone, Copy, Debug)]
pub struct Evolved<'p> {
    pub(super) program: &'p Program<&'static [u8]>,
    pub(crate) step: &'p TypedStep,
}

impl Evolved<'_> {
    /// Whether [`select`](Self::select) gives this very step, whatever the data.
    #[inline(always)]
    pub(super) fn is_selected(self) -> bool {
        !matches!(self.step, Step::Union(_) | Step::Fail(_) | Step::Same(_))
    }

    /// The plan of the next value, unless it turns out to need none.
    #[inline(always)]
    pub(super) fn select(self, reader: &mut Reader<'_>) -> Result<Option<Self>> {
        let step = self.program.select(self.step, reader)?;
        Ok((!matches!(step, Step::Same(_))).then_some(Self { step, ..self }))
    }
}

impl Plan for Evolved<'_> {
    const IS_EVOLVED: bool = true;

    #[inline(always)]
    fn evolved(&self) -> Option<Evolved<'_>> {
        Some(*self)
    }

    #[inline(always)]
    fn items(self) -> Self {
        match self.step {
            Step::Array(items) | Step::Map(items) => self.program.at(*items),
            _ => wrong_step(),
        }
    }

    #[inline(always)]
    fn branch(self, _: usize, _: &mut Reader<'_>) -> Result<(usize, Self)> {
        match self.step {
            Step::Branch(branch, step) => Ok((*branch, self.program.at(*step))),
            _ => wrong_step(),
        }
    }

    #[inline]
    fn read<'de, M: DecodeAs<'de, T> + ?Sized, T>(self, reader: &mut Reader<'de>) -> Result<T> {
        match self.select(reader)? {
            Some(plan) => M::decode(reader, plan),
            None => M::decode(reader, Same),
        }
    }

    #[inline]
    fn read_into<'de, M: DecodeAs<'de, T> + ?Sized, T>(
        self,
        value: &mut T,
        reader: &mut Reader<'de>,
    ) -> Result<()> {
        match self.select(reader)? {
            Some(plan) => M::decode_into(value, reader, plan),
            None => M::decode_into(value, reader, Same),
        }
    }
}

/// A plan is made from the schema of the very type that follows it, so its steps fit whatever the
/// writer or the data may be.
#[cold]
#[inline(never)]
pub(crate) fn wrong_step() -> ! {
    unreachable!("a plan does not fit the type that it was made for")
}
