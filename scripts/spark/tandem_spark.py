"""Runs `tandem run` on a Spark cluster, one --part a task, and exits as it would.

spark-submit tandem_spark.py --tandem BINARY --parts N --out OUT [RUN_FLAG...] INPUT...
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

from py4j.protocol import Py4JJavaError
from pyspark import SparkContext, SparkFiles, TaskContext

FAILED = 1
USAGE = 2
INTERRUPTED = 130

# Where the bucket is. The keys stay out of Spark, whose logs and pages show what it ships.
SHIPPED = ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "AWS_REGION", "AWS_DEFAULT_REGION")


@dataclass
class Outcome:
    """How one part ended."""

    code: int
    repos: list[dict[str, str]]  # The lines of --json.
    errors: list[str]


@dataclass
class Job:
    """What every task needs to know."""

    binary: str
    args: list[str]
    parts: int
    attempts: int
    folder: str
    env: dict[str, str]

    def run(self, part: int) -> Outcome:
        """Runs one part. Raising asks Spark for another attempt, on any worker."""
        done = subprocess.run(
            [SparkFiles.get(self.binary), "run", "--json", "--quiet", f"--part={part}/{self.parts}", *self.args],
            cwd=self.folder if Path(self.folder).is_dir() else None,
            env=os.environ | self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
        code = done.returncode
        errors = done.stderr.decode(errors="replace").splitlines()
        repos = [json.loads(line) for line in done.stdout.split(b"\n")[:-1]]  # A kill may cut the last.
        bad_dump = code == FAILED and any(repo["state"] == "failed" for repo in repos)
        # Go exits with 2 after a crash too, but then it prints a trace.
        bad_usage = code == USAGE and all(line.startswith("tandem: ") for line in errors)
        if code == 0 or bad_dump or bad_usage:
            return Outcome(code, repos, errors)

        errors = [*errors[:20], f"tandem: part {part}/{self.parts} did not finish (status {code})"]
        task = TaskContext.get()
        if task and task.attemptNumber() + 1 < self.attempts:
            raise RuntimeError("\n".join(errors))
        return Outcome(FAILED, repos, errors)  # To raise once more would cancel the other parts.


def parse_arguments() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(description="Runs tandem run on Spark. All other arguments go to tandem run.", allow_abbrev=False)
    parser.add_argument("--tandem", default="tandem", help="the binary to ship, built for the workers")
    parser.add_argument("--parts", type=int, required=True, help="the number of tasks")
    parser.add_argument("--out", "-o", required=True, help="a folder that all machines share, or s3://bucket/prefix")
    parser.add_argument("--json", action="store_true", help="print each repository's state as a line of JSON")
    parser.add_argument("--part", help=argparse.SUPPRESS)
    options, args = parser.parse_known_args()
    binary = shutil.which(options.tandem)
    if binary is None:
        parser.error(f"--tandem: no program {options.tandem}")
    options.tandem = binary
    if options.parts < 1 or options.part:
        parser.error("give --parts from 1 up, and no --part")
    if "-" in args or any(arg.endswith("=-") for arg in args):
        parser.error("tasks cannot read standard input; give a file")
    # Tasks may start on different days, so they are told which day it is.
    return options, [f"--out={options.out}", f"--today={datetime.now(timezone.utc).date()}", *args]


def run_parts(binary: Path, parts: int, args: list[str]) -> list[Outcome]:
    with SparkContext(appName="tandem") as spark:
        spark.addFile(str(binary))
        conf = spark.getConf()
        job = Job(
            binary=binary.name,
            args=[f"--workers={conf.get('spark.task.cpus', '1')}", *args],
            parts=parts,
            attempts=1 if str(spark.master).startswith("local") else int(conf.get("spark.task.maxFailures", "4")),
            folder=str(Path.cwd()),
            env={name: os.environ[name] for name in SHIPPED if name in os.environ},
        )
        return spark.parallelize(range(1, parts + 1), parts).map(job.run).collect()


def without_manifest(out: str, repos: set[str]) -> set[str]:
    """Finds the repositories whose worker wrote to a folder that is not the one seen here."""
    if "://" in out:  # Every task wrote to the driver's endpoint, and reports a repository only after its manifest.
        return set()
    files = {file.stem: file for file in Path(out, "manifest").glob("*.json")}
    missing = repos - files.keys()
    # An unsafe name is stored under another, so only the content tells.
    for stem in files.keys() - repos if missing else ():
        try:
            missing.discard(json.loads(files[stem].read_bytes())["repo"])
        except (OSError, ValueError, KeyError, TypeError):
            continue  # A damaged manifest is nobody's.
    return missing


def main() -> int:
    options, args = parse_arguments()
    try:
        outcomes = run_parts(Path(options.tandem).absolute(), options.parts, args)
    except KeyboardInterrupt:
        return INTERRUPTED
    except Py4JJavaError as error:
        print("tandem: Spark gave up:", str(error.java_exception).partition("\n")[0], file=sys.stderr)
        return FAILED

    repos = sorted((repo for outcome in outcomes for repo in outcome.repos), key=lambda repo: repo["repo"])
    errors = dict.fromkeys(line for outcome in outcomes for line in outcome.errors)  # Parts repeat each other.
    missing = without_manifest(options.out, {r["repo"] for r in repos if r["state"] in ("changed", "unchanged")})
    for repo in repos:
        if repo["repo"] in missing:
            repo.update(state="failed", error=f"no manifest in {options.out}; every machine must share that folder")
            errors[f"tandem: {repo['repo']}: {repo['error']}"] = None
        if options.json:
            print(json.dumps(repo, separators=(",", ":")))
    for line in errors:
        print(line, file=sys.stderr)
    if states := Counter(repo["state"] for repo in repos):
        counts = ", ".join(f"{count:,} {state}" for state, count in sorted(states.items()))
        print(f"Repositories in {options.out}: {counts}.", file=sys.stderr)

    codes = {outcome.code for outcome in outcomes}
    if codes == {USAGE}:  # Only then was nothing done.
        return USAGE
    return FAILED if missing or codes != {0} else 0


if __name__ == "__main__":
    sys.exit(main())
