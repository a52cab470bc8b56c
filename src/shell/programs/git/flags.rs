//! The options of the common subcommands, so that every spelling of one comes to the same thing.

use crate::shell::options::{GivenOption, Options};

/// A subcommand's options, each as `short,long`. A final `=` marks one that takes a value, and `?` one whose
/// value must be attached. Where an abbreviation fits several, the first is taken.
fn table(verb: &str) -> &'static str {
    match verb {
        "add" | "stage" => {
            "n,dry-run v,verbose i,interactive p,patch e,edit f,force u,update N,intent-to-add A,all \
             ,renormalize ,refresh ,ignore-errors ,sparse ,chmod= ,pathspec-from-file="
        }
        "am" => "s,signoff 3,3way n,no-verify r,resolved S,gpg-sign? ,continue ,skip ,abort ,quit",
        "branch" => {
            "v,verbose q,quiet t,track? u,set-upstream-to= r,remotes a,all d,delete m,move c,copy l,list f,force \
             i,ignore-case ,unset-upstream ,show-current ,edit-description ,contains= ,merged= ,no-merged= \
             ,sort= ,points-at= ,format="
        }
        "checkout" => {
            "b,= B,= q,quiet m,merge d,detach t,track? f,force 2,ours 3,theirs p,patch ,orphan= ,conflict= ,guess \
             ,overlay ,progress ,pathspec-from-file="
        }
        "cherry-pick" | "revert" => {
            "n,no-commit e,edit s,signoff m,mainline= X,strategy-option= S,gpg-sign? ,strategy= ,ff ,continue \
             ,skip ,abort ,quit"
        }
        "clean" => "q,quiet n,dry-run f,force i,interactive e,exclude=",
        "commit" => {
            "q,quiet v,verbose F,file= m,message= c,reedit-message= C,reuse-message= s,signoff t,template= e,edit \
             S,gpg-sign? a,all i,include p,patch o,only n,no-verify z,null u,untracked-files? ,author= ,date= \
             ,fixup= ,squash= ,trailer= ,cleanup= ,reset-author ,interactive ,dry-run ,short ,porcelain ,long \
             ,amend ,allow-empty ,allow-empty-message ,no-post-rewrite ,pathspec-from-file="
        }
        "merge" => {
            "n,no-stat e,edit s,strategy= X,strategy-option= m,message= F,file= v,verbose q,quiet S,gpg-sign? \
             ,squash ,commit ,ff ,ff-only ,abort ,quit ,continue ,autostash ,signoff ,no-verify ,cleanup= \
             ,into-name= ,allow-unrelated-histories"
        }
        "mv" => "v,verbose n,dry-run f,force",
        "pull" => {
            "v,verbose q,quiet r,rebase? n,no-stat s,strategy= X,strategy-option= S,gpg-sign? a,append f,force \
             t,tags p,prune j,jobs? o,server-option= ,squash ,commit ,edit ,ff ,ff-only ,no-verify ,autostash ,all \
             ,dry-run ,cleanup= ,depth= ,deepen= ,upload-pack= ,allow-unrelated-histories"
        }
        "push" => {
            "v,verbose q,quiet d,delete n,dry-run f,force u,set-upstream o,push-option= 4,ipv4 6,ipv6 ,repo= ,all \
             ,branches ,mirror ,tags ,porcelain ,force-with-lease ,force-if-includes ,recurse-submodules= ,thin \
             ,receive-pack= ,exec= ,progress ,prune ,no-verify ,follow-tags ,signed ,atomic"
        }
        "rebase" => {
            "q,quiet v,verbose n,no-stat C,= f,force-rebase m,merge i,interactive S,gpg-sign? x,exec= \
             r,rebase-merges? s,strategy= X,strategy-option= ,onto= ,keep-base ,no-verify ,signoff ,whitespace= \
             ,continue ,skip ,abort ,quit ,edit-todo ,show-current-patch ,empty= ,autosquash ,autostash \
             ,update-refs ,root"
        }
        "reset" => "q,quiet p,patch N,intent-to-add ,mixed ,soft ,hard ,merge ,keep ,pathspec-from-file=",
        "restore" => {
            "s,source= S,staged W,worktree q,quiet m,merge 2,ours 3,theirs p,patch ,overlay ,conflict= \
             ,pathspec-from-file="
        }
        "rm" => "n,dry-run q,quiet f,force ,cached ,ignore-unmatch ,sparse ,pathspec-from-file=",
        "stash" => {
            "k,keep-index S,staged p,patch q,quiet u,include-untracked a,all m,message= ,index \
             ,pathspec-from-file="
        }
        "switch" => {
            "c,create= q,quiet m,merge d,detach t,track? f,force C,force-create= ,discard-changes ,orphan= \
             ,conflict= ,guess ,progress"
        }
        "tag" => {
            "l,list n,? d,delete v,verify a,annotate m,message= F,file= e,edit s,sign u,local-user= f,force \
             i,ignore-case ,trailer= ,cleanup= ,contains ,merged ,points-at ,sort= ,format="
        }
        _ => "",
    }
}

