//! A scripted HTTP server on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

/// A request as it arrived.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The method and the target, such as `GET /subjects`.
    pub line: String,
    /// The body.
    pub body: String,
    /// How many requests came before it.
    pub number: usize,
    headers: Vec<(String, String)>,
}

impl Request {
    /// The value of a header.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers
            .iter()
            .find(|(key, _)| key.eq_ignore_ascii_case(name))
            .map(|(_, value)| &**value)
    }

    fn read(stream: impl Read) -> Option<Self> {
        let mut reader = BufReader::new(stream);
        let mut lines =
            reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let line = lines.next()?.rsplit_once(' ')?.0.to_owned();
        let headers = lines
            .filter_map(|line| {
                line.split_once(": ").map(|(key, value)| (key.to_owned(), value.to_owned()))
            })
            .collect();
        let mut request = Self { line, headers, ..Self::default() };
        let length =
            request.header("content-length").map_or(Some(0), |length| length.parse().ok())?;
        reader.take(length).read_to_string(&mut request.body).ok()?;
        Some(request)
    }
}

/// What to do about a request. The connection is closed afterwards.
pub enum Response {
    /// Send this status and body.
    With(u16, String),
    /// Send exactly this.
    Raw(String),
    /// Send nothing for a long while.
    Hang,
}

/// A response with a status and a body.
pub fn reply(status: u16, body: impl ToString) -> Response {
    Response::With(status, body.to_string())
}

/// A connection, possibly through TLS.
pub trait Stream: Read + Write + Send {}

impl<T: Read + Write + Send> Stream for T {}

/// The server. It lasts as long as the process.
pub struct Stub {
    /// Its port.
    pub port: u16,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Stub {
    /// Answers plain HTTP.
    pub fn start(answer: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        Self::start_through(|stream| Box::new(stream), answer)
    }

    /// Answers through whatever `wrap` puts around each connection.
    pub fn start_through(
        wrap: impl Fn(TcpStream) -> Box<dyn Stream> + Send + 'static,
        answer: impl Fn(&Request) -> Response + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("loopback has a free port");
        let stub = Self {
            port: listener.local_addr().expect("it is bound").port(),
            requests: Arc::default(),
        };
        let (requests, answer) = (stub.requests.clone(), Arc::new(answer));
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (stream, requests, answer) = (wrap(stream), requests.clone(), answer.clone());
                thread::spawn(move || serve(stream, &requests, &*answer));
            }
        });
        stub
    }

    /// Its URL, for plain HTTP.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    /// Every request so far.
    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().expect("no thread panicked").clone()
    }

    /// The method and the target of each.
    pub fn lines(&self) -> Vec<String> {
        self.requests().into_iter().map(|request| request.line).collect()
    }
}

fn serve(
    mut stream: Box<dyn Stream>,
    requests: &Mutex<Vec<Request>>,
    answer: &dyn Fn(&Request) -> Response,
) -> Option<()> {
    let mut request = Request::read(&mut stream)?;
    {
        let mut requests = requests.lock().ok()?;
        request.number = requests.len();
        requests.push(request.clone());
    }
    let text = match answer(&request) {
        Response::With(status, body) => format!(
            "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        ),
        Response::Raw(text) => text,
        Response::Hang => {
            thread::sleep(Duration::from_secs(60));
            return None;
        }
    };
    stream.write_all(text.as_bytes()).and_then(|()| stream.flush()).ok()
}
