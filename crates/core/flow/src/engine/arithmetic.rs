//! Java's arithmetic on values that may be unknown.

use classfile::{Element, Operator};

use crate::state::Value;

pub(super) fn is_shift(operator: Operator) -> bool {
    matches!(operator, Operator::ShiftLeft | Operator::ShiftRight | Operator::ShiftRightUnsigned)
}

macro_rules! integer {
    ($operator:expr, $left:expr, $right:expr, $unsigned:ty) => {
        match $operator {
            Operator::Divide | Operator::Remainder if $right == 0 => return None,
            Operator::Add => $left.wrapping_add($right),
            Operator::Subtract => $left.wrapping_sub($right),
            Operator::Multiply => $left.wrapping_mul($right),
            Operator::Divide => $left.wrapping_div($right),
            Operator::Remainder => $left.wrapping_rem($right),
            Operator::ShiftLeft => $left.wrapping_shl($right as u32),
            Operator::ShiftRight => $left.wrapping_shr($right as u32),
            Operator::ShiftRightUnsigned => ($left as $unsigned).wrapping_shr($right as u32) as _,
            Operator::And => $left & $right,
            Operator::Or => $left | $right,
            Operator::Xor => $left ^ $right,
        }
    };
}

macro_rules! floating {
    ($operator:expr, $left:expr, $right:expr) => {
        match $operator {
            Operator::Add => $left + $right,
            Operator::Subtract => $left - $right,
            Operator::Multiply => $left * $right,
            Operator::Divide => $left / $right,
            _ => $left % $right,
        }
        .to_bits()
    };
}

/// `None` for a division by zero.
pub(super) fn binary(operator: Operator, left: Value, right: Value) -> Option<Value> {
    Some(match (left, right) {
        (Value::Int(left), Value::Int(right)) => Value::Int(integer!(operator, left, right, u32)),
        (Value::Long(left), Value::Long(right)) => Value::Long(integer!(operator, left, right, u64)),
        (Value::Long(left), Value::Int(right)) => Value::Long(integer!(operator, left, i64::from(right), u64)),
        (Value::Float(left), Value::Float(right)) => {
            Value::Float(floating!(operator, f32::from_bits(left), f32::from_bits(right)))
        }
        (Value::Double(left), Value::Double(right)) => {
            Value::Double(floating!(operator, f64::from_bits(left), f64::from_bits(right)))
        }
        (Value::Int(0), _) | (_, Value::Int(0)) if operator == Operator::And => Value::Int(0),
        _ => Value::tainted(left.taint().max(right.taint())),
    })
}

pub(super) fn negate(value: Value) -> Value {
    match value {
        Value::Int(value) => Value::Int(value.wrapping_neg()),
        Value::Long(value) => Value::Long(value.wrapping_neg()),
        Value::Float(bits) => Value::Float((-f32::from_bits(bits)).to_bits()),
        Value::Double(bits) => Value::Double((-f64::from_bits(bits)).to_bits()),
        other => other,
    }
}

/// Rust's `as` saturates and wraps just as Java's casts do.
pub(crate) fn convert(value: Value, to: Element) -> Value {
    macro_rules! cast {
        ($number:expr) => {
            match to {
                Element::Long => Value::Long($number as i64),
                Element::Float => Value::Float(($number as f32).to_bits()),
                Element::Double => Value::Double(($number as f64).to_bits()),
                _ => narrow(Value::Int($number as i32), to),
            }
        };
    }
    match value {
        Value::Int(number) => cast!(i64::from(number)),
        Value::Long(number) => cast!(i128::from(number)),
        Value::Float(bits) => cast!(f64::from(f32::from_bits(bits))),
        Value::Double(bits) => cast!(f64::from_bits(bits)),
        other => other,
    }
}

/// An int as an array or a narrower type holds it.
pub(super) fn narrow(value: Value, to: Element) -> Value {
    match (value, to) {
        (Value::Int(number), Element::Byte) => Value::Int(i32::from(number as i8)),
        (Value::Int(number), Element::Char) => Value::Int(i32::from(number as u16)),
        (Value::Int(number), Element::Short) => Value::Int(i32::from(number as i16)),
        _ => value,
    }
}

pub(super) fn compare(left: Value, right: Value, unordered: i8) -> Value {
    let ordering = match (left, right) {
        (Value::Long(left), Value::Long(right)) => Some(left.cmp(&right)),
        (Value::Float(left), Value::Float(right)) => f32::from_bits(left).partial_cmp(&f32::from_bits(right)),
        (Value::Double(left), Value::Double(right)) => f64::from_bits(left).partial_cmp(&f64::from_bits(right)),
        _ => return Value::tainted(left.taint().max(right.taint())),
    };
    Value::Int(i32::from(ordering.map_or(unordered, |ordering| ordering as i8)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edge_cases_follow_java() {
        assert_eq!(binary(Operator::Divide, Value::Int(i32::MIN), Value::Int(-1)), Some(Value::Int(i32::MIN)));
        assert_eq!(binary(Operator::Remainder, Value::Long(1), Value::Long(0)), None);
        assert_eq!(binary(Operator::ShiftRightUnsigned, Value::Int(-1), Value::Int(60)), Some(Value::Int(15)));
        assert_eq!(convert(Value::Double(f64::NAN.to_bits()), Element::Int), Value::Int(0));
        assert_eq!(convert(Value::Long(0x1_0000_0081), Element::Int), Value::Int(0x81));
        assert_eq!(convert(Value::Int(0x81), Element::Byte), Value::Int(-127));
    }
}
