//! The types that frame messages and ask a registry, with a warm cache.

use std::hint::black_box;
use std::thread;

use avro_runtime::registry::Server;
use avro_runtime::wire::{WireFormat, confluent_header};
use avro_runtime::{
    AvroDeserializer, AvroSerializer, Compatibility, Registry, SerdeConfig, blocking, from_slice,
    to_vec,
};
use schema_registry_converter::blocking::avro::{AvroDecoder, AvroEncoder};
use schema_registry_converter::blocking::schema_registry::SrSettings;
use schema_registry_converter::schema_registry_common::SubjectNameStrategy;
use tokio::runtime::Runtime;

use super::Column;
use crate::corpus::{Corpus, Message};
use crate::evolution::{Change, earlier_schema};
use crate::timing::{Contender, each, encoding, race, whole};

const TOPIC: &str = "bench";

/// A registry that knows the corpus's schema, and what talks to it.
struct Setup<'c, T> {
    corpus: &'c Corpus<T>,
    server: Server,
    tokio: Runtime,
    registry: blocking::Registry,
    serializer: blocking::AvroSerializer<T>,
    deserializer: blocking::AvroDeserializer<T>,
    messages: Vec<Vec<u8>>,
}

pub(super) fn measure<T: Message>(corpus: &Corpus<T>, column: &mut Column) {
    let server = Server::start().unwrap();
    let tokio = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let registry = blocking::Registry::new(&server.url()).unwrap();
    let serializer = blocking::AvroSerializer::for_topic(&registry, TOPIC).unwrap();
    let deserializer = blocking::AvroDeserializer::new(&registry);
    let framed = |value| serializer.serialize(value).unwrap().to_vec();
    let messages = corpus.values.iter().map(framed).collect();
    let setup = Setup { corpus, server, tokio, registry, serializer, deserializer, messages };
    setup.serializers(column);
    setup.deserializers(column);
    setup.id_in_header(column);
    setup.two_threads(column);
    setup.validator(column);
    setup.against_converter(column);
}

