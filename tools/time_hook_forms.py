#!/usr/bin/env python3
"""Time the forms in which a handler can call hookgate, as the real Claude Code reports them.

    time_hook_forms.py CLAUDE [--rounds N]

`echo` stands in for hookgate, because the client records a duration only for a hook that prints
something. The forms take turns in one session, so a busy machine slows them all alike.
"""

import argparse
import json
import os
import shutil
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

sys.dont_write_bytecode = True

import drive_client

IF_INSTALLED = "command -v hookgate >/dev/null || exit 0"
# Each form passes its own name, which comes back as the hook's output.
FORMS: dict[str, dict[str, Any]] = {
    "direct": {"command": "hookgate", "args": ["direct"]},
    "look-then-exec": {"command": f"{IF_INSTALLED}; exec hookgate look-then-exec"},
    "run-then-test": {"command": "hookgate run-then-test; s=$?; [ $s = 127 ] || exit $s"},
    "sh-in-args": {
        "command": "/bin/sh",
        "args": ["-c", f"{IF_INSTALLED}; exec hookgate sh-in-args"],
    },
    "launcher": {"command": "${CLAUDE_PROJECT_DIR}/launcher", "args": ["launcher"]},
}


def make_project(project: Path) -> None:
    (project / ".claude").mkdir(parents=True)
    handlers = [
        {"type": "command", "if": f"Read(**/{name}.txt)", **form} for name, form in FORMS.items()
    ]
    settings = {"hooks": {"PreToolUse": [{"hooks": handlers}]}}
    (project / ".claude/settings.json").write_text(json.dumps(settings))
    for name in FORMS:
        (project / f"{name}.txt").write_text("text\n")
    shutil.copy("/bin/echo", project / "hookgate")
    (project / "launcher").write_text(f'#!/bin/sh\n{IF_INSTALLED}\nexec hookgate "$@"\n')
    (project / "launcher").chmod(0o755)


def read_of(name: str) -> dict[str, Any]:
    return {"tools": [{"name": "Read", "input": {"file_path": f"${{PROJECT}}/{name}.txt"}}]}


def recorded_milliseconds(home: Path) -> dict[str, list[int]]:
    times: dict[str, list[int]] = {name: [] for name in FORMS}
    for transcript in home.rglob("projects/*/*.jsonl"):
        for line in transcript.read_text().splitlines():
            record = json.loads(line).get("attachment", {})
            if record.get("type") == "hook_success":
                times[record["stdout"].strip()].append(record["durationMs"])
    return times


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("claude", help="the Claude Code executable")
    parser.add_argument("--rounds", type=int, default=60, help="calls of each form (default: 60)")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        project, home = Path(scratch, "project"), Path(scratch, "home")
        make_project(project)
        home.mkdir()
        scenario = {
            "main": [read_of(name) for name in FORMS] * args.rounds,
            "env": {"PATH": f"{project}{os.pathsep}{os.defpath}"},
            "timeout": 600,
        }
        drive_client.run(args.claude, project, scenario, home=home)
        times = recorded_milliseconds(home)
    # The client counts whole milliseconds, so only the mean shows a smaller difference.
    print("form            calls  median  mean (ms)")
    for name, taken in times.items():
        print(
            f"{name:15} {len(taken):5} {statistics.median(taken):7.0f} {statistics.mean(taken):5.1f}"
        )


if __name__ == "__main__":
    main()
