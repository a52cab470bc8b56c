//! Programs whose reads follow from their options and operands alone.

use super::{ProgramCall, names};
use crate::shell::options::Options;

/// How a program reads, as a row of the table. The lists hold names of options, with spaces between them.
pub struct Reader {
    /// The options whose value is no file that is read.
    valued: &'static str,
    /// The options whose value is a file that is read.
    files: &'static str,
    /// How many operands come before the files.
    skipped: usize,
    /// How many operands are read at most.
    most: usize,
}

/// The table of readers.
#[rustfmt::skip]
pub fn lookup(name: &str) -> Option<Reader> {
    let all = |valued| Reader { valued, files: "", skipped: 0, most: usize::MAX };
    let first = |valued| Reader { most: 1, ..all(valued) };
    let only_options = |files| Reader { files, most: 0, ..all("") };
    Some(match name {
        "cat" | "rev" | "wc" | "cmp" | "comm" | "sum" | "cksum" | "md5sum" | "b2sum" | "sha1sum" | "sha224sum"
        | "sha256sum" | "sha384sum" | "sha512sum" | "shasum" | "zcat" | "gzcat" | "bzcat" | "xzcat" | "more"
        | "file" | "nm" | "objdump" | "readelf" | "size" | "cloc" | "tokei" | "scc" | "shellcheck" => all(""),
        "head" | "tail" => all("n lines c bytes s pid"),
        "cut" => all("d delimiter f fields c characters b bytes output-delimiter"),
        "sort" => all("o output k key t field-separator S T"),
        "tac" | "md5" => all("s separator"),
        "nl" => all("b s w n v i"),
        "od" | "hexdump" | "strings" => all("A j N t n e s"),
        "paste" => all("d delimiters"),
        "join" => all("t 1 2 j o a v e"),
        "column" => all("s o c N"),
        "fold" | "fmt" | "expand" | "unexpand" | "pr" => all("w width h"),
        "less" => all("p P o O x"),
        "bat" | "batcat" => all("l language r line-range H style theme file-name"),
        "base64" | "base32" => all("w wrap o output"),
        "iconv" => all("f t o output"),
        "gzip" | "gunzip" | "bzip2" | "bunzip2" | "xz" | "unxz" | "zstd" | "unzstd" => all("S suffix o T"),
        "ed" | "ex" | "vi" | "vim" | "nvim" | "view" => Reader { files: "u S", ..all("c cmd p") },
        "shuf" => first("o output n i e"),
        "uniq" => first("f s w"),
        "xxd" => first("l s c g o n"),
        "split" | "csplit" => first("a b C l n t f p lines bytes number prefix"),
        "unzip" | "zipinfo" => first("d P"),
        "patch" => Reader { files: "i input", ..all("o output p d r") },
        "sd" => Reader { skipped: 2, ..all("f n") },
        "xargs" => only_options("a arg-file"),
        "date" => only_options("f file"),
        "wget" => only_options("i input-file post-file body-file certificate private-key ca-certificate"),
        "gh" => only_options("body-file notes-file env-file input"),
        "ssh" | "sftp" => only_options("i F"),
        // These take a file's name, and leave its content alone.
        "tree" | "sponge" | "mkfifo" | "shred" | "fallocate" | "rename" | "lsattr" | "chattr" | "getfacl"
        | "setfacl" | "getfattr" | "setfattr" | "xattr" | "chflags" | "namei" | "pathchk" | "fuser" | "mdls"
        | "inotifywait" | "fswatch" | "trash-put" | "locate" | "mountpoint" | "findmnt" | "print" | "logger"
        | "whence" | "where" | "compgen" | "envsubst" => only_options(""),
        _ => return None,
    })
}

impl Reader {
    pub fn apply(&self, call: &mut ProgramCall, args: &[&str]) {
        let options = Options::parse(args, [names(self.valued), names(self.files)].concat());
        call.read_files(options.values(names(self.files)));
        call.read_files(options.after(self.skipped).iter().copied().take(self.most));
    }
}
