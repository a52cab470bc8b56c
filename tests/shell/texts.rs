//! The text that simple writes put in a file.

use crate::analyse;
use crate::support::Project;

#[test]
fn text_belongs_to_its_own_write() {
    let project = Project::without_git();
    project.write("f", "old\n");
    for (command, expected) in [
        ("echo a > f; echo b > g", Some(("a\n", false))),
        ("echo a >> f; printf '%s\\n' b >> f", Some(("a\nb\n", true))),
        ("cat > f <<'E'\n$a\nE", Some(("$a\n", false))),
        ("echo a | tee -a f", Some(("a\n", true))),
        ("echo a > f && prettier --write f", Some(("a\n", false))),
        ("echo a > g && mv g f", Some(("a\n", false))),
        ("echo \"a $(date)\" >> f", Some(("a …\n", true))),
        (r"sed -i 's/old/a\/b/g; $a end' f", Some(("a/b\nend\n", true))),
        ("sed -i /old/d f", Some(("", true))),
        ("echo a > g; cat f", None),
    ] {
        assert_eq!(analyse(command, &project).text_written(&project.path("f")), expected, "{command}");
    }
}
