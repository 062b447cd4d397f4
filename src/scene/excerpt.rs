pub fn excerpt(t: &str, l: usize) -> String {
    t.chars().take(l).collect::<String>().replace('\n', " ")
}
