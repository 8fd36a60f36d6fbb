//! The workloads as Protocol Buffers messages, a reference from outside Avro.

use std::collections::BTreeMap;

use crate::workloads;

/// Messages whose fields are those of the Avro record, and so can be copied through JSON.
macro_rules! mirrored {
    ($($name:ident { $($field:ident: $ty:ty = [$($encoding:tt)*],)* })*) => {$(
        #[derive(Clone, PartialEq, prost::Message, serde::Deserialize)]
        pub(crate) struct $name {
            $(#[prost($($encoding)*)] $field: $ty,)*
        }

        impl From<&workloads::$name> for $name {
            fn from(value: &workloads::$name) -> Self {
                serde_json::from_value(serde_json::json!(value)).unwrap()
            }
        }
    )*};
}

mirrored! {
    Order {
        id: i32 = [sint32],
        customer: String = [string],
        amount: f64 = [double],
        placed_at: i64 = [sint64],
        note: Option<String> = [string, optional],
    }
    Tick {
        instrument: i32 = [sint32],
        sequence: i64 = [sint64],
        time: i64 = [sint64],
        bid: f64 = [double],
        ask: f64 = [double],
        bid_size: i32 = [sint32],
        ask_size: i32 = [sint32],
        spread: f32 = [float],
        is_open: bool = [bool],
        is_auction: bool = [bool],
    }
    Item {
        sku: String = [string],
        quantity: i32 = [sint32],
        price: f64 = [double],
    }
    Telemetry {
        device: String = [string],
        at: i64 = [sint64],
        samples: Vec<f64> = [double, repeated],
        counters: Vec<i64> = [sint64, repeated],
        firmware: Option<String> = [string, optional],
    }
    Wide {
        f00: String = [string],
        f01: i64 = [sint64],
        f02: String = [string],
        f03: i32 = [sint32],
        f04: f64 = [double],
        f05: String = [string],
        f06: i64 = [sint64],
        f07: String = [string],
        f08: Option<i32> = [sint32, optional],
        f09: Option<bool> = [bool, optional],
        f10: Option<String> = [string, optional],
        f11: Option<i64> = [sint64, optional],
        f12: Option<String> = [string, optional],
        f13: Option<i32> = [sint32, optional],
        f14: Option<f64> = [double, optional],
        f15: Option<String> = [string, optional],
        f16: Option<i64> = [sint64, optional],
        f17: Option<String> = [string, optional],
        f18: Option<i32> = [sint32, optional],
        f19: Option<bool> = [bool, optional],
        f20: Option<String> = [string, optional],
        f21: Option<i64> = [sint64, optional],
        f22: Option<String> = [string, optional],
        f23: Option<i32> = [sint32, optional],
        f24: Option<f64> = [double, optional],
        f25: Option<String> = [string, optional],
        f26: Option<i64> = [sint64, optional],
        f27: Option<String> = [string, optional],
        f28: Option<i32> = [sint32, optional],
        f29: Option<bool> = [bool, optional],
        f30: Option<String> = [string, optional],
        f31: Option<i64> = [sint64, optional],
        f32: Option<String> = [string, optional],
        f33: Option<i32> = [sint32, optional],
        f34: Option<f64> = [double, optional],
        f35: Option<String> = [string, optional],
        f36: Option<i64> = [sint64, optional],
        f37: Option<String> = [string, optional],
        f38: Option<i32> = [sint32, optional],
        f39: Option<bool> = [bool, optional],
    }
}

#[derive(Clone, PartialEq, prost::Message)]
pub(crate) struct Cart {
    #[prost(sint64)]
    id: i64,
    #[prost(string)]
    customer: String,
    #[prost(int32)]
    status: i32,
    #[prost(message, repeated)]
    items: Vec<Item>,
    #[prost(btree_map = "string, string")]
    labels: BTreeMap<String, String>,
    #[prost(string, optional)]
    coupon: Option<String>,
}

impl From<&workloads::Cart> for Cart {
    fn from(cart: &workloads::Cart) -> Self {
        let workloads::Cart { id, customer, status, items, labels, coupon } = cart.clone();
        Self {
            id,
            customer,
            status: status as i32,
            items: items.iter().map(Item::from).collect(),
            labels,
            coupon,
        }
    }
}

/// Protocol Buffers has neither UUIDs nor decimals, so they are text and integers, unconverted.
#[derive(Clone, PartialEq, prost::Message)]
pub(crate) struct Ledger {
    #[prost(string)]
    id: String,
    #[prost(sint64)]
    amount: i64,
    #[prost(sint64)]
    balance: i64,
    #[prost(sint32)]
    booked_on: i32,
    #[prost(sint32)]
    value_date: i32,
    #[prost(oneof = "Method", tags = "6, 7")]
    method: Option<Method>,
    #[prost(string)]
    description: String,
    #[prost(string, optional)]
    reference: Option<String>,
}

#[derive(Clone, PartialEq, prost::Oneof)]
enum Method {
    #[prost(message, tag = 6)]
    Card(Account),
    #[prost(message, tag = 7)]
    Transfer(Account),
}

#[derive(Clone, PartialEq, prost::Message)]
struct Account {
    #[prost(string)]
    number: String,
    #[prost(sint64)]
    expiry_or_fee: i64,
}

impl From<&workloads::Ledger> for Ledger {
    fn from(ledger: &workloads::Ledger) -> Self {
        let workloads::Ledger {
            id,
            amount,
            balance,
            booked_on,
            value_date,
            method,
            description,
            reference,
        } = ledger.clone();
        let method = match method {
            workloads::LedgerMethod::Card(card) => Method::Card(Account {
                number: card.last_digits,
                expiry_or_fee: card.expiry.into(),
            }),
            workloads::LedgerMethod::Transfer(to) => Method::Transfer(Account {
                number: to.iban,
                expiry_or_fee: to.fee.mantissa() as i64,
            }),
        };
        let (amount, balance) = (amount.mantissa() as i64, balance.mantissa() as i64);
        Self {
            id: id.to_string(),
            amount,
            balance,
            booked_on: booked_on.0,
            value_date: value_date.0,
            method: Some(method),
            description,
            reference,
        }
    }
}
