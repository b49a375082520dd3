//! JSPs and their tag libraries.

mod libraries;

impl crate::scanner::Scanner<'_> {
    pub(crate) fn compile_pages(&mut self, _: &libraries::Libraries, _: &crate::descriptor::Descriptor) {}
}
