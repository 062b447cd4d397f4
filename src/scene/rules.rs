use super::local::Turn;
#[derive(serde::Serialize, serde::Deserialize, Clone, PartialEq, Debug, Default)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, export_to = "types.ts"))]
pub struct Rule {
    pub pattern: String,
}
pub struct CompiledRule;
pub fn compile(_: &Rule) -> Result<CompiledRule, crate::phrase::Phrase> {
    Ok(CompiledRule)
}
impl CompiledRule {
    pub fn matches(&self, _: &Turn) -> Option<String> {
        None
    }
}
#[derive(Default)]
pub struct RuleSet;
impl RuleSet {
    pub fn new(_: &[Rule]) -> Self {
        Self
    }
    pub fn is_empty(&self) -> bool {
        true
    }
    pub fn verdict(&self, _: Option<&Turn>, _: &Turn) -> Option<Verdict> {
        None
    }
}
pub enum Verdict {
    Break { pattern: String },
    Forbid,
}
