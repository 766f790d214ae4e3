"""Time Tandem beside the baselines, as whole processes, on plain dumps of git log --name-only --no-renames.

Needs scipy, pyarrow and duckdb. Each figure is a median, and each ratio is the baseline's figure over Tandem's.
"""

import argparse
import os
import pathlib
import shutil
import statistics
import subprocess
import sys
import tempfile
import time

HERE = pathlib.Path(__file__).resolve().parent
# In a process of its own, because a child's peak memory starts from its parent's.
TOTALS = """
import sys, duckdb
print(*duckdb.execute("SELECT count(*), sum(same_commits), sum(commits_1 + commits_2) FROM read_parquet($1)", [sys.argv[1]]).fetchone())
print(*duckdb.execute('''SELECT sum(total_compressed_size) FROM parquet_metadata($1)
    WHERE path_in_schema IN ('file_1', 'file_2', 'same_commits', 'commits_1', 'commits_2')''', [sys.argv[1]]).fetchone())
"""


def timed(command: list[str], out: pathlib.Path) -> tuple[float, float]:
    """Return the seconds and the peak MiB of a run into an empty folder."""
    shutil.rmtree(out, ignore_errors=True)
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--max-files", default="100", help="0 for the dense workload")
    parser.add_argument("--tables", default="pairs,files,renames,commits,changes", help="the tables that Tandem writes")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("tandem", help="the binary")
    parser.add_argument("dumps", nargs="+")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        out = {name: pathlib.Path(folder, name) for name in ("tandem", "scipy", "duckdb")}
        commands = {name: [sys.executable, str(HERE / f"{name}_pairs.py"), str(out[name]), args.max_files] for name in out}
        commands["tandem"] = [args.tandem, "run", "--quiet", "--out", str(out["tandem"]), "--max-files", args.max_files]
        commands["tandem"] += ["--tables", args.tables]
        # In turn, so that all see the same machine. The first round warms the page cache.
        rounds = [{name: timed(commands[name] + args.dumps, out[name]) for name in out} for _ in range(args.rounds + 1)][1:]

        out["tandem"] /= "pairs"
        totals = {name: subprocess.check_output([sys.executable, "-c", TOTALS, f"{out[name]}/*.parquet"], text=True) for name in out}
        counts = {name: totals[name].splitlines()[0] for name in out}
        print(f"{'':8}{'seconds':>9}{'ratio':>7}{'MiB':>7}{'ratio':>7}{'Parquet MB':>12}  pairs")
        for name in out:
            seconds, mib = (statistics.median(r[name][i] for r in rounds) for i in (0, 1))
            slower, larger = (statistics.median(r[name][i] / r["tandem"][i] for r in rounds) for i in (0, 1))
            size, differs = int(totals[name].split()[-1]) / 1e6, "" if counts[name] == counts["tandem"] else " (counts differ)"
            print(f"{name:8}{seconds:9.3f}{slower:7.2f}{mib:7.0f}{larger:7.2f}{size:12.1f}  {counts[name].split()[0]}{differs}")
    if counts["scipy"] != counts["tandem"]:
        sys.exit("Tandem and the SciPy baseline count differently")


if __name__ == "__main__":
    main()
