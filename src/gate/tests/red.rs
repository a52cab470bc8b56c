use super::*;
use crate::gate::finding::Kind;
use crate::gate::red::{Red, WrittenFile};
use crate::gate::red_tests::RedCommand;

const OLD_PYTHON: &str =
    "def test_old():\n    assert f('a') == 1\n\nclass TestA:\n    def test_same(self):\n        assert 0\n";
const OLD_SCRIPT: &str = "describe('a', () => {\n  it('old', () => {\n    expect(1).toBe(2);\n  });\n});\n";
const OLD_RUST: &str = "#[test]\nfn old() {\n    assert!(false);\n}\n";

fn red(name: &str, old: &str, new: &str) -> Red {
    let written = WrittenFile { name: name.to_owned(), old: old.to_owned(), new: new.to_owned() };
    Red { written: vec![written], test_files: [name, "other.py"].map(str::to_owned).into() }
}

fn proof(red: &Red, suite: Suite) -> RedCommand {
    red.judge(&[&ran(suite)]).unwrap().remove(0)
}

#[test]
fn only_a_test_whose_own_text_is_new_proves_red() {
    let more_python = format!("{OLD_PYTHON}\nclass TestB:\n    def test_same(self):\n        assert 0\n");
    let more_script = OLD_SCRIPT.replace("  it(", "  it(\n    'old again',\n    () => {},\n  );\n  it(");
    let more_rust = format!("{OLD_RUST}#[test]\nfn fresh() {{\n    panic!();\n}}\n");
    let table =
        |rows| format!("ROWS = [{rows}]\n\n@parametrize('row', ROWS)\ndef test_row(row):\n    assert 0\n");
    for (file, old, new, name, expected) in [
        ("t.py", "", OLD_PYTHON, "test_old", true),
        ("t.py", OLD_PYTHON, &more_python, "test_old", false),
        ("t.py", OLD_PYTHON, &more_python, "TestA::test_same", false),
        ("t.py", OLD_PYTHON, &more_python, "TestB::test_same", true),
        ("t.py", OLD_PYTHON, &OLD_PYTHON.replace("== 1", "== 2"), "test_old", true),
        ("t.py", OLD_PYTHON, &OLD_PYTHON.replace("f('a') == 1", "f( \"a\" )==1  # why"), "test_old", false),
        ("t.py", OLD_PYTHON, &format!("@parametrize(\n    'n', [1],\n)\n{OLD_PYTHON}"), "test_old[1]", true),
        ("t.py", &table("'small'"), &table("'small', 'big'"), "test_row[big]", true),
        ("t.py", &table("'small'"), &table("'small', 'big'"), "test_row[small]", false),
        ("t.js", OLD_SCRIPT, &more_script, "a > old", false),
        ("t.js", OLD_SCRIPT, &more_script, "a > old again", true),
        ("t.js", OLD_SCRIPT, &OLD_SCRIPT.replace("(2)", "(3)"), "a old", true),
        (
            "t.js",
            OLD_SCRIPT,
            &format!("{OLD_SCRIPT}test.each([1])('adds %i', () => {{}});\n"),
            "adds 1",
            true,
        ),
        ("t.rs", OLD_RUST, &more_rust, "old", false),
        ("t.rs", OLD_RUST, &more_rust, "fresh", true),
        ("t.rs", OLD_RUST, &more_rust, "demo::t fresh", true),
    ] {
        let mut suite = suite(&format!("-{file}:name"));
        suite.tests[0].name = name.to_owned();
        assert_eq!(red(file, old, new).judge(&[&ran(suite)]).is_ok(), expected, "{name} in\n{new}");
    }
}

#[test]
fn a_test_is_found_in_its_package_or_its_binary() {
    let go = red("beta/beta_test.go", "", "func TestNew(t *testing.T) {\n}\n");
    assert!(go.judge(&[&ran(suite("-demo/beta:TestNew/case"))]).is_ok());
    assert!(go.judge(&[&ran(suite("-demo/alpha:TestNew"))]).is_err());
    let rust = red("tests/all/parser.rs", "", OLD_RUST);
    assert!(rust.judge(&[&ran(suite("-tests/all/main.rs:parser::old"))]).is_ok());
    assert!(rust.judge(&[&ran(suite("-tests/all/other.rs:old"))]).is_err());
}

