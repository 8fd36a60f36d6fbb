//! Maps. They are written in key order, so equal maps give equal bytes.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;

use super::array::{reserve_announced, write_block};
use super::{DecodeAs, Definitions, Depth, EncodeAs, Json, Plan, Reader, Same, Str, Wire, Wrapped};
use crate::{AvroType, Error, Lend, Limits, Result, Type};

/// From this many entries on, building a tree from a list beats inserting one by one.
const BULK_ENTRIES: usize = 8;

/// A map of `M`, whose keys are written by `K`.
#[derive(Debug)]
pub struct Map<M, K = Str>(PhantomData<(M, K)>);

/// A marker that writes a string, as the key of a map must be.
#[diagnostic::on_unimplemented(message = "the keys of an Avro map must be strings")]
pub trait TextKey {}

impl TextKey for Str {}
impl<M: TextKey> TextKey for Wrapped<M> {}

impl<M: Wire, K> Wire for Map<M, K> {
    const TYPE: Type = Type::Map(&M::TYPE);

    fn describe(definitions: &mut Definitions) -> Json {
        Json::object([("type", "map".into()), ("values", M::describe(definitions))])
    }
}

/// Places `error` in the entry whose encoding starts `entry`.
#[cold]
#[inline(never)]
fn in_entry(error: Error, entry: &[u8]) -> Error {
    error.in_entry(Reader::new(entry, &Limits::new()).text().unwrap_or_default())
}

impl<M, KM> Map<M, KM> {
    #[inline(always)]
    fn write<'v, K: 'v, V: 'v>(
        entries: impl ExactSizeIterator<Item = (&'v K, &'v V)>,
        out: &mut Vec<u8>,
        depth: Depth,
    ) -> Result<()>
    where
        KM: EncodeAs<K>,
        M: EncodeAs<V>,
    {
        write_block(entries.len(), out, |out| {
            for (key, value) in entries {
                let start = out.len();
                KM::encode(key, out, depth)?;
                M::encode(value, out, depth).map_err(|error| in_entry(error, &out[start..]))?;
            }
            Ok(())
        })
    }

    /// Reads the remaining `entries`, each over a `spare` one while there are any.
    #[inline(always)]
    fn read<'de, K, V>(
        reader: &mut Reader<'de>,
        plan: impl Plan,
        mut entries: Entries,
        mut spare: impl Iterator<Item = (K, V)>,
        mut insert: impl FnMut(K, V),
    ) -> Result<()>
    where
        KM: DecodeAs<'de, K>,
        M: DecodeAs<'de, V>,
    {
        while entries.next(reader)? {
            let entry = reader.rest();
            if let Some((mut key, mut value)) = spare.next() {
                KM::decode_into(&mut key, reader, Same)?;
                plan.read_into::<M, V>(&mut value, reader)
                    .map_err(|error| in_entry(error, entry))?;
                insert(key, value);
            } else {
                let key = KM::decode(reader, Same)?;
                insert(key, plan.read::<M, V>(reader).map_err(|error| in_entry(error, entry))?);
            }
        }
        Ok(())
    }

    /// [`read`](Self::read) into a new tree, for a block of at least [`BULK_ENTRIES`].
    #[inline(never)]
    fn read_bulk<'de, K: Ord, V>(
        reader: &mut Reader<'de>,
        plan: impl Plan,
        entries: Entries,
        spare: impl Iterator<Item = (K, V)>,
    ) -> Result<BTreeMap<K, V>>
    where
        KM: DecodeAs<'de, K>,
        M: DecodeAs<'de, V>,
    {
        let mut all = Vec::new();
        reserve_announced(&mut all, entries.left_in_block);
        Self::read(reader, plan, entries, spare, |key, value| all.push((key, value)))?;
        Ok(BTreeMap::from_iter(all))
    }
}

/// Counts through the blocks of a map.
#[derive(Default)]
struct Entries {
    left_in_block: usize,
}

impl Entries {
    /// Whether another entry follows.
    #[inline(always)]
    fn next(&mut self, reader: &mut Reader<'_>) -> Result<bool> {
        if self.left_in_block == 0 {
            let Some(count) = reader.block()? else { return Ok(false) };
            self.left_in_block = count;
        }
        self.left_in_block -= 1;
        Ok(true)
    }
}

impl<K: AvroType<Codec: TextKey>, V: AvroType> AvroType for BTreeMap<K, V> {
    type Codec = Map<V::Codec, K::Codec>;
}

impl<'de, K: Lend<'de, Codec: TextKey, Value: Ord + AvroType<Codec: TextKey>>, V: Lend<'de>>
    Lend<'de> for BTreeMap<K, V>
{
    type Value = BTreeMap<K::Value, V::Value>;
}

