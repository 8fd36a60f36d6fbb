//! The CRC-64-AVRO fingerprint of the Parsing Canonical Form.

use crate::text::Sink;
use crate::{Graph, Logical, NodeId, Style};

/// Both the polynomial and the fingerprint of no bytes.
const EMPTY: u64 = 0xc15d_213a_a4d7_a795;

static TABLE: [u64; 256] = {
    let mut table = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        let (mut crc, mut bit) = (byte as u64, 0);
        while bit < 8 {
            crc = crc >> 1 ^ if crc & 1 == 1 { EMPTY } else { 0 };
            bit += 1;
        }
        table[byte] = crc;
        byte += 1;
    }
    table
};

// A slice pattern, because build scripts run unoptimised and iterators cost several calls a byte.
fn update(mut crc: u64, mut bytes: &[u8]) -> u64 {
    while let [byte, rest @ ..] = bytes {
        crc = crc >> 8 ^ TABLE[(crc as u8 ^ *byte) as usize];
        bytes = rest;
    }
    crc
}

/// The CRC-64-AVRO of `bytes`.
pub fn crc64(bytes: &[u8]) -> u64 {
    update(EMPTY, bytes)
}

/// Two hashes of a type and of everything that it refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fingerprints {
    /// The specification's CRC-64-AVRO, which ignores logical types.
    pub avro: u64,
    /// Also covers logical types: equal for types whose bytes mean the same.
    pub layout: u64,
}

impl Sink for Fingerprints {
    fn text(&mut self, text: &str) {
        self.avro = update(self.avro, text.as_bytes());
    }

    fn logical(&mut self, logical: Logical) {
        self.layout = update(self.layout ^ self.avro, logical.to_string().as_bytes());
    }
}

impl Graph {
    /// The fingerprints of the type `root`.
    pub fn fingerprints(&self, root: NodeId) -> Fingerprints {
        let mut hashes = Fingerprints { avro: EMPTY, layout: 0 };
        self.write(root, Style::Canonical, Default::default(), &mut hashes);
        Fingerprints { layout: hashes.layout ^ hashes.avro, ..hashes }
    }
}