/// One entry of a table. A name that it lacks is empty.
#[derive(Clone, Copy)]
struct Flag {
    short: &'static str,
    long: &'static str,
    takes_value: bool,
    takes_attached_value: bool,
}

impl Flag {
    fn read(entry: &'static str) -> Option<Self> {
        let (short, long) = entry.trim_end_matches(['=', '?']).split_once(',')?;
        Some(Self {
            short,
            long,
            takes_value: entry.ends_with('='),
            takes_attached_value: entry.ends_with('?'),
        })
    }
}

/// The options of one subcommand.
pub struct Flags<'v> {
    verb: &'v str,
    known: Vec<Flag>,
}

impl<'v> Flags<'v> {
    pub fn of(verb: &'v str) -> Self {
        Self { verb, known: table(verb).split(' ').filter_map(Flag::read).collect() }
    }

    /// Reads `args` as git does: an abbreviation is written out, and an option cancels its earlier opposite.
    pub fn parse<'a>(&self, args: &[&'a str]) -> Options<'a> {
        let attached = self.known.iter().filter(|flag| flag.takes_attached_value).map(|flag| flag.short);
        let options = Options::with_attached(args, self.valued_names(args), Vec::from_iter(attached));
        let mut given = Vec::from_iter(options.given().iter().map(|&option| self.written_out(option)));
        // From the end, since the last word holds. Keeping only known names bounds the work.
        let mut later: Vec<(&str, bool)> = Vec::new();
        given.reverse();
        given.retain(|option| {
            let Some((flag, is_on)) = self.meaning(option) else { return true };
            let is_cancelled = later.contains(&(flag.long, !is_on));
            if !later.contains(&(flag.long, is_on)) {
                later.push((flag.long, is_on));
            }
            !is_cancelled
        });
        given.reverse();
        options.with_given(given)
    }

    /// `options` with each one in all of its spellings, for rules to match.
    pub fn in_all_spellings<'a>(&self, options: &Options<'a>) -> Options<'a> {
        let mut given = Vec::new();
        for &option in options.given() {
            given.push(option);
            if let Some((flag, true)) = self.meaning(&option) {
                let other = if option.name == flag.short { flag.long } else { flag.short };
                given.extend((!other.is_empty()).then(|| spelt(other, option.value)));
            }
        }
        let implied = self.implied(options).split_whitespace();
        given.extend(implied.map(|name| spelt(name, None)));
        options.with_given(given)
    }

    /// The options that mean the same as some of those given, beyond a short and a long name.
    fn implied(&self, options: &Options) -> &'static str {
        let is_forced = options.has(["f", "force"]);
        let forces = |capital, names: [_; 2]| options.has([capital]) || (is_forced && options.has(names));
        match self.verb {
            "branch" if forces("D", ["d", "delete"]) => "D d delete f force",
            "branch" if forces("M", ["m", "move"]) => "M m move f force",
            "branch" if forces("C", ["c", "copy"]) => "C c copy f force",
            "push" if options.has(["all", "branches"]) => "all branches",
            "switch" if is_forced || options.has(["discard-changes"]) => "f force discard-changes",
            _ => "",
        }
    }

    /// The names that take a value, with the abbreviations of them that `args` use.
    fn valued_names(&self, args: &[&str]) -> Vec<&'static str> {
        let valued = self.known.iter().filter(|flag| flag.takes_value);
        let mut names = Vec::from_iter(valued.flat_map(|flag| [flag.short, flag.long]));
        for word in args.iter().filter_map(|arg| arg.strip_prefix("--")) {
            if let Some(flag) = self.abbreviated(word).filter(|flag| flag.takes_value)
                && !names.contains(&word)
            {
                names.push(&flag.long[..word.len()]);
            }
        }
        names
    }

    /// The option whose long name is `word`, or else begins with it.
    fn abbreviated(&self, word: &str) -> Option<Flag> {
        let exact = self.known.iter().find(|flag| flag.long == word);
        let longer = || self.known.iter().find(|flag| flag.long.starts_with(word));
        exact.or_else(longer).copied().filter(|_| !word.is_empty())
    }

    fn written_out<'a>(&self, option: GivenOption<'a>) -> GivenOption<'a> {
        match self.meaning(&option) {
            Some((flag, true)) if option.dashes == "--" => GivenOption { name: flag.long, ..option },
            _ => option,
        }
    }

    /// The long option that `option` turns on, or off as `--no-force` and `--verify` do.
    fn meaning(&self, option: &GivenOption) -> Option<(Flag, bool)> {
        if option.dashes == "-" {
            let flag = self.known.iter().find(|flag| flag.short == option.name && !flag.long.is_empty())?;
            return Some((*flag, true));
        }
        if let Some(flag) = self.abbreviated(option.name) {
            return Some((flag, true));
        }
        let opposite = match option.name.strip_prefix("no-") {
            Some(name) => self.abbreviated(name),
            None => self.abbreviated(&format!("no-{}", option.name)),
        };
        Some((opposite?, false))
    }
}

fn spelt<'a>(name: &'a str, value: Option<&'a str>) -> GivenOption<'a> {
    GivenOption { dashes: if name.len() == 1 { "-" } else { "--" }, name, value }
}
