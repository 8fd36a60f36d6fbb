//! Settles, with a registry, which schema a serializer writes in.

use std::sync::{Arc, Weak};
use std::time::Duration;

use arc_swap::ArcSwap;
use avro_model::Kind;
use tokio::runtime::Handle;

use super::layout::{Current, Layout, Route};
use super::{SchemaChoice, SerdeConfig, split};
use crate::registry::{Content, Registered, Source, Subject, Version, background};
use crate::wire::{Format, SchemaId};
use crate::{Error, ErrorKind, Registry, Result, Schema};

/// However short the registry's `latest_ttl`, it is not asked more often than this.
const SHORTEST_REFRESH: Duration = Duration::from_millis(100);

#[derive(Debug)]
struct Connection {
    registry: Registry,
    config: SerdeConfig,
    own: Schema,
}

/// Keeps a layout at the subject's latest version, off the path that serializes.
#[derive(Debug)]
pub(crate) struct Follower {
    connection: Connection,
    pub(super) layout: ArcSwap<Layout>,
}

impl Current {
    pub(crate) async fn connect(
        registry: &Registry,
        config: SerdeConfig,
        own: &Schema,
    ) -> Result<Self> {
        let connection = Connection { registry: registry.clone(), config, own: own.clone() };
        let layout = Arc::new(Box::pin(connection.layout()).await?);
        if !matches!(
            connection.config.choice,
            SchemaChoice::Latest | SchemaChoice::Version(Version::Latest)
        ) {
            return Ok(Self::Fixed(layout));
        }
        let follower = Arc::new(Follower { connection, layout: layout.into() });
        // The caller's runtime, if any, since its connections only make progress while that one runs.
        let runtime = Handle::try_current().or_else(|_| background::handle().cloned())?;
        runtime
            .spawn(follow(Arc::downgrade(&follower), registry.latest_ttl().max(SHORTEST_REFRESH)));
        Ok(Self::Latest(follower))
    }

    pub(crate) async fn refresh(&self) -> Result<()> {
        match self {
            Self::Fixed(_) => Ok(()),
            Self::Latest(follower) => follower.refresh().await,
        }
    }
}

impl Follower {
    async fn refresh(&self) -> Result<()> {
        self.layout.store(Arc::new(Box::pin(self.connection.layout()).await?));
        Ok(())
    }
}

/// Ends once the serializer and its clones are gone.
async fn follow(follower: Weak<Follower>, interval: Duration) {
    loop {
        tokio::time::sleep(interval).await;
        let Some(follower) = follower.upgrade() else { return };
        if let Err(error) = follower.refresh().await {
            tracing::warn!(%error, "staying with the schema version in use");
        }
    }
}

impl Connection {
    async fn layout(&self) -> Result<Layout> {
        let Self { config, own, .. } = self;
        let has_own_ids =
            config.strategy.is_per_record() && !matches!(config.choice, SchemaChoice::Id(_));
        let (schemas, is_per_branch) = match &own.graph()[own.root()].kind {
            Kind::Union(branches) if has_own_ids => {
                (branches.iter().map(|&branch| own.rooted_at(branch)).collect(), true)
            }
            _ => (vec![own.clone()], false),
        };
        let mut routes = Vec::new();
        for schema in &schemas {
            routes.push(self.route(schema).await?);
        }
        Ok(Layout::new(routes, is_per_branch, config.limits))
    }

    async fn route(&self, own: &Schema) -> Result<Route> {
        let config = &self.config;
        let (schema, content, ids) = self.target(own).await?;
        config.check_rules(&content.rules, |rule| rule.on_write)?;
        // From the back, so that Confluent's header gets the GUID where there is one.
        let stamp = ids
            .iter()
            .rev()
            .find_map(|&id| config.format.try_stamp(config.role, id))
            .ok_or_else(|| {
                let known: Vec<String> = ids.iter().map(ToString::to_string).collect();
                let message = format!(
                    "{:?} cannot carry any ID that the registry gave ({}); choose its `WireFormat`",
                    config.format,
                    known.join(", ")
                );
                Error::new(ErrorKind::Config, message)
            })?;
        Route::new(&config.format, stamp, own, &schema, config.loss)
            .map_err(|error| error.context("cannot write in the registry's schema"))
    }

    /// The registry's schema, never the local one, so that the bytes are laid out as their ID says.
    async fn target(&self, own: &Schema) -> Result<(Schema, Content, Vec<SchemaId>)> {
        let Self { registry, config, .. } = self;
        let subject = config.subject_of(Some(own));
        let by_id = async |mut ids: Vec<SchemaId>, subject: Option<&Subject>| {
            let id = *ids
                .first()
                .ok_or_else(|| Error::new(ErrorKind::Config, "the registry's reply has no ID"))?;
            let stored = registry.stored(id, subject).await?;
            ids.extend(stored.content.ids.iter());
            Ok((stored.schema.clone(), stored.content.clone(), ids))
        };
        let Registered { version, schema, content } = match &config.choice {
            SchemaChoice::Id(id) => return by_id(vec![*id], subject.ok().as_ref()).await,
            SchemaChoice::Latest => registry.fresh_version(&subject?, &Version::Latest).await?,
            SchemaChoice::Version(version) => registry.fresh_version(&subject?, version).await?,
            SchemaChoice::LookUp => registry.look_up(subject?, own).await?,
            choice @ (SchemaChoice::Register | SchemaChoice::RegisterWithReferences) => {
                let subject = subject?;
                let source = if *choice == SchemaChoice::Register {
                    Source::from(own)
                } else {
                    split::register_branches(registry, own).await?
                };
                let ids = registry.register(&subject, source.clone()).await?;
                if !matches!(config.format.0, Format::Custom { is_version: true, .. }) {
                    // Fetched again, since a new version can inherit data rules that the reply omits.
                    return by_id(ids.iter().collect(), Some(&subject)).await;
                }
                registry.look_up(subject, source).await?
            }
        };
        let number = if let Version::Number(number) = version {
            Some(SchemaId::Version(number))
        } else {
            None
        };
        let ids = content.ids.iter().chain(number).collect();
        Ok((schema, content, ids))
    }
}
