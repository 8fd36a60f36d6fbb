"""The Python side of the interop tests: `peer.py FUNCTION JSON` prints the function's result as JSON."""

import io
import json
import sys
from collections.abc import Callable, Iterator
from datetime import date, datetime, time, timezone
from decimal import Decimal
from typing import Any
from uuid import UUID

import fastavro
from confluent_kafka import Consumer, Message, Producer, TopicPartition
from confluent_kafka.schema_registry import Schema, SchemaRegistryClient, header_schema_id_serializer
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.error import SchemaRegistryError
from confluent_kafka.serialization import MessageField, SerializationContext

Json = dict[str, Any]

SAMPLE: Json = {
    "date": date(1969, 12, 31),
    "time_millis": time(1, 2, 3, 4000),
    "time_micros": time(1, 2, 3, 5),
    "millis": datetime(2023, 11, 14, 22, 13, 20, 123000, timezone.utc),
    "micros": datetime(2023, 11, 14, 22, 13, 20, 123456, timezone.utc),
    "local_millis": datetime(2023, 11, 14, 22, 13, 20, 123000),
    "local_micros": datetime(2023, 11, 14, 22, 13, 20, 123456),
    "id": UUID("123e4567-e89b-12d3-a456-426614174000"),
    "price": Decimal("-123.45"),
    "fixed_price": Decimal("-0.01"),
    "amounts": [None, 3, "注文", {"low": 0.5, "high": 2.0}],
    "labels": {"a": b"\x00\xff", "b": b""},
    "origin": "here",
}


def produce(brokers: str, registry: str, schema: str) -> Json:
    """Writes an earlier version, the current one in both formats, and a tombstone."""
    client, topic = SchemaRegistryClient({"url": registry}), "from-python"
    earlier = json.loads(schema)
    earlier["fields"] = [{"name": "retired", "type": "long"}, *reversed(earlier["fields"][:-1])]
    in_header = {"schema.id.serializer": header_schema_id_serializer}
    keys, producer, written = AvroSerializer(client, '"string"'), Producer({"bootstrap.servers": brokers}), {}
    for key, serializer, value in [
        ("earlier", AvroSerializer(client, json.dumps(earlier)), SAMPLE | {"retired": 1}),
        ("current", AvroSerializer(client, schema), SAMPLE),
        ("header", AvroSerializer(client, schema, conf=in_header), SAMPLE),
        ("gone", AvroSerializer(client, schema), None),
    ]:
        headers: list[tuple[str, bytes]] = []
        written[key] = serializer(value, SerializationContext(topic, MessageField.VALUE, headers))
        producer.produce(topic, written[key], keys(key, SerializationContext(topic, MessageField.KEY)), headers=headers)
    if producer.flush(30):
        raise TimeoutError("messages were not delivered")
    raw = AvroSerializer(client, '"bytes"')(b"raw", SerializationContext("raw", MessageField.VALUE))
    return {"sample": written["current"].hex(), "raw": raw.hex()}


def messages(brokers: str, topic: str, count: int) -> Iterator[Message]:
    consumer = Consumer({"bootstrap.servers": brokers, "group.id": "python"})
    consumer.assign([TopicPartition(topic, 0, 0)])
    yield from consumer.consume(count, timeout=30)
    consumer.close()


def consume(brokers: str, registry: str, schema: str) -> Json:
    """Reads what Rust wrote, also with a later schema, and answers under its union with references."""
    client = SchemaRegistryClient({"url": registry})

    def read(message: Message, field: MessageField, reader: str | None = None) -> Any:
        data = message.key() if field == MessageField.KEY else message.value()
        return AvroDeserializer(client, reader)(data, SerializationContext(message.topic(), field, message.headers()))

    received = list(messages(brokers, "from-rust", 3))
    samples = [[read(m, MessageField.KEY), (value := read(m, MessageField.VALUE)) and value == SAMPLE] for m in received]
    later = json.loads(schema)
    later["fields"] = [later["fields"][-1], {"name": "added", "type": "int", "default": 7}]
    [event] = messages(brokers, "events", 1)
    latest = AvroSerializer(client, conf={"auto.register.schemas": False, "use.latest.version": True})
    cancelled = ("shop.Cancelled", {"id": 4, "return_to": {"city": "Oslo"}})
    return {
        "samples": samples,
        "evolved": read(received[0], MessageField.VALUE, json.dumps(later)),
        "event": read(event, MessageField.VALUE),
        "cancelled": latest(cancelled, SerializationContext("events", MessageField.VALUE)).hex(),
    }


def administer(registry: str) -> Json:
    client, subject = SchemaRegistryClient({"url": registry}), "a/b c"
    result: Json = {"ids": [client.register_schema(subject, Schema(text)) for text in ('"int"', '"long"')]}
    result["versions"] = client.get_versions(subject)
    result["compatible"] = client.test_compatibility(subject, Schema('"string"'))
    try:
        client.register_schema(subject, Schema('"string"'))
    except SchemaRegistryError as error:
        result["refused"] = error.http_status_code
    client.set_compatibility(subject, "FULL")
    result["level"] = client.get_compatibility(subject)
    return result | {"deleted": client.delete_subject(subject), "subjects": client.get_subjects()}


def read_container(path: str) -> Json:
    with open(path, "rb") as file:
        reader = fastavro.reader(file)
        return {"codec": reader.codec, "by": reader.metadata["by"], "samples": sum(record == SAMPLE for record in reader)}


def read_data(cases: list[Json]) -> list[Any]:
    return [
        fastavro.schemaless_reader(io.BytesIO(bytes(case["datum"])), fastavro.parse_schema(json.loads(case["schema"])))
        for case in cases
    ]


if __name__ == "__main__":
    functions: list[Callable[..., Any]] = [produce, consume, administer, read_container, read_data]
    [function] = [function for function in functions if function.__name__ == sys.argv[1]]
    print(json.dumps(function(**json.loads(sys.argv[2])), default=bytes.decode))
