//! The elements of a configuration file, which a framework hands to its parsers as a DOM.

use std::sync::Arc;

use deployment::XmlElement;

use super::{Call, opaque};
use crate::completion::Completion;
use crate::state::{Native, Value};
use crate::{DoubtKind, Machine};

pub(crate) fn new_element(machine: &mut Machine, element: Arc<XmlElement>) -> Value {
    new_node(machine, "org/w3c/dom/Element", Native::Element(element))
}

/// It has no other type than `interface`, so tests for the other kinds of node fail.
fn new_node(machine: &mut Machine, interface: &str, native: Native) -> Value {
    machine.jdk_class(interface).map_or(Value::SOMETHING, |class| machine.heap.new_object(class, native))
}

pub(super) fn element_method(machine: &mut Machine, call: &Call, element: &Arc<XmlElement>) -> Completion {
    const ELEMENT_NODE: i32 = 1;
    let asked = call.argument(1).text();
    let attribute = element.attributes.iter().find(|(name, _)| Some(name.as_str()) == asked);
    Ok(match (call.name, attribute) {
        ("getLocalName" | "getNodeName" | "getTagName", _) => machine.heap.text(&element.name),
        ("getNamespaceURI", _) => machine.heap.text(&element.namespace),
        ("getTextContent", _) => machine.heap.text(&element.text),
        ("getNodeType", _) => Value::Int(ELEMENT_NODE),
        ("hasChildNodes", _) => Value::boolean(!element.children.is_empty() || !element.text.is_empty()),
        ("getChildNodes", _) => new_node(machine, "org/w3c/dom/NodeList", Native::Children(element.clone())),
        ("getAttribute", Some((_, value))) if value.contains("${") => {
            Value::Unknown { taint: Some(DoubtKind::Setting), non_null: true }
        }
        ("getAttribute", Some((_, value))) => machine.heap.text(value),
        ("getAttribute", None) if asked.is_some() => Value::literal(""),
        ("hasAttribute", _) if asked.is_some() => Value::boolean(attribute.is_some()),
        _ => return opaque::call(machine, call),
    })
}

/// A `NodeList`, which has no text nodes here.
pub(super) fn children_method(machine: &mut Machine, call: &Call, parent: &XmlElement) -> Completion {
    let child = call.argument(1).int().and_then(|index| parent.children.get(usize::try_from(index).ok()?));
    match (call.name, child) {
        ("getLength", _) => Ok(Value::Int(parent.children.len() as i32)),
        ("item", Some(child)) => Ok(new_element(machine, child.clone())),
        _ => opaque::call(machine, call),
    }
}
