pub struct Turn<'a> {
    pub speaker: &'a str,
    pub is_user: bool,
    pub text: &'a str,
}
pub const REACH: usize = 8;
pub struct Score {
    pub confidence: f32,
    pub reason: &'static str,
}
pub fn score(t: &[Turn]) -> Vec<Score> {
    t.iter().map(|_| Score { confidence: 0., reason: "" }).collect()
}
pub fn pick(_: &[Score], _: usize) -> Vec<usize> {
    vec![]
}
pub fn is_cue(_: Option<&str>, _: &str) -> bool {
    false
}