impl<T: Message> Setup<'_, T> {
    fn deserialize<'s>(&'s self, messages: &'s [Vec<u8>]) -> Contender<'s> {
        each(messages, |message| self.deserializer.deserialize(message))
    }

    fn serializers(&self, column: &mut Column) {
        let (corpus, registry) = (self.corpus, Registry::new(&self.server.url()).unwrap());
        let serializer = self.tokio.block_on(AvroSerializer::for_topic(&registry, TOPIC)).unwrap();
        let ours = encoding(&corpus.values, |v, out| serializer.serialize_into(v, out).unwrap());
        column.overhead("`AvroSerializer`", ours, "`encode`", corpus.our_encode());
        let serializer = &self.serializer;
        let ours = encoding(&corpus.values, |v, out| serializer.serialize_into(v, out).unwrap());
        column.overhead("`AvroSerializer`, blocking", ours, "`encode`", corpus.our_encode());
    }

    fn deserializers(&self, column: &mut Column) {
        let deserializer = AvroDeserializer::<T>::new(&Registry::new(&self.server.url()).unwrap());
        let (mixed, mixed_data) = self.eight_versions();
        for (kind, messages, data) in
            [("", &self.messages, &self.corpus.data), (", eight versions", &mixed, &mixed_data)]
        {
            let asynchronous = whole(messages.len(), || {
                self.tokio.block_on(async {
                    for message in messages {
                        black_box(&deserializer.deserialize(black_box(message)).await);
                    }
                });
            });
            for (form, ours) in [("", asynchronous), (", blocking", self.deserialize(messages))] {
                let call = format!("`AvroDeserializer`{form}{kind}");
                let bare = each(data, |datum| from_slice::<T>(datum));
                column.overhead(&call, ours, "`from_slice`", bare);
            }
        }
    }

    /// Messages of the current schema and of seven earlier ones, in an order without a pattern; and
    /// the same values as data of the current schema.
    fn eight_versions(&self) -> (Vec<Vec<u8>>, Vec<Vec<u8>>) {
        self.registry.set_level(None, Compatibility::None).unwrap();
        let count = self.messages.len().max(8);
        let mut messages = Vec::new();
        for bits in 0..8 {
            let changes = [Change::Add, Change::Drop, Change::Promote].into_iter().enumerate();
            let chosen = changes.filter(|(bit, _)| bits >> bit & 1 == 1).map(|(_, change)| change);
            let schema = earlier_schema(&self.corpus.schema, &Vec::from_iter(chosen));
            let id = self.registry.register("versions", &schema).unwrap().id.unwrap();
            let Corpus { data, values, .. } = Corpus::<T>::written_as(schema, count / 8);
            for (datum, value) in data.iter().zip(values) {
                let message = [&confluent_header(id), &datum[..]].concat();
                assert_eq!(self.deserializer.deserialize(&message).unwrap(), value);
                messages.push((message, to_vec(&value).unwrap()));
            }
        }
        fastrand::Rng::with_seed(1).shuffle(&mut messages);
        // Copied in turns, both lie in memory alike, and in their new order.
        messages.iter().cloned().unzip()
    }

    fn id_in_header(&self, column: &mut Column) {
        let config = SerdeConfig::topic(TOPIC).format(WireFormat::CONFLUENT_HEADER);
        let serializer = blocking::AvroSerializer::new(&self.registry, config).unwrap();
        let headers = serializer.to_message(Some(&self.corpus.values[0])).unwrap().headers;
        let read = |datum: &Vec<u8>| self.deserializer.deserialize_message(Some(datum), &headers);
        assert_eq!(read(&self.corpus.data[0]).unwrap().as_ref(), self.corpus.values.first());
        column.overhead(
            "`AvroDeserializer`, blocking, ID in a header",
            each(&self.corpus.data, read),
            "`from_slice`",
            self.corpus.our_decode(),
        );
    }

    fn two_threads(&self, column: &mut Column) {
        let deserializer = &self.deserializer;
        let deserialize = |message: &[u8]| _ = black_box(&deserializer.deserialize(message));
        let decode = |datum: &[u8]| _ = black_box(&from_slice::<T>(datum));
        // A host does not always give two virtual cores two whole ones. In one race, that shows in
        // both rows.
        let [one, two, bare_one, bare_two] = race([
            on_threads(1, &self.messages, &deserialize),
            on_threads(2, &self.messages, &deserialize),
            on_threads(1, &self.corpus.data, &decode),
            on_threads(2, &self.corpus.data, &decode),
        ]);
        column.add_speedup("two threads, one deserializer", two, "one thread", one);
        column.add_speedup("two threads, `from_slice`", bare_two, "one thread", bare_one);
    }

    fn validator(&self, column: &mut Column) {
        let validator = blocking::Validator::for_topic(&self.registry, TOPIC);
        let ours = each(&self.messages, |message| validator.validate(Some(message), &()).unwrap());
        column.overhead("`Validator`", ours, "`from_slice`", self.corpus.our_decode());
    }

    fn against_converter(&self, column: &mut Column) {
        let Self { corpus, serializer, deserializer, messages, .. } = self;
        let settings = SrSettings::new(self.server.url());
        let (encoder, decoder) = (AvroEncoder::new(settings.clone()), AvroDecoder::new(settings));
        let strategy = SubjectNameStrategy::TopicNameStrategy(TOPIC.to_owned(), false);
        let encode = |value: &T| encoder.encode_struct(value, &strategy).unwrap();
        let decode = |message: &Vec<u8>| {
            let value = decoder.decode(Some(message)).unwrap().value;
            apache_avro_of_converter::from_value::<T>(&value).unwrap()
        };
        for (value, message) in corpus.values.iter().zip(messages) {
            assert_eq!(decode(message), *value);
            assert_eq!(deserializer.deserialize(&encode(value)).unwrap(), *value);
        }

        let peer = "schema_registry_converter";
        let ours = each(&corpus.values, |value| serializer.serialize(value));
        column.speedup("`serialize`", ours, peer, each(&corpus.values, encode));
        column.speedup("`deserialize`", self.deserialize(messages), peer, each(messages, decode));
        let mut reused = corpus.values[0].clone();
        let ours = each(messages, |message| {
            deserializer.deserialize_into(message, black_box(&mut reused))
        });
        column.speedup("`deserialize_into`", ours, peer, each(messages, decode));
    }
}

fn on_threads<'a>(
    threads: usize,
    messages: &'a [Vec<u8>],
    handle: &'a (impl Fn(&[u8]) + Sync),
) -> Contender<'a> {
    const PASSES: usize = 8;
    let work = move || (0..PASSES).flat_map(|_| messages).for_each(|message| handle(message));
    whole(threads * PASSES * messages.len(), move || {
        thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(work))))
    })
}
