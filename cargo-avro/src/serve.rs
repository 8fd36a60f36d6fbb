//! `cargo avro serve`.

use std::net::{IpAddr, Ipv4Addr};

use anyhow::Result;
use avro_runtime::registry::Server;

use crate::Outcome;

#[derive(clap::Args)]
#[command(
    after_help = "It speaks Confluent's REST API, has no authentication, and forgets everything when it stops."
)]
pub(crate) struct Arguments {
    /// The port; 0 takes a free one
    #[arg(short, long, default_value_t = 8081)]
    port: u16,

    /// The address to listen on
    #[arg(long, default_value_t = Ipv4Addr::LOCALHOST.into())]
    host: IpAddr,
}

pub(crate) async fn run(Arguments { port, host }: Arguments) -> Result<Outcome> {
    let server = Server::bind((host, port), "")?;
    println!("{}", server.url());
    eprintln!("serving until interrupted");
    std::future::pending().await
}
