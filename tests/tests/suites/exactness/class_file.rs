//! Writes generated classes as class files. No code branches, so none needs a stack map.

use super::case::{ABSTRACT, Class, Member, Opcode, Reference, STATIC, Signature, Step};

const SUPER: u16 = 0x0020;
const MAX_STACK: u16 = 8;
const MAX_LOCALS: u16 = 2;

const ACONST_NULL: u8 = 0x01;
const ICONST_0: u8 = 0x03;
const LDC_W: u8 = 0x13;
const ALOAD_0: u8 = 0x2a;
const DUP: u8 = 0x59;
const SWAP: u8 = 0x5f;
const ARETURN: u8 = 0xb0;
const RETURN: u8 = 0xb1;
const NEW: u8 = 0xbb;
const ANEWARRAY: u8 = 0xbd;
const ATHROW: u8 = 0xbf;
const CHECKCAST: u8 = 0xc0;
const INSTANCEOF: u8 = 0xc1;

fn words(words: impl IntoIterator<Item = u16>) -> Vec<u8> {
    words.into_iter().flat_map(u16::to_be_bytes).collect()
}

fn table(items: Vec<Vec<u8>>) -> Vec<u8> {
    [words([items.len() as u16]), items.concat()].concat()
}

#[derive(Default)]
struct Writer {
    constants: Vec<Vec<u8>>,
    code: Vec<u8>,
}

impl Writer {
    fn constant(&mut self, tag: u8, body: &[u8]) -> u16 {
        let entry = [&[tag], body].concat();
        let known = self.constants.iter().position(|known| *known == entry);
        1 + known.unwrap_or_else(|| {
            self.constants.push(entry);
            self.constants.len() - 1
        }) as u16
    }

    fn utf8(&mut self, text: &str) -> u16 {
        self.constant(1, &[&words([text.len() as u16]), text.as_bytes()].concat())
    }

    fn class(&mut self, name: &str) -> u16 {
        let name = self.utf8(name);
        self.constant(7, &words([name]))
    }

    fn classes(&mut self, names: &[String]) -> Vec<u8> {
        table(names.iter().map(|name| words([self.class(name)])).collect())
    }

    fn attribute(&mut self, name: &str, body: &[u8]) -> Vec<u8> {
        [&words([self.utf8(name)])[..], &(body.len() as u32).to_be_bytes(), body].concat()
    }

    fn instruction(&mut self, opcode: u8, constant: u16) {
        self.code.push(opcode);
        self.code.extend(constant.to_be_bytes());
    }

    fn on_class(&mut self, opcode: u8, name: &str) {
        let class = self.class(name);
        self.instruction(opcode, class);
    }

    fn member(&mut self, Reference { owner, on_interface, signature }: &Reference) -> u16 {
        let name_and_type = words([self.utf8(&signature.name), self.utf8(&signature.descriptor)]);
        let parts = words([self.class(owner), self.constant(12, &name_and_type)]);
        self.constant(if signature.is_method() { 10 + u8::from(*on_interface) } else { 9 }, &parts)
    }

    fn on_member(&mut self, opcode: Opcode, reference: &Reference) {
        let constant = self.member(reference);
        self.instruction(opcode as u8, constant);
        if opcode == Opcode::InvokeInterface {
            self.code.extend([1 + u8::from(reference.signature.parameter().is_some()), 0]);
        }
    }

    fn on_member_of_class(&mut self, opcode: Opcode, owner: &str, name: &str, descriptor: &str) {
        let signature = Signature::new(name, descriptor);
        self.on_member(opcode, &Reference { owner: owner.into(), on_interface: false, signature });
    }

    fn print_top(&mut self, descriptor: &str) {
        self.on_member_of_class(Opcode::GetStatic, "java/lang/System", "out", "Ljava/io/PrintStream;");
        self.code.push(SWAP);
        self.on_member_of_class(Opcode::InvokeVirtual, "java/io/PrintStream", "print", descriptor);
    }

