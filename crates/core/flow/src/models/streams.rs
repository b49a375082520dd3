//! Sequential streams over known elements. Their stages run, element by element, when a terminal operation asks.

use std::rc::Rc;

use super::{Call, collections, holders, iterators, jdk_object, opaque, sorting};
use crate::completion::{Completion, VOID};
use crate::state::{Collection, Native, Shape, Value};
use crate::{DoubtKind, Machine};

/// A source, and the calls of `map`, `filter` and the like that have been made on it.
#[derive(Clone, Debug)]
pub(crate) struct Stream {
    source: Collection,
    stages: Vec<Call>,
}

/// What an element has become after some stages.
struct Element {
    value: Value,
    /// Why it may not be there, if so.
    doubt: Option<DoubtKind>,
}

/// What takes the elements at the end. It says whether it wants more.
type Sink<'a> = dyn FnMut(&mut Machine, Element) -> Completion<bool> + 'a;

pub(crate) fn new_stream(machine: &mut Machine, source: Collection) -> Value {
    stream_object(machine, Stream { source, stages: Vec::new() })
}

fn stream_object(machine: &mut Machine, stream: Stream) -> Value {
    jdk_object(machine, "java/util/stream/Stream", Native::Stream(Rc::new(stream)))
}

/// `Stream.of`, `Stream.empty`, `Arrays.stream` and the collectors that keep the elements.
pub(super) fn static_method(machine: &mut Machine, call: &Call) -> Completion {
    let elements = match call.name {
        _ if !machine.strategy.uses_approximate_models => None,
        "toList" | "toUnmodifiableList" => return Ok(new_collector(machine, Shape::List)),
        "toSet" | "toUnmodifiableSet" => return Ok(new_collector(machine, Shape::Set)),
        "of" | "stream" if call.descriptor.starts_with("([Ljava/lang/Object;)") => {
            machine.heap.elements(call.argument(0))
        }
        "of" | "empty" if call.owner == "java/util/stream/Stream" => Some(call.arguments.clone()),
        _ => None,
    };
    match elements {
        Some(elements) => Ok(new_stream(machine, Collection::of(Shape::List, elements))),
        None => opaque::call(machine, call),
    }
}

fn new_collector(machine: &mut Machine, shape: Shape) -> Value {
    jdk_object(machine, "java/util/stream/Collector", Native::Collector(shape))
}

pub(super) fn method(machine: &mut Machine, call: &Call, stream: &Stream) -> Completion {
    let collector = call.argument(1).object().map(|id| &machine.heap.object(id).native);
    match (call.name, collector) {
        ("map" | "filter" | "flatMap" | "peek", _) => {
            let mut longer = stream.clone();
            longer.stages.push(call.clone());
            Ok(stream_object(machine, longer))
        }
        ("distinct" | "sequential", _) => Ok(call.argument(0)),
        ("sorted", _) => {
            let all = collect(machine, stream, Shape::List)?;
            sorting::sort(machine, all, call.arguments.get(1).copied()).map(|sorted| new_stream(machine, sorted))
        }
        ("close", _) => VOID,
        ("forEach" | "forEachOrdered", _) => {
            drain(machine, stream, &mut |machine, element| apply_to(machine, call, &element).map(|_| true))?;
            VOID
        }
        ("toList", _) => collect(machine, stream, Shape::List).map(|all| collections::new_object(machine, all)),
        ("collect", Some(&Native::Collector(shape))) => {
            collect(machine, stream, shape).map(|all| collections::new_object(machine, all))
        }
        ("iterator", _) => collect(machine, stream, Shape::List).map(|all| iterators::new_iterator(machine, all, None)),
        ("findFirst" | "findAny", _) => find_first(machine, stream),
        ("anyMatch" | "noneMatch" | "allMatch", _) => test_elements(machine, call, stream),
        _ => {
            // Another operation may stop early, so it is not sure that each element gets through.
            let all = machine.with_doubt(DoubtKind::Callback, |machine| collect(machine, stream, Shape::List));
            machine.heap.escape_all(all.iter().flat_map(Collection::elements));
            opaque::call(machine, call)
        }
    }
}

