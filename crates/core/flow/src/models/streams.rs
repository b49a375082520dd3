//! Sequential streams over known elements. Their stages run, element by element, when a terminal operation asks.

use std::rc::Rc;

use super::DONE;
use crate::engine::{Call, Completion};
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

/// What takes the elements at the end. It says whether it wants more, or gives `None` if it surely throws.
type Sink<'a> = dyn FnMut(&mut Machine, Element) -> Option<bool> + 'a;

impl Machine {
    pub(crate) fn new_stream(&mut self, source: Collection) -> Value {
        self.stream_object(Stream { source, stages: Vec::new() })
    }

    fn stream_object(&mut self, stream: Stream) -> Value {
        self.jdk_object("java/util/stream/Stream", Native::Stream(Rc::new(stream)))
    }

    /// `Stream.of`, `Stream.empty`, `Arrays.stream` and the collectors that keep the elements.
    pub(super) fn stream_static(&mut self, call: &Call) -> Completion {
        let elements = match call.name {
            _ if self.is_exact() => None,
            "toList" | "toUnmodifiableList" => return Some(self.collector(Shape::List)),
            "toSet" | "toUnmodifiableSet" => return Some(self.collector(Shape::Set)),
            "of" | "stream" if call.descriptor.starts_with("([Ljava/lang/Object;)") => self.elements(call.argument(0)),
            "of" | "empty" if call.owner == "java/util/stream/Stream" => Some(call.arguments.clone()),
            _ => None,
        };
        match elements {
            Some(elements) => Some(self.new_stream(Collection::of(Shape::List, elements))),
            None => self.opaque(call),
        }
    }

    fn collector(&mut self, shape: Shape) -> Value {
        self.jdk_object("java/util/stream/Collector", Native::Collector(shape))
    }

    pub(super) fn stream_method(&mut self, call: &Call, stream: &Stream) -> Completion {
        let collector = call.argument(1).object().map(|id| &self.heap.object(id).native);
        match (call.name, collector) {
            ("map" | "filter" | "flatMap" | "peek", _) => {
                let mut longer = stream.clone();
                longer.stages.push(call.clone());
                Some(self.stream_object(longer))
            }
            ("distinct" | "sequential", _) => Some(call.argument(0)),
            ("sorted", _) => {
                let all = self.collect(stream, Shape::List)?;
                self.sorted(all, call.arguments.get(1).copied()).map(|sorted| self.new_stream(sorted))
            }
            ("close", _) => DONE,
            ("forEach" | "forEachOrdered", _) => {
                self.drain(stream, &mut |machine, element| machine.apply_to(call, &element).map(|_| true))?;
                DONE
            }
            ("toList", _) => self.collect(stream, Shape::List).map(|all| self.collection_object(all)),
            ("collect", Some(&Native::Collector(shape))) => {
                self.collect(stream, shape).map(|all| self.collection_object(all))
            }
            ("iterator", _) => self.collect(stream, Shape::List).map(|all| self.new_iterator(all, None)),
            ("findFirst" | "findAny", _) => self.find_first(stream),
            ("anyMatch" | "noneMatch" | "allMatch", _) => self.test_elements(call, stream),
            _ => {
                // Another operation may stop early, so it is not sure that each element gets through.
                let all = self.doubting(DoubtKind::Callback, |machine| machine.collect(stream, Shape::List));
                all.iter().flat_map(Collection::elements).for_each(|element| self.heap.escape(element));
                self.opaque(call)
            }
        }
    }

    fn collect(&mut self, stream: &Stream, shape: Shape) -> Option<Collection> {
        let mut all = Collection::of(shape, []);
        self.drain(stream, &mut |_, element| {
            all.exact &= element.doubt.is_none();
            all.guarded |= element.doubt > Some(DoubtKind::Receiver);
            if element.doubt.is_some() && matches!(element.value, Value::Unknown { .. }) {
                all.open = true;
            } else {
                all.entries.push((element.value, Value::Null));
            }
            Some(true)
        })?;
        Some(all)
    }

    fn find_first(&mut self, stream: &Stream) -> Completion {
        let (mut candidates, mut is_sure) = (Vec::new(), false);
        self.drain(stream, &mut |_, element| {
            candidates.push(element.value);
            is_sure = element.doubt.is_none();
            Some(!is_sure)
        })?;
        candidates.extend((!is_sure).then_some(Value::Null));
        let first = self.any_of(candidates, None);
        Some(self.optional_of(Some(first)))
    }

    fn test_elements(&mut self, call: &Call, stream: &Stream) -> Completion {
        // The answer for one element that ends the search.
        let decisive = Value::boolean(call.name != "allMatch");
        let (mut found, mut taint) = (Some(false), None);
        self.drain(stream, &mut |machine, element| {
            let answer = machine.apply_to(call, &element)?;
            if answer == decisive && element.doubt.is_none() {
                found = Some(true);
            } else if answer == decisive || !answer.is_known() {
                (found, taint) = (None, taint.max(answer.taint()));
            }
            Some(found != Some(true))
        })?;
        Some(Value::perhaps(found.map(|found| found == (call.name == "anyMatch")), taint))
    }

    /// Sends each element through the stages, and says whether the sink wants more.
    fn drain(&mut self, stream: &Stream, sink: &mut Sink<'_>) -> Option<bool> {
        let doubt = (!stream.source.exact).then_some(stream.source.doubt());
        let unknown = stream.source.open.then_some(Value::UNKNOWN);
        for value in stream.source.elements().chain(unknown) {
            if !self.take_step() || !self.pass(&stream.stages, Element { value, doubt }, sink)? {
                return Some(false);
            }
        }
        Some(true)
    }

    fn pass(&mut self, stages: &[Call], mut element: Element, sink: &mut Sink<'_>) -> Option<bool> {
        let Some((stage, later)) = stages.split_first() else { return sink(self, element) };
        let result = self.apply_to(stage, &element)?;
        match stage.name {
            "filter" if result == Value::boolean(false) => return Some(true),
            "filter" if !result.is_known() => {
                element.doubt = element.doubt.max(result.taint()).max(Some(DoubtKind::Branch))
            }
            "map" => element.value = result,
            "flatMap" => {
                let inner = match result.object().map(|id| &self.heap.object(id).native) {
                    Some(Native::Stream(inner)) => Stream::clone(inner),
                    _ => Stream { source: Collection::unknown(Shape::List), stages: Vec::new() },
                };
                return self.drain(&inner, &mut |machine, Element { value, doubt }| {
                    machine.pass(later, Element { value, doubt: doubt.max(element.doubt) }, sink)
                });
            }
            _ => {}
        }
        self.pass(later, element, sink)
    }

    /// Calls the function that `call` was given. For an element that may not be there, a failure is not the end.
    fn apply_to(&mut self, call: &Call, element: &Element) -> Completion {
        let apply = |machine: &mut Self| machine.apply(call, 1, &[element.value]);
        match element.doubt {
            Some(kind) => self.doubting(kind, apply).or(Some(Value::UNKNOWN)),
            None => apply(self),
        }
    }
}