    fn step(&mut self, step: &Step) {
        match step {
            Step::New(class) => {
                self.on_class(NEW, class);
                self.code.push(DUP);
                self.on_member_of_class(Opcode::InvokeSpecial, class, "<init>", "()V");
            }
            Step::Zero(descriptor) => self.code.push(if descriptor == "I" { ICONST_0 } else { ACONST_NULL }),
            Step::Member(opcode, reference) => self.on_member(*opcode, reference),
            Step::Cast(class) => self.on_class(CHECKCAST, class),
            Step::InstanceOf(class) => {
                self.on_class(INSTANCEOF, class);
                self.print_top("(Z)V");
            }
            Step::ClassConstant(class) => self.on_class(LDC_W, class),
            Step::NewArray(class) => {
                self.code.push(ICONST_0);
                self.on_class(ANEWARRAY, class);
            }
            Step::Throw => {
                self.step(&Step::New("java/lang/IllegalStateException".into()));
                self.code.push(ATHROW);
            }
        }
    }

    fn body(&mut self, class: &Class, place: &str, Member { signature, code, .. }: &Member) -> Vec<u8> {
        if signature.name == "<init>" {
            self.code.push(ALOAD_0);
            self.on_member_of_class(Opcode::InvokeSpecial, &class.superclass, "<init>", "()V");
        } else {
            let text = words([self.utf8(&format!("{place}:{}.{} ", class.name, signature.name))]);
            let text = self.constant(8, &text);
            self.instruction(LDC_W, text);
            self.print_top("(Ljava/lang/String;)V");
        }
        code.iter().for_each(|step| self.step(step));
        match code.last() {
            Some(Step::Throw) => {}
            _ if signature.descriptor.ends_with(")V") => self.code.push(RETURN),
            Some(Step::New(_) | Step::NewArray(_)) => self.code.push(ARETURN),
            _ => self.code.extend([ACONST_NULL, ARETURN]),
        }
        let code = std::mem::take(&mut self.code);
        let length = (code.len() as u32).to_be_bytes();
        self.attribute("Code", &[words([MAX_STACK, MAX_LOCALS]), length.into(), code, words([0, 0])].concat())
    }

    fn members(&mut self, class: &Class, place: &str, methods: bool) -> Vec<u8> {
        let write = |member: &Member| {
            let Signature { name, descriptor } = &member.signature;
            let access = if name == "<clinit>" { STATIC } else { member.access };
            let head = words([access, self.utf8(name), self.utf8(descriptor)]);
            let body = (methods && access & ABSTRACT == 0).then(|| self.body(class, place, member));
            [head, table(Vec::from_iter(body))].concat()
        };
        table(class.members.iter().filter(|member| member.signature.is_method() == methods).map(write).collect())
    }
}

/// The class file of the copy of `class` that is at `place`.
pub(crate) fn write(class: &Class, place: &str) -> Vec<u8> {
    let mut writer = Writer::default();
    let access = if class.is_interface() { class.access } else { class.access | SUPER };
    let mut parts = vec![
        words([access, writer.class(&class.name), writer.class(&class.superclass)]),
        writer.classes(&class.interfaces),
        writer.members(class, place, false),
        writer.members(class, place, true),
    ];
    let mut attributes = Vec::new();
    if let Some(host) = &class.nest_host {
        let host = words([writer.class(host)]);
        attributes.push(writer.attribute("NestHost", &host));
    }
    for (name, classes) in [("NestMembers", &class.nest_members), ("PermittedSubclasses", &class.permitted)] {
        if !classes.is_empty() {
            let classes = writer.classes(classes);
            attributes.push(writer.attribute(name, &classes));
        }
    }
    parts.push(table(attributes));
    let head = words([0xCAFE, 0xBABE, 0, class.major, writer.constants.len() as u16 + 1]);
    [head, writer.constants.concat(), parts.concat()].concat()
}