#[test]
fn what_is_not_red_says_why() {
    let red = red("t.py", "", OLD_PYTHON);
    let beside_a_failure =
        Suite { breakages: broken(Cause::Syntax, "t.py").breakages, ..suite("-t.py:test_old") };
    for (result, expected) in [
        (ran(suite("+t.py:test_old")), Kind::Passed),
        (ran(suite("~t.py:test_old")), Kind::NoTests),
        (ran(suite("+t.py:test_old -other.py:test_old")), Kind::OldFailure(None)),
        (ran(broken(Cause::MissingCode, "other.py")), Kind::OldFailure(None)),
        (ran(broken(Cause::Usage, "")), Kind::NeverRan(Cause::Usage)),
        (ran(broken(Cause::Dependency, "t.py")), Kind::NeverRan(Cause::Dependency)),
        (ran(beside_a_failure), Kind::NeverRan(Cause::Syntax)),
        (
            result("sh run", 1, "File \"t.py\"\nSyntaxError: invalid", Vec::new()),
            Kind::NeverRan(Cause::Syntax),
        ),
        (result("npm test", 1, "sh: 1: jest: not found", Vec::new()), Kind::Error),
    ] {
        assert_eq!(red.judge(&[&result]).unwrap_err()[0].kind, expected);
    }
    assert!(red.judge(&[&result("pytest || true", 0, "", vec![suite("-t.py:test_old")])]).is_ok());
}

#[test]
fn a_file_that_did_not_load_before_is_an_old_failure() {
    let mut suite = broken(Cause::MissingCode, "t.py");
    suite.breakages[0].complaint.place = Some(Place { file: "t.py".to_owned(), line: 1 });
    let is_red = |old, new| red("t.py", old, new).judge(&[&ran(suite.clone())]).is_ok();
    assert!(!is_red("import gone\n", "import gone\nimport os\n"));
    assert!(is_red("import os\n", "import unwritten\nimport os\n"));
}

#[test]
fn green_needs_the_red_tests_by_name_else_by_file_else_by_counts() {
    let red = red("t.py", "", "def test_new():\n    pass\n\ndef test_more():\n    pass\n");
    let kinds: [fn(&str) -> Suite; 4] = [suite, by_file, by_listed_file, by_counts];
    for kind in kinds {
        let failed = proof(&red, kind("+other.py:x +t.py:test_more -t.py:test_new"));
        let unloadable = proof(
            &red,
            Suite { breakages: broken(Cause::MissingCode, "t.py").breakages, ..kind("+other.py:x") },
        );
        for (later, expected) in [
            ("+other.py:x +t.py:test_more +t.py:test_new", true),
            ("+other.py:x +t.py:test_more ~t.py:test_new", false),
            ("+other.py:x +t.py:test_more", false),
            ("+other.py:x", false),
        ] {
            for proof in [&failed, &unloadable] {
                assert_eq!(
                    proof.unmet_by(&[&ran(kind(later))]).is_empty(),
                    expected,
                    "{proof:?}, then {later}"
                );
            }
        }
        assert_eq!(failed.unmet_by(&[&result("true", 0, "", Vec::new())]), ["test_new"]);
    }
}

#[test]
fn a_passing_test_of_the_same_name_does_not_stand_in_for_a_red_one() {
    let proof = proof(&red("t.js", "", "test('adds', () => {});\n"), suite("+:adds -:adds"));
    assert_eq!(proof.unmet_by(&[&ran(suite("+:adds"))]), ["adds"]);
    assert!(proof.unmet_by(&[&ran(suite("+:adds +:adds"))]).is_empty());
}

#[test]
fn several_red_tests_turn_green_in_a_file_whose_passes_are_not_counted() {
    let script = red("t.js", "", "test('one', () => {});\ntest('two', () => {});\n");
    let by_jest = proof(&script, by_listed_file("+o.js:x -t.js:one -t.js:two"));
    let is_met = |later| by_jest.unmet_by(&[&ran(by_listed_file(later))]).is_empty();
    assert!(is_met("+o.js:x +t.js:one +t.js:two"));
    assert!(!is_met("+o.js:x +t.js:one ~t.js:two"));
    assert!(!is_met("+o.js:x +o.js:y +o.js:z"));

    let go = red("b/b_test.go", "", "func TestOne(t *testing.T) {\n}\nfunc TestTwo(t *testing.T) {\n}\n");
    let packages = |tests| Suite { runner: "go test".to_owned(), ..by_file(tests) };
    let by_go = proof(&go, packages("+demo/a:all -demo/b:TestOne -demo/b:TestTwo"));
    assert!(by_go.unmet_by(&[&ran(packages("+demo/a:all +demo/b:all"))]).is_empty());
    assert!(!by_go.unmet_by(&[&ran(packages("+demo/a:all"))]).is_empty());
}