impl<M: EncodeAs<V>, KM: EncodeAs<K>, K, V> EncodeAs<BTreeMap<K, V>> for Map<M, KM> {
    const OWN: Option<&'static Type> = M::OWN;

    #[inline]
    fn encode(map: &BTreeMap<K, V>, out: &mut Vec<u8>, depth: Depth) -> Result<()> {
        Self::write(map.iter(), out, depth)
    }
}

impl<'de, M: DecodeAs<'de, V>, KM: DecodeAs<'de, K>, K: Ord, V> DecodeAs<'de, BTreeMap<K, V>>
    for Map<M, KM>
{
    #[inline]
    fn decode(reader: &mut Reader<'de>, plan: impl Plan) -> Result<BTreeMap<K, V>> {
        let Some(left_in_block) = reader.block()? else { return Ok(BTreeMap::new()) };
        let (entries, spare) = (Entries { left_in_block }, std::iter::empty());
        if left_in_block >= BULK_ENTRIES {
            return Self::read_bulk(reader, plan.items(), entries, spare);
        }
        let mut map = BTreeMap::new();
        Self::read(reader, plan.items(), entries, spare, |key, value| {
            drop(map.insert(key, value))
        })?;
        Ok(map)
    }

    /// Messages of one topic tend to have the same keys, so entries are overwritten in place for
    /// as long as the keys agree. If none do, the old entries lend their allocations to the new.
    #[inline]
    fn decode_into(
        map: &mut BTreeMap<K, V>,
        reader: &mut Reader<'de>,
        plan: impl Plan,
    ) -> Result<()> {
        let (plan, mut entries, mut kept, mut has_ended) =
            (plan.items(), Entries::default(), 0, false);
        for (key, value) in map.iter_mut() {
            has_ended = !entries.next(reader)?;
            if has_ended {
                break;
            }
            let (entry, start) = (reader.rest(), reader.offset());
            if !KM::is_next(key, reader) {
                reader.seek(start);
                entries.left_in_block += 1;
                break;
            }
            plan.read_into::<M, V>(value, reader).map_err(|error| in_entry(error, entry))?;
            kept += 1;
        }
        let spare = match map.len() - kept {
            0 => BTreeMap::new(),
            _ if kept == 0 && !has_ended => std::mem::take(map),
            stale => {
                (0..stale).for_each(|_| drop(map.pop_last()));
                BTreeMap::new()
            }
        };
        if has_ended {
            return Ok(());
        } else if entries.left_in_block >= BULK_ENTRIES && map.is_empty() {
            return Self::read_bulk(reader, plan, entries, spare.into_iter()).map(|new| *map = new);
        }
        Self::read(reader, plan, entries, spare.into_iter(), |key, value| {
            drop(map.insert(key, value))
        })
    }
}

impl<K: AvroType<Codec: TextKey>, V: AvroType, S> AvroType for HashMap<K, V, S> {
    type Codec = Map<V::Codec, K::Codec>;
}

impl<'de, K, V: Lend<'de>, S: BuildHasher + Default> Lend<'de> for HashMap<K, V, S>
where
    K: Lend<'de, Codec: TextKey, Value: Eq + Hash + AvroType<Codec: TextKey>>,
{
    type Value = HashMap<K::Value, V::Value, S>;
}

impl<M: EncodeAs<V>, KM: EncodeAs<K>, K: Ord, V, S> EncodeAs<HashMap<K, V, S>> for Map<M, KM> {
    const OWN: Option<&'static Type> = M::OWN;

    #[inline]
    fn encode(map: &HashMap<K, V, S>, out: &mut Vec<u8>, depth: Depth) -> Result<()> {
        let mut entries = Vec::from_iter(map);
        entries.sort_unstable_by_key(|&(key, _)| key);
        Self::write(entries.into_iter(), out, depth)
    }
}

impl<'de, M, KM, K: Eq + Hash, V, S: BuildHasher + Default> DecodeAs<'de, HashMap<K, V, S>>
    for Map<M, KM>
where
    M: DecodeAs<'de, V>,
    KM: DecodeAs<'de, K>,
{
    #[inline]
    fn decode(reader: &mut Reader<'de>, plan: impl Plan) -> Result<HashMap<K, V, S>> {
        let mut map = HashMap::default();
        Self::decode_into(&mut map, reader, plan)?;
        Ok(map)
    }

    #[inline]
    fn decode_into(
        map: &mut HashMap<K, V, S>,
        reader: &mut Reader<'de>,
        plan: impl Plan,
    ) -> Result<()> {
        let spare = Vec::from_iter(map.drain());
        let insert = |key, value| drop(map.insert(key, value));
        Self::read(reader, plan.items(), Entries::default(), spare.into_iter(), insert)
    }
}
