//! Cutting output into a runner's runs, and telling them from the runs that its tests start.

use std::ops::Range;

/// How a runner begins and ends a run.
pub struct Marks {
    pub starts: fn(&str) -> bool,
    pub ends: fn(&str) -> bool,
    /// Whether these lines, which follow an end and reach another without a start, are still the same
    /// run. The first end was then only printed by a test.
    pub resumes: fn(&[&str]) -> bool,
}

/// A stretch of lines. It has no start after `| tail`, no end after a crash, and neither between runs.
pub struct Span<'a> {
    pub range: Range<usize>,
    pub started: bool,
    pub ended: bool,
    /// Of a run inside this one, only the first line is here, since it may begin with a test's name.
    pub lines: Vec<&'a str>,
}

impl Span<'_> {
    pub fn is_whole(&self) -> bool {
        self.started && self.ended
    }
}

impl Marks {
    pub const fn new(starts: fn(&str) -> bool, ends: fn(&str) -> bool) -> Self {
        Self { starts, ends, resumes: |_| false }
    }

    /// The spans, which hold all of `lines` between them.
    pub fn split<'a>(&self, lines: &[&'a str]) -> Vec<Span<'a>> {
        let end_of = self.pair(lines);
        let mut spans: Vec<Span> = Vec::new();
        let mut first = 0;
        while first < lines.len() {
            let span = match end_of[first] {
                Some(last) => whole(lines, &end_of, first, last),
                None => self.partial(lines, first),
            };
            first = span.range.end;
            let is_rest = span.ended && !span.started;
            match spans.last_mut() {
                Some(run) if run.is_whole() && is_rest && (self.resumes)(&span.lines) => {
                    run.range.end = span.range.end;
                    run.lines.extend(span.lines);
                }
                _ => spans.push(span),
            }
        }
        spans
    }

    /// Where the runner was running from start to end.
    pub fn covers(&self, lines: &[&str]) -> Vec<Range<usize>> {
        self.split(lines).into_iter().filter(Span::is_whole).map(|span| span.range).collect()
    }

    /// For each line that starts a run, the line that ends it.
    fn pair(&self, lines: &[&str]) -> Vec<Option<usize>> {
        let mut end_of = vec![None; lines.len()];
        let mut open = Vec::new();
        for (at, line) in lines.iter().enumerate() {
            if (self.starts)(line) {
                open.push(at);
            } else if (self.ends)(line)
                && let Some(first) = open.pop()
            {
                end_of[first] = Some(at);
            }
        }
        end_of
    }

    fn partial<'a>(&self, lines: &[&'a str], first: usize) -> Span<'a> {
        let mut last = first;
        while !(self.ends)(lines[last]) && lines.get(last + 1).is_some_and(|next| !(self.starts)(next)) {
            last += 1;
        }
        Span {
            range: first..last + 1,
            started: (self.starts)(lines[first]),
            ended: (self.ends)(lines[last]),
            lines: lines[first..=last].to_vec(),
        }
    }
}

fn whole<'a>(lines: &[&'a str], end_of: &[Option<usize>], first: usize, last: usize) -> Span<'a> {
    let mut own = vec![lines[first]];
    let mut at = first + 1;
    while at <= last {
        own.push(lines[at]);
        at = end_of[at].unwrap_or(at) + 1;
    }
    Span { range: first..last + 1, started: true, ended: true, lines: own }
}

/// The lines that follow the span at `index`, up to the next run. Some runners explain failures there.
pub fn sequel<'a, 'b>(spans: &'b [Span<'a>], index: usize) -> &'b [&'a str] {
    spans.get(index + 1).filter(|next| !next.started).map_or(&[], |next| &next.lines)
}
