//! The schema of a Rust type: what is known at compile time, and the text assembled on first use.

mod checks;
mod definitions;
mod layout;
mod name_buffer;

use std::collections::BTreeMap;
use std::sync::{PoisonError, RwLock};

pub use self::checks::{has_distinct_name, is_distinct_branch};
pub use self::definitions::{Definition, Definitions, FieldDefinition};
pub use self::layout::{Field, Type, TypeName};
pub use self::name_buffer::NameBuffer;
use crate::codec::{Json, Wire};
use crate::{AvroType, Compatibility, Result, Schema};

type Describe = fn(&mut Definitions) -> Json;

/// The schema of `T`, built on first use and kept for the life of the program.
///
/// # Panics
///
/// If `T` is derived and has no valid schema for a reason that the compiler cannot see, such as
/// two different types of one name deep inside it. [`try_schema_of`] returns that as an error.
///
/// ```
/// assert_eq!(avro_runtime::schema_of::<Option<i64>>().json(), r#"["null","long"]"#);
/// ```
#[track_caller]
pub fn schema_of<T: AvroType + ?Sized>() -> &'static Schema {
    match try_schema_of::<T>() {
        Ok(schema) => schema,
        Err(error) => panic!("{error}"),
    }
}

/// [`schema_of`] without the panic.
pub fn try_schema_of<T: AvroType + ?Sized>() -> Result<&'static Schema> {
    let name = std::any::type_name::<T>();
    cached(T::Codec::describe)
        .map_err(|error| error.context(format_args!("`{name}` has no valid schema")))
}

/// Keyed by the function's address, because a `static` in a generic impl would be shared by all
/// instantiations and `TypeId` needs `'static`. Two functions share an address only if they are the
/// same code, and a function with two addresses merely has its schema built twice.
fn cached(describe: Describe) -> Result<&'static Schema> {
    static SCHEMAS: RwLock<BTreeMap<usize, &'static Schema>> = RwLock::new(BTreeMap::new());
    let key = describe as usize;
    if let Some(schema) = SCHEMAS.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
        return Ok(schema);
    }
    let schema = Definitions::assemble(describe)?;
    let mut schemas = SCHEMAS.write().unwrap_or_else(PoisonError::into_inner);
    Ok(schemas.entry(key).or_insert_with(|| Box::leak(Box::new(schema))))
}

/// For a test: panics, with every reason, unless the schema of `T` keeps `level` against the
/// texts of its earlier versions, oldest first.
///
/// ```
/// use avro_runtime::{Compatibility, assert_compatible};
///
/// assert_compatible::<Option<i64>>(Compatibility::Backward, &[r#""int""#]);
/// ```
#[track_caller]
pub fn assert_compatible<T: AvroType + ?Sized>(level: Compatibility, earlier: &[&str]) {
    let history: Result<Vec<Schema>, _> = earlier.iter().map(|text| Schema::parse(text)).collect();
    let checked: Result<()> = history
        .map_err(Into::into)
        .and_then(|history| Ok(level.check(schema_of::<T>(), &history)?));
    if let Err(error) = checked {
        panic!("`{}` is not {level} compatible: {error}", std::any::type_name::<T>());
    }
}
