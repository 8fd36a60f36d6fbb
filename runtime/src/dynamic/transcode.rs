//! Follows a plan from bytes of one schema to bytes of another.

use avro_model::plan::{Direction, Number, Origin, Plan, RecordStep, Step, StepId};

use super::validate::check_logical;
use crate::codec::number::Promoted;
use crate::codec::{Program, Reader, write};
use crate::{Error, Limits, Loss, Result, Schema};

/// Records of up to this many fields keep their marks on the stack.
const STACK_MARKS: usize = 64;

/// The way from one schema to another whose layout differs.
#[derive(Debug)]
pub(crate) struct Transcoding {
    program: Program<Box<[u8]>>,
    loss: Loss,
}

impl Transcoding {
    /// `None` if the bytes of `source` are already those of `target`.
    pub(crate) fn new(source: &Schema, target: &Schema, loss: Loss) -> Result<Option<Self>> {
        let program = Program::new(source, target, Direction::Write, Box::from)?;
        if loss == Loss::Refuse {
            program.plan().check_complete()?;
        }
        Ok((!program.is_same()).then_some(Self { program, loss }))
    }

    pub(crate) fn run(&self, datum: &[u8], limits: &Limits, out: &mut Vec<u8>) -> Result<()> {
        let Self { program, loss } = self;
        Reader::whole(datum, limits, |reader| {
            Transcoder { program, loss: *loss, reader, out }.value(Plan::<()>::ROOT)
        })
    }
}

struct Transcoder<'t, 'de> {
    program: &'t Program<Box<[u8]>>,
    loss: Loss,
    reader: &'t mut Reader<'de>,
    out: &'t mut Vec<u8>,
}

impl<'de> Transcoder<'_, 'de> {
    #[inline]
    fn value(&mut self, id: StepId) -> Result<()> {
        let program = self.program;
        match program.select(&program.plan()[id], self.reader)? {
            Step::Same(ty) => self.copy(|reader| program.skipper.skip(*ty, reader)),
            step => self.convert(step),
        }
    }

    /// Copies the bytes that `read` takes.
    #[inline(always)]
    fn copy(&mut self, read: impl FnOnce(&mut Reader<'de>) -> Result<()>) -> Result<()> {
        let start = self.reader.rest();
        read(self.reader).map(|()| self.copy_from(start))
    }

    /// Copies the bytes that were read since `start` was the rest.
    #[inline(always)]
    fn copy_from(&mut self, start: &[u8]) {
        self.out.extend_from_slice(&start[..start.len() - self.reader.rest().len()]);
    }

    fn convert(&mut self, step: &Step<Box<[u8]>>) -> Result<()> {
        match step {
            Step::Record(record) => self.record(record)?,
            Step::Array(items) => {
                self.blocks(|this, index| this.value(*items).map_err(|error| error.in_item(index)))?
            }
            Step::Map(values) => self.blocks(|this, _| {
                let key = this.reader.text()?;
                write::bytes(this.out, key.as_bytes());
                this.value(*values).map_err(|error| error.in_entry(key))
            })?,
            Step::Branch(branch, step) => {
                write::length(self.out, *branch);
                self.value(*step)?;
            }
            Step::Promote(from, to) => self.promote(*from, *to)?,
            Step::Rescale(step) => write::long(self.out, self.reader.rescaled(step)?),
            Step::Decimal(step) => self.reader.rescaled_decimal(step)?.write(step.size, self.out),
            Step::Enum(symbols) => write::length(
                self.out,
                self.reader.mapped_symbol(symbols, self.loss == Loss::Allow)?,
            ),
            Step::Verify(None) => self.copy(|reader| reader.text().map(drop))?,
            Step::Verify(Some(logical)) => {
                self.copy(|reader| check_logical(*logical, reader.bytes()?))?
            }
            Step::Same(_) | Step::Union(_) | Step::Fail(_) => unreachable!("`value` handles these"),
        }
        Ok(())
    }

    fn promote(&mut self, from: Number, to: Number) -> Result<()> {
        let number = self.reader.promoted(from)?;
        let rounded = if to == Number::Float { number.to_f32().into() } else { number.to_f64() };
        if let Promoted::Integer(exact) = number
            && self.loss == Loss::Refuse
            && rounded as i128 != i128::from(exact)
        {
            return Err(Error::value(format_args!(
                "{exact} would be rounded to {rounded}; `allow_loss` permits that"
            )));
        }
        match to {
            Number::Float => self.out.extend_from_slice(&number.to_f32().to_le_bytes()),
            _ => self.out.extend_from_slice(&rounded.to_le_bytes()),
        }
        Ok(())
    }

    fn blocks(&mut self, mut item: impl FnMut(&mut Self, usize) -> Result<()>) -> Result<()> {
        self.reader.check_stack()?;
        let mut done = 0;
        while let Some(count) = self.reader.block()? {
            write::length(self.out, count);
            (done..done + count).try_for_each(|index| item(self, index))?;
            done += count;
        }
        self.out.push(0);
        Ok(())
    }

    fn record(&mut self, record: &RecordStep<Box<[u8]>>) -> Result<()> {
        self.reader.enter_record()?;
        let (mut on_stack, mut on_heap);
        let marks: &mut [usize] = match record.fields.len() {
            _ if !record.has_marks => &mut [],
            ..=STACK_MARKS => {
                on_stack = [0; STACK_MARKS];
                &mut on_stack
            }
            fields => {
                on_heap = vec![0; fields];
                &mut on_heap
            }
        };
        // Unchanged fields are only passed over, and each run of them is copied at once.
        let mut run = self.reader.rest();
        for (position, field) in record.fields.iter().enumerate() {
            if let (Origin::Next(step), []) = (&field.origin, &*field.before)
                && let Step::Same(ty) = self.program.plan()[*step]
            {
                let skipped = self.program.skipper.skip(ty, self.reader);
                skipped.map_err(|error| error.in_field(&field.name))?;
                continue;
            }
            self.copy_from(run);
            if !field.before.is_empty() {
                self.program.skipper.pass(&field.before, marks, self.reader)?;
            }
            match &field.origin {
                Origin::Next(step) => self.value(*step),
                Origin::Marked(step) => {
                    let resume = self.reader.offset();
                    self.reader.seek(marks[position]);
                    self.value(*step).map(|()| self.reader.seek(resume))
                }
                Origin::Default(bytes) => {
                    self.out.extend_from_slice(bytes);
                    Ok(())
                }
            }
            .map_err(|error| error.in_field(&field.name))?;
            run = self.reader.rest();
        }
        self.copy_from(run);
        self.program.skipper.pass(&record.trailing, marks, self.reader)?;
        self.reader.leave_record()
    }
}
