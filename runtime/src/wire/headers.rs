//! A message's headers, from any Kafka client.

/// The headers of a message. `()` has none, and a list of name and value pairs works as it is.
pub trait Headers {
    /// The value of the last header called `name`, which is the one that Java reads.
    fn last_value(&self, name: &str) -> Option<&[u8]>;
}

impl Headers for () {
    #[inline(always)]
    fn last_value(&self, _: &str) -> Option<&[u8]> {
        None
    }
}

impl<K: AsRef<str>, V: AsRef<[u8]>> Headers for [(K, V)] {
    #[inline]
    fn last_value(&self, name: &str) -> Option<&[u8]> {
        self.iter().rfind(|(key, _)| key.as_ref() == name).map(|(_, value)| value.as_ref())
    }
}

impl<K: AsRef<str>, V: AsRef<[u8]>, const N: usize> Headers for [(K, V); N] {
    #[inline]
    fn last_value(&self, name: &str) -> Option<&[u8]> {
        self.as_slice().last_value(name)
    }
}

impl<K: AsRef<str>, V: AsRef<[u8]>> Headers for Vec<(K, V)> {
    #[inline]
    fn last_value(&self, name: &str) -> Option<&[u8]> {
        self.as_slice().last_value(name)
    }
}

impl<H: Headers + ?Sized> Headers for Option<&H> {
    #[inline]
    fn last_value(&self, name: &str) -> Option<&[u8]> {
        (*self)?.last_value(name)
    }
}
