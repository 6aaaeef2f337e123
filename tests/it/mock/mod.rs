//! A model server on loopback. A test decides each answer from the request, and reads the
//! requests afterwards.

pub mod agents;
mod request;
mod wire;

pub use request::{Api, HttpRequest, Request};
pub use wire::{INPUT_TOKENS, OUTPUT_TOKENS, REVOKED_KEY};

use std::io::{self, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::Value;

use wire::{Finish, Stream};

#[derive(Debug, Clone)]
pub enum Answer {
    /// A whole reply, a word at a time. It may be empty.
    Text(String),
    /// A call of the tool with this name. A string as input is a free-form call, and a full stop
    /// ends a namespace.
    Tool(&'static str, Value),
    /// An error in the API's own shape: the status, the message, and `Retry-After`.
    Error(u16, String, Option<u64>),
    /// Some text, and then the socket closes.
    Dropped(String),
    /// Some text, and then the body ends properly, but with no word of an end.
    Unfinished(String),
    /// Text that stops at the model's token limit.
    AtLimit(String),
    /// Some text, and then silence.
    Stalled(String),
    /// Not even headers.
    Hang,
    /// Text for as long as anyone reads.
    Endless,
    /// These bytes as the whole response, the status line included.
    Raw(String),
    /// This status, and a body of one line that never ends.
    Flood(u16),
}

impl Answer {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    /// An error that asks for no wait, so that retries cost a test no time.
    pub fn error(status: u16, message: &str) -> Self {
        Self::Error(status, message.to_owned(), Some(0))
    }
}

pub struct Mock {
    address: SocketAddr,
    state: Arc<State>,
}

struct State {
    script: Box<dyn Fn(&Request) -> Answer + Send + Sync>,
    requests: Mutex<Vec<Request>>,
    closed: AtomicBool,
    /// Answers to requests for no reply, by path.
    pages: Mutex<Vec<(&'static str, Value)>>,
}

impl Mock {
    pub fn start(script: impl Fn(&Request) -> Answer + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self {
            address: listener.local_addr().unwrap(),
            state: Arc::new(State {
                script: Box::new(script),
                requests: Mutex::default(),
                closed: AtomicBool::new(false),
                pages: Mutex::default(),
            }),
        };
        let state = mock.state.clone();
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                if state.closed.load(Ordering::SeqCst) {
                    break;
                }
                let state = state.clone();
                // A client is free to hang up at any time.
                thread::spawn(move || serve(socket, &state).is_ok());
            }
        });
        mock
    }

    /// Gives every request the same answer.
    pub fn always(answer: Answer) -> Self {
        Self::start(move |_| answer.clone())
    }

    pub fn with_page(self, path: &'static str, page: Value) -> Self {
        self.state.pages.lock().unwrap().push((path, page));
        self
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// The requests for a reply so far, in order.
    pub fn requests(&self) -> Vec<Request> {
        self.state.requests.lock().unwrap().clone()
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        self.state.closed.store(true, Ordering::SeqCst);
        // Wakes the thread that accepts.
        let _ = TcpStream::connect(self.address);
    }
}

fn serve(mut socket: TcpStream, state: &State) -> io::Result<()> {
    socket.set_nodelay(true)?;
    let mut request = match Request::read(&socket)? {
        Ok(request) => request,
        Err(other) => {
            let own = state
                .pages
                .lock()
                .unwrap()
                .iter()
                .find(|(path, _)| other.split(' ').next() == Some(path))
                .cloned();
            let (status, body) = own.map_or_else(|| wire::models(&other), |(_, page)| (200, page));
            return whole(&mut socket, status, "", &body);
        }
    };
    {
        let mut requests = state.requests.lock().unwrap();
        request.number = requests.len();
        requests.push(request.clone());
    }
    let answer = (state.script)(&request);
    let mut stream = Stream::new(&request);
    let (text, finish) = match &answer {
        Answer::Raw(response) => return socket.write_all(response.as_bytes()),
        Answer::Flood(status) => {
            write!(socket, "HTTP/1.1 {status} Mock\r\n\r\ndata: ")?;
            loop {
                socket.write_all(&[b'x'; 1 << 20])?;
            }
        }
        Answer::Hang => return until_closed(socket),
        Answer::Error(status, message, wait) => {
            let header = wait.map_or(String::new(), |wait| format!("Retry-After: {wait}\r\n"));
            return whole(&mut socket, *status, &header, &stream.error(*status, message));
        }
        // Claude Code asks once more without streaming when a stream has failed.
        Answer::Text(text) if !request.streams() => {
            return whole(&mut socket, 200, "", &stream.message(text));
        }
        _ if !request.streams() => return Ok(()),
        Answer::Tool(name, input) => ("", Some(Finish::Tool(name, input))),
        Answer::Text(text) => (text.as_str(), Some(Finish::Stop)),
        Answer::AtLimit(text) => (text.as_str(), Some(Finish::Limit)),
        Answer::Dropped(text) | Answer::Unfinished(text) | Answer::Stalled(text) => {
            (text.as_str(), None)
        }
        Answer::Endless => ("", None),
    };
    write!(
        socket,
        "HTTP/1.1 200 OK\r\nContent-Type: {}\r\nTransfer-Encoding: chunked\r\n\
         Connection: close\r\n\r\n",
        stream.content_type()
    )?;
    chunk(&mut socket, &stream.open())?;
    for word in text.split_inclusive(' ') {
        chunk(&mut socket, &stream.say(word))?;
    }
    if let Some(finish) = finish {
        chunk(&mut socket, &stream.close(finish))?;
    }
    match answer {
        Answer::Dropped(_) => Ok(()),
        Answer::Stalled(_) => until_closed(socket),
        Answer::Endless => loop {
            chunk(&mut socket, &stream.say(&"and so on ".repeat(400)))?;
        },
        _ => socket.write_all(b"0\r\n\r\n"),
    }
}

pub fn whole(socket: &mut TcpStream, status: u16, headers: &str, body: &Value) -> io::Result<()> {
    let body = body.to_string();
    let response = format!(
        "HTTP/1.1 {status} Mock\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\
         Connection: close\r\n{headers}\r\n{body}",
        body.len()
    );
    socket.write_all(response.as_bytes())
}

fn chunk(socket: &mut TcpStream, data: &str) -> io::Result<()> {
    // An empty chunk would end the body.
    match data.len() {
        0 => Ok(()),
        size => socket.write_all(format!("{size:x}\r\n{data}\r\n").as_bytes()),
    }
}

fn until_closed(mut socket: TcpStream) -> io::Result<()> {
    io::copy(&mut socket, &mut io::sink()).map(drop)
}
