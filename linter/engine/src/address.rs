//! Resource addresses, as plans and `terraform import` spell them.

use crate::FileId;
use crate::module::Mode;
use crate::syntax::{self, Accessor, Expr, ExprKind};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    /// Call names. Keys keep their brackets: `[0]`, `["a"]`.
    pub modules: Vec<(String, Option<String>)>,
    pub mode: Mode,
    pub type_name: String,
    pub name: String,
    pub key: Option<String>,
}

impl Address {
    pub fn parse(text: &str) -> Option<Address> {
        let literal_key = |key: &Expr| match &key.kind {
            ExprKind::Number(index) => Some(format!("[{index}]")),
            ExprKind::String(key) => Some(format!("[{}]", serde_json::Value::from(key.as_str()))),
            _ => None,
        };
        Self::from_expression(&syntax::parse_expression(FileId::default(), text, 0).ok()?, literal_key)
    }

    /// A key that `spell_key` cannot tell is left out.
    pub fn from_expression<'e>(
        expr: &'e Expr,
        mut spell_key: impl FnMut(&'e Expr) -> Option<String>,
    ) -> Option<Address> {
        let ExprKind::Reference(first, accessors) = &expr.kind else { return None };
        let mut parts = vec![(first.as_str(), None)];
        for accessor in accessors {
            match accessor {
                Accessor::Attribute(name, _) => parts.push((name, None)),
                Accessor::Index(key) => parts.last_mut()?.1 = spell_key(key),
                Accessor::Splat | Accessor::AttributeSplat => {}
            }
        }
        let (mut rest, mut modules) = (parts.as_slice(), Vec::new());
        while let [("module", _), (name, key), after @ ..] = rest {
            modules.push((name.to_string(), key.clone()));
            rest = after;
        }
        let (mode, type_name, name, key) = match rest {
            [("data", _), (type_name, _), (name, key)] => (Mode::Data, type_name, name, key),
            [(type_name, _), (name, key)] => (Mode::Managed, type_name, name, key),
            _ => return None,
        };
        Some(Address { modules, mode, type_name: type_name.to_string(), name: name.to_string(), key: key.clone() })
    }
}
