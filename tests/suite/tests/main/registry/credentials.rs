//! Authentication and TLS, and that secrets stay secret.

use std::sync::{Arc, Mutex};

use avro_runtime::registry::{OAuth, RegistryBuilder, reqwest};
use avro_runtime::{ErrorKind, Registry};
use avro_test_support::http::{Response, Stub, reply};
use avro_tests::fails;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig, ServerConnection, StreamOwned};
use serde_json::json;

use super::{impatient, int_schema};

/// These headers of the request that `configure`, given the URL, leads to.
async fn sent<const N: usize>(
    configure: impl FnOnce(&str) -> RegistryBuilder,
    names: [&str; N],
) -> [String; N] {
    let stub = Stub::start(|_| int_schema());
    configure(&stub.url()).build().unwrap().schema(1).await.unwrap();
    names.map(|name| stub.requests()[0].header(name).unwrap_or_default().to_owned())
}

#[tokio::test]
async fn each_kind_of_credential_reaches_the_registry() {
    let authorization = ["authorization"];
    assert_eq!(
        sent(|url| impatient(url).basic_auth("key", "a/b"), authorization).await,
        ["Basic a2V5OmEvYg=="]
    );
    assert_eq!(
        sent(|url| impatient(&url.replace("//", "//key:a%2Fb@")), authorization).await,
        ["Basic a2V5OmEvYg=="]
    );
    let cloud = [
        "authorization",
        "target-sr-cluster",
        "confluent-identity-pool-id",
        "confluent-accept-unknown-properties",
    ];
    assert_eq!(
        sent(
            |url| impatient(url).bearer_token("t").logical_cluster("lsrc").identity_pool("pool"),
            cloud
        )
        .await,
        ["Bearer t", "lsrc", "pool", "true"]
    );
    let own = reqwest::Client::builder().user_agent("mine").build().unwrap();
    assert_eq!(sent(|url| impatient(url).client(own), ["user-agent"]).await, ["mine"]);
}

#[tokio::test]
async fn confluents_property_names_work() {
    let java = |url: &str| {
        let properties = [
            ("schema.registry.url", url),
            ("basic.auth.credentials.source", "USER_INFO"),
            ("schema.registry.basic.auth.user.info", "key:a/b"),
            ("request.header.X-Team", "ads"),
            ("ssl.ca.location", "/the/brokers/own.pem"),
            ("max.retries", "1"),
        ];
        RegistryBuilder::from_properties(properties).unwrap()
    };
    assert_eq!(sent(java, ["authorization", "x-team"]).await, ["Basic a2V5OmEvYg==", "ads"]);
    let python = |url: &str| {
        RegistryBuilder::from_properties([
            ("url", url),
            ("bearer.auth.token", "t"),
            ("timeout", "1.5"),
        ])
        .unwrap()
    };
    assert_eq!(sent(python, ["authorization"]).await, ["Bearer t"]);
    fails(
        RegistryBuilder::from_properties([("url", "mock://"), ("max.retries", "many")]),
        "`max.retries` has an invalid value",
    );
    fails(
        RegistryBuilder::from_properties([
            ("url", "mock://"),
            ("ssl.truststore.location", "Cargo.toml"),
        ]),
        "is not PEM",
    );
}

#[tokio::test]
async fn oauth_tokens_are_reused_and_renewed() {
    let issuer = Stub::start(|request| {
        reply(
            200,
            json!({"access_token": format!("t{}", request.number), "expires_in": if request.number == 0 { 0 } else { 999 }}),
        )
    });
    let registry =
        Stub::start(|request| if request.number == 3 { reply(401, "{}") } else { int_schema() });
    let client = impatient(&registry.url())
        .oauth(OAuth::new(issuer.url(), "id", "secret").scope("read all"))
        .build()
        .unwrap();
    for id in 0..4 {
        client.schema(id).await.unwrap();
    }
    let tokens: Vec<_> = registry
        .requests()
        .iter()
        .map(|request| request.header("authorization").unwrap().replace("Bearer ", ""))
        .collect();
    assert_eq!(tokens, ["t0", "t1", "t1", "t1", "t2"]);
    let grant = &issuer.requests()[0];
    assert_eq!(
        (&*grant.body, grant.header("authorization")),
        ("grant_type=client_credentials&scope=read+all", Some("Basic aWQ6c2VjcmV0"))
    );
}

