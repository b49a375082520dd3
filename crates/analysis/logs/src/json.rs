//! The text that a record of a JSON log stands for, as a plain log would have it.

use serde_json::{Deserializer, Map, Value};

use crate::trace;

type Fields = Map<String, Value>;

// The names that Tomcat, Log4j 2, Logback, logstash, ECS, OpenTelemetry, JBoss, GELF and journald give their fields.
const MESSAGE: &[&str] = &["message", "msg", "MESSAGE", "formattedMessage", "short_message", "body", "textPayload"];
const THROWN: &[&str] = &["thrown", "throwable", "exception", "error", "err"];
const CLASS: &[&str] = &["name", "className", "exceptionType", "exception_class", "type", "class"];
const THROWN_MESSAGE: &[&str] = &["message", "localizedMessage", "exception_message"];
const STACK: &[&str] = &["extendedStackTrace", "stepArray", "frames", "stack_trace", "stacktrace", "stackTrace"];
const OMITTED: &[&str] = &["commonElementCount", "commonFramesCount"];
const CAUSE: &[&str] = &["cause", "causedBy"];

/// The objects at the start of `bytes`, alone, in a row or in an array, and how many bytes they take.
pub(crate) fn leading_records(bytes: &[u8]) -> (Vec<Fields>, usize) {
    let (mut records, mut used) = (Vec::new(), 0);
    loop {
        used += bytes[used..].iter().take_while(|byte| byte.is_ascii_whitespace() || b"[,]".contains(byte)).count();
        let mut stream = Deserializer::from_slice(&bytes[used..]).into_iter();
        let Some(Ok(record)) = stream.next() else { return (records, used) };
        records.push(record);
        used += stream.byte_offset();
    }
}

/// One line with the short fields and then the message, and below it the traces.
pub(crate) fn text_of(record: &Fields) -> String {
    let mut parts = Parts::default();
    parts.take_fields(record);
    let Parts { labels, message, traces } = parts;
    format!("{} - {}\n{}", labels.join(" "), message.unwrap_or_default(), traces.join("\n"))
}

#[derive(Default)]
struct Parts<'a> {
    /// The level, the logger and so on, which may name the webapp.
    labels: Vec<&'a str>,
    message: Option<&'a str>,
    traces: Vec<String>,
}

impl<'a> Parts<'a> {
    fn take_fields(&mut self, fields: &'a Fields) {
        let message_key =
            MESSAGE.iter().find(|&&key| self.message.is_none() && fields.get(key).is_some_and(Value::is_string));
        self.message = self.message.or(message_key.and_then(|&key| fields[key].as_str()));
        // ECS and OpenTelemetry write `error.type` for the field `type` of the object `error`.
        let mut flattened = Vec::new();
        for prefix in THROWN.iter().map(|name| format!("{name}.")) {
            if let Some(trace) = (Thrown { fields, prefix: &prefix }).text() {
                self.traces.push(trace);
                flattened.push(prefix);
            }
        }
        for (key, value) in fields {
            if message_key != Some(&key.as_str()) && !flattened.iter().any(|prefix| key.starts_with(prefix)) {
                self.take(key, value);
            }
        }
    }

    fn take(&mut self, key: &str, value: &'a Value) {
        match value {
            Value::String(text) if text.trim_end().contains('\n') || trace::header(text).is_some() => {
                self.traces.push(text.clone());
            }
            Value::String(text) => self.labels.push(text.trim_end()),
            Value::Object(fields) => {
                match Thrown::in_object(value).filter(|_| THROWN.contains(&key)).and_then(Thrown::text) {
                    Some(trace) => self.traces.push(trace),
                    None => self.take_fields(fields),
                }
            }
            Value::Array(items) if THROWN.contains(&key) || STACK.contains(&key) => {
                self.traces.push(listed_trace(items))
            }
            _ => {}
        }
    }
}

/// A trace with a string for each exception and each frame. Tomcat's JsonFormatter marks a frame only by a leading
/// space, and a cause not at all.
fn listed_trace(items: &[Value]) -> String {
    let line = |(position, text): (usize, &str)| {
        let is_marked = trace::frame(text).is_some() || trace::linked(text).is_some();
        let as_frame = format!("\tat {}", text.trim_start());
        match position {
            _ if is_marked => text.to_owned(),
            _ if trace::frame(&as_frame).is_some() => as_frame,
            1.. if trace::unusual_header(text).is_some() => format!("Caused by: {text}"),
            _ => text.to_owned(),
        }
    };
    items.iter().filter_map(Value::as_str).enumerate().map(line).collect::<Vec<_>>().join("\n")
}

/// An exception that is logged as fields, whose names all start with `prefix`.
#[derive(Clone, Copy)]
struct Thrown<'a> {
    fields: &'a Fields,
    prefix: &'a str,
}

impl<'a> Thrown<'a> {
    fn in_object(value: &'a Value) -> Option<Self> {
        // JBoss wraps each cause in one more object.
        let value = value.get("exception").filter(|inner| inner.is_object()).unwrap_or(value);
        Some(Self { fields: value.as_object()?, prefix: "" })
    }

    fn get(self, names: &[&str]) -> Option<&'a Value> {
        names.iter().find_map(|name| self.fields.get(&format!("{}{name}", self.prefix)).filter(|it| !it.is_null()))
    }

    fn string(self, names: &[&str]) -> Option<&'a str> {
        self.get(names)?.as_str()
    }

    /// As `printStackTrace` writes it; `None` if the fields are not those of an exception.
    fn text(self) -> Option<String> {
        let stack = match self.get(STACK) {
            Some(Value::String(text)) => text.clone(),
            Some(Value::Array(items)) if items.iter().all(Value::is_string) => listed_trace(items),
            Some(Value::Array(items)) => items.iter().filter_map(Self::in_object).filter_map(Self::frame).collect(),
            _ => String::new(),
        };
        // Most encoders put the whole printed trace there, with its first line and its causes.
        if stack.lines().next().is_some_and(|first| trace::frame(first).is_none()) {
            return Some(stack);
        }
        let mut text = self.string(CLASS).filter(|class| class.contains('.'))?.to_owned();
        text.extend(self.string(THROWN_MESSAGE).map(|message| format!(": {message}")));
        text += &format!("\n{stack}\n");
        text.extend(self.get(OMITTED).map(|count| format!("\t... {count} more\n")));
        let suppressed = self.get(&["suppressed"]).and_then(Value::as_array).into_iter().flatten();
        for inner in suppressed.filter_map(|value| Self::in_object(value)?.text()) {
            text.extend(format!("Suppressed: {inner}").lines().map(|line| format!("\t{line}\n")));
        }
        let cause = self.get(CAUSE).and_then(Self::in_object).and_then(Self::text);
        text.extend(cause.map(|cause| format!("Caused by: {cause}")));
        Some(text)
    }

    /// The line for the fields of one frame.
    fn frame(self) -> Option<String> {
        let (class, method) = (self.string(&["class", "className"])?, self.string(&["method", "methodName"])?);
        let file = self.string(&["file", "fileName"]).unwrap_or("Unknown Source");
        let line = self.get(&["line", "lineNumber"]).and_then(Value::as_u64).map(|line| format!(":{line}"));
        let jar = self.string(&["location"]).unwrap_or("?");
        Some(format!("\tat {class}.{method}({file}{}) ~[{jar}]\n", line.unwrap_or_default()))
    }
}
