//! A refspec, such as `+HEAD:main` or `refs/heads/*:refs/heads/backup/*`.

#[derive(Clone, Copy)]
pub struct Refspec<'a> {
    pub source: &'a str,
    pub target: Option<&'a str>,
    pub is_forced: bool,
}

impl<'a> Refspec<'a> {
    pub fn parse(text: &'a str) -> Self {
        let is_forced = text.starts_with('+');
        let names = text.strip_prefix('+').unwrap_or(text);
        match names.rsplit_once(':') {
            Some((source, target)) => Self { source, target: Some(target), is_forced },
            None => Self { source: names, target: None, is_forced },
        }
    }

    /// Where the ref with the full name `name` goes; `None` if the source does not match it.
    pub fn target_of(&self, name: &str) -> Option<String> {
        let target = self.target.unwrap_or(self.source);
        match self.source.split_once('*') {
            Some((start, end)) => Some(target.replacen('*', name.strip_prefix(start)?.strip_suffix(end)?, 1)),
            None => (name == self.source).then(|| target.to_owned()),
        }
    }

    /// The refspec that leads from the target back to the source.
    pub fn reversed(self) -> Self {
        Self { source: self.target.unwrap_or(self.source), target: Some(self.source), ..self }
    }
}
