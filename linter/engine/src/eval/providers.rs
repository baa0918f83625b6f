//! Which provider configuration a resource gets.

use super::{Evaluator, Scope};
use crate::model::{ModuleInstance, Provider};
use crate::module::provider_address;
use crate::syntax::{Block, Expr};
use crate::value::Value;

impl<'a> Evaluator<'a> {
    /// Its module's own, or the one that the caller passes, or the caller's default.
    pub(super) fn provider(
        &self,
        module: &'a ModuleInstance<'a>,
        name: &'a str,
        alias: Option<&'a str>,
    ) -> &'a Provider<'a> {
        let blocks = module.module.map_or(&[][..], |declared| &declared.providers);
        let own = blocks.iter().position(|block| block.label(0) == name && alias_of(block) == alias);
        if let Some(provider) = own.and_then(|index| self.declared_provider(module, index)) {
            return provider;
        }
        let Some((parent, call)) = module.caller else { return self.implied_provider(module, name, alias) };
        let passed = call.body().expression("providers").map_or(&[][..], Expr::fields);
        match passed.iter().find(|(inner, _)| provider_address(inner) == Some((name, alias))) {
            Some((_, outer)) => {
                let (name, alias) = provider_address(outer).unwrap_or((name, alias));
                self.provider(parent, name, alias)
            }
            None => self.provider(parent, name, alias),
        }
    }

    pub(super) fn declared_provider(&self, module: &'a ModuleInstance<'a>, index: usize) -> Option<&'a Provider<'a>> {
        let block = &*module.module?.providers[index];
        let is_setting = |name: &str| !matches!(name, "alias" | "version" | "for_each");
        // An empty block in a child module only says that the caller will pass one.
        let is_empty = block.body.blocks.is_empty() && !block.body.attributes.iter().any(|one| is_setting(&one.name));
        if is_empty && module.caller.is_some() {
            return None;
        }
        module.memos.providers[index].get_or(|| {
            let config = self.body(Scope::of(module), &block.body, &is_setting);
            self.add_provider(module, block.label(0), alias_of(block), Some(block), config)
        })
    }

    fn implied_provider(
        &self,
        root: &'a ModuleInstance<'a>,
        name: &'a str,
        alias: Option<&'a str>,
    ) -> &'a Provider<'a> {
        let is_same = |one: &&Provider| one.block.is_none() && one.name == name && one.alias == alias;
        let existing = self.found.borrow().providers.iter().copied().find(is_same);
        existing.unwrap_or_else(|| self.add_provider(root, name, alias, None, self.heap.object(Vec::new())))
    }

    fn add_provider(
        &self,
        module: &'a ModuleInstance<'a>,
        name: &'a str,
        alias: Option<&'a str>,
        block: Option<&'a Block>,
        config: Value<'a>,
    ) -> &'a Provider<'a> {
        let providers = &mut self.found.borrow_mut().providers;
        providers.push(self.heap.alloc(Provider { id: providers.len(), module, name, alias, block, config }));
        providers[providers.len() - 1]
    }
}

fn alias_of(block: &Block) -> Option<&str> {
    block.body.expression("alias").and_then(Expr::as_str)
}
