//! Which attributes the JVM reads where (JVMS 4.7), and the checks that they share.

use super::{Checked, Checker, major};

/// What an attribute belongs to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Class,
    Field,
    Method,
    Code,
    Component,
}

macro_rules! attributes {
    ($($name:ident since $since:expr, in $($place:ident)|+, $repeats:ident;)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub(super) enum Attribute { $($name),* }

        impl Attribute {
            /// The attribute that the JVM takes `name` for; it skips all others.
            #[inline(always)]
            fn recognise(name: &[u8], place: Place, major: u16) -> Option<Self> {
                $(if matches!(place, $(Place::$place)|+) && name == stringify!($name).as_bytes() {
                    return ($since..).contains(&major).then_some(Self::$name);
                })*
                None
            }

            fn may_repeat(self) -> bool {
                let (once, many) = (false, true);
                match self { $(Self::$name => attributes!(@pick $repeats once many)),* }
            }
        }
    };
    (@pick once $once:ident $many:ident) => { $once };
    (@pick many $once:ident $many:ident) => { $many };
}

attributes! {
    Code since 0, in Method, once;
    LineNumberTable since 0, in Code, many;
    LocalVariableTable since 0, in Code, many;
    LocalVariableTypeTable since major::JAVA_5, in Code, many;
    StackMapTable since major::JAVA_6, in Code, once;
    ConstantValue since 0, in Field, many;
    Exceptions since 0, in Method, once;
    MethodParameters since 0, in Method, once;
    Synthetic since 0, in Class | Field | Method, many;
    Deprecated since 0, in Class | Field | Method, many;
    Signature since major::JAVA_5, in Class | Field | Method | Component, once;
    RuntimeVisibleAnnotations since major::JAVA_5, in Class | Field | Method | Component, once;
    RuntimeInvisibleAnnotations since major::JAVA_5, in Class | Field | Method | Component, once;
    RuntimeVisibleTypeAnnotations since major::JAVA_5, in Class | Field | Method | Component, once;
    RuntimeInvisibleTypeAnnotations since major::JAVA_5, in Class | Field | Method | Component, once;
    RuntimeVisibleParameterAnnotations since major::JAVA_5, in Method, once;
    RuntimeInvisibleParameterAnnotations since major::JAVA_5, in Method, once;
    AnnotationDefault since major::JAVA_5, in Method, once;
    SourceFile since 0, in Class, once;
    SourceDebugExtension since 0, in Class, once;
    InnerClasses since 0, in Class, once;
    EnclosingMethod since major::JAVA_5, in Class, once;
    BootstrapMethods since major::JAVA_7, in Class, once;
    NestHost since major::JAVA_11, in Class, once;
    NestMembers since major::JAVA_11, in Class, once;
    Record since major::JAVA_16, in Class, once;
    PermittedSubclasses since major::JAVA_17, in Class, once;
}

/// The attributes that have been met in one place.
#[derive(Clone, Copy, Default)]
pub(super) struct Seen(u32);

impl Seen {
    pub(super) fn contains(self, attribute: Attribute) -> bool {
        self.0 & (1 << attribute as u32) != 0
    }
}

impl Checker<'_> {
    /// Checks `count` attributes. `particular` is given those that are particular to the place, with their length and
    /// those before them, and must move past their contents.
    #[inline(always)]
    pub(super) fn attributes(
        &mut self,
        place: Place,
        count: u16,
        mut particular: impl FnMut(&mut Self, Attribute, u32, Seen) -> Checked,
    ) -> Checked<Seen> {
        let mut seen = Seen::default();
        for _ in 0..count {
            let [a, b, length @ ..] = self.reader.array::<6>()?;
            let (name, length) = (u16::from_be_bytes([a, b]), u32::from_be_bytes(length));
            ensure!(self, self.is_utf8(name), "{} {name}", place.bad_name());
            let Some(attribute) = Attribute::recognise(self.bytes(name), place, self.major) else {
                self.skip(length)?;
                continue;
            };
            ensure!(self, attribute != Attribute::SourceFile || length == 2, "Wrong SourceFile attribute length");
            let is_first = !seen.contains(attribute);
            ensure!(
                self,
                is_first || attribute.may_repeat(),
                "Multiple {attribute:?} attributes{}",
                place.owner(attribute)
            );
            match attribute {
                Attribute::Synthetic | Attribute::Deprecated => {
                    ensure!(self, length == 0, "Invalid {attribute:?} {} attribute length {length}", place.noun());
                }
                Attribute::Signature => self.signature(place, length)?,
                _ => particular(self, attribute, length, seen)?,
            }
            seen.0 |= 1 << attribute as u32;
        }
        Ok(seen)
    }

    pub(super) fn skip(&mut self, length: u32) -> Checked {
        self.reader.take(length as usize)?;
        Ok(())
    }

    /// The JVM does not look inside a generic signature.
    fn signature(&mut self, place: Place, length: u32) -> Checked {
        if length != 2 {
            return Err(match place {
                Place::Class => self.fault(format_args!("Wrong Signature attribute length {length}")),
                Place::Field => self.fault(format_args!("Wrong size {length} for field's Signature attribute")),
                Place::Component => {
                    self.fault(format_args!("Invalid Signature attribute length {length} in Record component"))
                }
                _ => self.fault(format_args!("Invalid Signature attribute length {length}")),
            });
        }
        let index = self.reader.u16()?;
        match place {
            _ if self.is_utf8(index) => Ok(()),
            Place::Class => Err(self.fault(format_args!("Invalid constant pool index {index} in Signature attribute"))),
            _ => Err(self.fault(format_args!("Invalid Signature attribute at constant pool index {index}"))),
        }
    }
}

impl Place {
    fn bad_name(self) -> &'static str {
        match self {
            Self::Class => "Attribute name has bad constant pool index",
            Self::Field => "Invalid field attribute index",
            Self::Method => "Invalid method attribute name index",
            Self::Code => "Invalid code attribute name index",
            Self::Component => "Invalid Record attribute name index",
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Field => "field",
            Self::Method => "method",
            _ => "classfile",
        }
    }

    fn owner(self, attribute: Attribute) -> &'static str {
        match (self, attribute) {
            (Self::Class | Self::Code, _)
            | (_, Attribute::Code | Attribute::Exceptions | Attribute::MethodParameters) => "",
            (Self::Field, _) => " for field",
            (Self::Method, _) => " for method",
            (Self::Component, _) => " for Record component",
        }
    }
}