fn collect(machine: &mut Machine, stream: &Stream, shape: Shape) -> Completion<Collection> {
    let mut all = Collection::of(shape, []);
    drain(machine, stream, &mut |_, element| {
        all.exact &= element.doubt.is_none();
        all.guarded |= element.doubt > Some(DoubtKind::Receiver);
        if element.doubt.is_some() && matches!(element.value, Value::Unknown { .. }) {
            all.open = true;
        } else {
            all.entries.push((element.value, Value::Null));
        }
        Ok(true)
    })?;
    Ok(all)
}

fn find_first(machine: &mut Machine, stream: &Stream) -> Completion {
    let mut candidates = Vec::new();
    let mut is_sure = false;
    drain(machine, stream, &mut |_, element| {
        candidates.push(element.value);
        is_sure = element.doubt.is_none();
        Ok(!is_sure)
    })?;
    if !is_sure {
        candidates.push(Value::Null);
    }
    let first = machine.heap.any_of(candidates, None);
    Ok(holders::new_optional(machine, first))
}

fn test_elements(machine: &mut Machine, call: &Call, stream: &Stream) -> Completion {
    // The answer for one element that ends the search.
    let decisive = Value::boolean(call.name != "allMatch");
    let mut found = Some(false);
    let mut taint = None;
    drain(machine, stream, &mut |machine, element| {
        let answer = apply_to(machine, call, &element)?;
        if answer == decisive && element.doubt.is_none() {
            found = Some(true);
        } else if answer == decisive || !answer.is_known() {
            found = None;
            taint = taint.max(answer.taint());
        }
        Ok(found != Some(true))
    })?;
    Ok(Value::perhaps(found.map(|found| found == (call.name == "anyMatch")), taint))
}

/// Sends each element through the stages, and says whether the sink wants more.
fn drain(machine: &mut Machine, stream: &Stream, sink: &mut Sink<'_>) -> Completion<bool> {
    let doubt = if stream.source.exact { None } else { Some(stream.source.doubt()) };
    for value in stream.source.possible_elements() {
        if !machine.take_step() || !pass(machine, &stream.stages, Element { value, doubt }, sink)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn pass(machine: &mut Machine, stages: &[Call], mut element: Element, sink: &mut Sink<'_>) -> Completion<bool> {
    let Some((stage, later)) = stages.split_first() else { return sink(machine, element) };
    let result = apply_to(machine, stage, &element)?;
    match stage.name {
        "filter" if result == Value::boolean(false) => return Ok(true),
        "filter" if !result.is_known() => {
            element.doubt = element.doubt.max(result.taint()).max(Some(DoubtKind::Branch))
        }
        "map" => element.value = result,
        "flatMap" => {
            let inner = match result.object().map(|id| &machine.heap.object(id).native) {
                Some(Native::Stream(inner)) => Stream::clone(inner),
                _ => Stream { source: Collection::unknown(Shape::List), stages: Vec::new() },
            };
            return drain(machine, &inner, &mut |machine, Element { value, doubt }| {
                pass(machine, later, Element { value, doubt: doubt.max(element.doubt) }, sink)
            });
        }
        _ => {}
    }
    pass(machine, later, element, sink)
}

/// Calls the function that `call` was given. For an element that may not be there, a failure is not the end.
fn apply_to(machine: &mut Machine, call: &Call, element: &Element) -> Completion {
    let apply = |machine: &mut Machine| opaque::apply(machine, call, 1, &[element.value]);
    match element.doubt {
        Some(kind) => machine.with_doubt(kind, apply).or(Ok(Value::UNKNOWN)),
        None => apply(machine),
    }
}
