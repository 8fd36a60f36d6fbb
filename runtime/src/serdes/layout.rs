//! How values become messages once their schema is settled. An ID and the layout that it names are
//! only ever put together here.

use crate::codec::Reader;
use crate::datum::append_or_restore;
use crate::dynamic::Transcoding;
use crate::version_writer::with_scratch;
use crate::wire::{Stamp, WireFormat};
use crate::{Limits, Loss, Result, Schema};

/// The way from a datum to a message under one registered schema.
#[derive(Debug)]
pub(crate) struct Route {
    pub(crate) stamp: Stamp,
    transcoding: Option<Transcoding>,
    is_raw: bool,
}

impl Route {
    /// `stamp` names `target`, and values come encoded as `own`.
    pub(crate) fn new(
        format: &WireFormat,
        stamp: Stamp,
        own: &Schema,
        target: &Schema,
        loss: Loss,
    ) -> Result<Self> {
        Ok(Self {
            stamp,
            transcoding: Transcoding::new(own, target, loss)?,
            is_raw: format.has_raw_body(target),
        })
    }

    fn append(&self, datum: &[u8], limits: &Limits, out: &mut Vec<u8>) -> Result<()> {
        out.extend_from_slice(&self.stamp.prefix);
        let start = out.len();
        match &self.transcoding {
            Some(transcoding) => transcoding.run(datum, limits, out)?,
            None => out.extend_from_slice(datum),
        }
        if self.is_raw {
            let content = Reader::new(&out[start..], limits).bytes()?.len();
            out.drain(start..out.len() - content);
        }
        Ok(())
    }
}

#[derive(Debug)]
pub(crate) struct Layout {
    /// One route, or one for each branch of a top-level union whose branches have their own IDs.
    routes: Vec<Route>,
    is_per_branch: bool,
    pub(crate) limits: Limits,
    /// Set if a message is just this prefix, padded here to a size that copies fast, and the datum.
    direct: Option<([u8; 24], usize)>,
}

impl Layout {
    pub(crate) fn new(routes: Vec<Route>, is_per_branch: bool, limits: Limits) -> Self {
        let direct = match &routes[..] {
            [Route { stamp, transcoding: None, is_raw: false }] if !is_per_branch => Some((
                std::array::from_fn(|index| stamp.prefix.get(index).copied().unwrap_or(0)),
                stamp.prefix.len(),
            )),
            _ => None,
        };
        Self { routes, is_per_branch, limits, direct }
    }

    /// Appends the message whose datum `encode` writes, and returns its stamp.
    #[inline(always)]
    pub(crate) fn write(
        &self,
        buffer: &mut Vec<u8>,
        encode: impl FnOnce(&mut Vec<u8>, &Limits) -> Result<()>,
    ) -> Result<&Stamp> {
        let Some((prefix, length)) = self.direct else {
            return self.write_indirectly(buffer, encode);
        };
        append_or_restore(buffer, |out| {
            crate::codec::write::append_prefix(out, prefix, length);
            encode(out, &self.limits)
        })?;
        Ok(&self.routes[0].stamp)
    }

    #[inline(never)]
    fn write_indirectly(
        &self,
        buffer: &mut Vec<u8>,
        encode: impl FnOnce(&mut Vec<u8>, &Limits) -> Result<()>,
    ) -> Result<&Stamp> {
        with_scratch(|datum| {
            encode(datum, &self.limits)?;
            let mut reader = Reader::new(datum, &self.limits);
            let route = &self.routes
                [if self.is_per_branch { reader.branch(self.routes.len())? } else { 0 }];
            append_or_restore(buffer, |out| route.append(reader.rest(), &self.limits, out))?;
            Ok(&route.stamp)
        })
    }
}

/// A layout that stays, or one that follows a subject's latest version.
#[derive(Clone, Debug)]
pub(crate) enum Current {
    Fixed(std::sync::Arc<Layout>),
    #[cfg(feature = "registry")]
    Latest(std::sync::Arc<super::connect::Follower>),
}

impl Current {
    #[inline(always)]
    pub(crate) fn with<T>(&self, use_layout: impl FnOnce(&Layout) -> T) -> T {
        #[cfg(feature = "registry")]
        let latest;
        use_layout(match self {
            Self::Fixed(layout) => layout,
            #[cfg(feature = "registry")]
            Self::Latest(follower) => {
                latest = follower.layout.load();
                &latest
            }
        })
    }

    /// Appends a payload, and hands its headers, if it has any, to `header`.
    #[inline(always)]
    pub(crate) fn write(
        &self,
        buffer: &mut Vec<u8>,
        encode: impl FnOnce(&mut Vec<u8>, &Limits) -> Result<()>,
        mut header: impl FnMut(&str, &[u8]),
    ) -> Result<()> {
        self.with(|layout| {
            layout
                .write(buffer, encode)
                .map(|stamp| stamp.headers.iter().for_each(|(name, value)| header(name, value)))
        })
    }

    pub(crate) fn uses_headers(&self) -> bool {
        self.with(|layout| layout.routes.iter().any(|route| !route.stamp.headers.is_empty()))
    }
}