#[tokio::test]
async fn a_redirect_is_followed_only_within_the_origin() {
    let elsewhere = Stub::start(|_| int_schema());
    let redirect = |to: &str| {
        Response::Raw(format!(
            "HTTP/1.1 307 X\r\nConnection: close\r\nContent-Length: 0\r\nLocation: {to}\r\n\r\n"
        ))
    };
    let away = elsewhere.url();
    let stub = Stub::start(move |request| match &*request.line {
        "GET /schemas/ids/1" => redirect("/moved"),
        "GET /schemas/ids/2" => redirect(&away),
        _ => int_schema(),
    });
    let registry = impatient(&stub.url()).header("x-api-key", "secret").build().unwrap();
    registry.schema(1).await.unwrap();
    fails(registry.schema(2).await, "a redirect to another host is not followed");
    assert!(elsewhere.requests().is_empty());
}

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<u8>>>);

impl std::io::Write for Log {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[tokio::test]
async fn secrets_appear_in_no_error_debug_output_or_log() {
    let (log, mut seen) = (Log::default(), String::new());
    let writer = log.clone();
    tracing::subscriber::set_global_default(
        tracing_subscriber::fmt()
            .with_max_level(tracing::Level::DEBUG)
            .with_writer(move || writer.clone())
            .finish(),
    )
    .unwrap();
    let (echo, cut) = (
        Stub::start(|_| reply(500, "<p>you sent hunter2</p>")),
        Stub::start(|_| Response::Raw(String::new())),
    );
    let refusing = Stub::start(|_| reply(400, r#"{"error":"bad secret hunter2"}"#));
    for builder in [
        impatient(&echo.url().replace("//", "//me:hunter2@")),
        impatient(&cut.url().replace("//", "//me:hunter2@")),
        impatient(&echo.url()).bearer_token("hunter2\n").header("x-key", "hunter2"),
        impatient(&echo.url()).oauth(OAuth::new(
            format!("{}?key=hunter2", refusing.url()),
            "me",
            "hunter2",
        )),
        impatient("http://me:hunter2/x@127.0.0.1"),
        impatient("http://127.0.0.1:1/hunter2@127.0.0.1"),
        impatient("me:hunter2@127.0.0.1"),
    ] {
        let error = async { builder.build()?.schema(1).await }.await.unwrap_err();
        seen += &format!(
            "{builder:?} {:?} {error:?} {:?}\n",
            builder.build(),
            std::error::Error::source(&error)
        );
    }
    seen += str::from_utf8(&log.0.lock().unwrap()).unwrap();
    assert!(seen.contains("retrying a registry request") && !seen.contains("hunter2"), "{seen}");
}

#[tokio::test]
async fn tls_verifies_the_server_and_presents_a_client_certificate() {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(rcgen::DnType::CommonName, "test authority");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    let issue = |name: &str| {
        let key = KeyPair::generate().unwrap();
        (
            CertificateParams::new([name.to_owned()]).unwrap().signed_by(&key, &authority).unwrap(),
            key,
        )
    };
    let ((server_certificate, server_key), (certificate, key), mut roots) =
        (issue("127.0.0.1"), issue("client"), RootCertStore::empty());
    roots.add(authority.der().clone()).unwrap();
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let clients = WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone())
        .build()
        .unwrap();
    let config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_client_cert_verifier(clients);
    let config = Arc::new(
        config
            .with_single_cert(
                vec![server_certificate.der().clone()],
                server_key.serialize_der().try_into().unwrap(),
            )
            .unwrap(),
    );
    let stub = Stub::start_through(
        move |stream| {
            Box::new(StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), stream))
        },
        |_| int_schema(),
    );

    let builder = || impatient(&format!("https://127.0.0.1:{}", stub.port)).retries(0);
    let fetch = async |builder: RegistryBuilder| builder.build().unwrap().schema(1).await;
    let identified = || {
        builder().client_certificate(certificate.pem().as_bytes(), key.serialize_pem().as_bytes())
    };
    fails(fetch(identified()).await, "UnknownIssuer");
    assert!(
        fetch(builder().certificate_authorities(authority.pem())).await.is_err()
            && stub.requests().is_empty()
    );
    assert_eq!(
        fetch(identified().certificate_authorities(authority.pem())).await.unwrap().json(),
        "\"int\""
    );
    fails(builder().certificate_authorities("text").build(), "not PEM");
    assert_eq!(
        fails(Registry::new("localhost:8081"), "must start with http://").kind(),
        ErrorKind::Config
    );
}
