//! The elements of a configuration file, which a framework hands to its parsers as a DOM.

use std::sync::Arc;

use deployment::XmlElement;

use crate::engine::{Call, Completion};
use crate::state::{Native, Value};
use crate::{DoubtKind, Machine};

impl Machine {
    pub(crate) fn dom_element(&mut self, element: Arc<XmlElement>) -> Value {
        self.dom_object("org/w3c/dom/Element", Native::Element(element))
    }

    /// It has no other type than `interface`, so tests for the other kinds of node fail.
    fn dom_object(&mut self, interface: &str, native: Native) -> Value {
        self.jdk_class(interface).map_or(Value::SOMETHING, |class| self.allocate(class, native))
    }

    pub(super) fn element_method(&mut self, call: &Call, element: &Arc<XmlElement>) -> Completion {
        const ELEMENT_NODE: i32 = 1;
        let asked = call.argument(1).text();
        let attribute = element.attributes.iter().find(|(name, _)| Some(name.as_str()) == asked);
        Some(match (call.name, attribute) {
            ("getLocalName" | "getNodeName" | "getTagName", _) => self.text(&element.name),
            ("getNamespaceURI", _) => self.text(&element.namespace),
            ("getTextContent", _) => self.text(&element.text),
            ("getNodeType", _) => Value::Int(ELEMENT_NODE),
            ("hasChildNodes", _) => Value::boolean(!element.children.is_empty() || !element.text.is_empty()),
            ("getChildNodes", _) => self.dom_object("org/w3c/dom/NodeList", Native::Children(element.clone())),
            ("getAttribute", Some((_, value))) if value.contains("${") => {
                Value::Unknown { taint: Some(DoubtKind::Setting), non_null: true }
            }
            ("getAttribute", Some((_, value))) => self.text(value),
            ("getAttribute", None) if asked.is_some() => Value::literal(""),
            ("hasAttribute", _) if asked.is_some() => Value::boolean(attribute.is_some()),
            _ => return self.opaque(call),
        })
    }

    /// A `NodeList`, which has no text nodes here.
    pub(super) fn children_method(&mut self, call: &Call, parent: &XmlElement) -> Completion {
        let child = call.argument(1).int().and_then(|index| parent.children.get(usize::try_from(index).ok()?));
        match (call.name, child) {
            ("getLength", _) => Some(Value::Int(parent.children.len() as i32)),
            ("item", Some(child)) => Some(self.dom_element(child.clone())),
            _ => self.opaque(call),
        }
    }
}
