//! Reads single-object messages from schemas that the program holds itself.

use std::collections::BTreeMap;
use std::fmt;

use super::{Frame, Role, SchemaId, WireFormat};
use crate::{AvroType, Error, ErrorKind, Lend, Limits, Resolver, Result, Schema, try_schema_of};

/// The writers' schemas that a `T` can be read from, by fingerprint.
///
/// ```
/// use avro_runtime::wire::{SchemaStore, single_object_header};
///
/// let earlier = avro_runtime::schema_of::<i32>();
/// let mut message = single_object_header(earlier.fingerprint()).to_vec();
/// avro_runtime::encode(&7, &mut message)?;
///
/// let mut store = SchemaStore::<f64>::new()?;
/// store.add(earlier)?;
/// assert_eq!(store.decode(&message)?, 7.0);
/// # Ok::<(), avro_runtime::Error>(())
/// ```
pub struct SchemaStore<T> {
    resolvers: BTreeMap<u64, Resolver<T>>,
    limits: Limits,
}

impl<T: AvroType> SchemaStore<T> {
    /// A store with the schema of `T` itself.
    pub fn new() -> Result<Self> {
        Self::with_limits(Limits::new())
    }

    /// The same under other limits.
    pub fn with_limits(limits: Limits) -> Result<Self> {
        let mut store = Self { resolvers: BTreeMap::new(), limits };
        store.add(try_schema_of::<T>()?)?;
        Ok(store)
    }

    /// Adds a writer's schema. It fails if `T` cannot be read from it, or if it differs from one in
    /// the store only by logical types, which a fingerprint cannot tell apart.
    pub fn add(&mut self, writer: &Schema) -> Result<()> {
        let layout = |schema: &Schema| schema.graph().fingerprints(schema.root()).layout;
        match self.resolvers.get(&writer.fingerprint()) {
            None => drop(
                self.resolvers
                    .insert(writer.fingerprint(), Resolver::new(writer)?.with_limits(self.limits)),
            ),
            Some(known) if layout(known.writer()) == layout(writer) => {}
            Some(_) => {
                let message = "two schemas with different logical types have one fingerprint, so their messages cannot be told apart";
                return Err(Error::new(ErrorKind::Schema, message));
            }
        }
        Ok(())
    }

    /// Decodes a single-object message.
    #[inline]
    pub fn decode<'de>(&self, message: &'de [u8]) -> Result<T::Value>
    where
        T: Lend<'de>,
    {
        let Frame { id, body } = WireFormat::SINGLE_OBJECT.read(Role::Value, message, &())?;
        match id {
            SchemaId::Fingerprint(fingerprint)
                if let Some(resolver) = self.resolvers.get(&fingerprint) =>
            {
                resolver.decode(body)
            }
            _ => Err(Error::new(
                ErrorKind::NotFound,
                format_args!("the store has no schema with {id}"),
            )),
        }
    }
}

impl<T> fmt::Debug for SchemaStore<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SchemaStore")
            .field("fingerprints", &self.resolvers.keys())
            .finish_non_exhaustive()
    }
}
